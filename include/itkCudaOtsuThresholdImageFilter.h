#ifndef itkCudaOtsuThresholdImageFilter_h
#define itkCudaOtsuThresholdImageFilter_h

#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkOtsuThresholdImageFilter.h"

namespace itk
{

/** \class CudaOtsuThresholdImageFilter
 * \brief OtsuThresholdImageFilter on the GPU: the same threshold and output, and it streams.
 *
 * Pixels at or below the threshold get InsideValue, so by default the dark ones are 255.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
class ITK_TEMPLATE_EXPORT CudaOtsuThresholdImageFilter
  : public CudaHistogramThresholdFilter<CudaOtsuThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>,
                                        OtsuThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaOtsuThresholdImageFilter);

protected:
  CudaOtsuThresholdImageFilter() = default;

  void
  ConfigureCalculator() override
  {
    if (this->GetNumberOfHistogramBins() < 2)
    {
      itkExceptionMacro("NumberOfHistogramBins must be at least 2.");
    }
    static_cast<typename Self::CalculatorType *>(this->GetModifiableCalculator())
      ->SetReturnBinMidpoint(this->GetReturnBinMidpoint());
  }
};

} // namespace itk

#endif
