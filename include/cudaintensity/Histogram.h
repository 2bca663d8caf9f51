#ifndef cudaintensity_Histogram_h
#define cudaintensity_Histogram_h

#include "cudaintensity/Chunk.h"
#include "cudaintensity/Edges.h"

namespace cudaintensity
{

/** One count for each bin. In a joint histogram the first component's bin varies fastest. Counts merge by adding. */
using Counts = std::vector<std::uint64_t>;

/** Counts the pixels that the mask selects, given each component's edges. One pass.
 * A pixel with a component that is NaN or in no bin is dropped. */
CUDAINTENSITY_EXPORT Counts
CountBins(const Pieces & pieces, PixelType type, const std::vector<Edges> & edges);

/** Counts, and what gives them meaning. */
struct Histogram
{
  /** For each component. */
  std::vector<Edges> edges;
  /** For each bin. */
  Counts counts;
  /** Each component's finite extrema; no elements if they were not needed. */
  std::vector<Extrema> extrema{};

  /** True when no pixel was counted. */
  [[nodiscard]] bool
  Empty() const
  {
    return std::all_of(counts.begin(), counts.end(), std::logical_not<>());
  }
};

/** Turns each component's finite extrema into its edges. */
using EdgeRule = std::function<std::vector<Edges>(const std::vector<Extrema> &)>;

/** FindExtrema, `rule`, then CountBins. It takes PassesForHistogram(type, components) passes. */
CUDAINTENSITY_EXPORT Histogram
ComputeHistogram(const Pieces & pieces, PixelType type, unsigned int components, const EdgeRule & rule);

/** The count of each value of scalar pixels of 8 or 16 bits, indexed by the value's bits. One pass. */
CUDAINTENSITY_EXPORT Counts
CountValues(const Pieces & pieces, PixelType type);

/** What ComputeHistogram gives for the pixels that CountValues counted, with no pass. */
CUDAINTENSITY_EXPORT Histogram
HistogramOfValues(const Counts & values, PixelType type, const EdgeRule & rule);

/** 1 for pixels of up to 16 bits, whose raw values are counted and then folded into bins; otherwise 2. */
CUDAINTENSITY_EXPORT unsigned int
PassesForHistogram(PixelType type, unsigned int components);

/** A pixel-to-bin rule, compiled for both executors. MakeBinCounter, in BinCounter.cuh, makes one. */
struct BinCounter
{
  /** The pixel that the rule takes. */
  PixelFormat pixel{};
  /** The number of bins. */
  std::size_t bins = 0;
  /** Adds pixel `i` of a chunk to `counts[bin + (i % 4) * copyStride]`, where `bin` is `bins` for a dropped pixel. */
  std::function<void(const Chunk &, std::uint64_t * counts, std::size_t copyStride)> host{};
  /** Queues a kernel that adds a chunk to `counts`, of 64 bits or if `narrow` 32. Empty unless nvcc compiled the rule.
   */
  std::function<void(const Chunk &, void * counts, bool narrow)> gpu{};
};

/** Counts the pixels that the mask selects with a rule of your own. One pass. */
CUDAINTENSITY_EXPORT Counts
CountBins(const Pieces & pieces, const BinCounter & counter);

} // namespace cudaintensity

#endif
