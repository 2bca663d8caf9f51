#ifndef itkCudaMaskImageFilter_h
#define itkCudaMaskImageFilter_h

#include "cudaintensity/Intensity.h"
#include "itkCudaMapFilter.h"
#include "itkMaskImageFilter.h"

namespace itk
{

/** \class CudaMaskImageFilter
 * \brief Writes OutsideValue where the mask equals MaskingValue, and elsewhere the scalar input's pixel.
 *
 * Auto uses the GPU only if the image or the mask is there, or the output is to stay there. With a constant in place
 * of either image, it runs the twin's own loop on the host.
 * \sa MaskImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TMaskImage, typename TOutputImage = TInputImage>
class ITK_TEMPLATE_EXPORT CudaMaskImageFilter
  : public CudaMapFilter<CudaMaskImageFilter<TInputImage, TMaskImage, TOutputImage>,
                         MaskImageFilter<TInputImage, TMaskImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaMaskImageFilter);
  static_assert(!std::is_same_v<typename TOutputImage::PixelType, bool>, "use CudaBinaryThresholdImageFilter for bool");

protected:
  CudaMaskImageFilter()
    : CudaMaskImageFilter::CudaMapFilter(cudaintensity::Affinity::Host)
  {}

  /** Adds the mask. */
  [[nodiscard]] CudaDetail::Inputs<TInputImage::ImageDimension>
  GetPassInputs() const override
  {
    return {
      this->GetInput(), static_cast<const TMaskImage *>(this->ProcessObject::GetInput(1)), this->GetMaskingValue(), true
    };
  }

  void
  MapPixels(cudaintensity::Pixels & pixels, const cudaintensity::Output & output) override
  {
    cudaintensity::Output filled = output;
    filled.outside = this->GetOutsideValue();
    cudaintensity::Cast(pixels, filled);
  }

  /** As the twin's, but a mask that is too small is named as the cause. */
  void
  GenerateInputRequestedRegion() override
  {
    Self::Twin::GenerateInputRequestedRegion();
    if (!this->HasConstant() && !this->ProcessObject::GetInput(1)->VerifyRequestedRegion())
    {
      this->GetPassInputs().Request(this->GetOutput()->GetRequestedRegion());
    }
  }

  /** True with a constant too, because the twin's loop reads the host's pixels. */
  [[nodiscard]] bool
  RunsUserCode() const override
  {
    return this->HasConstant() || CudaMaskImageFilter::CudaMapFilter::RunsUserCode();
  }

  /** Chooses between our rule and the twin's loop. */
  void
  GenerateData() override
  {
    this->HasConstant() ? Self::Twin::GenerateData() : CudaMaskImageFilter::CudaMapFilter::GenerateData();
  }

private:
  [[nodiscard]] bool
  HasConstant() const
  {
    return dynamic_cast<const TInputImage *>(this->ProcessObject::GetInput(0)) == nullptr ||
           dynamic_cast<const TMaskImage *>(this->ProcessObject::GetInput(1)) == nullptr;
  }
};

} // namespace itk

#endif
