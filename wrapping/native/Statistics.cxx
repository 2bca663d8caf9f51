#include "Conversions.h"

#include "cudaintensity/Percentiles.h"
#include "cudaintensity/Statistics.h"

namespace cudaintensity::python
{

namespace
{

/** An item's count, extrema, mean and sigma. */
using Row = std::tuple<std::uint64_t, Bounds, double, double>;
/** Sums that can be pickled: the extrema, the selected pixels, the count and the digits. */
using PackedSums = std::tuple<Bounds, std::uint64_t, std::uint64_t, nb::object>;

/** An item of a batch may be empty. A whole image may not. */
Statistics
SummarizeItem(const Sums & sums, bool inBatch)
{
  if (!inBatch)
  {
    CheckSelected(sums.selected, "statistics");
  }
  return Summarize(sums);
}

std::vector<double>
PercentilesOfItem(const PercentilePlan & plan, bool inBatch)
{
  if (!inBatch)
  {
    CheckSelected(plan.Selected(), "percentiles");
  }
  return plan.Values();
}

Row
ToRow(const Statistics & found, PixelType type)
{
  return { found.count, ToPython(found.extrema, type), found.mean, found.sigma };
}

std::vector<Row>
StatisticsItems(const Layout & array, const OptionalLayout & mask, std::size_t batchAxes)
{
  const auto       find = [batchAxes](const Pieces & pieces) { return SummarizeItem(AddUp(pieces), batchAxes > 0); };
  std::vector<Row> rows;
  for (const Statistics & found : Reduce(array, mask, batchAxes, OptionsFor(Affinity::Host), find))
  {
    rows.push_back(ToRow(found, TypeOf(array)));
  }
  return rows;
}

PackedSums
Pack(const Sums & sums, PixelType type)
{
  return { ToPython(sums.extrema, type), sums.selected, sums.count, ToNumpy<std::int64_t>(sums.digits) };
}

Sums
Merge(const std::vector<PackedSums> & parts)
{
  Sums all;
  for (const auto & [extrema, selected, count, digitsObject] : parts)
  {
    const auto digits = nb::cast<CountArray>(digitsObject);
    all.Merge({ ToExtrema(extrema), selected, count, { digits.data(), digits.data() + digits.size() } });
  }
  return all;
}

/** Each item's percentiles, one item after another. */
nb::object
PercentileItems(const Layout &              array,
                const OptionalLayout &      mask,
                std::size_t                 batchAxes,
                const std::vector<double> & percents)
{
  PercentilePlan::Check(percents);
  const PixelType     type = TypeOf(array);
  std::vector<double> all;
  ForEachItem(
    array, mask, batchAxes, OptionsFor(Affinity::BySize, SizeOf(type) > 2), [&](Pixels & pixels, std::size_t) {
      PercentilePlan plan(type, percents, pixels.GetView().Count());
      plan.Run(OnePiece(pixels));
      const std::vector<double> values = PercentilesOfItem(plan, batchAxes > 0);
      all.insert(all.end(), values.begin(), values.end());
    });
  return ToNumpy<double>(all);
}

/** A PercentilePlan for Dask, whose workers each rebuild it from the counts of the passes so far. */
void
Replay(PercentilePlan *                plan,
       const std::string &             dtype,
       std::vector<double>             percents,
       std::uint64_t                   pixels,
       const std::vector<CountArray> & history)
{
  PercentilePlan replayed(TypeNamed(dtype), std::move(percents), pixels);
  for (const CountArray & counts : history)
  {
    replayed.Take({ counts.data(), counts.data() + counts.size() });
  }
  new (plan) PercentilePlan(std::move(replayed));
}

} // namespace

void
BindStatistics(nb::module_ & module)
{
  using namespace nb::literals;
  module.def("statistics", StatisticsItems, "array"_a, "mask"_a.none(), "batch_axes"_a);
  module.def(
    "sums",
    [](const Layout & array, const OptionalLayout & mask) {
      const auto add = [](const Pieces & pieces) { return AddUp(pieces); };
      return Pack(Reduce(array, mask, 0, OptionsFor(Affinity::Host), add)[0], TypeOf(array));
    },
    "array"_a,
    "mask"_a.none());
  module.def("merge_sums", [](const std::string & dtype, const std::vector<PackedSums> & parts) {
    return Pack(Merge(parts), TypeNamed(dtype));
  });
  module.def("summarize", [](const std::string & dtype, const PackedSums & sums, bool inBatch) {
    return ToRow(SummarizeItem(Merge({ sums }), inBatch), TypeNamed(dtype));
  });

  module.def("percentiles", PercentileItems, "array"_a, "mask"_a.none(), "batch_axes"_a, "percents"_a);
  nb::class_<PercentilePlan>(module, "PercentilePlan")
    .def("__init__", Replay)
    .def_prop_ro("done", &PercentilePlan::Done)
    .def(
      "measure",
      [](const PercentilePlan & plan, const Layout & array, const OptionalLayout & mask) {
        const auto measure = [&plan](const Pieces & pieces) { return plan.Measure(pieces); };
        return ToNumpy<std::int64_t>(Reduce(array, mask, 0, {}, measure)[0]);
      },
      "array"_a,
      "mask"_a.none())
    .def("values", PercentilesOfItem, "in_batch"_a);
}

} // namespace cudaintensity::python
