#include "Workers.h"

#include "Shared.h"

#include <array>
#include <csignal>
#include <cstring>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cudaintensity
{
namespace
{

constexpr std::array StopSignals{ SIGINT, SIGQUIT, SIGTERM, SIGHUP };

volatile std::sig_atomic_t deferredSignal = 0;

/** What a child tells its parent. */
struct Progress
{
  /** The call that is under way. */
  std::size_t next = 0;
  bool        fatal = false;
  /** The text of the exception that ended the child, if one did. */
  std::array<char, 1 << 16> cause{};
};

/** A child's end, and the requests to stop that are not being ignored, as they are under nohup. */
sigset_t
AwaitedSignals()
{
  sigset_t signals;
  sigemptyset(&signals);
  std::signal(SIGCHLD, SIG_DFL);
  sigaddset(&signals, SIGCHLD);
  for (const int number : StopSignals)
  {
    if (struct sigaction action{}; sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
    {
      sigaddset(&signals, number);
    }
  }
  return signals;
}

[[noreturn]] void
RunChild(std::size_t count, const std::function<void(std::size_t)> & work, Progress & progress)
{
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  std::signal(SIGXFSZ, SIG_IGN); // A write past the limit then fails, as one to a full disk does.
  const rlimit noCoreFile{};
  setrlimit(RLIMIT_CORE, &noCoreFile);
  try
  {
    for (; progress.next < count; ++progress.next)
    {
      work(progress.next);
    }
  }
  catch (const std::exception & exception)
  {
    progress.fatal = dynamic_cast<const Fatal *>(&exception) != nullptr;
    std::snprintf(progress.cause.data(), progress.cause.size(), "%s", CauseOf(exception).c_str());
  }
  catch (...) // It must not unwind into the parent's code.
  {
    std::abort();
  }
  std::fflush(nullptr);
  _exit(EXIT_SUCCESS); // Not exit: HDF5's clean-up crashes after one of its files has failed.
}

/** Passes requests to stop on to the child, and returns the signal that ended it, or 0. */
int
Await(pid_t child, const sigset_t & signals)
{
  int request = 0;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0)
  {
    if (int number = 0; sigwait(&signals, &number) == 0 && number != SIGCHLD)
    {
      kill(child, request = number);
    }
  }
  return request != 0 ? request : WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

std::string
CauseOfDeath(int signal)
{
  if (signal == SIGKILL)
  {
    return "the work on it was killed, perhaps for lack of memory: give a smaller --memory";
  }
  const std::string event = signal == SIGXCPU ? "got stuck"
                            : signal == 0     ? "gave up"
                                              : "crashed (" + std::string(strsignal(signal)) + ")";
  return "the work on it " + event + ", so it is probably damaged: copy or export it again";
}

} // namespace

void
Interruption::Raise() const
{
  sigset_t all;
  sigfillset(&all);
  std::raise(signal);
  sigprocmask(SIG_UNBLOCK, &all, nullptr);
}

void
RunIsolated(std::size_t                                                   count,
            const std::function<void(std::size_t)> &                      work,
            const std::function<void(std::size_t, const std::string &)> & failed)
{
  auto &         progress = MakeShared<Progress>();
  const sigset_t signals = AwaitedSignals();
  sigset_t       usual;
  sigprocmask(SIG_BLOCK, &signals, &usual);
  for (; progress.next < count; ++progress.next)
  {
    progress.cause[0] = '\0';
    const pid_t child = fork();
    if (child == 0)
    {
      sigprocmask(SIG_SETMASK, &usual, nullptr);
      RunChild(count, work, progress);
    }
    if (child < 0)
    {
      throw Error(std::string("cannot start a process: ") + SystemError().what());
    }
    const int signal = Await(child, signals);
    if (signal == SIGPIPE || sigismember(&signals, signal) == 1)
    {
      throw Interruption{ signal };
    }
    if (progress.fatal)
    {
      throw Error(progress.cause.data());
    }
    if (progress.next < count)
    {
      failed(progress.next, progress.cause[0] != '\0' ? progress.cause.data() : CauseOfDeath(signal));
    }
  }
  sigprocmask(SIG_SETMASK, &usual, nullptr);
}

Uninterrupted::Uninterrupted()
{
  for (const int number : StopSignals)
  {
    m_Handlers.emplace_back(number, std::signal(number, [](int received) { deferredSignal = received; }));
  }
}

Uninterrupted::~Uninterrupted()
{
  for (const auto & [number, handler] : m_Handlers)
  {
    std::signal(number, handler);
  }
  if (const int number = std::exchange(deferredSignal, 0); number != 0)
  {
    std::raise(number);
  }
}

} // namespace cudaintensity
