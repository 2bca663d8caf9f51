#ifndef itkCudaPixelMapImageFilter_h
#define itkCudaPixelMapImageFilter_h

#include "itkCudaMapFilter.h"
#include "itkInPlaceImageFilter.h"

namespace itk
{

/** \class CudaPixelMapImageFilter
 * \brief Applies a functor of your own to each pixel.
 *
 * cudaintensity::MakePixelMap compiles the functor, in a file that nvcc builds and that needs no ITK header.
 * The input's pixels may have several components; the output's are scalars.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage>
class ITK_TEMPLATE_EXPORT CudaPixelMapImageFilter
  : public CudaMapFilter<CudaPixelMapImageFilter<TInputImage, TOutputImage>,
                         InPlaceImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaPixelMapImageFilter);

  /** The functor, compiled for this filter's pixel types. */
  void
  SetPixelMap(cudaintensity::PixelMap map)
  {
    m_PixelMap = std::move(map);
    this->Modified();
  }

protected:
  CudaPixelMapImageFilter() { this->InPlaceOff(); }

  /** Refuses to run with no functor. */
  void
  BeforeThreadedGenerateData() override
  {
    if (!m_PixelMap.host)
    {
      itkExceptionMacro("Call SetPixelMap first.");
    }
  }

  void
  MapPixels(cudaintensity::Pixels & pixels, const cudaintensity::Output & output) override
  {
    cudaintensity::Map(pixels, m_PixelMap, output);
  }

private:
  cudaintensity::PixelMap m_PixelMap{};
};

} // namespace itk

#endif
