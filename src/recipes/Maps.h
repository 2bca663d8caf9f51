#ifndef cudaintensity_recipes_Maps_h
#define cudaintensity_recipes_Maps_h

#include "cudaintensity/Maps.h"

namespace cudaintensity::recipes
{

/** How thresholds become an image. NaN, and pixels that the mask does not select, are always 0. */
struct Marking
{
  /** Write labels from 0, darkest first, and not a mask. */
  bool labels = false;
  /** The mask marks the pixels at or below the threshold, and not those above. */
  bool invert = false;
  /** The mask's value for them. */
  Number foreground = 1;
};

/** Writes the mask or the labels. With no thresholds, all of it is 0. One pass. */
void
Segment(Pixels & pixels, const std::vector<Number> & thresholds, const Marking & marking, const Output & output);

/** The type in which a logarithm, or a corrected image, is written. */
constexpr PixelType
LogType(PixelType type)
{
  return type == PixelType::Float64 ? type : PixelType::Float32;
}

/** The number of scalar pixels from `lowest` to `highest`, which may be infinite. One pass. */
std::uint64_t
CountBetween(Pixels & pixels, double lowest, double highest);

/** The luminance of a pixel's red, green and blue, with the weights and the arithmetic of ITK's readers. */
template <typename T>
T
Luminance(const T * rgb)
{
  return static_cast<T>((2125.0 * rgb[0] + 7154.0 * rgb[1] + 721.0 * rgb[2]) / 10000.0);
}

/** Writes the Luminance of pixels that have at least three components, in their own type, on the host. One pass. */
void
ToLuminance(Pixels & pixels, const Output & output);

} // namespace cudaintensity::recipes

#endif
