#ifndef itkCudaBinaryThresholdImageFilter_h
#define itkCudaBinaryThresholdImageFilter_h

#include "itkBinaryThresholdImageFilter.h"
#include "itkCudaMapFilter.h"

namespace itk
{

/** \class CudaBinaryThresholdImageFilter
 * \brief Marks the pixels from LowerThreshold to UpperThreshold, as BinaryThresholdImageFilter does.
 *
 * A comparison costs less than a transfer, so Auto uses the GPU only for images that are there or are to stay there.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage>
class ITK_TEMPLATE_EXPORT CudaBinaryThresholdImageFilter
  : public CudaMapFilter<CudaBinaryThresholdImageFilter<TInputImage, TOutputImage>,
                         BinaryThresholdImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaBinaryThresholdImageFilter);

protected:
  CudaBinaryThresholdImageFilter()
    : CudaBinaryThresholdImageFilter::CudaMapFilter(cudaintensity::Affinity::Host)
  {}

  void
  MapPixels(cudaintensity::Pixels & pixels, const cudaintensity::Output & output) override
  {
    using cudaintensity::Number;
    const auto outside = Number(this->GetOutsideValue());
    cudaintensity::Threshold(pixels,
                             { Number(this->GetLowerThreshold()),
                               Number(this->GetUpperThreshold()),
                               Number(this->GetInsideValue()),
                               outside,
                               outside },
                             output);
  }
};

} // namespace itk

#endif
