#ifndef cudaintensity_Smoothing_h
#define cudaintensity_Smoothing_h

#include "cudaintensity/Pixels.h"

/** \file
 * Smoothing of scalar images in up to 4-D. Beyond the border, each pixel is the nearest one. The pixels can have no
 * mask, and cannot be the output. To stream, give a piece with its halo, and the piece as `inner`. */

namespace cudaintensity
{

/** The most weights along one axis, and the most pixels in a median's window. */
constexpr std::size_t MaximumWindow = std::size_t{ 1 } << 24;

/** For each axis from the first: an odd number of weights, centred on the pixel, or none to leave that axis alone. */
using Weights = std::vector<std::vector<double>>;

/** How far they reach. */
inline Index
RadiusOf(const Weights & weights)
{
  Index radius;
  for (unsigned int axis = 0; axis < weights.size() && axis < BoxAxes; ++axis)
  {
    radius[axis] = static_cast<std::ptrdiff_t>(weights[axis].size() / 2);
  }
  return radius;
}

/** The weights of SciPy's `gaussian_filter`, which reach 4 sigmas. `sigma` and `spacing` have one unit, and one entry
 * for each axis. Throws InvalidArgument unless both are finite, no sigma is negative and each spacing is positive. */
CUDAINTENSITY_EXPORT Weights
GaussianWeights(const std::vector<double> & sigma, const std::vector<double> & spacing);

/** Takes weighted sums along each axis in turn, from the last to the first. Each sum is in double, in the order of the
 * weights, and is cast to the output's type. */
CUDAINTENSITY_EXPORT void
Convolve(Pixels & pixels, const Weights & weights, const Output & output, const std::optional<Box> & inner = {});

/** Deriche's recursive filter of the fourth order: the sum of a causal part and an anticausal one. Each list starts
 * with the coefficient for the nearest pixel. */
struct RecursiveFilter
{
  /** One of the two parts. */
  struct Part
  {
    /** For the inputs: the causal part's start at the pixel, and the anticausal part's just after it. */
    double inputs[4];
    /** Stand in for `feedback` beyond the border, where they multiply the line's last pixel. */
    double beyond[4];
  };

  /** Runs from the first pixel to the last. */
  Part causal;
  /** Runs back. */
  Part anticausal;
  /** For each part's earlier results, which are subtracted. */
  double feedback[4];
};

/** Applies a filter along each axis: the last, and then the others from the first, as ITK does. Lines are in double,
 * and their results are rounded to float. The last are then cast to the output's type. */
CUDAINTENSITY_EXPORT void
FilterRecursively(Pixels & pixels, const std::vector<RecursiveFilter> & filters, const Output & output);

/** The median of the box that reaches `radius` from each pixel, in the pixels' own type. NaN ranks above all numbers.
 */
CUDAINTENSITY_EXPORT void
Median(Pixels & pixels, const Index & radius, const Output & output, const std::optional<Box> & inner = {});

} // namespace cudaintensity

#endif
