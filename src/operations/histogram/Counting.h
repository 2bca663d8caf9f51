#ifndef cudaintensity_Counting_h
#define cudaintensity_Counting_h

#include "cudaintensity/Histogram.h"

namespace cudaintensity
{

/** Adds the counts of one piece to `totals`, which is empty before the first piece. */
void
AddCounts(Pixels & pixels, const BinCounter & counter, Counts & totals);

/** Whether pixels are narrow enough to have a counter for each of their values. */
inline bool
CountsRaw(PixelType type, std::size_t components)
{
  return SizeOf(type) * components <= 2;
}

/** Counts pixels of one or two bytes by their bits. */
BinCounter
RawCounter(std::size_t pixelBytes);

/** Counts pixels that are too wide for RawCounter by their edges. One pass. */
Counts
CountByEdges(const Pieces & pieces, PixelType type, const std::vector<Edges> & edges);

/** The number of bins on each component. */
inline std::vector<std::size_t>
BinsOf(const std::vector<Edges> & edges)
{
  std::vector<std::size_t> bins(edges.size());
  std::transform(edges.begin(), edges.end(), bins.begin(), [](const Edges & component) { return component.Bins(); });
  return bins;
}

} // namespace cudaintensity

#endif
