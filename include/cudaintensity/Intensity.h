#ifndef cudaintensity_Intensity_h
#define cudaintensity_Intensity_h

#include "cudaintensity/Maps.h"

namespace cudaintensity
{

/** Converts scalar pixels to the output's type, as `static_cast` does. Where C++ leaves that undefined, for a float
 * that is NaN or does not fit an integer type, the result is that of x86-64's conversion. One pass. */
CUDAINTENSITY_EXPORT void
Cast(Pixels & pixels, const Output & output);

/** The arguments of Rescale. */
struct Ramp
{
  /** A pixel is multiplied by this, in double. */
  double scale = 1;
  /** And then this is added. */
  double shift = 0;
  /** The result is converted to the output's type, and kept within these. */
  ///@{
  Number least = -std::numeric_limits<Number>::infinity();
  Number greatest = std::numeric_limits<Number>::infinity();
  ///@}
  /** Pixels under `lower` give `below` instead, and those over `upper` give `above`. */
  ///@{
  Number lower = -std::numeric_limits<Number>::infinity();
  Number upper = std::numeric_limits<Number>::infinity();
  Number below = 0;
  Number above = 0;
  ///@}
};

/** A linear function of each pixel. An integer result is truncated; for NaN it is Cast's, within the bounds. One pass.
 */
CUDAINTENSITY_EXPORT void
Rescale(Pixels & pixels, const Ramp & ramp, const Output & output);

/** One piece of a piecewise linear function, which takes `x` to `to + (x - from) * slope`. */
struct Leg
{
  /** It applies from this value up to the next leg's. The first one's is ignored. */
  double start = 0;
  /** As above. */
  ///@{
  double from = 0;
  double to = 0;
  double slope = 0;
  ///@}
};

/** A piecewise linear function of each pixel, in the pixels' own type. An infinite pixel gives its leg's `to`.
 * The legs must be in order. One pass. */
CUDAINTENSITY_EXPORT void
Interpolate(Pixels & pixels, const std::vector<Leg> & legs, const Output & output);

} // namespace cudaintensity

#endif
