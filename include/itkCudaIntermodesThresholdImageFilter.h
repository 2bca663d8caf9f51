#ifndef itkCudaIntermodesThresholdImageFilter_h
#define itkCudaIntermodesThresholdImageFilter_h

#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkIntermodesThresholdImageFilter.h"

namespace itk
{

/** \class CudaIntermodesThresholdImageFilter
 * \brief IntermodesThresholdImageFilter on the GPU: the same threshold and output, and it streams.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
class ITK_TEMPLATE_EXPORT CudaIntermodesThresholdImageFilter
  : public CudaHistogramThresholdFilter<CudaIntermodesThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>,
                                        IntermodesThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaIntermodesThresholdImageFilter);

protected:
  CudaIntermodesThresholdImageFilter() = default;

  double
  CalculateInDouble(const cudaintensity::Histogram & histogram) override
  {
    const auto calculator = IntermodesThresholdCalculator<CudaDetail::ItkHistogram>::New();
    this->Configure(*calculator);
    return CudaDetail::CalculateSafely(*calculator, histogram);
  }

  void
  ConfigureCalculator() override
  {
    this->Configure(static_cast<typename Self::CalculatorType &>(*this->GetModifiableCalculator()));
  }

private:
  template <typename TCalculator>
  void
  Configure(TCalculator & calculator)
  {
    calculator.SetMaximumSmoothingIterations(this->GetMaximumSmoothingIterations());
    calculator.SetUseInterMode(this->GetUseInterMode());
  }
};

} // namespace itk

#endif
