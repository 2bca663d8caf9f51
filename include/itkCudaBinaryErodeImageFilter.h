#ifndef itkCudaBinaryErodeImageFilter_h
#define itkCudaBinaryErodeImageFilter_h

#include "itkBinaryErodeImageFilter.h"
#include "itkCudaMorphologyFilter.h"

namespace itk
{

/** \class CudaBinaryErodeImageFilter
 * \brief Shrinks the pixels of ForegroundValue by any flat kernel.
 *
 * Beyond the border is foreground, unless BoundaryToForeground is off. Pixels of other values pass through.
 * \sa BinaryErodeImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TKernel>
class ITK_TEMPLATE_EXPORT CudaBinaryErodeImageFilter
  : public CudaMorphologyFilter<CudaBinaryErodeImageFilter<TInputImage, TOutputImage, TKernel>,
                                BinaryErodeImageFilter<TInputImage, TOutputImage, TKernel>,
                                cudaintensity::Morphology::Erosion>
{
public:
  itkCudaFilterMacro(CudaBinaryErodeImageFilter);

protected:
  CudaBinaryErodeImageFilter() = default;
};

} // namespace itk

#endif
