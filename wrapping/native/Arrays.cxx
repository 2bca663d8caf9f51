#include "Conversions.h"

#include "recipes/Maps.h"

namespace cudaintensity::python
{
namespace
{

/** Each item's counts, one after another, and likewise their edges. */
std::pair<nb::object, nb::object>
HistogramItems(const Layout & array, const OptionalLayout & mask, std::size_t batchAxes, const Settings & settings)
{
  const PixelType        type = TypeOf(array);
  const recipes::Request request = ToRequest(std::get<1>(array), settings);
  const Options          options = OptionsFor(Affinity::BySize, !request.range && PassesForHistogram(type, 1) > 1);
  Counts                 counts;
  std::vector<double>    edges;
  ForEachItem(array, mask, batchAxes, options, [&](Pixels & pixels, std::size_t) {
    const Histogram histogram = recipes::HistogramOf(OnePiece(pixels), type, 1, request);
    counts.insert(counts.end(), histogram.counts.begin(), histogram.counts.end());
    edges.insert(edges.end(), histogram.edges[0].values.begin(), histogram.edges[0].values.end());
  });
  return { ToNumpy<std::int64_t>(counts), ToNumpy<double>(edges) };
}

std::vector<Bounds>
ExtremaItems(const Layout & array, const OptionalLayout & mask, std::size_t batchAxes, bool finite)
{
  const auto find = [finite](const Pieces & pieces) {
    return FindExtrema(pieces, 1, finite ? Infinities::Skip : Infinities::Keep)[0];
  };
  std::vector<Bounds> bounds;
  for (const Extrema & extrema : Reduce(array, mask, batchAxes, OptionsFor(Affinity::Host), find))
  {
    bounds.push_back(ToPython(extrema, TypeOf(array)));
  }
  return bounds;
}

Edges
EdgesFor(const std::string & dtype, const Settings & settings, const Bounds & extrema)
{
  return recipes::HistogramEdges(TypeNamed(dtype), ToExtrema(extrema), ToRequest(dtype, settings));
}

/** The counts of one chunk of an array that has these extrema. */
nb::object
CountChunk(const Layout & array, const OptionalLayout & mask, const Settings & settings, const Bounds & extrema)
{
  const Edges edges = EdgesFor(std::get<1>(array), settings, extrema);
  const auto  count = [&](const Pieces & pieces) { return CountBins(pieces, TypeOf(array), { edges }); };
  return ToNumpy<std::int64_t>(Reduce(array, mask, 0, {}, count)[0]);
}

/** `colours` is contiguous, on the host, and has its components on the last axis. */
void
WriteLuminance(const Layout & colours, const Layout & output)
{
  const View   all = Items(colours, 0).Read(0, {});
  const auto   components = static_cast<unsigned int>(all.axes.at(0).size);
  const Output to = Items(output, 0).Write(0);

  const WithoutGil released;
  Pixels           pixels(DenseView(all.data, all.type, all.Count() / components, components), {}, { Execution::Host });
  recipes::ToLuminance(pixels, to);
}

} // namespace

void
BindArrays(nb::module_ & module)
{
  using namespace nb::literals;
  module.def("computed_type", [](const std::string & name) { return NameOf(TypeNamed(name)); });
  module.def("log_type", [](const std::string & name) { return NameOf(recipes::LogType(TypeNamed(name))); });
  module.def("histogram", HistogramItems, "array"_a, "mask"_a.none(), "batch_axes"_a, "settings"_a);
  module.def("extrema", ExtremaItems, "array"_a, "mask"_a.none(), "batch_axes"_a, "finite"_a);
  module.def("edges", [](const std::string & dtype, const Settings & settings, const Bounds & extrema) {
    return ToNumpy<double>(EdgesFor(dtype, settings, extrema).values);
  });
  module.def("count", CountChunk, "array"_a, "mask"_a.none(), "settings"_a, "extrema"_a);
  module.def("luminance", WriteLuminance);
  module.def("log",
             [](const Layout & array, const Layout & output) { Write(array, {}, output, Affinity::BySize, Log); });
  module.def("copy",
             [](const Layout & array, const Layout & output) { Write(array, {}, output, Affinity::Gpu, Copy); });
}

} // namespace cudaintensity::python
