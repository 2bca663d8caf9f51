#ifndef cudaintensity_Sharpener_h
#define cudaintensity_Sharpener_h

#include "cudaintensity/Bias.h"
#include "operations/bias/Fourier.h"

namespace cudaintensity::bias
{

/** What a pixel adds to the histogram, over its two nearest bins. */
constexpr std::uint32_t OnePixel = 1 << 16;

/** How much too bright the pixels from one bin's centre to the next are, in the logarithm. */
struct alignas(8) Excess
{
  float atCentre;
  /** The change from there to the next centre. */
  float rise;
};

/** The step of N4 that works on the histogram. It removes a Gaussian blur with a Wiener filter, and finds for each bin
 * the expected true value of the pixels that were seen in it. */
class Sharpener
{
public:
  explicit Sharpener(const BiasSettings & settings);

  /** One Excess for each of the bins, whose centres span `range`. With no range, there is nothing to sharpen. */
  const std::vector<Excess> &
  Sharpen(const std::uint64_t * counts, float range);

private:
  /** Sets `m_Blur` to the transform of a Gaussian, whose full width at half maximum is `width` bins. */
  void
  MakeBlur(double width);

  const BiasSettings & m_Settings;
  /** The bins are transformed in the middle of as many zeros, or more. */
  std::size_t         m_Length;
  Fourier             m_Fourier;
  Signal              m_Signal;
  Signal              m_Blur;
  std::vector<Excess> m_Excesses;
};

} // namespace cudaintensity::bias

#endif
