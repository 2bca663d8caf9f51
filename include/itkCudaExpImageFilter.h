#ifndef itkCudaExpImageFilter_h
#define itkCudaExpImageFilter_h

#include "itkCudaMapFilter.h"
#include "itkExpImageFilter.h"

namespace itk
{

/** \class CudaExpImageFilter
 * \brief The exponential of each pixel, on the GPU: the inverse of CudaLogImageFilter.
 *
 * A floating-point result is within 1 ulp of ExpImageFilter's. An integer result saturates, and is 0 for NaN.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage>
class ITK_TEMPLATE_EXPORT CudaExpImageFilter
  : public CudaGeneratorFilter<CudaExpImageFilter<TInputImage, TOutputImage>, ExpImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaExpImageFilter);

protected:
  CudaExpImageFilter() = default;

  void
  MapPixels(cudaintensity::Pixels & pixels, const cudaintensity::Output & output) override
  {
    cudaintensity::Exp(pixels, output);
  }
};

} // namespace itk

#endif
