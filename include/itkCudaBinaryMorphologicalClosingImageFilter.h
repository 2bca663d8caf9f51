#ifndef itkCudaBinaryMorphologicalClosingImageFilter_h
#define itkCudaBinaryMorphologicalClosingImageFilter_h

#include "itkBinaryMorphologicalClosingImageFilter.h"
#include "itkCudaMorphologyFilter.h"

namespace itk
{

/** \class CudaBinaryMorphologicalClosingImageFilter
 * \brief Fills the gaps in the foreground that a kernel does not fit in.
 *
 * With SafeBorder, the image is as if padded with background. Pixels of other values pass through.
 * \sa BinaryMorphologicalClosingImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TKernel>
class ITK_TEMPLATE_EXPORT CudaBinaryMorphologicalClosingImageFilter
  : public CudaMorphologyFilter<CudaBinaryMorphologicalClosingImageFilter<TInputImage, TOutputImage, TKernel>,
                                BinaryMorphologicalClosingImageFilter<TInputImage, TOutputImage, TKernel>,
                                cudaintensity::Morphology::Closing>
{
public:
  itkCudaFilterMacro(CudaBinaryMorphologicalClosingImageFilter);

protected:
  CudaBinaryMorphologicalClosingImageFilter() = default;
};

} // namespace itk

#endif
