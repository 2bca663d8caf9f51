#ifndef cudaintensity_MultiOtsu_h
#define cudaintensity_MultiOtsu_h

#include "cudaintensity/Histogram.h"

namespace cudaintensity
{

/** The edges that `itk::OtsuMultipleThresholdsImageFilter` counts into. */
inline Edges
MultiOtsuEdges(PixelType type, const Extrema & extrema, std::size_t bins)
{
  return MakeEdges(AutomaticRange(extrema, bins, DefaultMarginalScale, type), bins);
}

/** The thresholds that `itk::OtsuMultipleThresholdsCalculator` finds in a scalar histogram, ties and rounding
 * included, without trying every combination. Each is a bin's upper edge, or with `midpoints` its centre.
 * Throws InvalidArgument unless there are more bins than thresholds. */
CUDAINTENSITY_EXPORT std::vector<double>
                     MultiOtsu(const Histogram & histogram, std::size_t thresholds, bool midpoints = false);

} // namespace cudaintensity

#endif
