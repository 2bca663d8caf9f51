#include "recipes/Request.h"

namespace cudaintensity::recipes
{
namespace
{

/** Huang's method takes about a second on this many. */
constexpr std::size_t MostBinsForHuang = 16384;
/** Labels are written as bytes. */
constexpr unsigned int MostClasses = 256;

void
CheckBinning(const Request & request)
{
  CheckBins({ request.bins.value_or(DefaultBins) }, "bins");
  CheckRange(request.range.value_or(Range{}));
}

} // namespace

void
Check(const Request & request)
{
  CheckBinning(request);
  const Method       method = MethodNamed(request.method);
  const unsigned int classes = request.classes.value_or(2);
  if (request.classes && method != Method::Otsu)
  {
    throw InvalidArgument("classes needs the method otsu, not " + request.method);
  }
  if (classes < 2 || classes > MostClasses)
  {
    throw InvalidArgument("classes must be from 2 to " + std::to_string(MostClasses) + ", not " +
                          std::to_string(classes));
  }
  if (method == Method::Huang && request.bins > MostBinsForHuang)
  {
    throw InvalidArgument("the time of huang grows as the square of bins, whose limit is " +
                          std::to_string(MostBinsForHuang));
  }
  if (method == Method::Otsu && request.bins.value_or(DefaultBins) < classes)
  {
    throw InvalidArgument("bins must be at least " + std::to_string(classes) + ", one for each class");
  }
}

Edges
HistogramEdges(PixelType type, const Extrema & extrema, const Request & request)
{
  CheckBinning(request);
  const std::size_t bins = request.bins.value_or(DefaultBins);
  return MakeEdges(request.range.value_or(SizeOf(type) == 1 ? TypeRange(type) : AutomaticRange(extrema, bins)), bins);
}

Histogram
HistogramOf(const Pieces & pieces, PixelType type, unsigned int components, const Request & request)
{
  CheckBins(std::vector<std::size_t>(components, request.bins.value_or(DefaultBins)), "bins");
  const EdgeRule rule = [&](const std::vector<Extrema> & extrema) {
    std::vector<Edges> edges(components);
    std::transform(extrema.begin(), extrema.end(), edges.begin(), [&](const Extrema & component) {
      return HistogramEdges(type, component, request);
    });
    return edges;
  };
  if (!request.range && (SizeOf(type) > 1 || PassesForHistogram(type, components) == 1))
  {
    return ComputeHistogram(pieces, type, components, rule);
  }
  Histogram histogram{ rule(std::vector<Extrema>(components)), {} };
  histogram.counts = CountBins(pieces, type, histogram.edges);
  return histogram;
}

} // namespace cudaintensity::recipes
