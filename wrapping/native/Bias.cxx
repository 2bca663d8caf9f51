#include "Conversions.h"

#include "recipes/Correction.h"

namespace cudaintensity::python
{

namespace
{

/** Python's `BiasSettings`. Its control points are in NumPy's order, with one entry for each axis of an item. */
using Parameters =
  std::tuple<std::vector<unsigned int>, double, std::vector<unsigned int>, unsigned int, unsigned int, double, double>;

BiasSettings
CheckedSettings(const Parameters & parameters)
{
  BiasSettings              settings;
  std::vector<unsigned int> points;
  std::tie(settings.iterations,
           settings.threshold,
           points,
           settings.splineOrder,
           settings.bins,
           settings.width,
           settings.noise) = parameters;
  std::copy_n(points.rbegin(), std::min<std::size_t>(points.size(), BoxAxes), settings.controlPoints.begin());
  Check(settings, points.size());
  return settings;
}

void
CorrectItems(const Layout &         array,
             const OptionalLayout & mask,
             std::size_t            batchAxes,
             const Parameters &     parameters,
             bool                   findsMask,
             const Layout &         output,
             const OptionalLayout & field)
{
  const recipes::Correction  correction{ CheckedSettings(parameters), findsMask, batchAxes > 0 };
  const Items                outputs(output, batchAxes);
  const std::optional<Items> fields = field ? std::optional(Items(*field, batchAxes)) : std::nullopt;
  ForEachItem(
    array, mask, batchAxes, OptionsFor(Affinity::Iterative, findsMask), [&](Pixels & pixels, std::size_t item) {
      recipes::Correct(
        pixels, correction, outputs.Write(item), fields ? std::optional(fields->Write(item)) : std::nullopt);
    });
}

} // namespace

void
BindBias(nb::module_ & module)
{
  using namespace nb::literals;
  module.def("check_bias", [](const Parameters & parameters) { CheckedSettings(parameters); });
  module.def("correct_bias",
             CorrectItems,
             "array"_a,
             "mask"_a.none(),
             "batch_axes"_a,
             "settings"_a,
             "finds_mask"_a,
             "output"_a,
             "field"_a.none());
}

} // namespace cudaintensity::python
