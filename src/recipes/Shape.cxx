#include "recipes/Shape.h"

#include "recipes/Bins.h"
#include "recipes/Otsu.h"

#include <cmath>
#include <numeric>

namespace cudaintensity::recipes
{
namespace
{

/** However small the image, this many pixels beside its commonest value do not show that it has two classes. */
constexpr std::uint64_t TooFewForAClass = 16;
/** Clear classes have at least this separability, and each this share of the pixels. */
constexpr double ClearSeparability = 0.8;
constexpr double ClearShare = 0.02;

/** Evens out the single missing or doubled values that a camera's gain leaves, by filling gaps and then a median. */
void
RemoveComb(std::vector<double> & counts)
{
  for (std::size_t bin = 1; bin + 1 < counts.size(); ++bin)
  {
    counts[bin] = counts[bin] == 0 ? std::sqrt(counts[bin - 1] * counts[bin + 1]) : counts[bin];
  }
  const std::vector<double> filled = counts;
  for (std::size_t bin = 1; bin + 1 < counts.size(); ++bin)
  {
    const auto [low, high] = std::minmax(filled[bin - 1], filled[bin + 1]);
    counts[bin] = std::clamp(filled[bin], low, high);
  }
}

/** The histogram without its thin tails, in about 16 groups of bins, which have enough pixels to compare. */
std::vector<double>
Outline(const Tally & tally)
{
  constexpr std::size_t mostGroups = 16;
  constexpr std::size_t fewestToTidy = 6;

  const Counts        counts = Bins(tally).GetCounts();
  const std::uint64_t tail = tally.Total() / 1000;
  std::vector<double> bins(counts.data() + CountsWithin(counts.begin(), tail),
                           counts.data() + counts.size() - CountsWithin(counts.rbegin(), tail));
  if (bins.size() < fewestToTidy)
  {
    return bins;
  }

  // The end bins hold whatever was clipped. They are left out, unless they hold far more than a tail could have.
  std::vector<double> inner(bins.begin() + 1, bins.end() - 1);
  RemoveComb(inner);
  const std::size_t   width = (inner.size() + mostGroups - 1) / mostGroups;
  std::vector<double> groups(inner.size() / width);
  for (std::size_t bin = 0; bin < groups.size() * width; ++bin)
  {
    groups[bin / width] += inner[bin];
  }
  if (bins.back() > 10 * (groups.back() + 2))
  {
    groups.push_back(bins.back());
  }
  if (bins.front() > 10 * (groups.front() + 2))
  {
    groups.insert(groups.begin(), bins.front());
  }
  return groups;
}

/** Whether some count is clearly below two others, one on each side: below the lesser of them if `level`, and otherwise
 * below the geometric interpolation between them. Clearly is by a fifth, and by three standard errors. */
bool
Sags(const std::vector<double> & counts, bool level)
{
  for (std::size_t left = 0; left < counts.size(); ++left)
  {
    for (std::size_t right = left + 2; right < counts.size() && counts[left] > 0; ++right)
    {
      for (std::size_t middle = left + 1; middle < right && counts[right] > 0; ++middle)
      {
        const double along = level ? (counts[right] < counts[left] ? 1 : 0)
                                   : static_cast<double>(middle - left) / static_cast<double>(right - left);
        const double least = 0.8 * counts[left] * std::pow(counts[right] / counts[left], along);
        const double spread = (1 - along) * (1 - along) / counts[left] + along * along / counts[right];
        if (least - counts[middle] > 3 * std::sqrt(least + least * least * spread))
        {
          return true;
        }
      }
    }
  }
  return false;
}

} // namespace

Shape
ShapeOf(const Tally & tally)
{
  const Counts &      counts = tally.GetCounts();
  const std::uint64_t lower = std::accumulate(counts.data(), &counts[OtsuByCell(tally)] + 1, std::uint64_t{});
  const double        minority =
    static_cast<double>(std::min(lower, tally.Total() - lower)) / static_cast<double>(tally.Total());
  if (tally.Total() - *std::max_element(counts.begin(), counts.end()) <= TooFewForAClass || minority <= 0.001)
  {
    return Shape::Flat;
  }
  const std::vector<double> outline = Outline(tally);
  const bool                drawn = tally.Size() == 2; // Just two values are a drawing, and not noise.
  if (!drawn && !Sags(outline, false))
  {
    return Shape::Noise;
  }
  const double separability = Separability(tally);
  if (minority >= ClearShare && separability >= ClearSeparability)
  {
    return Shape::TwoClasses;
  }
  // Noise with a long bright tail leaves few pixels in the upper class. With two long tails, it is hardly separable.
  const bool likeNoise = 4 * (tally.Total() - lower) <= tally.Total() || separability < 0.6;
  return likeNoise && !drawn && !Sags(outline, true) ? Shape::LongTailed : Shape::Uneven;
}

} // namespace cudaintensity::recipes
