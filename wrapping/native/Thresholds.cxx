#include "Conversions.h"

#include "recipes/Maps.h"
#include "recipes/ThresholdPlan.h"

namespace cudaintensity::python
{
namespace
{

using recipes::Measurement;
using recipes::ThresholdPlan;
/** An image's thresholds, as ints or floats, and the number of its outliers. */
using Choice = std::pair<std::vector<nb::object>, std::uint64_t>;
/** A Measurement that can be pickled: the extrema, the survey's extrema and unit, and the counts. */
using Packed = std::tuple<Bounds, Bounds, double, nb::object>;

Choice
ToPython(const recipes::Choice & choice, PixelType type, const recipes::Request & request)
{
  Choice converted{ {}, choice.outliers };
  for (const Number threshold : choice.thresholds)
  {
    converted.first.push_back(python::ToPython(threshold, request.classes && request.bins ? PixelType::Float64 : type));
  }
  return converted;
}

Packed
Pack(const Measurement & found, PixelType type)
{
  return { python::ToPython(found.extrema, type),
           python::ToPython(found.survey.extrema, type),
           static_cast<double>(found.survey.unit),
           ToNumpy<std::int64_t>(found.counts) };
}

Measurement
Unpack(const Packed & packed)
{
  const auto & [extrema, surveyed, unit, countsObject] = packed;
  const auto counts = nb::cast<CountArray>(countsObject);
  return { ToExtrema(extrema), { ToExtrema(surveyed), unit }, { counts.data(), counts.data() + counts.size() } };
}

/** An item of a batch may have no threshold. Nor has an image that its mask leaves empty, but then no pixel is above
 * one either, so with `masked` that is no error. */
recipes::Choice
ChooseFor(const ThresholdPlan & plan, bool inBatch, bool masked)
{
  if (inBatch)
  {
    return plan.ChooseIfAny({}, StopCheck());
  }
  return masked && plan.GetExtrema().Empty() ? recipes::Choice{} : plan.Choose({}, StopCheck());
}

/** Each item's thresholds, and with `output` also its mask or labels. */
std::vector<Choice>
ThresholdItems(const Layout &         array,
               const OptionalLayout & mask,
               std::size_t            batchAxes,
               const Settings &       settings,
               const OptionalLayout & output,
               bool                   invert)
{
  const recipes::Request     request = ToRequest(std::get<1>(array), settings);
  const PixelType            type = TypeOf(array);
  const ThresholdPlan        fresh(type, request);
  const std::optional<Items> outputs = output ? std::optional(Items(*output, batchAxes)) : std::nullopt;
  const Options              options = OptionsFor(Affinity::BySize, output || PassesForHistogram(type, 1) > 1);

  std::vector<recipes::Choice> choices;
  ForEachItem(array, mask, batchAxes, options, [&](Pixels & pixels, std::size_t item) {
    const Output to = outputs ? outputs->Write(item) : Output{};
    pixels.Prefault(to.data, outputs && !to.location.OnDevice() ? pixels.GetView().Count() : 0);
    ThresholdPlan plan = fresh;
    plan.Run(OnePiece(pixels));
    choices.push_back(ChooseFor(plan, batchAxes > 0, outputs && mask));
    if (outputs)
    {
      recipes::Segment(pixels, choices.back().thresholds, { request.classes.has_value(), invert }, to);
    }
  });
  std::vector<Choice> converted(choices.size());
  std::transform(choices.begin(), choices.end(), converted.begin(), [&](const recipes::Choice & choice) {
    return ToPython(choice, type, request);
  });
  return converted;
}

/** A ThresholdPlan for Dask, whose workers each rebuild it from the results of the passes so far. */
class ReplayedPlan
{
public:
  ReplayedPlan(const std::string & dtype, const Settings & settings, const std::vector<Packed> & history)
    : m_Type(TypeNamed(dtype))
    , m_Request(ToRequest(dtype, settings))
    , m_Plan(m_Type, m_Request)
  {
    for (auto packed = history.begin(); packed != history.end() && !m_Plan.Done(); ++packed)
    {
      m_Plan.Take(Unpack(*packed));
    }
  }

  [[nodiscard]] bool
  Done() const
  {
    return m_Plan.Done();
  }

  [[nodiscard]] unsigned int
  UsualPasses() const
  {
    return PassesForHistogram(m_Type, 1);
  }

  [[nodiscard]] Packed
  Measure(const Layout & array, const OptionalLayout & mask) const
  {
    const auto measure = [this](const Pieces & pieces) { return m_Plan.Measure(pieces); };
    const auto options = OptionsFor(m_Plan.CountsNext() ? Affinity::BySize : Affinity::Host);
    return Pack(Done() ? Measurement{} : Reduce(array, mask, 0, options, measure)[0], m_Type);
  }

  [[nodiscard]] Choice
  Choose(bool inBatch, bool masked) const
  {
    const auto choose = [&] {
      const WithoutGil released;
      return ChooseFor(m_Plan, inBatch, masked);
    };
    return ToPython(choose(), m_Type, m_Request);
  }

private:
  PixelType        m_Type;
  recipes::Request m_Request;
  ThresholdPlan    m_Plan;
};

Packed
Merge(const std::string & dtype, const std::vector<Packed> & parts)
{
  Measurement all;
  for (const Packed & part : parts)
  {
    all.Merge(Unpack(part));
  }
  return Pack(all, TypeNamed(dtype));
}

/** Writes the mask or the labels of thresholds that are known. */
void
Mark(const Layout &                  array,
     const OptionalLayout &          mask,
     const std::vector<nb::object> & values,
     bool                            labels,
     bool                            invert,
     const Layout &                  output)
{
  std::vector<Number> thresholds(values.size());
  std::transform(values.begin(), values.end(), thresholds.begin(), ToNumber);
  Write(array, mask, output, Affinity::Host, [&](Pixels & pixels, const Output & to) {
    recipes::Segment(pixels, thresholds, { labels, invert }, to);
  });
}

} // namespace

void
BindThresholds(nb::module_ & module)
{
  using namespace nb::literals;
  module.attr("methods") = nb::tuple(nb::cast(MethodNames()));
  module.def("threshold",
             ThresholdItems,
             "array"_a,
             "mask"_a.none(),
             "batch_axes"_a,
             "settings"_a,
             "output"_a.none(),
             "invert"_a);
  module.def("mark", Mark, "array"_a, "mask"_a.none(), "thresholds"_a, "labels"_a, "invert"_a, "output"_a);
  module.def("merge", Merge);
  nb::class_<ReplayedPlan>(module, "Plan")
    .def(nb::init<const std::string &, const Settings &, const std::vector<Packed> &>())
    .def_prop_ro("done", &ReplayedPlan::Done)
    .def_prop_ro("usual_passes", &ReplayedPlan::UsualPasses)
    .def("measure", &ReplayedPlan::Measure, "array"_a, "mask"_a.none())
    .def("choose", &ReplayedPlan::Choose, "in_batch"_a, "masked"_a);
}

} // namespace cudaintensity::python
