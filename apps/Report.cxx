#include "Report.h"

#include "Text.h"
#include "itkConfigure.h"

#include <nlohmann/json.hpp>

#include <iomanip>
#include <iostream>

namespace cudaintensity::command
{
namespace
{

using Json = nlohmann::ordered_json;

Json
ToJson(Number value, PixelType type = PixelType::Float64)
{
  if (!std::isfinite(value))
  {
    return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
  }
  if (IsInteger(type))
  {
    return value < 0 ? Json(static_cast<std::int64_t>(value)) : Json(static_cast<std::uint64_t>(value));
  }
  return static_cast<double>(value);
}

template <typename T>
Json
ToJson(const std::vector<T> & values)
{
  Json array = Json::array();
  for (const T value : values)
  {
    array.push_back(ToJson(value));
  }
  return array;
}

Json
ToJson(const Outcome & outcome, PixelType type, bool classes)
{
  Json object{ { "method", outcome.method } };
  if (outcome.thresholds.empty())
  {
    object["error"] = outcome.error;
    return object;
  }
  object[classes ? "thresholds" : "threshold"] =
    classes ? ToJson(outcome.thresholds) : ToJson(outcome.thresholds[0], type);
  object["foreground_fraction"] = outcome.foreground;
  return object;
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
  for (const Outcome & outcome : report.outcomes)
  {
    const Json part = ToJson(outcome, report.type, arguments.request.classes.has_value());
    arguments.allMethods ? object["methods"].push_back(part) : object.update(part);
  }
  if (report.extrema)
  {
    object["minimum"] = ToJson(report.extrema->minimum, report.type);
    object["maximum"] = ToJson(report.extrema->maximum, report.type);
  }
  if (report.histogram)
  {
    Json edges;
    for (const Edges & component : report.histogram->edges)
    {
      edges.push_back(ToJson(component.values));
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

void
PrintJson(const Json & object)
{
  // A file's name need not be UTF-8.
  std::cout << object.dump(-1, ' ', true, Json::error_handler_t::replace) << '\n';
}

void
Flush()
{
  if (!std::cout.flush())
  {
    throw Error(std::string("cannot write to standard output: ") + SystemError().what());
  }
}

std::string
Fixed(double value, int decimals)
{
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

/** Quoted, and kept from being a spreadsheet's formula. */
std::string
CsvText(const std::string & text)
{
  std::ostringstream field;
  field << std::quoted((text.find_first_of("=+-@") == 0 ? "'" : "") + Printable(text), '"', '"');
  return field.str();
}

using Row = std::vector<std::string>;

Row
HistogramHeading(const Histogram & histogram)
{
  Row heading;
  for (std::size_t component = 0; component < histogram.edges.size(); ++component)
  {
    const std::string suffix = histogram.edges.size() > 1 ? "_" + std::to_string(component) : "";
    heading.insert(heading.end(), { "lower" + suffix, "upper" + suffix });
  }
  heading.emplace_back("count");
  return heading;
}

/** Each bin's edges and count. Most of a joint histogram's bins are empty, and those are left out. */
void
ForEachRow(const Histogram & histogram, const std::function<void(const Row &)> & visit)
{
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin)
  {
    if (histogram.edges.size() > 1 && histogram.counts[bin] == 0)
    {
      continue;
    }
    Row         row;
    std::size_t rest = bin;
    for (const Edges & edges : histogram.edges)
    {
      row.push_back(ToString(edges.values[rest % edges.Bins()]));
      row.push_back(ToString(edges.values[rest % edges.Bins() + 1]));
      rest /= edges.Bins();
    }
    row.push_back(std::to_string(histogram.counts[bin]));
    visit(row);
  }
}

void
PrintColumns(const Row & row)
{
  for (const std::string & cell : row)
  {
    std::cout << ' ' << std::setw(20) << cell;
  }
  std::cout << '\n';
}

void
PrintMethods(const std::vector<Outcome> & outcomes)
{
  const auto print = [](const std::string & method, const std::string & threshold, const std::string & foreground) {
    std::cout << std::left << std::setw(20) << method << std::right << std::setw(20) << threshold << "  "
              << std::setw(10) << foreground << '\n';
  };
  print("method", "threshold", "foreground");
  for (const Outcome & outcome : outcomes)
  {
    outcome.thresholds.empty()
      ? print(outcome.method, "none", "-")
      : print(outcome.method, ToString(outcome.thresholds[0]), Fixed(100 * outcome.foreground, 1) + "%");
  }
}

std::string
Summary(const Report & report)
{
  if (report.nonPositive)
  {
    return std::to_string(*report.nonPositive) + (report.nonPositive == 1 ? " pixel was" : " pixels were") + " <= 0";
  }
  if (report.outcomes.empty())
  {
    const Extrema & extrema = report.extrema.value();
    return "minimum " + ToString(extrema.minimum) + ", maximum " + ToString(extrema.maximum);
  }
  const Outcome & outcome = report.outcomes[0];
  Row             values;
  for (const Number threshold : outcome.thresholds)
  {
    values.push_back(ToString(threshold));
  }
  return (values.size() > 1 ? "thresholds " : "threshold ") + Join(values, ", ") + " (" + outcome.method + "), " +
         Fixed(100 * outcome.foreground, 1) + "% foreground";
}

} // namespace

void
Printer::Print(const Report & report)
{
  const std::string name = m_Several ? Printable(report.input) + ":" : "";
  if (m_Arguments.json)
  {
    PrintJson(ToJson(report, m_Arguments));
  }
  else if (report.histogram && m_Arguments.csv)
  {
    const std::string heading = (m_Several ? "input," : "") + Join(HistogramHeading(*report.histogram), ",") + "\n";
    std::cout << (heading == m_CsvHeading ? "" : heading);
    m_CsvHeading = heading;
    const std::string input = m_Several ? CsvText(report.input) + "," : "";
    ForEachRow(*report.histogram, [&](const Row & row) { std::cout << input << Join(row, ",") << '\n'; });
  }
  else if (report.histogram)
  {
    std::cout << name << (m_Several ? "\n" : "");
    PrintColumns(HistogramHeading(*report.histogram));
    ForEachRow(*report.histogram, PrintColumns);
  }
  else if (m_Arguments.allMethods)
  {
    std::cout << name << (m_Several ? "\n" : "");
    PrintMethods(report.outcomes);
  }
  else
  {
    std::cout << name << (m_Several ? " " : "") << Summary(report) << '\n';
  }
  Flush();
}

void
Printer::Print(const Comparison & comparison) const
{
  if (m_Arguments.json)
  {
    const auto toJson = [](const Comparison::Side & side) {
      return Json{ { "threshold", ToJson(side.threshold, PixelType::Int16) },
                   { "first_seconds", side.firstSeconds },
                   { "seconds", side.seconds } };
    };
    PrintJson({ { "executor", NameOf(comparison.executor) },
                { "size", std::vector(3, comparison.size) },
                { "itk", toJson(comparison.itk) },
                { "cuda", toJson(comparison.ours) },
                { "agree", comparison.agree } });
  }
  else
  {
    const auto print = [](const std::string & name, const Comparison::Side & side) {
      std::cout << "  " << std::left << std::setw(42) << name << std::right << "threshold " << ToString(side.threshold)
                << std::setw(10) << Fixed(1000 * side.seconds, 1) << " ms   (first run "
                << Fixed(1000 * side.firstSeconds, 1) << " ms)\n";
    };
    const std::string side = std::to_string(comparison.size);
    std::cout << "Otsu's threshold of a " << side << " x " << side << " x " << side << " int16 head phantom\n";
    print("itk::OtsuThresholdImageFilter", comparison.itk);
    print(std::string("itk::CudaOtsuThresholdImageFilter (") + NameOf(comparison.executor) + ")", comparison.ours);
    std::cout << (comparison.agree ? "The results agree in every pixel" : "THE RESULTS DIFFER") << ", at "
              << Fixed(comparison.itk.seconds / comparison.ours.seconds, 1) << " times ITK's speed.\n";
  }
  Flush();
}

void
Printer::PrintFailure(const std::string & input, const std::string & cause) const
{
  if (m_Arguments.json && m_Several)
  {
    PrintJson({ { "input", input }, { "error", cause } });
    Flush();
  }
}

void
Printer::PrintInfo() const
{
  const Execution   setting = DefaultExecution();
  const std::string whyNoGpu = WhyNoGpu();
  const char *      executor = NameOf(setting != Execution::Auto ? setting
                                      : whyNoGpu.empty()         ? Execution::Gpu
                                                                 : Execution::Host);
  Json              object{ { "version", Version() },
                            { "itk_version", ITK_VERSION_STRING "." + std::to_string(ITK_VERSION_PATCH) },
                            { "execution", NameOf(setting) },
                            { "executor", executor },
                            { "gpu", nullptr } };
  std::string       gpu = "none: " + whyNoGpu;
  if (whyNoGpu.empty())
  {
    const DeviceProperties device = GetDeviceProperties();
    const std::string      capability = Fixed(device.computeCapability / 10.0, 1);
    object["gpu"] = { { "device", GetDevice() },
                      { "name", device.name },
                      { "compute_capability", capability },
                      { "memory", device.memory } };
    gpu = device.name + ", " + BytesText(device.memory) + ", compute capability " + capability + ", device " +
          std::to_string(GetDevice());
  }
  else
  {
    object["why_no_gpu"] = whyNoGpu;
  }

  if (m_Arguments.json)
  {
    PrintJson(object);
  }
  else
  {
    std::cout << "version   " << Version() << ", with ITK " << object["itk_version"].get<std::string>()
              << "\ngpu       " << gpu << "\nexecutor  " << executor
              << (setting == Execution::Auto && whyNoGpu.empty() ? ", and host for small images" : "")
              << " (ITK_CUDA_EXECUTION is " << setting << ")\n";
  }
  Flush();
}

} // namespace cudaintensity::command
