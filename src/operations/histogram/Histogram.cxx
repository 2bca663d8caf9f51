#include "operations/histogram/BinRule.h"
#include "operations/histogram/Counting.h"

#include <numeric>

namespace cudaintensity
{
namespace
{

/** The count of every value of a narrow pixel, which gives its extrema and any binning with no further pass.
 * Scalars are one row; a pair of bytes has a row for each value of its second component. */
template <typename T>
class RawCounts
{
public:
  RawCounts(const Counts & counts, unsigned int components)
    : m_Counts(counts)
    , m_Components(components)
  {}

  [[nodiscard]] std::vector<Extrema>
  FindExtrema() const
  {
    std::vector<Extrema> extrema(m_Components);
    ForEachRow([&](T second, const std::uint64_t * row) {
      const int least = FirstCounted(row, Least<T>, 1);
      if (least <= Greatest<T>)
      {
        extrema.back().Merge(m_Components == 2 ? Extrema{ Number(second), Number(second) } : Extrema{});
        extrema[0].Merge({ Number(least), Number(FirstCounted(row, Greatest<T>, -1)) });
      }
    });
    return extrema;
  }

  [[nodiscard]] Counts
  Fold(const std::vector<Edges> & edges) const
  {
    Counts counts(CheckBins(BinsOf(edges), "bins"));
    if (const std::optional<Number> & first = edges[0].firstInteger; first && edges[0].unit == 1 && m_Components == 1 &&
                                                                     *first >= Least<T> &&
                                                                     *first + counts.size() - 1 <= Greatest<T>)
    {
      // One bin for each value needs no table, and would need a large one.
      std::generate(counts.begin(), counts.end(), [this, value = static_cast<int>(*first)]() mutable {
        return m_Counts[static_cast<Bits>(value++)];
      });
      return counts;
    }
    const std::vector<BinTable<T>> tables(edges.begin(), edges.end());
    const BinRule<T>               along = tables[0].Rule(tables[0].Starts().data());
    const BinRule<T>               across = tables.back().Rule(tables.back().Starts().data());
    ForEachRow([&](T second, const std::uint64_t * row) {
      const unsigned int rowBin = m_Components == 2 ? across(second) : 0;
      if (rowBin == Dropped || along.lowest > along.highest)
      {
        return;
      }
      for (unsigned int bin = along.first; bin <= along.last; ++bin)
      {
        counts[rowBin * edges[0].Bins() + bin] +=
          Sum(row, along.starts[bin], along.starts[bin + 1] + (bin == along.last));
      }
    });
    return counts;
  }

private:
  using Bits = Unsigned<sizeof(T)>;
  static constexpr int Values = 1 << (8 * sizeof(T));

  template <typename TVisit>
  void
  ForEachRow(const TVisit & visit) const
  {
    for (std::size_t row = 0; row * Values < m_Counts.size(); ++row)
    {
      visit(static_cast<T>(row), &m_Counts[row * Values]);
    }
  }

  /** The count of the values from `first` up to `end`. Negative ones lie in the row's second half. */
  static std::uint64_t
  Sum(const std::uint64_t * row, int first, int end)
  {
    if (end == first + 1)
    {
      return row[static_cast<Bits>(first)];
    }
    const std::uint64_t negative =
      std::accumulate(row + Values + std::min(first, 0), row + Values + std::min(end, 0), std::uint64_t{});
    return std::accumulate(row + std::max(first, 0), row + std::max(end, 0), negative);
  }

  /** The first value with a count, going from one end of the type; past the other end if there is none. */
  static int
  FirstCounted(const std::uint64_t * row, int value, int step)
  {
    constexpr int stride = 128;
    int           left = Values;
    for (; left > 0 && Sum(row, step > 0 ? value : value + 1 - stride, step > 0 ? value + stride : value + 1) == 0;
         left -= stride)
    {
      value += step * stride;
    }
    while (left > 0 && row[static_cast<Bits>(value)] == 0)
    {
      value += step;
    }
    return value;
  }

  const Counts & m_Counts;
  unsigned int   m_Components;
};

Counts
CountRaw(const Pieces & pieces, PixelType type, std::size_t components)
{
  BinCounter counter = RawCounter(SizeOf(type) * components);
  counter.pixel.type = type;
  return CountBins(pieces, counter);
}

/** Calls `use` with the RawCounts of what CountRaw returned. */
template <typename TUse>
void
WithRawCounts(const Counts & counts, PixelType type, std::size_t components, const TUse & use)
{
  Dispatch(type, [&](auto zero) {
    if constexpr (sizeof(zero) <= 2)
    {
      use(RawCounts<decltype(zero)>(counts, static_cast<unsigned int>(components)));
    }
  });
}

Histogram
FoldRaw(const Counts & counts, PixelType type, unsigned int components, const EdgeRule & rule)
{
  Histogram histogram;
  WithRawCounts(counts, type, components, [&](const auto & raw) {
    histogram.extrema = raw.FindExtrema();
    histogram.edges = rule(histogram.extrema);
    histogram.counts = raw.Fold(histogram.edges);
  });
  return histogram;
}

} // namespace

Counts
CountBins(const Pieces & pieces, PixelType type, const std::vector<Edges> & edges)
{
  CheckBins(BinsOf(edges), "bins");
  if (!CountsRaw(type, edges.size()))
  {
    return CountByEdges(pieces, type, edges);
  }
  Counts counts;
  WithRawCounts(
    CountRaw(pieces, type, edges.size()), type, edges.size(), [&](const auto & raw) { counts = raw.Fold(edges); });
  return counts;
}

Histogram
ComputeHistogram(const Pieces & pieces, PixelType type, unsigned int components, const EdgeRule & rule)
{
  if (CountsRaw(type, components))
  {
    return FoldRaw(CountRaw(pieces, type, components), type, components, rule);
  }
  Histogram histogram;
  histogram.extrema = FindExtrema(pieces, components, Infinities::Skip);
  histogram.edges = rule(histogram.extrema);
  histogram.counts = CountBins(pieces, type, histogram.edges);
  return histogram;
}

Counts
CountValues(const Pieces & pieces, PixelType type)
{
  if (!CountsRaw(type, 1))
  {
    throw InvalidArgument(std::string("there are too many values of ") + NameOf(type) + " to count each");
  }
  return CountRaw(pieces, type, 1);
}

Histogram
HistogramOfValues(const Counts & values, PixelType type, const EdgeRule & rule)
{
  if (!CountsRaw(type, 1) || values.size() != std::size_t{ 1 } << (8 * SizeOf(type)))
  {
    throw InvalidArgument(std::string("these are not the counts of each value of ") + NameOf(type));
  }
  return FoldRaw(values, type, 1, rule);
}

unsigned int
PassesForHistogram(PixelType type, unsigned int components)
{
  return CountsRaw(type, components) ? 1 : 2;
}

} // namespace cudaintensity
