#ifndef itkCudaConnectedComponentImageFilter_h
#define itkCudaConnectedComponentImageFilter_h

#include "cudaintensity/Labels.h"
#include "itkConnectedComponentImageFilter.h"
#include "itkCudaRegionFilter.h"

namespace itk
{

/** \class CudaConnectedComponentImageFilter
 * \brief Labels each connected set of scalar pixels that are not 0, in the order of their first pixels.
 *
 * It throws if the labels do not fit the output's type.
 * \sa ConnectedComponentImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TInputImage>
class ITK_TEMPLATE_EXPORT CudaConnectedComponentImageFilter
  : public CudaRegionFilter<CudaConnectedComponentImageFilter<TInputImage, TOutputImage, TMaskImage>,
                            ConnectedComponentImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaConnectedComponentImageFilter);

protected:
  CudaConnectedComponentImageFilter() = default;

  /** Adds the mask. */
  [[nodiscard]] CudaDetail::Inputs<TInputImage::ImageDimension>
  GetPassInputs() const override
  {
    return { this->GetInput(), this->GetMaskImage() };
  }

  /** Labels the whole image. */
  void
  FillRegion(cudaintensity::Pixels & pixels, const cudaintensity::Output & output, const cudaintensity::Box &) override
  {
    const cudaintensity::ComponentSettings settings{ this->GetFullyConnected(),
                                                     {},
                                                     static_cast<cudaintensity::Number>(this->GetBackgroundValue()) };
    // The twin's count is private, but its getter returns a reference.
    const_cast<IdentifierType &>(this->GetObjectCount()) = LabelComponents(pixels, settings, output).found;
  }
};

} // namespace itk

#endif
