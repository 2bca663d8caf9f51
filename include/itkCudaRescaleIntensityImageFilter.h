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
 * It never runs in place. Auto uses the GPU only for images that are there or are to stay there.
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
    return m_RanTwin ? Self::Twin::GetScale() : m_Scale;
  }

  const double &
  GetShift() const override
  {
    return m_RanTwin ? Self::Twin::GetShift() : m_Shift;
  }

  const typename TInputImage::PixelType &
  GetInputMinimum() const override
  {
    return m_RanTwin ? Self::Twin::GetInputMinimum() : m_InputMinimum;
  }

  const typename TInputImage::PixelType &
  GetInputMaximum() const override
  {
    return m_RanTwin ? Self::Twin::GetInputMaximum() : m_InputMaximum;
  }
  ///@}

protected:
  CudaRescaleIntensityImageFilter() = default;

  /** Extrema, then the map. */
  void
  GenerateData() override
  {
    if (this->GetOutputMinimum() > this->GetOutputMaximum())
    {
      itkExceptionMacro("OutputMinimum, " << +this->GetOutputMinimum() << ", is above OutputMaximum, "
                                          << +this->GetOutputMaximum() << '.');
    }
    m_RanTwin = false;
    this->RunOrLeaveToTwin(
      [this] {
        this->Run({ 1,
                    [this](const cudaintensity::Pieces & pieces) { this->Choose(pieces); },
                    [this](auto & pixels, const auto & output) { this->Apply(pixels, output); },
                    cudaintensity::Keep::All,
                    cudaintensity::Affinity::Host });
      },
      [this] {
        m_RanTwin = true;
        Self::Twin::GenerateData();
      });
  }

private:
  using Pixel = typename TInputImage::PixelType;

  /** ITK's arithmetic. */
  void
  Choose(const cudaintensity::Pieces & pieces)
  {
    const cudaintensity::Extrema extrema = FindExtrema(pieces, 1, cudaintensity::Infinities::Skip)[0];
    m_InputMinimum = static_cast<Pixel>(extrema.Empty() ? 0 : extrema.minimum);
    m_InputMaximum = static_cast<Pixel>(extrema.Empty() ? 0 : extrema.maximum);

    bool constant = m_InputMinimum == m_InputMaximum;
    if constexpr (std::is_floating_point_v<Pixel>) // The twin also takes any two tiny values for equal.
    {
      constant = Math::FloatAlmostEqual<Pixel>(m_InputMinimum, m_InputMaximum, 4, 0);
    }
    const auto   lowest = static_cast<double>(this->GetOutputMinimum());
    const double span = static_cast<double>(m_InputMaximum) - (constant ? 0 : static_cast<double>(m_InputMinimum));
    const bool   blank = constant && Math::AlmostEquals(m_InputMaximum, Pixel{});
    m_Scale = blank ? 0 : (static_cast<double>(this->GetOutputMaximum()) - lowest) / span;
    m_Shift = lowest - static_cast<double>(m_InputMinimum) * m_Scale;
    if (!std::isfinite(span) || !std::isfinite(m_Scale) || !std::isfinite(m_Shift))
    {
      throw cudaintensity::InvalidArgument(
        "the input's range or the output's is too wide for a double: set OutputMinimum and OutputMaximum");
    }
  }

  void
  Apply(cudaintensity::Pixels & pixels, const cudaintensity::Output & output) const
  {
    cudaintensity::Ramp ramp{ m_Scale, m_Shift };
    ramp.least = ramp.below = this->GetOutputMinimum();
    ramp.greatest = ramp.above = this->GetOutputMaximum();
    ramp.lower = std::numeric_limits<Pixel>::lowest();
    ramp.upper = std::numeric_limits<Pixel>::max();
    cudaintensity::Rescale(pixels, ramp, output);
  }

  double m_Scale = 1;
  double m_Shift = 0;
  Pixel  m_InputMinimum = std::numeric_limits<Pixel>::max();
  Pixel  m_InputMaximum{};
  bool   m_RanTwin = false;
};

} // namespace itk

#endif
