#ifndef cudaintensity_Edges_h
#define cudaintensity_Edges_h

#include "cudaintensity/Extrema.h"

namespace cudaintensity
{

/** The most bins that a histogram may have, over all its components. */
constexpr std::size_t MaximumBins = std::size_t{ 1 } << 24;

/** The product of `bins`. Throws InvalidArgument, naming `argument`, if it is 0 or above MaximumBins. */
CUDAINTENSITY_EXPORT std::size_t
CheckBins(const std::vector<std::size_t> & bins, const std::string & argument);

/** The bounds of a histogram. */
struct Range
{
  /** The first edge. */
  double lower = 0;
  /** The last edge. */
  double upper = 1;
};

/** Returns `range`. Throws InvalidArgument, naming both values, unless they are finite and increasing. */
CUDAINTENSITY_EXPORT Range
CheckRange(Range range);

/** ITK's range when none is given or computed: from half below the type's lowest value to half above its highest. */
CUDAINTENSITY_EXPORT Range
TypeRange(PixelType type);

/** As in ITK's histogram filters. */
constexpr double DefaultMarginalScale = 100;

/** ITK's automatic range: the finite extrema, with a margin above of (max - min) / bins / marginalScale.
 * It is [0, 1] when there are no values. ITK's multi-Otsu subtracts in the pixel's type: pass that as `spanType`. */
CUDAINTENSITY_EXPORT Range
AutomaticRange(const Extrema & extrema,
               std::size_t     bins,
               double          marginalScale = DefaultMarginalScale,
               PixelType       spanType = PixelType::Float64);

/** The bins of one component. Bin `b` holds `values[b] <= v < values[b + 1]`, with `v` converted to double. */
struct Edges
{
  /** One more than there are bins. */
  std::vector<double> values;
  /** The last bin reaches up to this, inclusive. */
  double last = 0;
  /** If set, bin `b` holds just the value `(*firstInteger + b) * unit`, even where `values` cannot tell it from the
   * next. Every pixel must then be a multiple of `unit`. */
  std::optional<Number> firstInteger{};
  /** A power of two. */
  Number unit = 1;
  /** Whether float32 could not split the range, so that these edges are not ITK's. */
  bool refined = false;

  /** The number of bins. */
  [[nodiscard]] std::size_t
  Bins() const
  {
    return values.size() - 1;
  }

  /** The middle of a bin. */
  [[nodiscard]] double
  Centre(std::size_t bin) const
  {
    return values[bin] / 2 + values[bin + 1] / 2;
  }
};

/** The edges that `itk::Statistics::Histogram::Initialize` computes, in float32; in double where that would not give
 * finite, increasing edges. */
CUDAINTENSITY_EXPORT Edges
MakeEdges(Range range, std::size_t bins);

/** One bin for each multiple of `unit`, a power of two, from `first` to `last`, with edges halfway between. */
CUDAINTENSITY_EXPORT Edges
MakeIntegerEdges(Number first, Number last, Number unit = 1);

} // namespace cudaintensity

#endif
