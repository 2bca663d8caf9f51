#include "Batch.h"

#include "results/Results.h"

#include <nanobind/ndarray.h>

namespace cudaintensity::python
{
namespace
{

using results::Request;
using OptionalLayout = std::optional<Layout>;
/** Method, bins and range. */
using Settings = std::tuple<std::string, std::optional<std::size_t>, std::optional<std::pair<double, double>>>;
using Bounds = std::pair<nb::object, nb::object>;

Request
ToRequest(const Settings & settings)
{
  const auto & [method, bins, range] = settings;
  return { method, bins, range ? std::optional(Range{ range->first, range->second }) : std::nullopt };
}

PixelType
TypeOf(const Layout & array)
{
  return TypeNamed(std::get<1>(array));
}

nb::object
ToPython(Number value, PixelType type)
{
  if (!IsInteger(type) || !std::isfinite(value))
  {
    return nb::float_(static_cast<double>(value));
  }
  return value < 0 ? nb::int_(static_cast<std::int64_t>(value)) : nb::int_(static_cast<std::uint64_t>(value));
}

Number
ToNumber(nb::handle value)
{
  if (!nb::isinstance<nb::int_>(value))
  {
    return nb::cast<double>(value);
  }
  return value < nb::int_(0) ? Number(nb::cast<std::int64_t>(value)) : Number(nb::cast<std::uint64_t>(value));
}

Extrema
ToExtrema(const Bounds & bounds)
{
  return { ToNumber(bounds.first), ToNumber(bounds.second) };
}

/** A NumPy array of `TElement`, which has the bits of `T`. */
template <typename TElement, typename T>
nb::object
ToNumpy(const std::vector<T> & values)
{
  return nb::ndarray<nb::numpy, TElement>(const_cast<T *>(values.data()), { values.size() }).cast(nb::rv_policy::copy);
}

Options
OptionsFor(Affinity affinity, bool reuse = false)
{
  return { DefaultExecution(), affinity, 0, reuse };
}

/** Each item's threshold. With `output`, it also writes the pixels above it. */
std::vector<nb::object>
ThresholdItems(const Layout &         array,
               const OptionalLayout & mask,
               std::size_t            batchAxes,
               const Settings &       settings,
               const OptionalLayout & output)
{
  const Request              request = ToRequest(settings);
  const PixelType            type = TypeOf(array);
  const std::optional<Items> outputs = output ? std::optional(Items(*output, batchAxes)) : std::nullopt;
  results::Check(request);
  std::vector<Number> thresholds;
  const Options       options = OptionsFor(Affinity::BySize, output || PassesForHistogram(type, 1) > 1);
  ForEachItem(array, mask, batchAxes, options, [&](Pixels & pixels, std::size_t item) {
    const Output to = outputs ? outputs->Write(item) : Output{};
    pixels.Prefault(to.data, outputs && !to.location.OnDevice() ? pixels.GetView().Count() : 0);
    const Histogram histogram = results::ThresholdHistogramOf(OnePiece(pixels), type, request);
    // An item that its mask leaves empty has no threshold, but no pixel above one either.
    const bool maskedOut = outputs && mask && histogram.extrema[0].Empty();
    thresholds.push_back(maskedOut ? HUGE_VAL : results::ChooseThresholds(type, histogram, request)[0]);
    if (outputs)
    {
      results::Segment(pixels, thresholds.back(), false, 1, to);
    }
  });
  std::vector<nb::object> values(thresholds.size());
  std::transform(thresholds.begin(), thresholds.end(), values.begin(), [type](Number t) { return ToPython(t, type); });
  return values;
}

/** Makes one pass, which writes `output`. */
template <typename TOperation>
void
Write(const Layout &         array,
      const OptionalLayout & mask,
      const Layout &         output,
      Affinity               affinity,
      const TOperation &     operation)
{
  const Output to = Items(output, 0).Write(0);
  ForEachItem(array, mask, 0, OptionsFor(affinity), [&](Pixels & pixels, std::size_t) { operation(pixels, to); });
}

/** The result of `operation` on all of an array. */
template <typename TOperation>
auto
Reduce(const Layout & array, const OptionalLayout & mask, const Options & options, const TOperation & operation)
{
  decltype(operation(Pieces())) result;
  ForEachItem(array, mask, 0, options, [&](Pixels & pixels, std::size_t) { result = operation(OnePiece(pixels)); });
  return result;
}

Edges
EdgesFor(PixelType type, const Settings & settings, const Bounds & extrema, bool forThreshold)
{
  return (forThreshold ? results::ThresholdEdges
                       : results::HistogramEdges)(type, ToExtrema(extrema), ToRequest(settings));
}

/** The steps that Dask runs apart. */
void
BindSteps(nb::module_ & module)
{
  using namespace nb::literals;
  module.def("check", [](const std::string & type, const Settings & settings, bool forThreshold) {
    EdgesFor(TypeNamed(type), settings, { nb::int_(0), nb::int_(1) }, forThreshold);
  });
  module.def("edges", [](const std::string & type, const Settings & settings, const Bounds & extrema) {
    return ToNumpy<double>(EdgesFor(TypeNamed(type), settings, extrema, false).values);
  });
  module.def(
    "count",
    [](const Layout &         array,
       const OptionalLayout & mask,
       const Settings &       settings,
       const Bounds &         extrema,
       bool                   forThreshold) {
      const PixelType type = TypeOf(array);
      const Edges     edges = EdgesFor(type, settings, extrema, forThreshold);
      return ToNumpy<std::int64_t>(
        Reduce(array, mask, {}, [&](const Pieces & pieces) { return CountBins(pieces, type, { edges }); }));
    },
    "array"_a,
    "mask"_a.none(),
    "settings"_a,
    "extrema"_a,
    "for_threshold"_a);
  module.def("choose",
             [](const std::string &                                                    name,
                const Settings &                                                       settings,
                const Bounds &                                                         extrema,
                const nb::ndarray<const std::int64_t, nb::c_contig, nb::device::cpu> & counts) {
               const PixelType type = TypeNamed(name);
               const Histogram histogram{ { EdgesFor(type, settings, extrema, true) },
                                          { counts.data(), counts.data() + counts.size() },
                                          { ToExtrema(extrema) } };
               const auto      choose = [&, request = ToRequest(settings)] {
                 const nb::gil_scoped_release released;
                 return results::ChooseThresholds(type, histogram, request)[0];
               };
               return ToPython(choose(), type);
             });
  module.def(
    "above",
    [](const Layout & array, const OptionalLayout & mask, nb::handle threshold, const Layout & output) {
      Write(array, mask, output, Affinity::Host, [value = ToNumber(threshold)](Pixels & pixels, const Output & to) {
        results::Segment(pixels, value, false, 1, to);
      });
    },
    "array"_a,
    "mask"_a.none(),
    "threshold"_a,
    "output"_a);
}

} // namespace

void
BindArrays(nb::module_ & module)
{
  using namespace nb::literals;
  BindSteps(module);
  module.attr("methods") = nb::tuple(nb::cast(results::Methods()));
  module.def("computed_type", [](const std::string & name) { return NameOf(TypeNamed(name)); });
  module.def("log_type", [](const std::string & name) { return NameOf(results::LogType(TypeNamed(name))); });
  module.def("threshold", ThresholdItems, "array"_a, "mask"_a.none(), "batch_axes"_a, "settings"_a, "output"_a.none());
  module.def(
    "histogram",
    [](const Layout & array, const OptionalLayout & mask, const Settings & settings) {
      const PixelType type = TypeOf(array);
      const Request   request = ToRequest(settings);
      const Options   options = OptionsFor(Affinity::BySize, !request.range && PassesForHistogram(type, 1) > 1);
      const Histogram histogram = Reduce(
        array, mask, options, [&](const Pieces & pieces) { return results::HistogramOf(pieces, type, 1, request); });
      return std::pair(ToNumpy<std::int64_t>(histogram.counts), ToNumpy<double>(histogram.edges[0].values));
    },
    "array"_a,
    "mask"_a.none(),
    "settings"_a);
  module.def(
    "extrema",
    [](const Layout & array, const OptionalLayout & mask, bool finite) {
      const Extrema extrema = Reduce(array, mask, OptionsFor(Affinity::Host), [finite](const Pieces & pieces) {
        return FindExtrema(pieces, 1, finite ? Infinities::Skip : Infinities::Keep)[0];
      });
      return Bounds{ ToPython(extrema.minimum, TypeOf(array)), ToPython(extrema.maximum, TypeOf(array)) };
    },
    "array"_a,
    "mask"_a.none(),
    "finite"_a);
  module.def("log",
             [](const Layout & array, const Layout & output) { Write(array, {}, output, Affinity::BySize, Log); });
  module.def("copy",
             [](const Layout & array, const Layout & output) { Write(array, {}, output, Affinity::Gpu, Copy); });
}

} // namespace cudaintensity::python
