#include "operations/bias/Sharpener.h"

#include <algorithm>
#include <cmath>

namespace cudaintensity::bias
{

namespace
{

/** ITK's formula, whose rounding pads some powers of two twice. The length decides how a wide blur wraps round. */
std::size_t
PaddedLength(unsigned int bins)
{
  return std::size_t{ 2 } << static_cast<int>(std::ceil(std::log(static_cast<float>(bins)) / std::log(2.0)));
}

} // namespace

Sharpener::Sharpener(const BiasSettings & settings)
  : m_Settings(settings)
  , m_Length(PaddedLength(settings.bins))
  , m_Fourier(m_Length)
  , m_Signal(m_Length)
  , m_Blur(m_Length)
  , m_Excesses(settings.bins)
{}

void
Sharpener::MakeBlur(double width)
{
  m_Blur = Signal(m_Length);
  const double peak = 2 * std::sqrt(M_LN2 / M_PI) / width;
  const double reach = std::min(5 * width, static_cast<double>(m_Length) / 2); // It is 1e-30 of the peak there.
  for (std::size_t bin = 0; bin <= static_cast<std::size_t>(reach); ++bin)
  {
    const double distance = static_cast<double>(bin) / width;
    m_Blur.real[bin] = m_Blur.real[(m_Length - bin) % m_Length] = peak * std::exp2(-4 * distance * distance);
  }
  m_Fourier.Forward(m_Blur);
}

const std::vector<Excess> &
Sharpener::Sharpen(const std::uint64_t * counts, float range)
{
  const std::size_t bins = m_Excesses.size();
  std::fill(m_Excesses.begin(), m_Excesses.end(), Excess{});
  if (!std::isnormal(range))
  {
    return m_Excesses;
  }
  const double binWidth = range / static_cast<double>(bins - 1);
  // The settings are rounded as ITK's setters round them, so that the filter and the other interfaces agree to the bit.
  MakeBlur(static_cast<float>(m_Settings.width) / binWidth);
  const auto filter = [this](const auto & gainFor) { // The blur is even, so its transform is real.
    m_Fourier.Forward(m_Signal);
    for (std::size_t i = 0; i < m_Length; ++i)
    {
      const double gain = gainFor(m_Blur.real[i]);
      m_Signal.real[i] *= gain;
      m_Signal.imaginary[i] *= gain;
    }
    m_Fourier.Backward(m_Signal);
  };

  const std::size_t first = (m_Length - bins) / 2;
  m_Signal = Signal(m_Length);
  std::copy_n(counts, bins, &m_Signal.real[first]);
  // ITK loses the brightest pixel whenever float rounding puts it past the last bin. Over many iterations that moves
  // the field by some tenths of a percent, so it is followed. But only one pixel is lost, however many are as bright.
  if (const auto last = static_cast<float>(bins - 1); range / (range / last) > last)
  {
    m_Signal.real[first + bins - 1] -= OnePixel;
  }
  filter([noise = static_cast<float>(m_Settings.noise)](double blur) { return blur / (blur * blur + noise); });

  // Blur the sharp counts again, and with them their products with the position. The ratio is the expected position.
  const auto length = static_cast<double>(m_Length);
  const auto positionOf = [step = 1 / length](std::size_t i) { return static_cast<int>(i) * step - 0.5; };
  for (std::size_t i = 0; i < m_Length; ++i)
  {
    m_Signal.real[i] = std::max(m_Signal.real[i], 0.0);
    m_Signal.imaginary[i] = m_Signal.real[i] * positionOf(i);
  }
  filter([](double blur) { return blur; });

  const double roundingNoise = 1e-14 * *std::max_element(m_Signal.real.begin(), m_Signal.real.end());
  for (std::size_t bin = 0, i = first; bin < bins; ++bin, ++i)
  {
    if (m_Signal.real[i] > roundingNoise)
    {
      m_Excesses[bin].atCentre =
        static_cast<float>((positionOf(i) - m_Signal.imaginary[i] / m_Signal.real[i]) * length * binWidth);
    }
  }
  for (std::size_t bin = 0; bin + 1 < bins; ++bin)
  {
    m_Excesses[bin].rise = m_Excesses[bin + 1].atCentre - m_Excesses[bin].atCentre;
  }
  return m_Excesses;
}

} // namespace cudaintensity::bias
