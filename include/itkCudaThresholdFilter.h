#ifndef itkCudaThresholdFilter_h
#define itkCudaThresholdFilter_h

#include "cudaintensity/Calculators.h"
#include "itkCudaTwoStepFilter.h"

namespace itk
{

/** \class CudaThresholdFilterBase
 * \brief What the automatic threshold filters add to their CPU twins.
 * \ingroup CudaIntensity */
class CUDAINTENSITY_EXPORT CudaThresholdFilterBase : public CudaTwoStepFilterBase
{
protected:
  using CudaTwoStepFilterBase::CudaTwoStepFilterBase;

  /** Stops the choice of a threshold once the filter has been told to abort. */
  [[nodiscard]] cudaintensity::Interrupt
  OnAbort() const
  {
    return [this] { this->ThrowIfAborted(); };
  }
};

/** \class CudaThresholdFilter
 * \brief The mixin for filters that choose thresholds from a histogram, and then apply them.
 * \ingroup CudaIntensity */
template <typename TSelf, typename TTwin>
class ITK_TEMPLATE_EXPORT CudaThresholdFilter : public CudaTwoStepFilter<TSelf, TTwin, CudaThresholdFilterBase>
{
protected:
  CudaThresholdFilter() = default;
  ~CudaThresholdFilter() override = default;

  /** Runs `choose`, which makes a histogram, and then `apply`. */
  void
  RunThreshold(const std::function<void(const cudaintensity::Pieces &)> & choose,
               const CudaDetail::MapOperation &                           apply,
               cudaintensity::Keep                                        keep)
  {
    cudaintensity::CheckBins({ this->GetNumberOfHistogramBins() }, "NumberOfHistogramBins");
    this->Run(
      { PassesForHistogram(CudaDetail::ComponentTypeOf<typename TTwin::InputImageType>, 1), choose, apply, keep });
  }
};

} // namespace itk

#endif
