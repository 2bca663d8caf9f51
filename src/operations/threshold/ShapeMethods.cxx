#include "operations/threshold/Methods.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace cudaintensity
{
namespace
{

/** ITK's modes: the bins that are strictly above both their neighbours. */
std::vector<std::size_t>
StrictModes(const std::vector<double> & heights)
{
  std::vector<std::size_t> modes;
  for (std::size_t bin = 1; bin + 1 < heights.size() && modes.size() < 3; ++bin)
  {
    if (heights[bin - 1] < heights[bin] && heights[bin + 1] < heights[bin])
    {
      modes.push_back(bin);
    }
  }
  return modes;
}

/** The top of each hill that holds more than `least` pixels. A top may be at an end, or in the middle of a plateau. */
std::vector<std::size_t>
Hilltops(const std::vector<double> & heights, double least)
{
  std::vector<std::size_t> tops;
  for (auto foot = heights.begin(); foot != heights.end();)
  {
    const auto pastTop = std::is_sorted_until(foot, heights.end());
    const auto top = std::lower_bound(foot, pastTop, pastTop[-1]);
    const auto nextFoot = std::is_sorted_until(top, heights.end(), std::greater<>());
    if (std::accumulate(foot, nextFoot, 0.0) > least)
    {
      tops.push_back(static_cast<std::size_t>(top + (pastTop - top - 1) / 2 - heights.begin()));
    }
    foot = nextFoot;
  }
  return tops;
}

/** Replaces each height with the mean of three, taking 0 beyond the ends. */
void
Smooth(std::vector<double> & heights)
{
  double previous = 0;
  for (std::size_t bin = 0; bin < heights.size(); ++bin)
  {
    const double next = bin + 1 < heights.size() ? heights[bin + 1] : 0;
    previous = std::exchange(heights[bin], (previous + heights[bin] + next) / 3);
  }
}

/** The bin of the value with `share` of the pixels below it, as ITK interpolates it. `upper` counts from the top. */
std::size_t
QuantileBin(const Distribution & pixels, double share, bool upper)
{
  double      passed = 0;
  double      reached = upper ? 1 : 0;
  double      before = reached;
  std::size_t bin = 0;
  for (std::size_t i = 0; i < pixels.Bins() && (upper ? reached > share : reached < share); ++i)
  {
    bin = upper ? pixels.Bins() - 1 - i : i;
    passed += pixels.Count(bin);
    before = std::exchange(reached, upper ? 1 - passed / pixels.total : passed / pixels.total);
  }
  const std::vector<double> & edges = pixels.edges.values;
  const double                offset = (share - before) / pixels.Share(bin) * (edges[bin + 1] - edges[bin]);
  return pixels.BinOf(edges[upper ? bin + 1 : bin] + offset).value_or(bin);
}

} // namespace

/** Prewitt and Mendelsohn (1966): smooth the histogram until it has two modes, and split it between them. */
Chosen
Intermodes(const Problem & problem)
{
  const Distribution &     pixels = problem.pixels;
  std::vector<double>      heights;
  std::vector<std::size_t> modes;
  // Smooths up to `limit` times, and gives up once `modesOf` finds fewer than `fewest`.
  const auto findTwo = [&](std::size_t limit, std::size_t fewest, const auto & modesOf) {
    heights.assign(pixels.counts.begin(), pixels.counts.end());
    modes = modesOf(heights);
    for (std::size_t iteration = 0; modes.size() != 2 && modes.size() >= fewest && iteration < limit; ++iteration)
    {
      Smooth(heights);
      modes = modesOf(heights);
      problem.pacer.Step(heights.size());
    }
    return modes.size() == 2;
  };

  if (problem.reading == Reading::Itk)
  {
    if (const std::size_t limit = problem.settings.smoothingIterations; !findTwo(limit, 0, StrictModes))
    {
      throw InvalidArgument("the histogram does not have two modes after " + std::to_string(limit) +
                            " iterations of smoothing");
    }
  }
  else
  {
    // A stray pixel is a mode that outlasts real ones, so the smallest hills count only if there are not two others.
    // Smoothing spreads a bin over the root of the iterations, so the square of the bins is always enough.
    const auto findTwoAbove = [&](double least) {
      return findTwo(pixels.Bins() * pixels.Bins(), 2, [least](const auto & each) { return Hilltops(each, least); });
    };
    if (!findTwoAbove(pixels.total / 1000) && !findTwoAbove(0))
    {
      throw InvalidArgument("the histogram does not have two modes");
    }
  }
  if (problem.settings.interMode)
  {
    return (modes[0] + modes[1]) / 2;
  }
  return std::min_element(&heights[modes[0]], &heights[modes[1]]) - heights.data();
}

/** Zack, Rogers and Latt (1977): draw a line from the peak to the end of the longer tail, and split at the bin that is
 * farthest below it. As in ITK, the tails end at the 1st and 99th percentiles, and the split is one bin later. */
Chosen
Triangle(const Problem & problem)
{
  const Distribution & pixels = problem.pixels;
  const auto           peak =
    static_cast<std::size_t>(std::max_element(pixels.counts.begin(), pixels.counts.end()) - pixels.counts.begin());
  const std::size_t low = std::min(QuantileBin(pixels, 0.01, false), peak);
  const std::size_t high = std::max(QuantileBin(pixels, 0.99, true), peak);
  const bool        darkTail = peak - low > high - peak;
  const std::size_t begin = darkTail ? low : peak;
  const std::size_t end = darkTail ? peak : high;

  const double start = darkTail ? 0 : pixels.Count(peak);
  const double slope =
    (darkTail ? 1 : -1) * pixels.Count(peak) / static_cast<double>(std::max<std::size_t>(end - begin, 1));
  std::size_t best = begin;
  float       deepest = -HUGE_VALF;
  for (std::size_t bin = begin; bin < end; ++bin)
  {
    // In float, as ITK has it.
    const float depth =
      static_cast<float>(slope * static_cast<double>(bin - begin) + start) - static_cast<float>(pixels.counts[bin]);
    if (depth > deepest)
    {
      deepest = depth;
      best = bin;
    }
  }
  if (problem.reading == Reading::Definition)
  {
    // One bin later may be the peak itself, or the whole of a second spike.
    return darkTail || pixels.counts[std::min(best + 1, end)] > 2 * pixels.counts[best] ? best : best + 1;
  }
  return best + 1 < pixels.Bins() ? Chosen(best + 1) : std::nullopt;
}

} // namespace cudaintensity
