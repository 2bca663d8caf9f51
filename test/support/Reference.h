#ifndef cudaintensity_test_Reference_h
#define cudaintensity_test_Reference_h

#include "Samples.h"

#include "cudaintensity/Histogram.h"
#include "cudaintensity/Maps.h"

/** \file
 * The operations in their plainest form: one loop, in long double, with a binary search for bins. */

namespace cudaintensity::test
{

/** A mask's pixels, and the value that selects; any but zero, if there is none. */
struct Selection
{
  Samples               mask;
  std::optional<Number> value{};
};

std::vector<Extrema>
ReferenceExtrema(const Samples & samples, Infinities infinities, const std::optional<Selection> & selection = {});

Counts
ReferenceCounts(const Samples &                  samples,
                const std::vector<Edges> &       edges,
                const std::optional<Selection> & selection = {});

/** `rule` of each pixel, cast to `type`; 0 where the mask is 0. */
Samples
ReferenceMap(const Samples &                       samples,
             PixelType                             type,
             const std::function<Number(Number)> & rule,
             const std::optional<Selection> &      selection = {});

Samples
ReferenceThreshold(const Samples &                  samples,
                   PixelType                        type,
                   const Interval &                 interval,
                   const std::optional<Selection> & selection = {});

Samples
ReferenceLabels(const Samples &                  samples,
                PixelType                        type,
                const Steps &                    steps,
                const std::optional<Selection> & selection = {});

/** `std::log` in double, cast to `type`. An integer type takes -inf as 0. */
Samples
ReferenceLog(const Samples & samples, PixelType type);

/** What our own log gives on the host executor, which every other way of running it must match bit for bit. */
Samples
HostLog(const Samples & samples, PixelType type = PixelType::Float32);

/** Likewise for exp. */
Samples
HostExp(const Samples & samples, PixelType type = PixelType::Float32);

} // namespace cudaintensity::test

#endif
