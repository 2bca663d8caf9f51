#include "Overwrites.h"

#include "Staging.h"
#include "Table.h"
#include "Workers.h"
#include "common/Paths.h"
#include "io/Formats.h"
#include "preview/Preview.h"

#include <map>
#include <sys/stat.h>

namespace cudaintensity::command
{
namespace
{

/** An image that is read, and what messages call it. */
struct Input
{
  std::string path;
  std::string description;
  std::string series{};
};

/** The same for every name of an existing file, and nothing for a missing one. */
std::optional<std::pair<dev_t, ino_t>>
IdentityOf(const fs::path & file)
{
  struct stat status{};
  return stat(file.c_str(), &status) == 0 ? std::optional(std::pair(status.st_dev, status.st_ino)) : std::nullopt;
}

std::vector<fs::path>
FilesWritten(const fs::path & output)
{
  const fs::path data = io::DataFileWritten(output);
  return data.empty() ? std::vector{ output } : std::vector{ output, data };
}

/** Who reads or writes each path. */
class Claims
{
public:
  explicit Claims(std::vector<Input> inputs)
    : m_Inputs(std::move(inputs))
  {
    for (const Input & input : m_Inputs)
    {
      m_Claims.emplace(Key(input.path), Claim{ input.description, input.path });
    }
  }

  void
  Write(const fs::path & output, const std::string & input)
  {
    for (const fs::path & file : FilesWritten(output))
    {
      const auto [other, fresh] = m_Claims.emplace(Key(file), Claim{ "another output, from " + input, file });
      if (!fresh)
      {
        const bool same = Resolved(other->second.file) == Resolved(file);
        throw Error((same ? "it would overwrite " : "NIfTI readers would confuse it with ") + other->second.owner +
                    ": choose another name or folder");
      }
      if (const auto identity = IdentityOf(file); identity && file.has_filename())
      {
        m_Replaced.emplace(*identity, output);
      }
    }
    const auto folder = m_Claims.find(Resolved(fs::absolute(output).parent_path()));
    if (folder != m_Claims.end() && io::Extension(output).rfind(".tif", 0) == 0)
    {
      throw Error("it would become a slice of " + folder->second.owner + ": choose another folder");
    }
  }

  /** Only an input's header tells which files it reads. One that does not open fails later, in its turn. */
  void
  CheckFilesRead() const
  {
    const auto check = [this](std::size_t index) {
      const Input & input = m_Inputs[index];
      CheckKept(input, io::TiffSlices(input.path)); // These are known even if the folder does not open.
      CheckKept(input, io::Open(input.path, input.series)->header.files);
    };
    RunIsolated(m_Replaced.empty() ? 0 : m_Inputs.size(), check, [](std::size_t, const std::string &) {});
  }

private:
  struct Claim
  {
    std::string owner;
    fs::path    file;
  };

  void
  CheckKept(const Input & input, const std::vector<fs::path> & files) const
  {
    for (const fs::path & file : files)
    {
      if (const auto identity = IdentityOf(file); identity && m_Replaced.count(*identity) > 0)
      {
        throw Fatal("cannot write " + m_Replaced.at(*identity).string() + ": it would overwrite part of " +
                    input.description + ", " + file.string() + ": choose another name or folder");
      }
    }
  }

  /** Asked for scan.nii.gz, ITK reads the pixels of a scan.nii beside it, so those names are one. */
  static fs::path
  Key(const fs::path & file)
  {
    const fs::path resolved = Resolved(file);
    const bool     nifti = io::Extension(resolved).rfind(".nii", 0) == 0;
    return nifti ? resolved.parent_path() / (io::Stem(resolved) + ".nii") : resolved;
  }

  std::vector<Input>        m_Inputs;
  std::map<fs::path, Claim> m_Claims;
  /** The output that would replace each existing file. */
  std::map<std::pair<dev_t, ino_t>, fs::path> m_Replaced;
};

void
CheckPlace(const fs::path & output, const fs::path & folderToCome)
{
  const fs::path resolved = Resolved(output);
  if (!IsFolder(resolved.parent_path()) && resolved.parent_path() != Resolved(folderToCome))
  {
    throw Error("there is no folder " + resolved.parent_path().string());
  }
  if (!IdentityOf(resolved))
  {
    return;
  }
  if (output.has_filename() && !fs::is_regular_file(resolved))
  {
    throw Error("it exists, and is not a file");
  }
  if (!output.has_filename() && !(IsFolder(resolved) && fs::is_empty(resolved)))
  {
    throw Error(std::string("slices go in a new or empty folder") +
                (folderToCome.empty() ? ". To write one file into this one, use --output-dir" : ""));
  }
}

/** Refuses to replace a file that the user may not have meant. */
void
CheckConsent(const fs::path & output, bool mayReplace)
{
  if (!mayReplace && output.has_filename() && Exists(output))
  {
    throw Error("it exists. To replace it, give -o " + output.string() + "; if it is an input, give --output-dir");
  }
  if (const fs::path data = io::DataFileWritten(output); !data.empty() && Exists(data))
  {
    const Uninterrupted whole;
    const CommitLock    lock(output);
    if (!io::NamesDataFile(output, data))
    {
      throw Error("its pixels would overwrite " + data.string() +
                  ", which is not part of it: choose another name, or write .mha");
    }
  }
}

} // namespace

void
CheckOutputs(const std::vector<Job> & jobs, const Arguments & arguments)
{
  fs::path above; // The checks could not tell where such a path will lead.
  for (const fs::path & name : fs::path(arguments.outputFolder))
  {
    if (name == ".." && !above.empty() && !IsFolder(above))
    {
      throw Error("cannot make the folder " + arguments.outputFolder + ": there is no folder " + above.string());
    }
    above /= name;
  }
  std::vector<Input> inputs;
  if (!arguments.mask.empty())
  {
    inputs.push_back({ arguments.mask, "the mask " + arguments.mask });
  }
  for (const Job & job : jobs)
  {
    if (!job.input.empty())
    {
      inputs.push_back({ job.input, "the input " + job.input, arguments.series });
    }
  }
  Claims     claims(std::move(inputs));
  const auto check = [&](const std::string & output, const std::string & input, const auto & checkFormat) {
    if (!output.empty())
    {
      About("cannot write " + output, [&] {
        claims.Write(output, input);
        checkFormat(output);
        CheckPlace(output, arguments.outputFolder);
      });
    }
  };
  for (const Job & job : jobs)
  {
    check(job.output, job.input, io::CheckWritable);
    check(job.field, job.input, io::CheckWritable);
    check(job.picture, job.input, preview::CheckPicture);
    check(job.surface, job.input, preview::CheckSurface);
    check(job.table, job.input, CheckTable);
  }
  check(SharedTable(jobs, arguments), "all the inputs", CheckTable);
  claims.CheckFilesRead();
  for (const Job & job : jobs)
  {
    About("cannot write " + job.output, [&] { CheckConsent(job.output, job.mayReplace); });
    About("cannot write " + job.field, [&] { CheckConsent(job.field, true); });
  }
}

} // namespace cudaintensity::command
