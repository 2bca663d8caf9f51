#include "cudaintensity/MultiOtsu.h"

#include "operations/threshold/Distribution.h"
#include "passes/Numbers.h"

#include <cfloat>
#include <numeric>
#include <set>
#include <tuple>

/** \file
 * ITK scores every combination of thresholds in lexicographic order, and keeps the first that beats the best so far by
 * more than a rounding error. Its answer among near ties depends on its arithmetic, so the search here keeps that order
 * and that arithmetic. It is fast because dynamic programming first finds the best score that each partial combination
 * can reach, and only those within rounding of the optimum are followed. */

namespace cudaintensity
{
namespace
{

/** Bounds the table of scores to 512 MiB. */
constexpr std::size_t MostScores = std::size_t{ 1 } << 26;

/** ITK takes scores this close for equal, at any magnitude. */
constexpr double Negligible = 0.1 * DBL_EPSILON;

/** The search follows ITK's rounding for about this many steps, a tenth of a second. It needs more only when near ties
 * are so many that ITK's own search would take days. */
constexpr std::size_t MostSteps = std::size_t{ 1 } << 24;

/** The best sum of `frequency * mean^2` over the classes into which the last bins can be split. */
class BestScores
{
public:
  BestScores(const std::vector<double> & centres, const Counts & counts, std::size_t thresholds, Pacer & pacer)
    : m_Pacer(pacer)
    , m_Bins(counts.size())
    , m_Weights(m_Bins + 1)
    , m_Moments(m_Bins + 1)
    , m_Scores(thresholds * m_Bins)
  {
    for (std::size_t bin = 0; bin < m_Bins; ++bin)
    {
      m_Weights[bin + 1] = m_Weights[bin] + static_cast<double>(counts[bin]);
      m_Moments[bin + 1] = m_Moments[bin] + static_cast<double>(counts[bin]) * centres[bin];
    }
    for (std::size_t first = 0; first < m_Bins; ++first)
    {
      m_Scores[first] = ClassScore(first, m_Bins);
    }
    for (std::size_t cuts = 1; cuts < thresholds; ++cuts)
    {
      Fill(cuts, 0, m_Bins - cuts, 1, m_Bins - cuts);
    }
    m_Optimum = BestCut(thresholds, 0, 1, m_Bins - thresholds).first;
  }

  /** For the bins from `first` on, with `cuts` more thresholds. */
  [[nodiscard]] double
  From(std::size_t first, std::size_t cuts) const
  {
    return m_Scores[cuts * m_Bins + first];
  }

  [[nodiscard]] double
  Optimum() const
  {
    return m_Optimum;
  }

  /** The last bin of each class but the last, in the first combination that reaches the optimum. */
  [[nodiscard]] std::vector<std::size_t>
  Splits() const
  {
    std::vector<std::size_t> splits;
    for (std::size_t cuts = m_Scores.size() / m_Bins, first = 0; cuts > 0; --cuts)
    {
      first = BestCut(cuts, first, first + 1, m_Bins - cuts).second;
      splits.push_back(first - 1);
    }
    return splits;
  }

private:
  [[nodiscard]] double
  ClassScore(std::size_t first, std::size_t end) const
  {
    const double weight = m_Weights[end] - m_Weights[first];
    const double moment = m_Moments[end] - m_Moments[first];
    return weight > 0 ? moment * moment / weight : 0;
  }

  /** The best score from `first` on, and where its second class starts, which is from `least` to `most`. */
  [[nodiscard]] std::pair<double, std::size_t>
  BestCut(std::size_t cuts, std::size_t first, std::size_t least, std::size_t most) const
  {
    std::pair<double, std::size_t> best{ -1, most };
    for (std::size_t next = std::max(least, first + 1); next <= most; ++next)
    {
      if (const double score = ClassScore(first, next) + From(next, cuts - 1); score > best.first)
      {
        best = { score, next };
      }
    }
    return best;
  }

  /** The best cut never moves left as the first bin moves right, so each half needs only its side of the middle's. */
  void
  Fill(std::size_t cuts, std::size_t begin, std::size_t end, std::size_t least, std::size_t most)
  {
    if (begin < end)
    {
      const std::size_t middle = (begin + end) / 2;
      const auto [score, next] = BestCut(cuts, middle, least, most);
      m_Scores[cuts * m_Bins + middle] = score;
      m_Pacer.Step(most - least + 1);
      Fill(cuts, begin, middle, least, next);
      Fill(cuts, middle + 1, end, next, most);
    }
  }

  Pacer &             m_Pacer;
  std::size_t         m_Bins;
  std::vector<double> m_Weights;
  std::vector<double> m_Moments;
  std::vector<double> m_Scores;
  double              m_Optimum = 0;
};

/** ITK's search, through the combinations that could win it. */
class Search
{
public:
  Search(const std::vector<double> & centres, const Counts & counts, std::size_t thresholds, Pacer & pacer)
    : m_Centres(centres)
    , m_Counts(counts)
    , m_Pacer(pacer)
    , m_StepsLeft(MostSteps + 4 * thresholds * counts.size())
    , m_Scores(centres, counts, thresholds, pacer)
    , m_Total(static_cast<double>(std::accumulate(counts.begin(), counts.end(), std::uint64_t{})))
    , m_Current(thresholds)
    , m_Best(thresholds)
  {
    const double largest = std::max(std::abs(centres.front()), std::abs(centres.back()));
    m_Rounding = 8 * static_cast<double>(counts.size()) * DBL_EPSILON * largest * largest * m_Total;
    // Among scores as small as Negligible, the winner depends on the losers before it, so those are followed too.
    m_Floor = m_Scores.Optimum() - m_Rounding - 1e4 * Negligible * m_Total;
  }

  /** The last bin of each class but the last; nothing if the search ran out of steps. */
  std::optional<std::vector<std::size_t>>
  Run()
  {
    std::iota(m_Best.begin(), m_Best.end(), 0);
    if (m_Total > 0)
    {
      double moment = 0;
      for (std::size_t bin = 0; bin < m_Counts.size(); ++bin)
      {
        moment += m_Centres[bin] * static_cast<double>(m_Counts[bin]);
      }
      const Partial all{ 0, moment / m_Total * m_Total, m_Total };
      m_BestScore = FirstScore(all);
      Extend(0, 0, all);
    }
    return m_StepsLeft > 0 ? std::optional(m_Best) : std::nullopt;
  }

private:
  /** The score of the classes so far, and the moment and the frequency that they leave. */
  struct Partial
  {
    double score;
    double moment;
    double frequency;

    [[nodiscard]] Partial
    With(double classFrequency, double mean) const
    {
      return { score + classFrequency * (mean * mean), moment - mean * classFrequency, frequency - classFrequency };
    }
  };

  [[nodiscard]] double
  Finish(const Partial & partial) const
  {
    return partial.With(partial.frequency, partial.frequency > 0 ? partial.moment / partial.frequency : 0).score /
           m_Total;
  }

  /** ITK subtracts the first combination's moments in one sum, not one by one. */
  [[nodiscard]] double
  FirstScore(const Partial & all) const
  {
    Partial partial{ 0, 0, all.frequency };
    for (const std::size_t bin : m_Best)
    {
      partial = partial.With(static_cast<double>(m_Counts[bin]), m_Centres[bin]);
    }
    partial.moment += all.moment;
    return Finish(partial);
  }

  /** Tries each last bin for class number `level`, which starts at `first`. */
  void
  Extend(std::size_t level, std::size_t first, const Partial & before)
  {
    const std::size_t cutsLeft = m_Current.size() - 1 - level;
    double            frequency = 0;
    double            mean = 0;

    const std::size_t steps = m_Counts.size() - first + 64; // With the cost of an entry in m_Seen.
    m_StepsLeft -= std::min(steps, m_StepsLeft);
    m_Pacer.Step(steps);
    for (std::size_t bin = first; bin + cutsLeft + 1 < m_Counts.size() && m_StepsLeft > 0; ++bin)
    {
      const auto   count = static_cast<double>(m_Counts[bin]);
      const double previous = mean;
      if (frequency + count > 0)
      {
        mean = bin == first ? m_Centres[bin] : (mean * frequency + m_Centres[bin] * count) / (frequency + count);
      }
      frequency += count;

      // Moving a threshold across empty bins repeats scores, but not the first combination's, which is rounded apart.
      const bool repeats = bin > std::max(first, level + 1) && count == 0 && mean == previous && m_Counts[bin + 1] == 0;
      const Partial partial = before.With(frequency, mean);
      const double  reachable = partial.score + m_Scores.From(bin + 1, cutsLeft);
      if (repeats || reachable < m_Floor || reachable + m_Rounding < (m_BestScore + Negligible) * m_Total)
      {
        continue;
      }
      m_Current[level] = bin;
      if (cutsLeft == 0)
      {
        Offer(Finish(partial));
      }
      else if (m_Seen.emplace(level, bin, partial.score, partial.moment).second)
      {
        Extend(level + 1, bin + 1, partial);
      }
    }
  }

  void
  Offer(double score)
  {
    const bool isFirst = m_Current.back() + 1 == m_Current.size();
    if (!isFirst && score - m_BestScore > Negligible && Before(score) > m_BestScore)
    {
      m_BestScore = score;
      m_Best = m_Current;
    }
  }

  const std::vector<double> &                                    m_Centres;
  const Counts &                                                 m_Counts;
  Pacer &                                                        m_Pacer;
  std::size_t                                                    m_StepsLeft;
  BestScores                                                     m_Scores;
  double                                                         m_Total;
  double                                                         m_Rounding = 0;
  double                                                         m_Floor = 0;
  double                                                         m_BestScore = 0;
  std::vector<std::size_t>                                       m_Current;
  std::vector<std::size_t>                                       m_Best;
  std::set<std::tuple<std::size_t, std::size_t, double, double>> m_Seen;
};

void
CheckThresholds(std::size_t thresholds, std::size_t bins)
{
  if (thresholds == 0 || bins <= thresholds || thresholds > MostScores / bins)
  {
    throw InvalidArgument("Otsu's method needs at least one threshold, more bins than thresholds, and no more than " +
                          std::to_string(MostScores) + " bins times thresholds, but has " + std::to_string(bins) +
                          " bins for " + std::to_string(thresholds));
  }
}

/** Whether ITK's splits are far from the optimum, because the pixels are too small for its tolerance. */
bool
SpoiltBySmallPixels(const Histogram & histogram, const std::vector<std::size_t> & byItk, const Interrupt & interrupt)
{
  const Counts & counts = histogram.counts;
  if (histogram.Empty())
  {
    return false;
  }
  const Distribution pixels(histogram.edges[0], counts);
  if (!pixels.VariesWithin(TinyDeviation))
  {
    return false;
  }
  const std::vector<std::size_t> right = SplitBinsIntoClasses(counts, byItk.size() + 1, interrupt);
  return !std::equal(byItk.begin(), byItk.end(), right.begin(), [&](std::size_t split, std::size_t best) {
    return !pixels.Misplaces(split, best);
  });
}

} // namespace

std::vector<double>
MultiOtsu(const Histogram & histogram, std::size_t thresholds, bool midpoints, const Interrupt & interrupt)
{
  const Edges &     edges = histogram.edges.at(0);
  const std::size_t bins = histogram.counts.size();
  CheckThresholds(thresholds, bins);
  // The optimum does not depend on the scale, and the squares of values that float32 cannot split would drown it.
  std::vector<double> centres(bins);
  for (std::size_t bin = 0; bin < bins; ++bin)
  {
    centres[bin] = edges.refined ? static_cast<double>(bin) : edges.Centre(bin);
  }
  Pacer pacer(interrupt);
  auto  splits = Search(centres, histogram.counts, thresholds, pacer).Run();
  if (!splits || SpoiltBySmallPixels(histogram, *splits, interrupt))
  {
    splits = SplitBinsIntoClasses(histogram.counts, thresholds + 1, interrupt);
  }
  std::vector<double> values;
  for (const std::size_t bin : *splits)
  {
    values.push_back(midpoints ? edges.Centre(bin) : edges.values[bin + 1]);
  }
  return values;
}

std::vector<std::size_t>
SplitBinsIntoClasses(const Counts & counts, std::size_t classes, const Interrupt & interrupt)
{
  CheckThresholds(classes - 1, counts.size());
  std::vector<double> centres(counts.size());
  std::iota(centres.begin(), centres.end(), 0);
  Pacer pacer(interrupt);
  return BestScores(centres, counts, classes - 1, pacer).Splits();
}

} // namespace cudaintensity
