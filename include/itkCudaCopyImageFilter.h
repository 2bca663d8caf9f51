#ifndef itkCudaCopyImageFilter_h
#define itkCudaCopyImageFilter_h

#include "itkCudaMapFilter.h"
#include "itkInPlaceImageFilter.h"

namespace itk
{

/** \class CudaCopyImageFilter
 * \brief Converts between `itk::Image`, CudaResidentImage and `itk::CudaImage` of one scalar type, in a pipeline.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage>
class ITK_TEMPLATE_EXPORT CudaCopyImageFilter
  : public CudaMapFilter<CudaCopyImageFilter<TInputImage, TOutputImage>, InPlaceImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaCopyImageFilter);
  static_assert(std::is_same_v<typename TInputImage::PixelType, typename TOutputImage::PixelType>);

protected:
  CudaCopyImageFilter()
    : CudaCopyImageFilter::CudaMapFilter(cudaintensity::Affinity::Host)
  {
    this->InPlaceOff();
  }

  void
  MapPixels(cudaintensity::Pixels & pixels, const cudaintensity::Output & output) override
  {
    cudaintensity::Copy(pixels, output);
  }
};

} // namespace itk

#endif
