#ifndef cudaintensity_test_ItkHistogram_h
#define cudaintensity_test_ItkHistogram_h

#include "Samples.h"

#include "cudaintensity/Histogram.h"

/** \file
 * What `itk::Statistics::Histogram` and ITK's multi-Otsu calculator answer, with no image and no filter. */

namespace cudaintensity::test
{

/** The lower edge of each bin, then the upper edge of the last. */
std::vector<double>
ItkEdges(Range range, std::size_t bins);

/** Whether ITK's edges are finite and strictly increasing, which makes ITK the specification. */
bool
ItkCanSplit(Range range, std::size_t bins);

Counts
ItkCounts(const Samples & samples, Range range, std::size_t bins);

std::vector<double>
ItkMultiOtsu(Range range, const Counts & counts, std::size_t thresholds, bool midpoints = false);

} // namespace cudaintensity::test

#endif
