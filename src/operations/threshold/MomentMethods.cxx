#include "operations/threshold/Methods.h"

#include <cfloat>
#include <climits>
#include <utility>
#include <cmath>

namespace cudaintensity
{
namespace
{

/** The sizes and the means of the two classes, for any split in constant time. The mean of an empty class is 0. */
class Classes
{
public:
  explicit Classes(const Problem & problem)
    : m_Problem(problem)
    , m_Counts(problem.pixels.SumsUpTo([&](std::size_t bin) { return problem.pixels.Count(bin); }))
    , m_Below(problem.pixels.SumsUpTo([&](std::size_t bin) { return problem.pixels.Moment(bin); }))
    , m_Above(problem.pixels.SumsAfter([&](std::size_t bin) { return problem.pixels.Moment(bin); }))
  {}

  [[nodiscard]] double
  LowerCount(std::size_t split) const
  {
    return m_Counts[split];
  }

  [[nodiscard]] double
  UpperCount(std::size_t split) const
  {
    return m_Counts.back() - m_Counts[split];
  }

  [[nodiscard]] double
  LowerSum(std::size_t split) const
  {
    return m_Below[split];
  }

  [[nodiscard]] double
  LowerMean(std::size_t split) const
  {
    return LowerCount(split) == 0 ? 0 : m_Below[split] / LowerCount(split);
  }

  [[nodiscard]] double
  UpperMean(std::size_t split) const
  {
    return UpperCount(split) == 0 ? 0 : m_Above[split] / UpperCount(split);
  }

  /** UpperMean as ITK rounds it, summing upwards. This takes linear time. */
  [[nodiscard]] double
  UpperMeanAsItk(std::size_t split) const
  {
    m_Problem.pacer.Step(m_Counts.size());
    return m_Problem.pixels.Mean(split + 1, m_Counts.size());
  }

  [[nodiscard]] double
  Mean() const
  {
    return LowerMean(m_Counts.size() - 1);
  }

  /** The split that leaves below it the bins whose centres are at most `value`, but leaves neither class empty. */
  [[nodiscard]] std::size_t
  SplitAt(double value) const
  {
    const Distribution & pixels = m_Problem.pixels;
    const std::size_t    bin = pixels.BinOf(value).value_or(value > pixels.edges.last ? pixels.Bins() - 1 : 0);
    return std::clamp(
      bin - (bin > 0 && value < pixels.edges.Centre(bin)), pixels.occupied[0], pixels.occupied.back() - 1);
  }

private:
  const Problem &     m_Problem;
  std::vector<double> m_Counts;
  std::vector<double> m_Below;
  std::vector<double> m_Above;
};

/** Notices when an iteration over bins is going round in a circle. */
class Visits
{
public:
  explicit Visits(std::size_t bins)
    : m_Visits(bins)
  {}

  /** Records a visit. ITK's loops can end on their second visit to a bin, but never on their third. */
  bool
  Circling(std::size_t bin)
  {
    return ++m_Visits[bin] > 2;
  }

private:
  std::vector<std::uint8_t> m_Visits;
};

/** Moves the split from the mean to the threshold `next(split)`, again and again, until it stays or circles. */
template <typename TNext>
std::size_t
Settle(const Distribution & pixels, const Classes & classes, const TNext & next)
{
  Visits      visits(pixels.Bins());
  std::size_t split = classes.SplitAt(classes.Mean());
  while (!visits.Circling(split))
  {
    const double threshold = next(split);
    split = std::isnan(threshold) ? split : classes.SplitAt(threshold);
  }
  return split;
}

/** Converts to `int` as x86-64 does, which gives the least `int` for any value that does not fit. */
double
TruncateToInt(double value)
{
  return std::abs(value) <= INT_MAX ? std::trunc(value) : INT_MIN;
}

/** Li's iteration as ITK runs it, with every estimate rounded to a whole number. */
Chosen
LiInWholeNumbers(const Problem & problem, const Classes & classes, double zero)
{
  Visits visits(problem.pixels.Bins());
  for (double threshold = classes.Mean();;)
  {
    const Chosen bin = problem.pixels.BinOf(TruncateToInt(threshold + 0.5));
    if (!bin || visits.Circling(*bin))
    {
      return std::nullopt;
    }
    const double lower = classes.LowerMean(*bin) - zero;
    const double upper = classes.UpperMeanAsItk(*bin) - zero;
    const double mean = (lower - upper) / (std::log(lower) - std::log(upper));
    const double next = TruncateToInt(mean < -DBL_EPSILON ? mean - 0.5 : mean + 0.5) + zero;
    if (std::abs(next - std::exchange(threshold, next)) <= 0.5)
    {
      return bin;
    }
  }
}

/** A normal distribution that is fitted to a class. */
struct Gaussian
{
  Gaussian(double count, double sum, double squares, double total)
    : share(count / total)
    , mean(sum / count)
    , variance(squares / count - mean * mean)
  {}

  double share;
  double mean;
  double variance;
};

/** The value at which two Gaussians are equally likely is a root of `a t² - 2 b t + c`. */
struct Crossing
{
  /** ITK takes the logarithm to base 10, where the paper has e. Both readings keep that, so that they agree. */
  Crossing(const Gaussian & low, const Gaussian & high)
    : a(1 / low.variance - 1 / high.variance)
    , b(low.mean / low.variance - high.mean / high.variance)
    , c(low.mean * low.mean / low.variance - high.mean * high.mean / high.variance +
        std::log10(low.variance * (high.share * high.share) / (high.variance * low.share * low.share)))
    , discriminant(b * b - a * c)
  {}

  double a;
  double b;
  double c;
  double discriminant;
};

/** Fits the Gaussians of any split in constant time. */
class GaussianFits
{
public:
  GaussianFits(const Distribution & pixels, const Classes & classes)
    : m_Classes(classes)
    , m_Total(pixels.total)
    , m_Squares(pixels.SumsUpTo(
        [&](std::size_t bin) { return pixels.edges.Centre(bin) * pixels.edges.Centre(bin) * pixels.Count(bin); }))
  {}

  std::pair<Gaussian, Gaussian>
  operator()(std::size_t split) const
  {
    const double sum = m_Classes.LowerSum(split);
    const double rest = m_Classes.LowerSum(m_Squares.size() - 1) - sum;
    return { { m_Classes.LowerCount(split), sum, m_Squares[split], m_Total },
             { m_Classes.UpperCount(split), rest, m_Squares.back() - m_Squares[split], m_Total } };
  }

private:
  const Classes &     m_Classes;
  double              m_Total;
  std::vector<double> m_Squares;
};

/** Kittler and Illingworth's iteration as ITK runs it, which gives up on a class of one value. */
Chosen
KittlerAsItk(const Distribution & pixels, const Classes & classes)
{
  const auto binOf = [&](double value) {
    if (const Chosen bin = pixels.BinOf(value))
    {
      return *bin;
    }
    throw InvalidArgument("its estimate, " + ToString(value) + ", is outside the histogram");
  };
  const GaussianFits fit(pixels, classes);
  Visits             visits(pixels.Bins());
  Chosen             previous;
  std::size_t        bin = binOf(classes.Mean());
  while (bin != previous && classes.UpperCount(bin) > 0)
  {
    if (visits.Circling(bin))
    {
      return std::nullopt;
    }
    const auto [low, high] = fit(bin);
    if (!(low.variance >= DBL_EPSILON) || std::abs(high.variance) < DBL_EPSILON)
    {
      if (pixels.occupied.size() > 2 &&
          pixels.VariesWithin(TinyDeviation)) // It may well have some, below ITK's tolerance.
      {
        return std::nullopt;
      }
      throw InvalidArgument("one of its classes has no variance");
    }
    const Crossing crossing(low, high);
    const double   root = (crossing.b + std::sqrt(crossing.discriminant)) / crossing.a;
    const bool     linear = std::abs(crossing.a) < DBL_EPSILON;
    if (crossing.discriminant < DBL_EPSILON || (!linear && std::isnan(root)))
    {
      break;
    }
    previous = linear ? previous : bin;
    bin = binOf(linear ? -crossing.c / crossing.b : root);
  }
  return bin;
}

} // namespace

/** Ridler and Calvard (1978): a split that lies halfway between its classes' means. Theirs is reached from the mean of
 * all pixels. ITK's is the lowest one, which may split off one dark pixel. */
Chosen
IsoData(const Problem & problem)
{
  const Distribution & pixels = problem.pixels;
  const Classes        classes(problem);
  const auto           halfway = [&](std::size_t bin, double upper) { return (classes.LowerMean(bin) + upper) / 2; };
  if (problem.reading == Reading::Definition)
  {
    return Settle(pixels, classes, [&](std::size_t bin) { return halfway(bin, classes.UpperMean(bin)); });
  }

  // ITK tries only occupied bins. Its rounding matters in a tie, and ties are few unless the bins are degenerate.
  int tiesLeft = 16;
  for (std::size_t i = 0; i + 1 < pixels.occupied.size(); ++i)
  {
    const std::size_t bin = pixels.occupied[i];
    const double      centre = pixels.edges.Centre(bin);
    double            upper = classes.UpperMean(bin);
    if (std::abs(centre - halfway(bin, upper)) < 1e-12 * (std::abs(centre) + std::abs(upper)) && tiesLeft-- > 0)
    {
      upper = classes.UpperMeanAsItk(bin);
    }
    if (centre >= halfway(bin, upper))
    {
      return bin;
    }
  }
  return std::nullopt;
}

/** Kittler and Illingworth (1986): fit a Gaussian to each class, move the split to where they cross, and repeat. */
Chosen
KittlerIllingworth(const Problem & problem)
{
  const Distribution & pixels = problem.pixels;
  const Classes        classes(problem);
  if (problem.reading == Reading::Itk)
  {
    return KittlerAsItk(pixels, classes);
  }

  // A class that lies in one bin is as wide as that bin.
  const double       width = pixels.edges.values[1] - pixels.edges.values[0];
  const GaussianFits fit(pixels, classes);
  return Settle(pixels, classes, [&](std::size_t bin) {
    auto [low, high] = fit(bin);
    low.variance = std::max(low.variance, width * width / 12);
    high.variance = std::max(high.variance, width * width / 12);
    // The root has two forms, and the first stays finite when the variances are equal. As in ITK, its bin goes below.
    const Crossing crossing(low, high);
    const double   radical = std::sqrt(crossing.discriminant);
    return (crossing.b < 0 ? crossing.c / (crossing.b - radical) : (crossing.b + radical) / crossing.a) + width / 2;
  });
}

/** Li and Tam (1998): the least cross entropy, by moving the split to the logarithmic mean of its classes' means. */
Chosen
Li(const Problem & problem)
{
  const Classes classes(problem);
  const double  zero = std::min(problem.pixels.edges.values[0], 0.0); // Negative pixels are shifted up to it.
  if (problem.reading == Reading::Itk)
  {
    return LiInWholeNumbers(problem, classes, zero);
  }
  return Settle(problem.pixels, classes, [&](std::size_t bin) {
    const double gap = classes.UpperMean(bin) - classes.LowerMean(bin);
    return gap / std::log1p(gap / (classes.LowerMean(bin) - zero)) + zero;
  });
}

/** Tsai (1985): the split at which an image of two values can have the same first three moments as the pixels. */
Chosen
Moments(const Problem & problem)
{
  const Distribution & pixels = problem.pixels;
  const auto           moment = [&](int order) {
    return pixels.Sum(0, pixels.Bins(), [&](std::size_t bin) {
      const double x = pixels.edges.Centre(bin);
      return (order == 1 ? x : order == 2 ? x * x : x * x * x) * pixels.Share(bin);
    });
  };
  const double m1 = moment(1);
  const double m2 = moment(2);
  const double m3 = moment(3);

  // The two values are the roots of z² + b z + c.
  const double variance = m2 - m1 * m1;
  const double b = (m2 * m1 - m3) / variance;
  const double c = (m1 * m3 - m2 * m2) / variance;
  const double low = (-b - std::sqrt(b * b - 4 * c)) / 2;
  const double high = (-b + std::sqrt(b * b - 4 * c)) / 2;
  const double lowerShare = (high - m1) / (high - low);

  const std::vector<double> shares = pixels.SumsUpTo([&](std::size_t bin) { return pixels.Share(bin); });
  const auto                past = std::upper_bound(shares.begin(), shares.end(), lowerShare);
  const auto                bin = static_cast<std::size_t>(past - shares.begin());
  if (problem.reading == Reading::Itk)
  {
    return past == shares.end() ? 0 : bin;
  }
  // ITK's is the first split past that share, even when the one before is far nearer, as between two spikes.
  const bool nearer = past == shares.end() || (bin > 0 && lowerShare - past[-1] <= *past - lowerShare);
  return nearer ? bin - 1 : bin;
}

} // namespace cudaintensity
