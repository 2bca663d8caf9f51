#ifndef itkCudaMaskedImageToHistogramFilter_h
#define itkCudaMaskedImageToHistogramFilter_h

#include "itkCudaHistogramFilter.h"
#include "itkMaskedImageToHistogramFilter.h"

namespace itk
{
namespace Statistics
{

/** \class CudaMaskedImageToHistogramFilter
 * \brief As CudaImageToHistogramFilter, over the pixels where the mask equals MaskValue.
 * \ingroup CudaIntensity */
template <typename TImage, typename TMaskImage>
class ITK_TEMPLATE_EXPORT CudaMaskedImageToHistogramFilter
  : public CudaHistogramFilter<CudaMaskedImageToHistogramFilter<TImage, TMaskImage>,
                               MaskedImageToHistogramFilter<TImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaMaskedImageToHistogramFilter);

protected:
  CudaMaskedImageToHistogramFilter() = default;

  /** Adds the mask. */
  [[nodiscard]] CudaDetail::Inputs<TImage::ImageDimension>
  GetPassInputs() const override
  {
    return { this->GetInput(), this->GetMaskImage(), this->GetMaskValue() };
  }
};

} // namespace Statistics

using Statistics::CudaMaskedImageToHistogramFilter;

} // namespace itk

#endif
