#ifndef cudaintensity_recipes_Otsu_h
#define cudaintensity_recipes_Otsu_h

#include "recipes/Tally.h"

namespace cudaintensity::recipes
{

/** The last entry of Otsu's lower class, with a bin for each of a tally's cells. For 8- and 16-bit values it is
 * scikit-image's. `tally` must not be empty. */
std::size_t
OtsuByCell(const Tally & tally);

/** The share of the pixels' variance that lies between Otsu's two classes: 0 for one value, 0.64 for Gaussian noise,
 * and 1 for two values. `tally` must not be empty. */
double
Separability(const Tally & tally);

} // namespace cudaintensity::recipes

#endif
