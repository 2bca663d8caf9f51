#include "operations/threshold/Distribution.h"

namespace cudaintensity
{

Distribution::Distribution(const Edges & binEdges, const Counts & binCounts)
  : edges(binEdges)
  , counts(binCounts)
{
  std::uint64_t pixels = 0;
  occupied.reserve(Bins());
  for (std::size_t bin = 0; bin < Bins(); ++bin)
  {
    if (counts[bin] != 0)
    {
      occupied.push_back(bin);
      pixels += counts[bin];
    }
  }
  if (pixels == 0)
  {
    throw InvalidArgument("the histogram is empty, so it has no threshold");
  }
  total = static_cast<double>(pixels);
}

std::optional<std::size_t>
Distribution::BinOf(double value) const
{
  if (!(value >= edges.values.front() && value <= edges.last))
  {
    return std::nullopt;
  }
  return std::upper_bound(edges.values.begin(), edges.values.end() - 1, value) - edges.values.begin() - 1;
}

double
Distribution::Mean(std::size_t begin, std::size_t end) const
{
  const double pixels = Sum(begin, end, [this](std::size_t bin) { return Count(bin); });
  return pixels == 0 ? 0 : Sum(begin, end, [this](std::size_t bin) { return Moment(bin); }) / pixels;
}

bool
Distribution::Misplaces(std::size_t split, std::size_t right) const
{
  const auto   count = [this](std::size_t bin) { return Count(bin); };
  const double lower = Sum(0, right + 1, count);
  return Sum(std::min(split, right) + 1, std::max(split, right) + 1, count) > std::min(lower, total - lower) / 100;
}

bool
Distribution::VariesWithin(double deviation) const
{
  const auto square = [this, mean = Mean(0, Bins())](std::size_t bin) {
    const double distance = edges.Centre(bin) - mean;
    return distance * distance * Share(bin);
  };
  return Sum(0, Bins(), square) <= deviation * deviation;
}

} // namespace cudaintensity
