#include "Staging.h"

#include "Workers.h"

#include <fcntl.h>
#include <random>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace cudaintensity
{
namespace
{

namespace fs = std::filesystem;

/** It is chosen before any child is forked, so that the parent knows where to clean up. */
const std::string ScratchName = [] {
  std::random_device random;
  return ".itk-cuda-" + std::to_string(std::uniform_int_distribution<std::uint64_t>()(random));
}();

/** Absolute, and for a folder, without the final separator. */
fs::path
Named(const fs::path & target)
{
  std::error_code error;
  const fs::path  absolute = fs::absolute(target, error);
  return target.has_filename() ? absolute : fs::weakly_canonical(absolute.parent_path(), error);
}

fs::path
Staged(const fs::path & target)
{
  return Named(target).parent_path() / ScratchName / Named(target).filename();
}

/** What replaces a private file is private too. */
void
InheritPermissions(const fs::path & target)
{
  if (std::error_code error; fs::exists(target, error))
  {
    fs::permissions(Staged(target), fs::status(target).permissions());
  }
}

/** Takes an old header away first, so that at no moment does a header lie beside the wrong pixels. */
void
MoveDataFile(const fs::path & dataFile, const fs::path & header)
{
  const fs::path  old = Staged(header).replace_filename("old");
  std::error_code absent;
  InheritPermissions(dataFile);
  fs::rename(header, old, absent);
  try
  {
    fs::rename(Staged(dataFile), dataFile);
  }
  catch (const std::exception &)
  {
    fs::rename(old, header, absent);
    throw;
  }
}

} // namespace

Staging::~Staging()
{
  for (const Entry & entry : m_Entries)
  {
    RemoveScratch(entry.target);
  }
}

fs::path
Staging::Add(const fs::path & target, bool mayReplace, const fs::path & dataFile)
{
  const fs::path staged = Staged(target);
  if (m_Folders.insert(fs::canonical(Named(target).parent_path())).second &&
      mkdir(staged.parent_path().c_str(), S_IRWXU) != 0)
  {
    throw SystemError();
  }
  m_Entries.push_back({ target, mayReplace, dataFile });
  return target.has_filename() ? staged : staged / "";
}

void
Staging::Commit()
{
  const Uninterrupted whole;
  for (const Entry & entry : m_Entries)
  {
    About("cannot write " + entry.target.string(), [&] {
      const CommitLock lock(entry.target);
      if (!entry.mayReplace && entry.target.has_filename() && fs::exists(fs::symlink_status(entry.target)))
      {
        throw Error("something else has written it meanwhile. To replace it, name it with -o");
      }
      InheritPermissions(entry.target);
      if (!entry.dataFile.empty())
      {
        MoveDataFile(entry.dataFile, entry.target);
      }
      fs::rename(Staged(entry.target), Named(entry.target));
    });
  }
}

void
RemoveScratch(const fs::path & target)
{
  std::error_code error;
  fs::remove_all(Staged(target).parent_path(), error);
}

// The lock is on a file, because NFS does not share a lock on a folder between machines.
CommitLock::CommitLock(const fs::path & target)
  : m_Path(Named(target).replace_filename(".itk-cuda-lock"))
{
  while ((m_Descriptor = open(m_Path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) >= 0)
  {
    // The run that held the lock has removed its file, and a third run may have made another.
    struct stat held{};
    struct stat named{};
    if (flock(m_Descriptor, LOCK_EX) != 0 ||
        (fstat(m_Descriptor, &held) == 0 && lstat(m_Path.c_str(), &named) == 0 && held.st_ino == named.st_ino))
    {
      return;
    }
    close(m_Descriptor);
  }
}

CommitLock::~CommitLock()
{
  if (m_Descriptor >= 0)
  {
    unlink(m_Path.c_str());
    close(m_Descriptor);
  }
}

} // namespace cudaintensity
