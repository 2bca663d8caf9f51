#ifndef cudaintensity_recipes_Request_h
#define cudaintensity_recipes_Request_h

#include "cudaintensity/Calculators.h"

/** The conventions that the `itk-cuda` command, the Python array functions and VTK share, where they differ from the
 * filters'. Bad arguments and pixels throw InvalidArgument. */
namespace cudaintensity::recipes
{

/** The bins of a histogram when none are asked for. */
constexpr std::size_t DefaultBins = 256;

/** What the user asked for. */
struct Request
{
  /** One of MethodNames(), in any letter case. */
  std::string method = "otsu";
  /** For each component. With it, a threshold is ITK's; without, it follows docs/thresholds.md. */
  std::optional<std::size_t> bins{};
  /** Only pixels in it count. */
  std::optional<Range> range{};
  /** Asks for multi-Otsu, with one threshold fewer than this. */
  std::optional<unsigned int> classes{};
};

/** Throws if no image could have the threshold that is asked for, so that callers can refuse before they read one. */
void
Check(const Request & request);

/** The edges of one component of a histogram. `extrema` is ignored for 8-bit pixels, or when a range is given. */
Edges
HistogramEdges(PixelType type, const Extrema & extrema, const Request & request);

/** A scalar or joint histogram. One pass for a given range or 8-bit components, else PassesForHistogram. */
Histogram
HistogramOf(const Pieces & pieces, PixelType type, unsigned int components, const Request & request);

} // namespace cudaintensity::recipes

#endif
