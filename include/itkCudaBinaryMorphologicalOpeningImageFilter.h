#ifndef itkCudaBinaryMorphologicalOpeningImageFilter_h
#define itkCudaBinaryMorphologicalOpeningImageFilter_h

#include "itkBinaryMorphologicalOpeningImageFilter.h"
#include "itkCudaMorphologyFilter.h"

namespace itk
{

/** \class CudaBinaryMorphologicalOpeningImageFilter
 * \brief Removes the parts of the foreground that a kernel does not fit in.
 *
 * Pixels of other values pass through. ForegroundValue and BackgroundValue must differ.
 * \sa BinaryMorphologicalOpeningImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TKernel>
class ITK_TEMPLATE_EXPORT CudaBinaryMorphologicalOpeningImageFilter
  : public CudaMorphologyFilter<CudaBinaryMorphologicalOpeningImageFilter<TInputImage, TOutputImage, TKernel>,
                                BinaryMorphologicalOpeningImageFilter<TInputImage, TOutputImage, TKernel>,
                                cudaintensity::Morphology::Opening>
{
public:
  itkCudaFilterMacro(CudaBinaryMorphologicalOpeningImageFilter);

protected:
  CudaBinaryMorphologicalOpeningImageFilter() = default;
};

} // namespace itk

#endif
