#ifndef cudaintensity_Extrema_h
#define cudaintensity_Extrema_h

#include "cudaintensity/Pixels.h"

#include <algorithm>

namespace cudaintensity
{

/** The least and the greatest of some values. */
struct Extrema
{
  /** +inf when there are no values. */
  Number minimum = std::numeric_limits<Number>::infinity();
  /** -inf when there are no values. */
  Number maximum = -std::numeric_limits<Number>::infinity();

  /** True when there are no values. */
  [[nodiscard]] bool
  Empty() const
  {
    return minimum > maximum;
  }

  /** Takes in another piece's values. */
  void
  Merge(const Extrema & other)
  {
    minimum = std::min(minimum, other.minimum);
    maximum = std::max(maximum, other.maximum);
  }
};

/** Whether extrema may be infinite. NaN is always skipped. */
enum class Infinities : std::uint8_t
{
  Keep,
  Skip
};

/** The extrema of each component, over the pixels that the mask selects. One pass. */
CUDAINTENSITY_EXPORT std::vector<Extrema>
FindExtrema(const Pieces & pieces, unsigned int components, Infinities infinities);

/** The extrema of some values, and how finely they are spaced. */
struct Survey
{
  /** Empty when there are no values. */
  Extrema extrema{};
  /** The greatest power of two that divides every value; infinite if all are 0. */
  Number unit = std::numeric_limits<Number>::infinity();

  /** Takes in another piece's values. */
  void
  Merge(const Survey & other)
  {
    extrema.Merge(other.extrema);
    unit = std::min(unit, other.unit);
  }
};

/** The Survey of the finite scalar pixels that the mask selects, within `window`, its ends included. One pass. */
CUDAINTENSITY_EXPORT Survey
SurveyPixels(const Pieces & pieces, const Extrema & window);

/** The minimum and maximum as they are reported to users: NaN when every pixel is NaN. One pass over scalar pixels.
 * Throws InvalidArgument when there are no pixels. */
CUDAINTENSITY_EXPORT Extrema
MinimumMaximum(const Pieces & pieces);

} // namespace cudaintensity

#endif
