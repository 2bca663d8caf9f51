#ifndef cudaintensity_preview_Ticks_h
#define cudaintensity_preview_Ticks_h

#include "cudaintensity/Types.h"

#include <vector>

/** Round numbers, and their text. */
namespace cudaintensity::preview
{

struct Tick
{
  Number      value = 0;
  std::string label;
};

/** The greatest of 1, 2 or 5 times a power of ten that does not exceed `limit`, which must be positive. */
Number
RoundBelow(Number limit);

/** The text of `value`, to the decimal place of `resolution`'s first digit. */
std::string
Label(Number value, Number resolution);

/** The multiples of `step` from `lower` to `upper`. */
std::vector<Tick>
LinearTicks(Number lower, Number upper, Number step);

/** Ticks from 0, or at powers of ten from 1, labelled like 500, 20k and 1M. The last is at or above `peak`. */
std::vector<Tick>
CountTicks(std::uint64_t peak, bool logarithmic);

} // namespace cudaintensity::preview

#endif
