#ifndef cudaintensity_preview_Palette_h
#define cudaintensity_preview_Palette_h

#include "Canvas.h"

#include <array>

/** Colours that readers with a colour-vision deficiency can tell apart, after Okabe and Ito. */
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

} // namespace cudaintensity::preview

#endif
