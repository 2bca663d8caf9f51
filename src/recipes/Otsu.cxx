#include "recipes/Otsu.h"

#include <cmath>

namespace cudaintensity::recipes
{

/** The variance is so flat at its peak that rounding picks the winner. To pick scikit-image's, counts and class weights
 * are float32 here, means are doubles, and each class is summed from its own end. */
std::size_t
OtsuByCell(const Tally & tally)
{
  /** The pixels on one side of a split. */
  struct Side
  {
    float  weight = 0;
    double moment = 0;
  };
  const double origin = std::abs(tally.Origin()) <= 65536 ? static_cast<double>(tally.Origin()) : 0;
  const auto add = [&, cells = tally.Cells().data(), counts = tally.GetCounts().data()](Side side, std::size_t entry) {
    const auto count = static_cast<float>(static_cast<std::int64_t>(counts[entry])); // The signed cast is quicker.
    return Side{ side.weight + count, side.moment + count * (origin + cells[entry]) };
  };

  std::vector<Side> above(tally.Size());
  Side              side;
  for (std::size_t entry = above.size() - 1; entry > 0; --entry)
  {
    above[entry - 1] = side = add(side, entry);
  }
  Side        below;
  double      greatest = -1;
  std::size_t best = 0;
  for (std::size_t entry = 0; entry + 1 < above.size(); ++entry)
  {
    below = add(below, entry);
    const Side & upper = above[entry];
    const double gap = below.moment / below.weight - upper.moment / upper.weight;
    if (const double variance = below.weight * upper.weight * (gap * gap); variance > greatest)
    {
      greatest = variance;
      best = entry;
    }
  }
  return best;
}

double
Separability(const Tally & tally)
{
  // The sum of squared distances from the mean, over some entries.
  const auto scatter = [&](std::size_t begin, std::size_t end) {
    double pixels = 0;
    double mean = 0;
    double sum = 0;
    for (std::size_t entry = begin; entry < end; ++entry)
    {
      const auto   count = static_cast<double>(tally.GetCounts()[entry]);
      const double distance = tally.Cells()[entry] - mean;
      sum += distance * distance * count * pixels / (pixels + count);
      pixels += count;
      mean += distance * count / pixels;
    }
    return sum;
  };
  const std::size_t upper = OtsuByCell(tally) + 1;
  return upper == tally.Size() ? 0 : 1 - (scatter(0, upper) + scatter(upper, tally.Size())) / scatter(0, tally.Size());
}

} // namespace cudaintensity::recipes
