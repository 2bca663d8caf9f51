#include "recipes/Outliers.h"

#include <cmath>
#include <utility>

namespace cudaintensity::recipes
{
namespace
{

/** A pixel is far from others when its distance from them is this many times their range. */
constexpr std::int64_t Far = 2;
/** A tail with no gap in it is cut if it is this many times as long as the range of the other pixels. */
constexpr std::int64_t LongTail = 8;
/** This many times the background's range away, a pixel is a fill value or corrupt, and never the foreground. */
constexpr Number Absurd = 0x1p64L;
/** This many groups, each far beyond the one before, are a tail that falls steeply, as a sharp spot's does. */
constexpr std::size_t GroupsInATail = 4;

/** The most far pixels that may be taken off each end of an image. */
std::uint64_t
Few(std::uint64_t pixels)
{
  return std::max(pixels / 1000, Handful(pixels));
}

/** The most far pixels that are set aside from a background. More than that are its foreground. */
std::uint64_t
MostStrays(const Tally & background, Shape shape, bool bright)
{
  switch (shape)
  {
    case Shape::Flat:
      return 0;
    case Shape::Noise:
      return bright ? 0 : MostLonePixels;
    case Shape::LongTailed:
      return MostLonePixels;
    case Shape::Uneven:
      return std::max(Handful(background.Total()), MostLonePixels);
    case Shape::TwoClasses:
      break;
  }
  return UINT64_MAX;
}

} // namespace

std::uint64_t
Handful(std::uint64_t pixels)
{
  return static_cast<std::uint64_t>(std::sqrt(static_cast<double>(pixels)) / 10);
}

Outliers::Outliers(std::uint64_t pixels)
  : m_Allowance{ Few(pixels), Few(pixels) }
{}

std::optional<Outliers::Cut>
Outliers::FindCut(const Tally & tally, bool tails) const
{
  // The core is what would remain if both allowances were used up.
  if (m_Allowance[0] + m_Allowance[1] >= tally.Total())
  {
    return std::nullopt;
  }
  const Counts &    counts = tally.GetCounts();
  const std::size_t low = CountsWithin(counts.begin(), m_Allowance[0]);
  const std::size_t high = counts.size() - 1 - CountsWithin(counts.rbegin(), m_Allowance[1]);

  // Where a cell holds many values, distances are taken at their least, and ranges at their greatest.
  const std::int64_t blur = tally.Exact() ? 0 : 1;
  const auto         at = [&](std::size_t entry) -> std::int64_t { return tally.Cells()[entry]; };
  const auto         distance = [&](std::size_t from, std::size_t to) { return at(to) - at(from) - blur; };
  const auto         range = [&](std::size_t from, std::size_t to) {
    return std::max<std::int64_t>(at(to) - at(from) + blur, 1);
  };

  std::optional<Cut> cut;
  std::int64_t       widest = 0;
  const auto         offerGap = [&](bool bright, std::size_t entry, std::int64_t others) {
    if (const std::int64_t gap = distance(entry, entry + 1); gap > Far * others && gap > widest)
    {
      widest = gap;
      cut = { bright, true, entry };
    }
  };
  for (std::size_t entry = 0; entry < low; ++entry)
  {
    offerGap(false, entry, range(entry + 1, high));
  }
  for (std::size_t entry = high; entry + 1 < counts.size(); ++entry)
  {
    offerGap(true, entry, range(low, entry));
  }
  if (cut || !tails)
  {
    return cut;
  }

  const std::int64_t core = range(low, high);
  const std::int64_t darkTail = distance(0, low);
  const std::int64_t brightTail = distance(high, counts.size() - 1);
  const std::int64_t longer = std::max(darkTail, brightTail);
  // A shorter tail is usual in a skewed image, and cutting it would cost a clean image two passes.
  if (longer <= Far * core || (longer <= LongTail * core && ShapeOf(tally.Part(low, high + 1)) != Shape::TwoClasses))
  {
    return std::nullopt;
  }
  const bool         bright = brightTail == longer;
  const std::int64_t lastBelow = bright ? at(high) + core : at(low) - core - 1;
  const auto         above = std::upper_bound(tally.Cells().begin(), tally.Cells().end(), lastBelow);
  return Cut{ bright, false, static_cast<std::size_t>(above - tally.Cells().begin()) - 1 };
}

bool
Outliers::Peel(Tally & tally)
{
  const std::size_t before = m_Cuts.size();
  // After a cut, coarse cells no longer show how wide the rest is, so its tails must wait for finer ones.
  while (std::optional<Cut> cut = FindCut(tally, tally.Exact() || m_Cuts.size() == before))
  {
    Tally rest = cut->bright ? tally.Part(0, cut->entry + 1) : tally.Part(cut->entry + 1, tally.Size());
    m_Allowance.at(cut->bright) -= tally.Total() - rest.Total();
    cut->from = std::exchange(tally, std::move(rest));
    m_Cuts.push_back(std::move(*cut));
  }
  return m_Cuts.size() > before;
}

std::vector<const Outliers::Cut *>
Outliers::PlausibleCuts(const Tally & rest, bool flat) const
{
  std::vector<const Cut *> plausible;
  for (const Cut & cut : m_Cuts)
  {
    // A flat background has no range to measure by, so there each group is measured by the pixels that it left.
    const Extrema inner = flat && &cut != &m_Cuts.back() ? (&cut + 1)->from.Bounds() : rest.Bounds();
    const Number  range = inner.maximum - inner.minimum;
    // A tail is judged by its far end, because all of it would come back. An isolated group is judged by its near end.
    const Extrema group = cut.isolated ? cut.from.Bounds(cut.entry + cut.bright) : cut.from.Bounds();
    if (range > 0 && std::max(group.maximum - inner.maximum, inner.minimum - group.minimum) > Absurd * range)
    {
      plausible.clear();
    }
    else
    {
      plausible.push_back(&cut);
    }
  }
  return plausible;
}

Verdict
Outliers::Judge(Tally rest) const
{
  if (m_Cuts.empty() || rest.Size() == 0)
  {
    return { std::move(rest) };
  }
  const Shape                    shape = ShapeOf(rest);
  const std::vector<const Cut *> cuts = PlausibleCuts(rest, shape == Shape::Flat);
  const auto bright = std::find_if(cuts.rbegin(), cuts.rend(), [](const Cut * cut) { return cut->bright; });
  if (cuts.empty() || cuts.front()->from.Total() - rest.Total() <= MostStrays(rest, shape, bright != cuts.rend()))
  {
    return { std::move(rest) };
  }

  // The far pixels are the foreground. If they fade into the background, the method must say where they end.
  const auto tail = std::find_if(cuts.begin(), cuts.end(), [](const Cut * cut) { return !cut->isolated; });
  if (cuts.size() >= GroupsInATail || tail != cuts.end())
  {
    return { (cuts.size() >= GroupsInATail ? cuts.front() : *tail)->from };
  }
  const Cut * nearest = bright != cuts.rend() ? *bright : cuts.back();
  return { nearest->from, nearest->entry, std::move(rest), shape };
}

} // namespace cudaintensity::recipes
