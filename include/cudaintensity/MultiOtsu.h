#ifndef cudaintensity_MultiOtsu_h
#define cudaintensity_MultiOtsu_h

#include "cudaintensity/Calculators.h"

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
 *
 * Where ITK's search would take days, or pixels are too small for its tolerance, these are SplitBinsIntoClasses'.
 * Throws InvalidArgument unless there are more bins than thresholds. */
CUDAINTENSITY_EXPORT std::vector<double>
MultiOtsu(const Histogram & histogram,
          std::size_t       thresholds,
          bool              midpoints = false,
          const Interrupt & interrupt = {});

/** The last bin of each class but the last, such that the variance between classes is greatest, for bins of equal
 * width. Throws InvalidArgument unless there are at least two classes, and no more than bins. */
CUDAINTENSITY_EXPORT std::vector<std::size_t>
                     SplitBinsIntoClasses(const Counts & counts, std::size_t classes, const Interrupt & interrupt = {});

} // namespace cudaintensity

#endif
