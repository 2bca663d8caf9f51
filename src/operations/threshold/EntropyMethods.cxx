#include "operations/threshold/Methods.h"

#include <array>
#include <cfloat>
#include <cmath>
#include <tuple>

/** \file
 * Each method here scores every split by sums over both classes. Written out, that takes time as the square of the
 * bins. So the sums are rearranged into running ones, which score all splits in linear time but round differently.
 * Where rounding could decide the winner, the leading splits are scored again as written. */

namespace cudaintensity
{
namespace
{

/** The splits that are worth scoring, and the share of the pixels on each side of each. */
struct Splits
{
  explicit Splits(const Problem & problem)
    : below(problem.pixels.SumsUpTo([&](std::size_t bin) { return problem.pixels.Share(bin); }))
    , bins(problem.pixels.occupied)
  {
    // An empty bin scores the same as the bin before it, which wins the tie. The last occupied bin is no split, but ITK
    // scores it whenever the shares fail to add up to exactly 1.
    if (problem.reading == Reading::Definition || (std::abs(Above(bins.back())) < DBL_EPSILON && bins.size() > 1))
    {
      bins.pop_back();
    }
  }

  [[nodiscard]] double
  Above(std::size_t bin) const
  {
    return 1.0 - below[bin];
  }

  std::vector<double>      below;
  std::vector<std::size_t> bins;
};

/** The first split with the greatest `exact` score, or bin 0 if none is above `floor`. `estimate` is quick, and agrees
 * with `exact` but for rounding. */
template <typename TEstimate, typename TExact>
std::size_t
Greatest(const Problem & problem, const Splits & splits, double floor, const TEstimate & estimate, const TExact & exact)
{
  constexpr std::size_t mostLeaders = 8;
  constexpr double      rounding = 1e-10;

  std::vector<std::pair<double, std::size_t>> leaders;
  leaders.reserve(splits.bins.size());
  for (const std::size_t bin : splits.bins)
  {
    const double score = estimate(bin);
    leaders.emplace_back(std::isnan(score) ? HUGE_VAL : -score, bin);
    problem.pacer.Step();
  }
  const auto end = leaders.begin() + static_cast<std::ptrdiff_t>(std::min(mostLeaders, leaders.size()));
  std::partial_sort(leaders.begin(), end, leaders.end());

  std::size_t best = 0;
  double      bestScore = floor;
  for (auto leader = leaders.begin(); leader != end && leader->first <= leaders[0].first + rounding; ++leader)
  {
    const double score = exact(leader->second);
    if (score > bestScore || (score == bestScore && leader->second < best))
    {
      bestScore = score;
      best = leader->second;
    }
    problem.pacer.Step(splits.bins.size());
  }
  return best;
}

/** The sum of both classes' Shannon entropies, for any split in constant time. */
class ShannonEntropies
{
public:
  ShannonEntropies(const Distribution & pixels, const Splits & splits)
    : m_Splits(splits)
    , m_ShareAbove(pixels.SumsAfter([&](std::size_t bin) { return pixels.Share(bin); }))
  {
    const auto term = [&](std::size_t bin) {
      return pixels.counts[bin] == 0 ? 0 : pixels.Share(bin) * std::log(pixels.Share(bin));
    };
    m_Below = pixels.SumsUpTo(term);
    m_Above = pixels.SumsAfter(term);
  }

  double
  operator()(std::size_t bin) const
  {
    const double below = m_Splits.below[bin];
    const double above = m_Splits.Above(bin);
    const double upper = m_ShareAbove[bin] == 0 ? 0 : (m_ShareAbove[bin] * std::log(above) - m_Above[bin]) / above;
    return std::log(below) - m_Below[bin] / below + upper;
  }

private:
  const Splits &      m_Splits;
  std::vector<double> m_ShareAbove;
  std::vector<double> m_Below;
  std::vector<double> m_Above;
};

/** For each class, the sum of `term` over its bins' shares of that class. */
template <typename TTerm>
std::pair<double, double>
ClassSums(const Distribution & pixels, const Splits & splits, std::size_t split, const TTerm & term)
{
  const auto within = [&](double share) {
    return [&, share](std::size_t bin) { return term(pixels.Share(bin) / share); };
  };
  return { pixels.Sum(0, split + 1, within(splits.below[split])),
           pixels.Sum(split + 1, pixels.Bins(), within(splits.Above(split))) };
}

/** The split with the greatest sum of Rényi entropies of `order`. `power(x)` is x to the power of `order`. */
template <typename TPower>
std::size_t
GreatestRenyi(const Problem & problem, const Splits & splits, double order, const TPower & power)
{
  const Distribution &      pixels = problem.pixels;
  const auto                term = [&](std::size_t bin) { return power(pixels.Share(bin)); };
  const std::vector<double> below = pixels.SumsUpTo(term);
  const std::vector<double> above = pixels.SumsAfter(term);
  const auto                entropy = [order](double lower, double upper) {
    return lower * upper > 0 ? std::log(lower * upper) / (1 - order) : 0;
  };
  const auto estimate = [&](std::size_t bin) {
    return entropy(below[bin] / power(splits.below[bin]), above[bin] / power(splits.Above(bin)));
  };
  const auto exact = [&](std::size_t bin) { return std::apply(entropy, ClassSums(pixels, splits, bin, power)); };
  return Greatest(problem, splits, 0, estimate, exact);
}

/** Shanbhag's information measure of a class that grows one bin at a time, from an end of the histogram.
 *
 * The measure is the mean over the class of -log(1 - x / 2) / 2, where x is the fraction of the class that lies beyond
 * a bin. The logarithm's power series turns it into sums of powers of x, which are updated as the class grows. */
class GrowingMeasure
{
public:
  /** Adds a bin that has `share` of all pixels, with `beyond` past it. The class then has `whole`. */
  double
  Add(double share, double beyond, double whole)
  {
    double measure = 0;
    double shrink = 1;
    double power = 1;
    for (std::size_t k = 0; k < m_Sums.size(); ++k)
    {
      shrink *= m_Whole / whole;
      power *= beyond / whole / 2;
      m_Sums[k] = m_Sums[k] * shrink + share * power;
      measure += m_Sums[k] / static_cast<double>(k + 1);
    }
    m_Whole = whole;
    return measure / whole / 2;
  }

private:
  /** Each term is under half of the one before, so these reach the precision that Greatest needs. */
  std::array<double, 40> m_Sums{};
  double                 m_Whole = 0;
};

/** Of the splits at which `difference` changes its sign, the one with the greatest variance between its classes. */
Chosen
BestZero(const Distribution & pixels, const Splits & splits, const std::vector<double> & difference)
{
  const std::vector<double> moments = pixels.SumsUpTo([&](std::size_t bin) { return pixels.Moment(bin); });
  Chosen                    best;
  double                    greatest = 0;
  for (std::size_t i = 1; i < splits.bins.size(); ++i)
  {
    const double      before = difference[splits.bins[i - 1]];
    const double      after = difference[splits.bins[i]];
    const std::size_t bin = splits.bins[std::abs(before) <= std::abs(after) ? i - 1 : i];
    const double      excess = moments.back() * splits.below[bin] - moments[bin];
    const double      variance = excess * excess / (splits.below[bin] * splits.Above(bin));
    if ((before < 0) != (after < 0) && variance > greatest)
    {
      greatest = variance;
      best = bin;
    }
  }
  return best;
}

} // namespace

/** Huang and Wang (1995): the split whose classes are least fuzzy, where a pixel belongs less to its class the farther
 * it is from the class's mean. Every split moves the means, so its time is the square of the occupied bins. */
Chosen
Huang(const Problem & problem)
{
  const Distribution & pixels = problem.pixels;
  const bool           asItk = problem.reading == Reading::Itk;
  const std::size_t    last = pixels.occupied.back();

  std::vector<double> fuzziness(pixels.Bins()); // By the distance from the mean, in bins.
  for (std::size_t distance = 1; distance < fuzziness.size(); ++distance)
  {
    const double membership = 1 / (1 + static_cast<double>(distance) / static_cast<double>(last - pixels.occupied[0]));
    fuzziness[distance] = -membership * std::log(membership) - (1 - membership) * std::log(1 - membership);
  }

  // ITK leaves the first bin out of the means' sums, and rounds the means to whole numbers.
  const auto counts = pixels.SumsUpTo([&](std::size_t bin) { return pixels.Count(bin); });
  const auto moments = pixels.SumsUpTo([&](std::size_t bin) { return asItk && bin == 0 ? 0 : pixels.Moment(bin); });
  const auto binOfMean = [&](double mean) { return pixels.BinOf(asItk ? std::floor(mean + 0.5) : mean); };

  std::size_t best = 0;
  double      least = DBL_MAX;
  for (std::size_t split = 0; split + 1 < pixels.occupied.size(); ++split)
  {
    const std::size_t bin = pixels.occupied[split];
    const Chosen      lower = binOfMean(moments[bin] / counts[bin]);
    const Chosen      upper = binOfMean((moments[last] - moments[bin]) / (counts[last] - counts[bin]));
    if (!lower)
    {
      continue;
    }
    if (!upper)
    {
      return std::nullopt;
    }
    double entropy = 0;
    for (const std::size_t each : pixels.occupied)
    {
      const std::size_t mean = each <= bin ? *lower : *upper;
      entropy += fuzziness[std::max(each, mean) - std::min(each, mean)] * pixels.Count(each);
    }
    if (entropy < least)
    {
      least = entropy;
      best = bin;
    }
    problem.pacer.Step(pixels.occupied.size());
  }
  return best;
}

/** Kapur, Sahoo and Wong (1985): the split with the greatest sum of the classes' entropies. */
Chosen
MaximumEntropy(const Problem & problem)
{
  constexpr double       leastGain = 1e-5; // ITK's: a later split must be this much better.
  const Splits           splits(problem);
  const ShannonEntropies entropies(problem.pixels, splits);
  std::size_t            best = 0;
  double                 greatest = 0;
  for (const std::size_t bin : splits.bins)
  {
    if (const double entropy = entropies(bin); entropy - leastGain > greatest)
    {
      greatest = entropy;
      best = bin;
    }
    problem.pacer.Step();
  }
  return best;
}

/** Sahoo, Wilkins and Yeager (1997): a weighted mean of the best splits for Rényi's entropies of order 1/2, 1 and 2. */
Chosen
RenyiEntropy(const Problem & problem)
{
  const Splits splits(problem);
  const auto   shannon = [&](std::size_t bin) {
    const auto [lower, upper] = ClassSums(problem.pixels, splits, bin, [](double x) { return -(x * std::log(x)); });
    return lower + upper;
  };
  std::array<std::size_t, 3> bins{ GreatestRenyi(problem, splits, 0.5, [](double x) { return std::sqrt(x); }),
                                   Greatest(problem, splits, 0, ShannonEntropies(problem.pixels, splits), shannon),
                                   GreatestRenyi(problem, splits, 2, [](double x) { return x * x; }) };
  std::sort(bins.begin(), bins.end());

  // If just two of the three agree, the paper gives the odd one more weight.
  const bool                  lowAgree = bins[1] - bins[0] <= 5;
  const bool                  highAgree = bins[2] - bins[1] <= 5;
  const std::array<double, 3> weights = lowAgree == highAgree ? std::array{ 1.0, 2.0, 1.0 }
                                        : lowAgree            ? std::array{ 0.0, 1.0, 3.0 }
                                                              : std::array{ 3.0, 1.0, 0.0 };
  const double                quarter = (splits.below[bins[2]] - splits.below[bins[0]]) / 4;
  const double                mean = static_cast<double>(bins[0]) * (splits.below[bins[0]] + quarter * weights[0]) +
                                     static_cast<double>(bins[1]) * quarter * weights[1] +
                                     static_cast<double>(bins[2]) * (splits.Above(bins[2]) + quarter * weights[2]);
  // The mean of three equal bins can round to just under that bin, which ITK then truncates to the bin before.
  return static_cast<std::size_t>(problem.reading == Reading::Itk ? mean : mean + 1e-6);
}

/** Shanbhag (1994): the split at which the two classes' information measures are nearest. */
Chosen
Shanbhag(const Problem & problem)
{
  const Distribution & pixels = problem.pixels;
  const Splits         splits(problem);
  const auto           before = [&](std::size_t bin) { return bin == 0 ? 0 : splits.below[bin - 1]; };

  std::vector<double> difference(pixels.Bins());
  GrowingMeasure      lower;
  GrowingMeasure      upper;
  for (std::size_t i = 0, j = pixels.occupied.size() - 1; i < pixels.occupied.size(); ++i, --j)
  {
    const std::size_t rising = pixels.occupied[i];
    difference[rising] += lower.Add(pixels.Share(rising), before(rising), splits.below[rising]);
    if (j > 0)
    {
      const std::size_t falling = pixels.occupied[j];
      const std::size_t split = pixels.occupied[j - 1];
      difference[split] -= upper.Add(pixels.Share(falling), splits.Above(falling), splits.Above(split));
    }
    problem.pacer.Step(64);
  }

  // The measures are often equal in several places, and which of those comes nearest to a bin's edge is chance.
  if (const Chosen zero = problem.reading == Reading::Definition ? BestZero(pixels, splits, difference) : std::nullopt)
  {
    return zero;
  }
  const auto exact = [&](std::size_t split) {
    const auto measure = [&](std::size_t begin, std::size_t end, double whole, const auto & beyond) {
      const double half = 0.5 / whole;
      return pixels.Sum(begin, end, [&](std::size_t bin) {
        return -pixels.Share(bin) * std::log(1 - half * beyond(bin));
      }) * half;
    };
    const auto after = [&](std::size_t bin) { return splits.Above(bin); };
    return -std::abs(measure(0, split + 1, splits.below[split], before) -
                     measure(split + 1, pixels.Bins(), splits.Above(split), after));
  };
  return Greatest(problem, splits, -DBL_MAX, [&](std::size_t bin) { return -std::abs(difference[bin]); }, exact);
}

/** Yen, Chang and Chang (1995): the split with the greatest sum of the classes' correlations. */
Chosen
Yen(const Problem & problem)
{
  const Distribution &      pixels = problem.pixels;
  const Splits              splits(problem);
  const auto                square = [&](std::size_t bin) { return pixels.Share(bin) * pixels.Share(bin); };
  const std::vector<double> below = pixels.SumsUpTo(square);
  const std::vector<double> above = pixels.SumsAfter(square);
  const auto                logarithm = [](double x) { return x > 0 ? std::log(x) : 0; };

  std::size_t best = 0;
  double      greatest = -DBL_MAX;
  for (std::size_t bin = 0; bin < pixels.Bins(); ++bin)
  {
    const double correlation =
      2 * logarithm(splits.below[bin] * splits.Above(bin)) - logarithm(below[bin] * above[bin]);
    const bool splitsPixels = bin >= pixels.occupied.front() && bin < pixels.occupied.back();
    if (correlation > greatest && (splitsPixels || problem.reading == Reading::Itk))
    {
      greatest = correlation;
      best = bin;
    }
    problem.pacer.Step();
  }
  return best;
}

} // namespace cudaintensity
