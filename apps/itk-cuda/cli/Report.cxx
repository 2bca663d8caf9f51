#include "Report.h"

#include "Json.h"
#include "Terminal.h"
#include "Workers.h"
#include "itkConfigure.h"

#include <iomanip>
#include <utility>

namespace cudaintensity::command
{
namespace
{

void
PrintJson(const Json & object)
{
  // A file's name need not be UTF-8.
  Results() << object.dump(-1, ' ', true, Json::error_handler_t::replace) << '\n';
}

void
Flush()
{
  if (!Results().flush())
  {
    throw Fatal(std::string("cannot write to standard output: ") + SystemError().what());
  }
}

std::string
Fixed(double value, int decimals)
{
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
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
    Results() << ' ' << std::setw(20) << cell;
  }
  Results() << '\n';
}

std::string
Percentage(const Outcome & outcome, const Frame & frame)
{
  return Fixed(100 * static_cast<double>(outcome.foreground) / static_cast<double>(frame.pixels), 1) + "%";
}

void
PrintMethods(const Frame & frame)
{
  const auto print = [](const Row & row) {
    Results() << std::left << std::setw(20) << row[0] << std::right << std::setw(20) << row[1] << std::setw(12)
              << row[2] << std::setw(10) << row[3] << '\n';
  };
  print({ "method", "threshold", "foreground", "outliers" });
  for (const Outcome & outcome : frame.outcomes)
  {
    const auto & [thresholds, outliers] = outcome.choice;
    print(thresholds.empty()
            ? Row{ outcome.method, "none", "-", "-" }
            : Row{ outcome.method, ToString(thresholds[0]), Percentage(outcome, frame), std::to_string(outliers) });
  }
}

std::string
Summary(const Frame & frame)
{
  const Outcome & outcome = frame.outcomes[0];
  const auto & [thresholds, outliers] = outcome.choice;
  if (thresholds.empty())
  {
    return "no threshold (" + outcome.method + "), because there is nothing to split";
  }
  Row values(thresholds.size());
  std::transform(thresholds.begin(), thresholds.end(), values.begin(), ToString);
  return (values.size() > 1 ? "thresholds " : "threshold ") + Join(values, ", ") + " (" + outcome.method + "), " +
         Percentage(outcome, frame) + " foreground" +
         (frame.objects ? ", " + std::to_string(*frame.objects) + (frame.objects == 1 ? " object" : " objects") : "") +
         (outliers == 0 ? ""
                        : ", " + std::to_string(outliers) + (outliers == 1 ? " outlier" : " outliers") + " set aside");
}

std::string
Summary(const Report & report)
{
  if (report.nonPositive)
  {
    return std::to_string(*report.nonPositive) + (report.nonPositive == 1 ? " pixel was" : " pixels were") + " <= 0";
  }
  const Extrema & extrema = report.extrema.value();
  return "minimum " + ToString(extrema.minimum) + ", maximum " + ToString(extrema.maximum);
}

/** The names of the statistics and percentiles, and their values. */
std::pair<Row, Row>
StatisticsTable(const Report & report, const Arguments & arguments)
{
  const Statistics & found = report.statistics.value();
  Row                names{ "count", "minimum", "maximum", "mean", "sigma" };
  Row                values{ std::to_string(found.count),
                             ToString(found.extrema.minimum),
                             ToString(found.extrema.maximum),
                             ToString(found.mean),
                             ToString(found.sigma) };
  for (std::size_t i = 0; i < report.percentiles.size(); ++i)
  {
    names.push_back("p" + ToString(arguments.percents[i]));
    values.push_back(ToString(report.percentiles[i]));
  }
  return { names, values };
}

std::string
Summary(const BiasEstimate & estimate)
{
  Row counts(estimate.iterations.size());
  std::transform(estimate.iterations.begin(), estimate.iterations.end(), counts.begin(), ToString);
  return counts.empty() ? "left as it is, because it has no pixel to fit"
                        : "field fitted to " + std::to_string(estimate.fitted) + " pixels, in " + Join(counts, " + ") +
                            " iterations";
}

/** `name` is empty, or ends in a colon. */
void
PrintFrames(const Report & report, const std::string & name, const Arguments & arguments)
{
  for (std::size_t index = 0; index < report.frames.size() + report.corrections.size(); ++index)
  {
    const std::string label = Trimmed(name + (arguments.perFrame ? " frame " + std::to_string(index) + ":" : ""));
    Results() << label << (label.empty() ? "" : arguments.allMethods ? "\n" : " ");
    if (arguments.allMethods)
    {
      PrintMethods(report.frames[index]);
    }
    else
    {
      Results() << (report.frames.empty() ? Summary(report.corrections[index]) : Summary(report.frames[index])) << '\n';
    }
  }
}

} // namespace

std::string
Printer::BeginCsv(const Report & report, const Row & heading)
{
  if (std::exchange(m_CsvColumns, heading.size()) != heading.size())
  {
    Results() << (m_Several ? "input," : "") << Join(heading, ",") << '\n';
  }
  return m_Several ? CsvText(report.input) + "," : "";
}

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
    const std::string input = BeginCsv(report, HistogramHeading(*report.histogram));
    ForEachRow(*report.histogram, [&](const Row & row) { Results() << input << Join(row, ",") << '\n'; });
  }
  else if (report.histogram)
  {
    Results() << name << (m_Several ? "\n" : "");
    PrintColumns(HistogramHeading(*report.histogram));
    ForEachRow(*report.histogram, PrintColumns);
  }
  else if (report.statistics)
  {
    const auto [names, values] = StatisticsTable(report, m_Arguments);
    Row pairs(names.size());
    std::transform(names.begin(), names.end(), values.begin(), pairs.begin(), [](const auto & key, const auto & value) {
      return key + " " + value;
    });
    const std::string start = m_Arguments.csv ? BeginCsv(report, names) : name + (m_Several ? " " : "");
    Results() << start << (m_Arguments.csv ? Join(values, ",") : Join(pairs, ", ")) << '\n';
  }
  else if (!report.frames.empty() || !report.corrections.empty())
  {
    PrintFrames(report, name, m_Arguments);
  }
  else
  {
    Results() << name << (m_Several ? " " : "") << Summary(report) << '\n';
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
                { "agree", comparison.agree },
                { "head_mask",
                  { { "itk_seconds", comparison.job.itkSeconds },
                    { "seconds", comparison.job.seconds },
                    { "pixels", comparison.job.pixels },
                    { "agree", comparison.job.agree } } } });
  }
  else
  {
    const auto print = [](const std::string & name, const Comparison::Side & side) {
      Results() << "  " << std::left << std::setw(42) << name << std::right << "threshold " << ToString(side.threshold)
                << std::setw(10) << Fixed(1000 * side.seconds, 1) << " ms   (first run "
                << Fixed(1000 * side.firstSeconds, 1) << " ms)\n";
    };
    const std::string side = std::to_string(comparison.size);
    Results() << "Otsu's threshold of a " << side << " x " << side << " x " << side << " int16 head phantom\n";
    print("itk::OtsuThresholdImageFilter", comparison.itk);
    print(std::string("itk::CudaOtsuThresholdImageFilter (") + NameOf(comparison.executor) + ")", comparison.ours);
    const auto conclude = [](bool agree, double speedUp) {
      Results() << (agree ? "The results agree in every pixel" : "THE RESULTS DIFFER") << ", at " << Fixed(speedUp, 1)
                << " times ITK's speed.\n";
    };
    conclude(comparison.agree, comparison.itk.seconds / comparison.ours.seconds);

    const Comparison::WholeJob & job = comparison.job;
    Results() << "\nThe whole job: smooth, threshold, close, fill holes, keep the largest object and measure it\n  "
                 "ITK's filters "
              << std::setw(10) << Fixed(1000 * job.itkSeconds, 1) << " ms\n  ours          " << std::setw(10)
              << Fixed(1000 * job.seconds, 1) << " ms\n";
    conclude(job.agree, job.itkSeconds / job.seconds);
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
    Results() << "version   " << Version() << ", with ITK " << object["itk_version"].get<std::string>()
              << "\ngpu       " << gpu << "\nexecutor  " << executor
              << (setting == Execution::Auto && whyNoGpu.empty() ? ", and host for small images" : "")
              << " (ITK_CUDA_EXECUTION is " << setting << ")\n";
  }
  Flush();
}

} // namespace cudaintensity::command
