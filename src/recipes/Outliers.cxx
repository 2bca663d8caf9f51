#include "recipes/Outliers.h"

#include "recipes/Bins.h"
#include "recipes/Otsu.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace cudaintensity::recipes
{
namespace
{

/** A pixel is far from others when its distance from them is this many times their range. */
constexpr std::int64_t Far = 2;
/** A tail with no gap in it is cut only if it is this many times as long as the range of the other pixels. */
constexpr std::int64_t LongTail = 8;
/** This many times the noise's range away, a pixel is a fill value or corrupt, and never the foreground. */
constexpr Number Absurd = 1 << 24;
/** This many groups, each far beyond the one before, are a tail that falls steeply, as a sharp spot's does. */
constexpr std::size_t GroupsInATail = 4;
/** However small the image, this many pixels beside its commonest value do not show that it has two classes. */
constexpr std::uint64_t TooFewForAClass = 16;

/** How many of an image's pixels are "a few": one in 1,000, or in a small image more, such as 1 in 100 or 3 in 900. */
std::uint64_t
Few(std::uint64_t pixels)
{
  return std::max(pixels / 1000, static_cast<std::uint64_t>(std::sqrt(static_cast<double>(pixels)) / 10));
}

/** How many counts from `first` on can be passed before their sum is above `allowance`. That must happen. */
template <typename TIterator>
std::size_t
Within(TIterator first, std::uint64_t allowance)
{
  std::size_t passed = 0;
  for (; *first <= allowance; ++passed)
  {
    allowance -= *first++;
  }
  return passed;
}

/** Whether some count is clearly below the geometric interpolation between two others. The common kinds of noise have
 * no such sag, because their densities are log-concave: Gaussian, Poisson, Rayleigh, exponential and uniform noise. */
bool
Sags(const std::vector<double> & counts)
{
  constexpr double depth = 0.8;
  constexpr double standardErrors = 3;
  for (std::size_t left = 0; left < counts.size(); ++left)
  {
    for (std::size_t right = left + 2; right < counts.size() && counts[left] > 0; ++right)
    {
      for (std::size_t middle = left + 1; middle < right && counts[right] > 0; ++middle)
      {
        const double along = static_cast<double>(middle - left) / static_cast<double>(right - left);
        const double least = depth * counts[left] * std::pow(counts[right] / counts[left], along);
        const double spread = (1 - along) * (1 - along) / counts[left] + along * along / counts[right];
        if (least - counts[middle] > standardErrors * std::sqrt(least + least * least * spread))
        {
          return true;
        }
      }
    }
  }
  return false;
}

/** Whether all but a few pixels have one value, as far as Otsu's method can see. */
bool
NearlyFlat(const Tally & tally)
{
  const Counts &      counts = tally.GetCounts();
  const std::uint64_t lower = std::accumulate(counts.data(), &counts[OtsuByCell(tally)] + 1, std::uint64_t{});
  return tally.Total() - *std::max_element(counts.begin(), counts.end()) <= TooFewForAClass ||
         std::min(lower, tally.Total() - lower) <= tally.Total() / 1000;
}

/** Whether pixels look like one background with noise on it, which may be clipped at either end. */
bool
OnlyNoise(const Tally & tally)
{
  constexpr std::size_t mostGroups = 16;
  const Counts          counts = Bins(tally).GetCounts();
  const std::uint64_t   few = Few(tally.Total());
  if (tally.Size() == 2) // A drawing.
  {
    return false;
  }
  const std::uint64_t * first = counts.data() + Within(counts.begin(), few);
  const std::uint64_t * last = &counts.back() - Within(counts.rbegin(), few);
  if (last - first < static_cast<std::ptrdiff_t>(mostGroups))
  {
    return !Sags({ first, last + 1 });
  }

  // The end bins hold whatever was clipped. They are left out, unless they hold far more than a tail could have.
  const auto          inner = static_cast<std::size_t>(last - first - 1);
  const std::size_t   width = (inner + mostGroups - 1) / mostGroups;
  std::vector<double> groups(inner / width);
  for (std::size_t bin = 0; bin < groups.size() * width; ++bin)
  {
    groups[bin / width] += static_cast<double>(first[1 + bin]);
  }
  const auto spike = [](std::uint64_t end, double next) { return static_cast<double>(end) > 10 * (next + 2); };
  return !spike(*first, groups.front()) && !spike(*last, groups.back()) && !Sags(groups);
}

} // namespace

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
  const std::size_t low = Within(counts.begin(), m_Allowance[0]);
  const std::size_t high = counts.size() - 1 - Within(counts.rbegin(), m_Allowance[1]);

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
  if (std::max(darkTail, brightTail) <= LongTail * core)
  {
    return std::nullopt;
  }
  const bool         bright = brightTail >= darkTail;
  const std::int64_t lastBelow = bright ? at(high) + Far * core : at(low) - Far * core - 1;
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
  const bool                     flat = NearlyFlat(rest);
  const std::vector<const Cut *> cuts = PlausibleCuts(rest, flat);
  if (cuts.empty() || !(flat || OnlyNoise(rest)))
  {
    return { std::move(rest) };
  }

  // The far pixels are the foreground. If they fade into the background, the method must say where they end.
  const auto tail = std::find_if(cuts.begin(), cuts.end(), [](const Cut * cut) { return !cut->isolated; });
  if (cuts.size() >= GroupsInATail || tail != cuts.end())
  {
    return { (cuts.size() >= GroupsInATail ? cuts.front() : *tail)->from };
  }
  const auto  bright = std::find_if(cuts.rbegin(), cuts.rend(), [](const Cut * cut) { return cut->bright; });
  const Cut * nearest = bright != cuts.rend() ? *bright : cuts.back();
  return { nearest->from, nearest->entry, std::move(rest) };
}

} // namespace cudaintensity::recipes
