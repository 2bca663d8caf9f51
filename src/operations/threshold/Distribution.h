#ifndef cudaintensity_Distribution_h
#define cudaintensity_Distribution_h

#include "cudaintensity/Calculators.h"

namespace cudaintensity
{

/** Calls an Interrupt once in each million steps of work. */
class Pacer
{
public:
  explicit Pacer(const Interrupt & interrupt)
    : m_Interrupt(interrupt)
  {}

  void
  Step(std::size_t steps = 1)
  {
    if (m_Steps += steps; m_Steps >= std::size_t{ 1 } << 20 && m_Interrupt)
    {
      m_Steps = 0;
      m_Interrupt();
    }
  }

private:
  const Interrupt & m_Interrupt;
  std::size_t       m_Steps = 0;
};

/** How a calculator treats the places where ITK departs from a method's definition. */
enum class Reading : std::uint8_t
{
  /** As ITK does, with its order of arithmetic, because rounding decides between thresholds that tie. */
  Itk,
  /** As the method is defined. */
  Definition
};

/** ITK compares variances with fixed tolerances, which can spoil its answer when the standard deviation is this small.
 */
constexpr double TinyDeviation = 1e-6;

/** A scalar histogram that is not empty, as the calculators read it. */
class Distribution
{
public:
  /** Throws InvalidArgument if every count is 0. The arguments must outlive this. */
  Distribution(const Edges & binEdges, const Counts & binCounts);

  [[nodiscard]] std::size_t
  Bins() const
  {
    return counts.size();
  }

  [[nodiscard]] double
  Count(std::size_t bin) const
  {
    return static_cast<double>(counts[bin]);
  }

  /** The fraction of the pixels that is in a bin. */
  [[nodiscard]] double
  Share(std::size_t bin) const
  {
    return Count(bin) / total;
  }

  /** The sum of the pixels in a bin, taking each for the bin's centre. */
  [[nodiscard]] double
  Moment(std::size_t bin) const
  {
    return edges.Centre(bin) * Count(bin);
  }

  /** The bin that holds a value, if one does. */
  [[nodiscard]] std::optional<std::size_t>
  BinOf(double value) const;

  /** For each bin, the sum of `term(b)` over the bins up to and including it. */
  template <typename TTerm>
  [[nodiscard]] std::vector<double>
  SumsUpTo(const TTerm & term) const
  {
    std::vector<double> sums(Bins());
    double              sum = 0;
    for (std::size_t bin = 0; bin < Bins(); ++bin)
    {
      sums[bin] = sum += term(bin);
    }
    return sums;
  }

  /** For each bin, the sum of `term(b)` over the bins after it, added from the last bin down. */
  template <typename TTerm>
  [[nodiscard]] std::vector<double>
  SumsAfter(const TTerm & term) const
  {
    std::vector<double> sums(Bins());
    for (std::size_t bin = Bins() - 1; bin > 0; --bin)
    {
      sums[bin - 1] = sums[bin] + term(bin);
    }
    return sums;
  }

  /** The sum of `term(b)` from bin `begin` up to bin `end`, which is left out. Empty bins are skipped. */
  template <typename TTerm>
  [[nodiscard]] double
  Sum(std::size_t begin, std::size_t end, const TTerm & term) const
  {
    double sum = 0;
    for (auto bin = std::lower_bound(occupied.begin(), occupied.end(), begin); bin != occupied.end() && *bin < end;
         ++bin)
    {
      sum += term(*bin);
    }
    return sum;
  }

  /** The mean of the pixels from bin `begin` up to bin `end`, or 0 if there are none. */
  [[nodiscard]] double
  Mean(std::size_t begin, std::size_t end) const;

  /** Whether a split is far from the right one: the pixels between them are over 1% of the right one's smaller class.
   * A split is the last bin of the lower class. */
  [[nodiscard]] bool
  Misplaces(std::size_t split, std::size_t right) const;

  /** Whether the pixels' standard deviation is at most `deviation`. */
  [[nodiscard]] bool
  VariesWithin(double deviation) const;

  const Edges &  edges;
  const Counts & counts;
  /** The bins that are not empty, in order. */
  std::vector<std::size_t> occupied;
  /** The number of pixels. */
  double total = 0;
};

} // namespace cudaintensity

#endif
