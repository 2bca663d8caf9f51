#include "Arguments.h"

#include "Terminal.h"
#include "common/Text.h"

#include <CLI/CLI.hpp>

namespace cudaintensity::command
{
namespace
{

constexpr int UsageError = 2;

constexpr const char * Examples = R"(Examples:
  itk-cuda threshold scan.nii.gz mask.nii.gz
  itk-cuda histogram scan.nii.gz --plot histogram.png
  itk-cuda minmax scans/*.nii.gz --json
  itk-cuda stats scan.nii.gz --mask brain.nii.gz --percentiles 1,50,99
  itk-cuda correct t1.nii.gz corrected.nii.gz
  itk-cuda threshold --help

ITK_CUDA_EXECUTION=auto|gpu|host chooses the executor, and ITK_CUDA_DEVICE the GPU.)";

constexpr const char * ThresholdExamples = R"(Examples:
  itk-cuda threshold scan.nii.gz mask.nii.gz --preview mask.png
  itk-cuda threshold dicom/ bone.nrrd --range -200 3000 --surface bone.stl
  itk-cuda threshold head.mha -o tissues.mha --classes 4 --mask brain.mha
  itk-cuda threshold cells.tif --channel 1 --method all
  itk-cuda threshold cells.tif labels.tif --smooth 1.5 --fill-holes --min-size 50 --labels --table cells.csv
  itk-cuda threshold movie.tif masks.tif --per-frame
  itk-cuda threshold slices/ masks/ --memory 512M
  itk-cuda threshold scans/*.nii.gz --output-dir masks --json)";

constexpr const char * HistogramExamples = R"(Examples:
  itk-cuda histogram scan.nii.gz --bins 64 --csv > counts.csv
  itk-cuda histogram dicom/ --range -1000 2000 --plot histogram.png
  itk-cuda histogram photo.png --joint --bins 16 --json)";

constexpr const char * CorrectExamples = R"(Examples:
  itk-cuda correct t1.nii.gz corrected.nii.gz --preview corrected.png
  itk-cuda correct t1.nii.gz corrected.nii.gz --mask brain.nii.gz --field field.nii.gz
  itk-cuda correct scans/*.nii.gz --output-dir corrected --field 'corrected/{}-field.nii.gz')";

/** CLI11 would read -1 as the largest unsigned number, and 010 as eight. */
std::string
CheckWholeNumber(std::string & text)
{
  if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos)
  {
    return text + " is not a whole number, 0 or more";
  }
  text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
  return "";
}

/** CLI11 would take NaN, and an empty text. */
std::string
CheckFinite(const std::string & text)
{
  char *       end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return !text.empty() && *end == '\0' && std::isfinite(number) ? "" : "'" + text + "' is not a finite number";
}

/** Unlike CLI11's own, takes fractions, as in 1.5G. */
std::string
ToBytes(std::string & text)
{
  std::istringstream stream(LowerCase(text));
  double             number = 0;
  std::string        unit;
  stream >> number >> unit;
  const std::size_t power = unit.empty() ? 0 : std::string("bkmgt").find(unit[0]);
  const std::string rest = unit.empty() ? "" : unit.substr(1);
  const double      bytes = number * std::pow(1024, power);
  if (!(bytes >= 1 && bytes < 1e18) || !(rest.empty() || rest == "b" || rest == "ib"))
  {
    return text + " is not a size, such as 512M or 1.5G";
  }
  text = std::to_string(static_cast<std::size_t>(bytes));
  return "";
}

template <typename T>
CLI::Option *
AddNumber(CLI::App & verb, const std::string & name, T & value, const std::string & help)
{
  return verb.add_option(name, value, help)->type_name("N")->transform(CLI::Validator(CheckWholeNumber, ""));
}

CLI::Option *
AddText(CLI::App & verb, const std::string & name, const std::string & kind, std::string & value, const char * help)
{
  // An unset shell variable must not pass for an option that was left out.
  return verb.add_option(name, value, help)->type_name(kind)->check([](const std::string & text) {
    return std::string(text.empty() ? "it is empty" : "");
  });
}

CLI::App &
AddVerb(CLI::App & app, Arguments & arguments, Verb verb, const char * name, const char * help, const char * examples)
{
  CLI::App & result = *app.add_subcommand(name, help);
  result.callback([&arguments, verb] { arguments.verb = verb; })->footer(examples);
  result.add_flag("--json", arguments.json, "Print one JSON object on a line for each result");
  return result;
}

void
AddInputs(CLI::App & verb, Arguments & arguments, const char * help)
{
  verb.add_option("files", arguments.files, help)->type_name("FILE")->required();
  AddNumber(verb, "--channel", arguments.channel, "The component to use, from 0. Colour defaults to luminance");
  AddText(verb, "--series", "ID", arguments.series, "The series in a DICOM folder: its number, description or UID");
  verb.add_option("--memory", arguments.memory, "The most memory to hold pixels in, such as 512M. Larger files stream")
    ->transform(CLI::Validator(ToBytes, ""))
    ->type_name("SIZE");
  verb.add_flag("--verbose", arguments.verbose, "Show the file libraries' own messages");
}

CLI::Option *
AddOutput(CLI::App & verb, Arguments & arguments)
{
  return AddText(
    verb, "-o,--output", "FILE", arguments.output, "Write the result here, replacing any file of that name");
}

void
AddOutputs(CLI::App & verb, Arguments & arguments)
{
  AddInputs(verb, arguments, "IN and a new OUT, or with --output-dir any number of inputs. Either may be a folder");
  CLI::Option * folder =
    AddText(verb, "--output-dir", "DIR", arguments.outputFolder, "Write each result here, under its input's name");
  AddText(verb, "--format", "EXT", arguments.format, "The results' extension, such as nii.gz; by default the input's")
    ->needs(folder);
  AddOutput(verb, arguments)->excludes(folder);
}

void
AddMask(CLI::App & verb, Arguments & arguments)
{
  AddText(verb, "--mask", "FILE", arguments.mask, "Use only the pixels where this image is not zero");
}

void
AddBinning(CLI::App & verb, Arguments & arguments, const char * binsHelp)
{
  AddNumber(verb, "--bins", arguments.request.bins, binsHelp);
  const auto setRange = [&arguments](const std::pair<double, double> & range) {
    arguments.request.range = { range.first, range.second };
  };
  verb.add_option_function<std::pair<double, double>>("--range", setRange, "Count only the pixels from LO to HI")
    ->type_name("LO HI");
  AddMask(verb, arguments);
}

void
AddObjectSteps(CLI::App & verb, ObjectSteps & steps)
{
  AddNumber(verb, "--median", steps.median, "First take the median of the box of this radius, in pixels")
    ->type_name("R");
  verb
    .add_option("--smooth", steps.sigma, "Then blur with a Gaussian, whose sigma is in the unit of the file's spacing")
    ->type_name("SIGMA")
    ->check(CLI::Validator(CheckFinite, ""));
  for (CLI::Option * option :
       { AddNumber(verb, "--open", steps.open, "Remove what a ball of this radius, in pixels, does not fit in")
           ->type_name("R"),
         AddNumber(verb, "--close", steps.close, "Then fill the gaps that such a ball does not fit in")->type_name("R"),
         verb.add_flag("--fill-holes", steps.fillsHoles, "Then fill the background that does not reach the border"),
         AddNumber(verb, "--min-size", steps.minimumSize, "Then drop the objects that have fewer pixels"),
         AddNumber(verb, "--largest", steps.largest, "Keep only this many objects"),
         verb.add_flag(
           "--labels", steps.writesLabels, "Number the objects from 1, largest first, and write those numbers"),
         verb.add_flag("--fully-connected", steps.fully, "Pixels that share only an edge or a corner are one object"),
         AddText(verb, "--table", "FILE", steps.table, "Write a row for each object: .csv") })
  {
    option->excludes("--classes");
  }
}

void
AddThreshold(CLI::App & app, Arguments & arguments)
{
  CLI::App & verb = AddVerb(
    app, arguments, Verb::Threshold, "threshold", "Choose a threshold, and write the mask above it", ThresholdExamples);
  AddOutputs(verb, arguments);
  const std::string methods = Join(MethodNames(), ", ") + "; or all, to compare them. The default is otsu";
  AddText(verb, "--method", "NAME", arguments.request.method, methods.c_str());
  AddBinning(verb, arguments, "Give ITK's result for this many bins. By default they suit the pixels");
  CLI::Option * invert = verb.add_flag("--invert", arguments.invert, "Mark the pixels at or below the threshold");
  AddNumber(verb, "--classes", arguments.request.classes, "Write labels from 0 to N - 1, darkest first (Otsu only)")
    ->excludes(invert);
  verb.add_flag(
    "--per-frame", arguments.perFrame, "Give each slice of a stack, or volume of a series, its own threshold");
  verb.add_option("--value", arguments.value, "Use this threshold, and choose none")
    ->type_name("V")
    ->check(CLI::Validator(CheckFinite, ""))
    ->excludes("--method", "--bins", "--range", "--classes");
  AddObjectSteps(verb, arguments.steps);
  AddText(verb, "--preview", "FILE", arguments.picture, "Draw the slices, mask and histogram: .png, .pdf or .svg");
  AddText(verb, "--surface", "FILE", arguments.surface, "Write the mask's surface, in physical coordinates: .stl");
}

void
AddHistogram(CLI::App & app, Arguments & arguments)
{
  CLI::App & verb = AddVerb(app, arguments, Verb::Histogram, "histogram", "Count pixels in bins", HistogramExamples);
  AddInputs(verb, arguments, "Images, DICOM folders or folders of TIFF slices");
  AddBinning(verb, arguments, "The number of bins, for each component: 256");
  verb.add_flag("--joint", arguments.joint, "Count all components together")->excludes("--channel");
  verb.add_flag("--csv", arguments.csv, "Print CSV")->excludes("--json");
  AddText(verb, "--plot", "FILE", arguments.picture, "Draw the histogram: .png, .pdf or .svg");
}

void
AddStats(CLI::App & app, Arguments & arguments)
{
  CLI::App & verb = AddVerb(app,
                            arguments,
                            Verb::Stats,
                            "stats",
                            "Find the count, extrema, mean, sigma and percentiles",
                            "Example:\n  itk-cuda stats scans/*.nii.gz --percentiles 1,50,99 --csv");
  AddInputs(verb, arguments, "Images, DICOM folders or folders of TIFF slices");
  AddMask(verb, arguments);
  verb.add_option("--percentiles", arguments.percents, "Also find these, from 0 to 100, such as 1,50,99")
    ->type_name("P,...")
    ->delimiter(',')
    ->allow_extra_args(false)
    ->check(CLI::Validator(CheckFinite, ""));
  verb.add_flag("--csv", arguments.csv, "Print CSV, with a row for each input")->excludes("--json");
}

void
AddCorrect(CLI::App & app, Arguments & arguments)
{
  CLI::App & verb =
    AddVerb(app, arguments, Verb::Correct, "correct", "Remove a smooth bias field, by N4", CorrectExamples);
  AddOutputs(verb, arguments);
  AddText(verb,
          "--mask",
          "FILE",
          arguments.mask,
          "Fit the field where this image is not zero. The default is Otsu's foreground");
  AddText(verb, "--field", "FILE", arguments.field, "Also write the field that the image was divided by");
  AddText(
    verb, "--preview", "FILE", arguments.picture, "Draw slices before and after, and the field: .png, .pdf or .svg");
  verb.add_flag("--per-frame", arguments.perFrame, "Give each slice of a stack, or volume of a series, its own field");

  BiasSettings & bias = arguments.bias;
  AddNumber(verb, "--iterations", bias.iterations, "The most at each level: 50,50,50,50")
    ->type_name("N,...")
    ->delimiter(',')
    ->allow_extra_args(false);
  const auto addReal = [&verb](const char * name, double & value, const char * help) {
    verb.add_option(name, value, help)->type_name("X")->check(CLI::Validator(CheckFinite, ""));
  };
  addReal("--convergence", bias.threshold, "End a level when the field's change varies by this little: 0.001");
  AddNumber(verb, "--control-points", bias.controlPoints[0], "Along each axis, at the first level: 4");
  AddNumber(verb, "--spline-order", bias.splineOrder, "The degree of the B-spline: 3");
  AddNumber(verb, "--bins", bias.bins, "For the histogram of the pixels' logarithms: 200");
  addReal("--fwhm", bias.width, "The width of the blur that the field has added to that histogram: 0.15");
  addReal("--noise", bias.noise, "The noise term of the Wiener filter that removes the blur: 0.01");
}

void
AddOtherVerbs(CLI::App & app, Arguments & arguments)
{
  CLI::App & minmax = AddVerb(app,
                              arguments,
                              Verb::MinMax,
                              "minmax",
                              "Find the minimum and the maximum",
                              "Example:\n  itk-cuda minmax scans/*.nii.gz --json");
  AddInputs(minmax, arguments, "Images, DICOM folders or folders of TIFF slices");
  AddMask(minmax, arguments);

  AddOutputs(AddVerb(app,
                     arguments,
                     Verb::Log,
                     "log",
                     "Write the natural logarithm",
                     "Example:\n  itk-cuda log projections.tif attenuation.mha"),
             arguments);

  AddVerb(app, arguments, Verb::Info, "info", "Show the version, the GPU and the executor", "");

  CLI::App & demo = AddVerb(app,
                            arguments,
                            Verb::Demo,
                            "demo",
                            "Time Otsu and a whole job with ITK's filters and with ours, and compare their results",
                            "Example:\n  itk-cuda demo phantom.nii.gz --size 512");
  demo.add_option("file", arguments.files, "Also write the phantom, to this new file")
    ->type_name("FILE")
    ->expected(0, 1)
    ->excludes(AddOutput(demo, arguments));
  AddNumber(demo, "--size", arguments.phantomSize, "Pixels on each side: 256")
    ->check(CLI::Range(16, 2048).description(""));
}

} // namespace

std::variant<Arguments, int>
Parse(int argc, char ** argv)
{
  Arguments arguments;
  CLI::App  app("Statistics, thresholds, objects, logarithms and bias correction of images, on the GPU.", "itk-cuda");
  app.set_version_flag("--version", std::string("itk-cuda ") + Version());
  app.require_subcommand(0, 1)->footer(Examples);
  app.get_formatter()->enable_footer_formatting(false);
  AddThreshold(app, arguments);
  AddHistogram(app, arguments);
  AddStats(app, arguments);
  AddCorrect(app, arguments);
  AddOtherVerbs(app, arguments);
  try
  {
    app.parse(argc, argv);
  }
  catch (const CLI::Success & request)
  {
    return app.exit(request);
  }
  catch (const CLI::ParseError & error)
  {
    const std::string cause = error.what();
    const std::string prefix = app.get_name() + ": ";
    Tell(cause.substr(cause.rfind(prefix, 0) == 0 ? prefix.size() : 0) + " (see --help)");
    return UsageError;
  }
  if (app.get_subcommands().empty())
  {
    std::cerr << app.help();
    return UsageError;
  }
  if (LowerCase(arguments.request.method) == "all")
  {
    arguments.allMethods = true;
    arguments.request.method = "otsu";
  }
  arguments.bias.controlPoints.fill(arguments.bias.controlPoints[0]);
  return arguments;
}

} // namespace cudaintensity::command
