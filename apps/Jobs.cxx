#include "Jobs.h"

#include "Text.h"
#include "io/Image.h"

#include <map>

namespace cudaintensity::command
{
namespace
{

namespace fs = std::filesystem;

/** Absolute, with links resolved and no final separator. */
fs::path
Resolved(const fs::path & path)
{
  std::error_code error;
  fs::path        resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  resolved = error ? path : resolved;
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

bool
IsFolder(const fs::path & path)
{
  std::error_code error;
  return fs::is_directory(path, error);
}

std::string
NameOfInput(const fs::path & input)
{
  // The dots in a DICOM file's name, which is often a UID, start no extension.
  const std::string extension = io::Extension(input);
  const bool        numbered = extension.find_first_not_of(".0123456789") == std::string::npos;
  return IsFolder(input) ? Resolved(input).filename().string() : numbered ? input.filename().string() : io::Stem(input);
}

/** Who reads or writes each file. */
class Claims
{
public:
  void
  Read(const fs::path & input, const std::string & role)
  {
    const Claim claim{ role + input.string(), input };
    m_Claims.emplace(Key(input), claim);
    for (const fs::path & file : io::CompanionsRead(input))
    {
      m_Claims.emplace(Key(file), Claim{ "part of " + claim.owner, file });
    }
  }

  void
  Write(const fs::path & output, const std::string & input)
  {
    std::vector<fs::path> files = io::CompanionsWritten(output);
    files.insert(files.begin(), output);
    for (const fs::path & file : files)
    {
      const auto [other, fresh] = m_Claims.emplace(Key(file), Claim{ "another output, from " + input, file });
      if (!fresh)
      {
        const bool same = Resolved(other->second.file) == Resolved(file);
        throw Error((same ? "it would overwrite " : "NIfTI readers would confuse it with ") + other->second.owner +
                    ": choose another name or folder");
      }
    }
    const auto folder = m_Claims.find(Resolved(output).parent_path());
    if (folder != m_Claims.end() && io::Extension(output).rfind(".tif", 0) == 0)
    {
      throw Error("it would become a slice of " + folder->second.owner + ": choose another folder");
    }
  }

private:
  struct Claim
  {
    std::string owner;
    fs::path    file;
  };

  /** Asked for scan.nii.gz, ITK reads the pixels of a scan.nii beside it, so those names are one. */
  static fs::path
  Key(const fs::path & file)
  {
    const fs::path resolved = Resolved(file);
    const bool     nifti = io::Extension(resolved).rfind(".nii", 0) == 0;
    return nifti ? resolved.parent_path() / (io::Stem(resolved) + ".nii") : resolved;
  }

  std::map<fs::path, Claim> m_Claims;
};

void
CheckPlace(const fs::path & output, const fs::path & folderToCome)
{
  const fs::path resolved = Resolved(output);
  if (!IsFolder(resolved.parent_path()) && resolved.parent_path() != Resolved(folderToCome))
  {
    throw Error("there is no folder " + resolved.parent_path().string());
  }
  if (!fs::exists(resolved))
  {
    return;
  }
  if (output.has_filename() && !fs::is_regular_file(resolved))
  {
    throw Error("it exists, and is not a file");
  }
  if (!output.has_filename() && !(IsFolder(resolved) && fs::is_empty(resolved)))
  {
    throw Error("slices go in a new or empty folder. To write one file into this one, use --output-dir");
  }
}

void
CheckOutputs(const std::vector<Job> & jobs, const Arguments & arguments)
{
  Claims claims;
  if (!arguments.mask.empty())
  {
    claims.Read(arguments.mask, "the mask ");
  }
  for (const Job & job : jobs)
  {
    if (!job.input.empty())
    {
      claims.Read(job.input, "the input ");
    }
  }
  for (const Job & job : jobs)
  {
    const auto check = [&](const std::string & output, const auto & checkFormat) {
      if (!output.empty())
      {
        About("cannot write " + output, [&] {
          claims.Write(output, job.input);
          checkFormat(output);
          CheckPlace(output, arguments.outputFolder);
        });
      }
    };
    check(job.output, io::CheckWritable);
    check(job.picture, preview::CheckPicture);
    check(job.surface, preview::CheckSurface);
  }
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
  const PixelType   type = arguments.verb == Verb::Log ? PixelType::Float32 : PixelType::UInt8;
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
    return { { "", files.empty() ? "" : files[0] } };
  }
  const bool writes = arguments.verb == Verb::Threshold || arguments.verb == Verb::Log;
  if (writes && arguments.outputFolder.empty())
  {
    if (files.size() == 2)
    {
      if (arguments.allMethods && fs::exists(files[1])) // It could as well be meant as a second input.
      {
        throw Error("--method all would overwrite " + files[1] + ": give one input, or several and --output-dir");
      }
      const bool slices = IsFolder(files[1]) || (IsFolder(files[0]) && io::Extension(files[1]).empty());
      return { { files[0], slices ? (fs::path(files[1]) / "").string() : files[1] } };
    }
    if (files.size() > 2 || arguments.verb == Verb::Log)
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
  if (arguments.allMethods && arguments.request.classes)
  {
    throw Error("--classes needs the method otsu, not all");
  }
  std::vector<Job> jobs = PairFiles(arguments);
  for (Job & job : jobs)
  {
    job.picture = Expand(arguments.picture, job.input, jobs.size() > 1);
    job.surface = Expand(arguments.surface, job.input, jobs.size() > 1);
  }
  CheckOutputs(jobs, arguments);
  if (!arguments.outputFolder.empty())
  {
    About("cannot make the folder " + arguments.outputFolder, [&] { fs::create_directories(arguments.outputFolder); });
  }
  return jobs;
}

} // namespace cudaintensity::command
