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

  void
  ConfigureCalculator() override
  {
    auto & calculator = static_cast<typename Self::CalculatorType &>(*this->GetModifiableCalculator());
    calculator.SetMaximumSmoothingIterations(this->GetMaximumSmoothingIterations());
    calculator.SetUseInterMode(this->GetUseInterMode());
  }
};

} // namespace itk

#endif
