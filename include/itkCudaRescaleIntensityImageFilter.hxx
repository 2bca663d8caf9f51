#ifndef itkCudaRescaleIntensityImageFilter_hxx
#define itkCudaRescaleIntensityImageFilter_hxx

namespace itk
{

template <typename TInputImage, typename TOutputImage>
void
CudaRescaleIntensityImageFilter<TInputImage, TOutputImage>::GenerateData()
{
  if (this->GetOutputMinimum() > this->GetOutputMaximum())
  {
    itkExceptionMacro("OutputMinimum, " << +this->GetOutputMinimum() << ", is above OutputMaximum, "
                                        << +this->GetOutputMaximum() << '.');
  }
  this->RunOrLeaveToTwin(
    [this] {
      this->Run({ 1,
                  [this](const cudaintensity::Pieces & pieces) { this->Choose(pieces); },
                  [this](auto & pixels, const auto & output) { this->Apply(pixels, output); },
                  cudaintensity::Keep::All,
                  cudaintensity::Affinity::Host });
    },
    [this] { this->RunTwin(); },
    this->GetInPlace() && this->CanRunInPlace());
}

template <typename TInputImage, typename TOutputImage>
void
CudaRescaleIntensityImageFilter<TInputImage, TOutputImage>::Choose(const cudaintensity::Pieces & pieces)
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

template <typename TInputImage, typename TOutputImage>
void
CudaRescaleIntensityImageFilter<TInputImage, TOutputImage>::Apply(cudaintensity::Pixels &       pixels,
                                                                  const cudaintensity::Output & output) const
{
  cudaintensity::Ramp ramp{ m_Scale, m_Shift };
  ramp.least = ramp.below = this->GetOutputMinimum();
  ramp.greatest = ramp.above = this->GetOutputMaximum();
  ramp.lower = std::numeric_limits<Pixel>::lowest();
  ramp.upper = std::numeric_limits<Pixel>::max();
  cudaintensity::Rescale(pixels, ramp, output);
}

} // namespace itk

#endif
