#ifndef cudaintensity_Results_h
#define cudaintensity_Results_h

#include "cudaintensity/Histogram.h"
#include "cudaintensity/Maps.h"

/** The conventions that the `itk-cuda` command and the Python array functions share, where they differ from the
 * filters'. A threshold is four steps, which can run apart: FindExtrema (skipping infinities), ThresholdEdges,
 * CountBins and ChooseThresholds. Bad arguments and pixels throw InvalidArgument. */
namespace cudaintensity::results
{

/** The lower-case names of the twelve methods. */
const std::vector<std::string> &
Methods();

/** What the user asked for. */
struct Request
{
  /** One of Methods(), in any letter case. */
  std::string method = "otsu";
  /** For each component. The default is 256, but Otsu gives integers one bin for each value if 65,536 suffice. */
  std::optional<std::size_t> bins{};
  /** Only pixels in it count. */
  std::optional<Range> range{};
  /** Asks for multi-Otsu, with one threshold fewer than this. */
  std::optional<unsigned int> classes{};
};

/** Throws if no image could satisfy the request, so that callers can refuse before they read one. */
void
Check(const Request & request);

/** The edges of one component of a histogram. `extrema` is ignored for 8-bit pixels, or when a range is given. */
Edges
HistogramEdges(PixelType type, const Extrema & extrema, const Request & request);

/** A scalar or joint histogram. One pass for a given range or 8-bit components, else PassesForHistogram. */
Histogram
HistogramOf(const Pieces & pieces, PixelType type, unsigned int components, const Request & request);

/** The edges of the histogram from which a threshold is chosen. */
Edges
ThresholdEdges(PixelType type, const Extrema & extrema, const Request & request);

/** The first three steps of a threshold, in PassesForHistogram(type, 1) passes. */
Histogram
ThresholdHistogramOf(const Pieces & pieces, PixelType type, const Request & request);

/** One threshold, a value of the pixel type; or with `classes`, one fewer than that, as doubles.
 * `histogram` must have its extrema. Throws if it counted no pixel. */
std::vector<Number>
ChooseThresholds(PixelType type, const Histogram & histogram, const Request & request);

/** Writes `foreground` above the threshold and 0 elsewhere, or with `invert` the reverse.
 * NaN, and pixels outside the mask, are always 0. */
void
Segment(Pixels & pixels, Number threshold, bool invert, Number foreground, const Output & output);

/** Writes labels from 0, darkest first. NaN, and pixels outside the mask, are 0. */
void
Classify(Pixels & pixels, const std::vector<Number> & thresholds, const Output & output);

/** The type in which a logarithm is written. */
constexpr PixelType
LogType(PixelType type)
{
  return type == PixelType::Float64 ? type : PixelType::Float32;
}

/** The number of scalar pixels that are zero or less. One pass. */
std::uint64_t
CountNonPositive(Pixels & pixels);

} // namespace cudaintensity::results

#endif
