#include "recipes/Bins.h"

#include "recipes/Request.h"

#include <cmath>

namespace cudaintensity::recipes
{
namespace
{

/** With more levels than this, a bin holds at least eight, and one more or less hardly shows. */
constexpr std::size_t MostLevels = 2048;

/** Gaps within this factor of the usual one are one step. Rounding turns a step of 2.5 into gaps of 2 and 3. */
constexpr double Slack = 1.55;

/** The lower quartile of the gaps between neighbouring entries. A gap weighs as much as the rarer of its two entries,
 * so that a stray value between two levels does not hide their step. */
std::uint32_t
UsualGap(const Tally & tally)
{
  std::vector<std::pair<std::uint32_t, std::uint64_t>> wider;
  std::uint64_t                                        total = 0;
  std::uint64_t                                        passed = 0;
  for (std::size_t i = 1; i < tally.Size(); ++i)
  {
    const std::uint32_t gap = tally.Cells()[i] - tally.Cells()[i - 1];
    const std::uint64_t weight = std::min(tally.GetCounts()[i], tally.GetCounts()[i - 1]);
    total += weight;
    if (gap == 1)
    {
      passed += weight;
    }
    else
    {
      wider.emplace_back(gap, weight);
    }
  }
  if (4 * passed >= total)
  {
    return 1;
  }
  std::sort(wider.begin(), wider.end());
  return std::find_if(wider.begin(), wider.end(), [&](const auto & gap) { return 4 * (passed += gap.second) >= total; })
    ->first;
}

/** How many steps each entry is from the first; nothing if the last is MostLevels or more. */
std::optional<std::vector<std::size_t>>
Levels(const Tally & tally)
{
  if (tally.Size() > MostLevels)
  {
    return std::nullopt;
  }
  const std::vector<std::uint32_t> & cells = tally.Cells();
  const auto isStep = [usual = UsualGap(tally)](double gap) { return gap * Slack >= usual && gap <= usual * Slack; };

  double steps = 0;
  double length = 0;
  for (std::size_t i = 1; i < cells.size(); ++i)
  {
    if (const double gap = cells[i] - cells[i - 1]; isStep(gap))
    {
      ++steps;
      length += gap;
    }
  }

  // Rounding each gap to whole steps keeps the error in the step from adding up. Small gaps add up as they are.
  std::vector<std::size_t> levels(cells.size());
  double                   position = 0;
  for (std::size_t i = 1; i < cells.size() && position < MostLevels; ++i)
  {
    const double gap = cells[i] - cells[i - 1];
    const double size = gap * steps / length;
    position += isStep(gap) ? 1 : size < 1 ? size : std::round(size);
    levels[i] = std::lround(position);
  }
  return position < MostLevels ? std::optional(std::move(levels)) : std::nullopt;
}

} // namespace

Bins::Bins(const Tally & tally)
  : m_Tally(tally)
{
  // Gives each bin the entries whose `position` is under that of the next bin.
  const auto fill = [&](std::size_t bins, const auto & position, const auto & startOf) {
    m_Counts.resize(bins);
    m_LastEntries.resize(bins);
    for (std::size_t bin = 0, entry = 0; bin < bins; ++bin)
    {
      for (const std::size_t next = startOf(bin + 1); entry < tally.Size() && position(entry) < next; ++entry)
      {
        m_Counts[bin] += tally.GetCounts()[entry];
      }
      m_LastEntries[bin] = entry - 1;
    }
  };

  const auto [minimum, maximum] = tally.Bounds();
  if (const std::optional<std::vector<std::size_t>> levels = Levels(tally))
  {
    const std::size_t last = levels->back();
    const Number      step = last == 0 ? 1 : (maximum - minimum) / last;
    m_LevelsPerBin = last / DefaultBins + 1;
    m_Start = static_cast<double>((minimum / step - 0.5L) / m_LevelsPerBin);
    fill(
      last / m_LevelsPerBin + 1,
      [&](std::size_t entry) { return (*levels)[entry]; },
      [&](std::size_t bin) { return bin * m_LevelsPerBin; });
    return;
  }
  m_Start = static_cast<double>(minimum / (maximum - minimum) * DefaultBins);
  fill(
    DefaultBins,
    [&](std::size_t entry) { return tally.Cells()[entry]; },
    [&](std::size_t bin) { return FirstCell(bin); });
}

std::size_t
Bins::FirstCell(std::size_t bin) const
{
  const std::vector<std::uint32_t> & cells = m_Tally.Cells();
  return cells.front() + (bin * (cells.back() - cells.front() + 1) + DefaultBins - 1) / DefaultBins;
}

Number
Bins::ThresholdAfter(std::size_t bin) const
{
  const std::size_t entry = m_LastEntries[bin];
  if (m_LevelsPerBin > 0 || m_Tally.Exact() || entry + 1 == m_Tally.Size())
  {
    return m_Tally.Bounds(entry).maximum;
  }
  return m_Tally.RoundedEdge(FirstCell(bin + 1)); // With this, Otsu's threshold of ordinary floats is ITK's.
}

} // namespace cudaintensity::recipes
