#ifndef itkCudaBinaryDilateImageFilter_h
#define itkCudaBinaryDilateImageFilter_h

#include "itkBinaryDilateImageFilter.h"
#include "itkCudaMorphologyFilter.h"

namespace itk
{

/** \class CudaBinaryDilateImageFilter
 * \brief Grows the pixels of ForegroundValue by any flat kernel.
 *
 * Beyond the border is background, unless BoundaryToForeground is on. Pixels of other values pass through.
 * \sa BinaryDilateImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TKernel>
class ITK_TEMPLATE_EXPORT CudaBinaryDilateImageFilter
  : public CudaMorphologyFilter<CudaBinaryDilateImageFilter<TInputImage, TOutputImage, TKernel>,
                                BinaryDilateImageFilter<TInputImage, TOutputImage, TKernel>,
                                cudaintensity::Morphology::Dilation>
{
public:
  itkCudaFilterMacro(CudaBinaryDilateImageFilter);

protected:
  CudaBinaryDilateImageFilter() = default;
};

} // namespace itk

#endif
