#ifndef itkCudaLogImageFilter_h
#define itkCudaLogImageFilter_h

#include "itkCudaMapFilter.h"
#include "itkLogImageFilter.h"

namespace itk
{

/** \class CudaLogImageFilter
 * \brief The natural logarithm of each pixel, on the GPU.
 *
 * A floating-point result is within 1 ulp of LogImageFilter's. An integer result is the same as its, but saturates,
 * and is 0 for a pixel that is not positive.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage>
class ITK_TEMPLATE_EXPORT CudaLogImageFilter
  : public CudaGeneratorFilter<CudaLogImageFilter<TInputImage, TOutputImage>, LogImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaLogImageFilter);

protected:
  CudaLogImageFilter() = default;

  void
  MapPixels(cudaintensity::Pixels & pixels, const cudaintensity::Output & output) override
  {
    cudaintensity::Log(pixels, output);
  }
};

} // namespace itk

#endif
