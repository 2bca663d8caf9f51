#ifndef cudaintensity_recipes_Correction_h
#define cudaintensity_recipes_Correction_h

#include "cudaintensity/Bias.h"

namespace cudaintensity::recipes
{

/** What the user asked of bias correction. */
struct Correction
{
  BiasSettings settings{};
  /** Fit the field only to Otsu's foreground, among the pixels that any mask selects. */
  bool findsMask = true;
  /** An image with no pixel to fit is copied as it is, and is no error. */
  bool inBatch = false;
};

/** CorrectBias, for the command and the array functions. For an image that was only copied, no iterations are listed.
 */
BiasEstimate
Correct(Pixels & pixels, const Correction & correction, const Output & output, const std::optional<Output> & field);

} // namespace cudaintensity::recipes

#endif
