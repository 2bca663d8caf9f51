#include "Staging.h"

#include "Terminal.h"
#include "Text.h"

#include <csignal>
#include <mutex>
#include <set>
#include <thread>

namespace cudaintensity
{
namespace
{

namespace fs = std::filesystem;

struct Registry
{
  std::mutex         mutex;
  std::set<fs::path> folders;
};

/** Never destroyed, because a signal may come while the process exits. */
Registry &
Scratch()
{
  static auto * const registry = new Registry;
  return *registry;
}

void
Remove(const fs::path & folder)
{
  // Another thread may still be adding files.
  std::error_code error;
  do
  {
    fs::remove_all(folder, error);
  } while (error == std::errc::directory_not_empty);
}

void
AwaitSignal(sigset_t signals)
{
  int number = 0;
  sigwait(&signals, &number);
  const std::lock_guard lock(Scratch().mutex);
  for (const fs::path & folder : Scratch().folders)
  {
    Remove(folder);
  }
  Tell("interrupted");

  // Dying of the signal tells a calling shell to stop too.
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(number);
}

} // namespace

void
CleanUpOnSignals()
{
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : { SIGINT, SIGTERM, SIGHUP })
  {
    if (std::signal(number, SIG_DFL) == SIG_IGN) // As under nohup.
    {
      std::signal(number, SIG_IGN);
    }
    else
    {
      sigaddset(&signals, number);
    }
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGXFSZ, SIG_IGN); // A write past the limit then fails, as one to a full disk does.
  std::thread(AwaitSignal, signals).detach();
}

ScratchFolder::ScratchFolder(const fs::path & parent)
{
  std::string           name = parent / ".itk-cuda-XXXXXX";
  const std::lock_guard lock(Scratch().mutex);
  if (mkdtemp(name.data()) == nullptr)
  {
    throw SystemError();
  }
  m_Path = name;
  Scratch().folders.insert(m_Path);
}

ScratchFolder::~ScratchFolder()
{
  const std::lock_guard lock(Scratch().mutex);
  Remove(m_Path);
  Scratch().folders.erase(m_Path);
}

fs::path
Staging::Add(const fs::path & target)
{
  const fs::path named = target.has_filename() ? target : fs::weakly_canonical(fs::absolute(target).parent_path());
  const fs::path staged = m_Folders.emplace_back(fs::absolute(named).parent_path()).Path() / named.filename();
  return target.has_filename() ? staged : staged / "";
}

void
Staging::Commit()
{
  const std::lock_guard lock(Scratch().mutex);
  for (const ScratchFolder & folder : m_Folders)
  {
    const std::vector<fs::path> files(fs::directory_iterator(folder.Path()), {});
    for (const fs::path & file : files)
    {
      const fs::path target = folder.Path().parent_path() / file.filename();
      About("cannot write " + target.string(), [&] {
        if (fs::exists(target)) // What replaces a private file is private too.
        {
          fs::permissions(file, fs::status(target).permissions());
        }
        fs::rename(file, target);
      });
    }
  }
}

} // namespace cudaintensity
