#ifndef cudaintensity_preview_Palette_h
#define cudaintensity_preview_Palette_h

#include "Canvas.h"

#include <algorithm>
#include <array>
#include <cmath>

/** Colours. But for those of objects, readers with a colour-vision deficiency can tell them apart, after Okabe and Ito.
 */
namespace cudaintensity::preview
{

/** The bars of the background. */
constexpr Colour Neutral = 0x8d949c;
/** Pixels that are NaN. */
constexpr Colour Missing = 0x4b2e83;

/** The colour of a label, in planes and in bars. */
constexpr Colour
ColourOf(std::size_t label)
{
  constexpr std::array<Colour, 7> colours{ 0xe69f00, 0x56b4e9, 0x009e73, 0xcc79a7, 0xf0e442, 0x0072b2, 0xd55e00 };
  return label == 0 ? Neutral : colours[(label - 1) % colours.size()];
}

/** The colour of one of many objects. Each hue is the golden angle on from the last, so near numbers differ most. */
inline Colour
ColourOfObject(std::size_t label)
{
  const double hue = std::fmod(0.1 + static_cast<double>(label - 1) * 0.381966, 1);
  Colour       colour = 0;
  for (const double third : { 0, 1, 2 })
  {
    const double away = std::abs(std::remainder(hue - third / 3, 1));
    colour = colour << 8 | static_cast<Colour>(std::lround(40 + 215 * std::clamp(2 - 6 * away, 0.0, 1.0)));
  }
  return colour;
}

} // namespace cudaintensity::preview

#endif
