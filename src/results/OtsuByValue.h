#ifndef cudaintensity_OtsuByValue_h
#define cudaintensity_OtsuByValue_h

#include "cudaintensity/Histogram.h"

#include <cmath>

namespace cudaintensity::results
{

/** Otsu's threshold for the counts of the integers from `first` on: the largest value of the lower class.
 *
 * The variance is so flat at its peak that rounding picks the winner. To pick scikit-image's, counts and class weights
 * are float32 here, means are doubles, and each class is summed from its own end. */
inline Number
OtsuByValue(Number first, const Counts & counts)
{
  /** The values on one side of a cut. */
  struct Side
  {
    float  weight = 0;
    double moment = 0;
  };
  const double origin = std::abs(first) <= 65536 ? static_cast<double>(first) : 0;
  const auto   add = [&](Side & side, std::size_t bin) {
    const auto count = static_cast<float>(static_cast<std::int64_t>(counts[bin])); // The signed cast is quicker.
    side = { side.weight + count, side.moment + count * (origin + static_cast<int>(bin)) };
  };

  std::vector<Side> above(counts.size());
  for (std::size_t bin = counts.size() - 1; bin > 0; --bin)
  {
    add(above[bin - 1] = above[bin], bin);
  }
  Side        below;
  double      greatest = -1;
  std::size_t best = 0;
  for (std::size_t bin = 0; bin < counts.size(); ++bin)
  {
    if (counts[bin] == 0)
    {
      continue;
    }
    add(below, bin);
    const Side & upper = above[bin];
    const double gap = upper.weight > 0 ? below.moment / below.weight - upper.moment / upper.weight : 0;
    if (const double variance = below.weight * upper.weight * (gap * gap); variance > greatest)
    {
      greatest = variance;
      best = bin;
    }
  }
  return first + best;
}

} // namespace cudaintensity::results

#endif
