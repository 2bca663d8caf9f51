#ifndef itkCudaRescaleIntensityImageFilter_h
#define itkCudaRescaleIntensityImageFilter_h

#include "cudaintensity/Extrema.h"
#include "cudaintensity/Intensity.h"
#include "itkCudaTwoStepFilter.h"
#include "itkRescaleIntensityImageFilter.h"

namespace itk
{

/** \class CudaRescaleIntensityImageFilter
 * \brief Maps the input's range linearly onto the output's.
 *
 * The range is that of the whole image's finite pixels, whichever region is requested, so the filter can be streamed.
 * Auto uses the GPU only for images that are there or are to stay there.
 * \sa RescaleIntensityImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage = TInputImage>
class ITK_TEMPLATE_EXPORT CudaRescaleIntensityImageFilter
  : public CudaTwoStepFilter<CudaRescaleIntensityImageFilter<TInputImage, TOutputImage>,
                             RescaleIntensityImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaRescaleIntensityImageFilter);

  /** As the last update found them. */
  ///@{
  const double &
  GetScale() const override
  {
    return this->IsLeftToTwin() ? Self::Twin::GetScale() : m_Scale;
  }

  const double &
  GetShift() const override
  {
    return this->IsLeftToTwin() ? Self::Twin::GetShift() : m_Shift;
  }

  const typename TInputImage::PixelType &
  GetInputMinimum() const override
  {
    return this->IsLeftToTwin() ? Self::Twin::GetInputMinimum() : m_InputMinimum;
  }

  const typename TInputImage::PixelType &
  GetInputMaximum() const override
  {
    return this->IsLeftToTwin() ? Self::Twin::GetInputMaximum() : m_InputMaximum;
  }
  ///@}

protected:
  CudaRescaleIntensityImageFilter() = default;

  /** Extrema, then the map. */
  void
  GenerateData() override;

private:
  using Pixel = typename TInputImage::PixelType;

  /** Finds the extrema, and from them the scale and the shift, with ITK's arithmetic. */
  void
  Choose(const cudaintensity::Pieces & pieces);

  void
  Apply(cudaintensity::Pixels & pixels, const cudaintensity::Output & output) const;

  double m_Scale = 1;
  double m_Shift = 0;
  Pixel  m_InputMinimum = std::numeric_limits<Pixel>::max();
  Pixel  m_InputMaximum{};
};

} // namespace itk

#include "itkCudaRescaleIntensityImageFilter.hxx"

#endif
