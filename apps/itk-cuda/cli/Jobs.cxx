#include "Jobs.h"

#include "common/Paths.h"
#include "common/Text.h"
#include "cudaintensity/Percentiles.h"
#include "io/Image.h"

namespace cudaintensity::command
{
namespace
{

std::string
NameOfInput(const fs::path & input)
{
  // The dots in a DICOM file's name, which is often a UID, start no extension.
  const std::string extension = io::Extension(input);
  const bool        numbered = extension.find_first_not_of(".0123456789") == std::string::npos;
  return IsFolder(input) ? Resolved(input).filename().string() : numbered ? input.filename().string() : io::Stem(input);
}

/** Puts the input's name in place of `{}`. */
std::string
Expand(std::string pattern, const std::string & input, bool several)
{
  const std::size_t place = pattern.find("{}");
  if (place != std::string::npos)
  {
    return pattern.replace(place, 2, NameOfInput(input));
  }
  if (several && !pattern.empty())
  {
    throw Error("every input would write " + pattern + ": put {} in that name, to stand for the input's");
  }
  return pattern;
}

std::string
OutputInFolder(const std::string & input, const Arguments & arguments)
{
  const PixelType   type = arguments.verb != Verb::Threshold ? PixelType::Float32
                           : arguments.steps.writesLabels    ? PixelType::Int32
                                                             : PixelType::UInt8;
  const std::string format = arguments.format.empty() ? io::ExtensionForResult(input, type) : arguments.format;
  return fs::path(arguments.outputFolder) /
         (NameOfInput(input) + (format.find_first_of("./") == 0 ? "" : ".") + format);
}

std::vector<Job>
PairFiles(const Arguments & arguments)
{
  const std::vector<std::string> & files = arguments.files;
  if (std::count(files.begin(), files.end(), "") > 0)
  {
    throw Error("a file's name is empty");
  }
  if (arguments.verb == Verb::Demo)
  {
    return { { "", files.empty() ? arguments.output : files[0], files.empty() } };
  }
  const bool writes =
    arguments.verb == Verb::Threshold || arguments.verb == Verb::Log || arguments.verb == Verb::Correct;
  if (writes && arguments.outputFolder.empty())
  {
    const bool named = !arguments.output.empty();
    if (files.size() == (named ? 1 : 2))
    {
      const fs::path output = named ? arguments.output : files[1];
      const bool     slices = IsFolder(output) || (IsFolder(files[0]) && io::Extension(output).empty());
      return { { files[0], slices ? output / "" : output, named } };
    }
    if (files.size() > 1 || arguments.verb != Verb::Threshold)
    {
      throw Error("give one input and one output, or any number of inputs and --output-dir");
    }
  }
  std::vector<Job> jobs;
  jobs.reserve(files.size());
  for (const std::string & input : files)
  {
    jobs.push_back({ input, arguments.outputFolder.empty() ? "" : OutputInFolder(input, arguments) });
  }
  return jobs;
}

} // namespace

std::string
SharedTable(const std::vector<Job> & jobs, const Arguments & arguments)
{
  const std::string & table = arguments.steps.table;
  const bool          isBatch = jobs.size() > 1 || !arguments.outputFolder.empty();
  return isBatch && table.find("{}") == std::string::npos ? table : "";
}

std::vector<Job>
PlanJobs(const Arguments & arguments)
{
  if (arguments.verb == Verb::Threshold)
  {
    recipes::Check(arguments.request);
  }
  else
  {
    recipes::HistogramEdges(PixelType::UInt8, {}, arguments.request);
  }
  PercentilePlan::Check(arguments.percents);
  Check(arguments.bias, 2);
  if (arguments.allMethods && arguments.request.classes)
  {
    throw Error("--classes needs the method otsu, not all");
  }
  if (arguments.allMethods && arguments.steps.Any())
  {
    throw Error("smoothing, cleaning and labelling need one method, not all");
  }
  if (arguments.steps.sigma < 0)
  {
    throw Error("--smooth takes a sigma, which cannot be negative, but is " + ToString(arguments.steps.sigma));
  }
  std::vector<Job> jobs = PairFiles(arguments);
  for (Job & job : jobs)
  {
    job.picture = Expand(arguments.picture, job.input, jobs.size() > 1);
    job.field = Expand(arguments.field, job.input, jobs.size() > 1);
    job.surface = Expand(arguments.surface, job.input, jobs.size() > 1);
    job.table = SharedTable(jobs, arguments).empty() ? Expand(arguments.steps.table, job.input, jobs.size() > 1) : "";
  }
  return jobs;
}

} // namespace cudaintensity::command
