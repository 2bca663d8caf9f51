#include "Json.h"

#include "common/Text.h"

#include <cmath>

namespace cudaintensity::command
{
namespace
{

template <typename T>
Json
ArrayOf(const std::vector<T> & values, PixelType type = PixelType::Float64)
{
  Json array = Json::array();
  for (const T value : values)
  {
    array.push_back(ToJson(value, type));
  }
  return array;
}

template <typename T>
Json
OrNull(const std::optional<T> & value)
{
  return value ? Json(*value) : Json();
}

Json
OrNull(const std::string & text)
{
  return text.empty() ? Json() : Json(text);
}

Json
Fraction(std::uint64_t part, std::uint64_t whole)
{
  return whole == 0 ? Json() : Json(static_cast<double>(part) / static_cast<double>(whole));
}

/** Every option of the verb that can change its result. One that was left out is null or false. */
Json
OptionsOf(const Arguments & arguments)
{
  const recipes::Request & request = arguments.request;
  Json                     options;
  if (arguments.verb == Verb::Threshold)
  {
    options = { { "method", arguments.value ? Json() : Json(arguments.allMethods ? "all" : LowerCase(request.method)) },
                { "value", arguments.value ? ToJson(*arguments.value) : Json() },
                { "classes", OrNull(request.classes) },
                { "invert", arguments.invert },
                { "per_frame", arguments.perFrame } };
    const ObjectSteps & steps = arguments.steps;
    const auto          unlessZero = [](auto value) { return value == 0 ? Json() : Json(value); };
    options.update({ { "median", unlessZero(steps.median) },
                     { "smooth", unlessZero(steps.sigma) },
                     { "open", unlessZero(steps.open) },
                     { "close", unlessZero(steps.close) },
                     { "fill_holes", steps.fillsHoles },
                     { "min_size", OrNull(steps.minimumSize) },
                     { "largest", OrNull(steps.largest) },
                     { "labels", steps.writesLabels },
                     { "fully_connected", steps.fully } });
  }
  if (const BiasSettings & bias = arguments.bias; arguments.verb == Verb::Correct)
  {
    options = { { "iterations", bias.iterations },
                { "convergence", bias.threshold },
                { "control_points", bias.controlPoints[0] },
                { "spline_order", bias.splineOrder },
                { "bins", bias.bins },
                { "fwhm", bias.width },
                { "noise", bias.noise },
                { "per_frame", arguments.perFrame } };
  }
  if (arguments.verb == Verb::Histogram)
  {
    options["joint"] = arguments.joint;
  }
  if (arguments.verb == Verb::Stats)
  {
    options["percentiles"] = arguments.percents.empty() ? Json() : ArrayOf(arguments.percents);
  }
  if (arguments.verb == Verb::Threshold || arguments.verb == Verb::Histogram)
  {
    options["bins"] = OrNull(request.bins);
    options["range"] = request.range ? Json{ request.range->lower, request.range->upper } : Json();
  }
  if (arguments.verb != Verb::Log)
  {
    options["mask"] = OrNull(arguments.mask);
  }
  options["channel"] = OrNull(arguments.channel);
  options["series"] = OrNull(arguments.series);
  return options;
}

Json
ExtremaOf(const Extrema & extrema, PixelType type)
{
  return { { "minimum", ToJson(extrema.minimum, type) }, { "maximum", ToJson(extrema.maximum, type) } };
}

Json
OutcomeOf(const Outcome & outcome, const Frame & frame, PixelType type, const Arguments & arguments)
{
  const recipes::Request & request = arguments.request;
  Json                     object{ { "method", outcome.method } };
  if (!outcome.error.empty())
  {
    object["error"] = outcome.error;
    return object;
  }
  const std::vector<Number> & thresholds = outcome.choice.thresholds;
  object[request.classes ? "thresholds" : "threshold"] = thresholds.empty() ? Json()
                                                         : request.classes  ? ArrayOf(thresholds, type)
                                                                            : ToJson(thresholds[0], type);
  object["outliers"] = outcome.choice.outliers;
  object["foreground_fraction"] = Fraction(outcome.foreground, frame.pixels);
  // After other steps, the foreground is no longer a part of the pixels that counted.
  object["counted_foreground_fraction"] =
    arguments.steps.Any()
      ? Json()
      : Fraction(outcome.foreground - std::min(frame.foregroundBeyond, outcome.foreground), frame.counted);
  return object;
}

Json
FrameOf(const Frame & frame, PixelType type, const Arguments & arguments)
{
  Json object;
  for (const Outcome & outcome : frame.outcomes)
  {
    const Json part = OutcomeOf(outcome, frame, type, arguments);
    arguments.allMethods ? object["methods"].push_back(part) : object.update(part);
  }
  if (frame.objects)
  {
    object["objects"] = *frame.objects;
  }
  object["counted"] = frame.counted;
  object["separability"] = OrNull(frame.separability);
  if (!frame.extrema.Empty())
  {
    object.update(ExtremaOf(frame.extrema, type));
  }
  return object;
}

} // namespace

Json
ToJson(Number value, PixelType type)
{
  if (!std::isfinite(value))
  {
    return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
  }
  if (IsInteger(type) && value == std::floor(value) && value >= INT64_MIN && value <= UINT64_MAX)
  {
    return value < 0 ? Json(static_cast<std::int64_t>(value)) : Json(static_cast<std::uint64_t>(value));
  }
  return static_cast<double>(value);
}

Json
ToJson(const Report & report, const Arguments & arguments)
{
  Json object{ { "input", report.input } };
  if (!report.output.empty())
  {
    object["output"] = report.output;
  }
  object["executor"] = NameOf(report.executor);
  object["pixel_type"] = NameOf(report.type);
  object["size"] = report.size;
  object["options"] = OptionsOf(arguments);
  for (const Frame & frame : report.frames)
  {
    const Json part = FrameOf(frame, report.type, arguments);
    arguments.perFrame ? object["frames"].push_back(part) : object.update(part);
  }
  for (const BiasEstimate & estimate : report.corrections)
  {
    const bool measured = estimate.measure != BiasEstimate{}.measure;
    const Json part{ { "fitted", estimate.fitted },
                     { "iterations", estimate.iterations },
                     { "convergence_measure", measured ? ToJson(estimate.measure) : Json() } };
    arguments.perFrame ? object["frames"].push_back(part) : object.update(part);
  }
  if (report.extrema)
  {
    object.update(ExtremaOf(*report.extrema, report.type));
  }
  if (const std::optional<Statistics> & found = report.statistics)
  {
    object["count"] = found->count;
    object.update(ExtremaOf(found->extrema, report.type));
    object["mean"] = ToJson(found->mean);
    object["sigma"] = ToJson(found->sigma);
    for (std::size_t i = 0; i < report.percentiles.size(); ++i)
    {
      object["percentiles"][ToString(arguments.percents[i])] = ToJson(report.percentiles[i]);
    }
  }
  if (report.histogram)
  {
    Json edges;
    for (const Edges & component : report.histogram->edges)
    {
      edges.push_back(ArrayOf(component.values));
    }
    object["counts"] = report.histogram->counts;
    object["edges"] = arguments.joint ? edges : edges[0];
  }
  if (report.nonPositive)
  {
    object["non_positive"] = *report.nonPositive;
  }
  if (report.triangles)
  {
    object["triangles"] = *report.triangles;
  }
  return object;
}

} // namespace cudaintensity::command
