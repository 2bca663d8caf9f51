#ifndef itkCudaMedianImageFilter_h
#define itkCudaMedianImageFilter_h

#include "cudaintensity/Smoothing.h"
#include "itkCudaRegionFilter.h"
#include "itkMedianImageFilter.h"

namespace itk
{

/** \class CudaMedianImageFilter
 * \brief The median of a box around each pixel.
 *
 * NaN ranks above all numbers, where the twin leaves the result to chance.
 * \sa MedianImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage>
class ITK_TEMPLATE_EXPORT CudaMedianImageFilter
  : public CudaRegionFilter<CudaMedianImageFilter<TInputImage, TOutputImage>,
                            MedianImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaMedianImageFilter);
  static_assert(std::is_same_v<typename TInputImage::PixelType, typename TOutputImage::PixelType>,
                "the input and the output must have one pixel type: add a CudaCastImageFilter");

protected:
  CudaMedianImageFilter() = default;

  /** The radius. */
  [[nodiscard]] std::optional<Size<TInputImage::ImageDimension>>
  GetReach() const override
  {
    return this->GetRadius();
  }

  /** Takes the medians. */
  void
  FillRegion(cudaintensity::Pixels &       pixels,
             const cudaintensity::Output & output,
             const cudaintensity::Box &    region) override
  {
    Median(pixels, CudaDetail::ToIndex(this->GetRadius()), output, region);
  }
};

} // namespace itk

#endif
