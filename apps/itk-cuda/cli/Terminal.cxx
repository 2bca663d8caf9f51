#include "Terminal.h"

#include "Shared.h"
#include "common/Text.h"

#include <chrono>
#include <cstdio>
#include <ext/stdio_filebuf.h>
#include <fcntl.h>
#include <mutex>
#include <sys/ioctl.h>
#include <unistd.h>

namespace cudaintensity
{
namespace
{

using Clock = std::chrono::steady_clock;

std::mutex        terminalMutex;
int               terminal = STDERR_FILENO;
int               results = STDOUT_FILENO;
Clock::time_point lastShown;
/** Shared, so that the parent can erase the bar of a child that crashed. */
bool & barShown = MakeShared<bool>(false);

void
Erase()
{
  if (barShown)
  {
    dprintf(terminal, "\r\033[K");
    barShown = false;
  }
}

} // namespace

void
DivertLibraries(bool show)
{
  constexpr int firstFree = STDERR_FILENO + 1;
  results = fcntl(STDOUT_FILENO, F_DUPFD, firstFree);
  terminal = fcntl(STDERR_FILENO, F_DUPFD, firstFree);
  const int diversion = show ? terminal : open("/dev/null", O_WRONLY);
  dup2(diversion, STDOUT_FILENO);
  dup2(diversion, STDERR_FILENO);
}

std::ostream &
Results()
{
  static __gnu_cxx::stdio_filebuf<char> buffer(results, std::ios::out);
  static std::ostream                   stream(&buffer);
  return stream;
}

void
Tell(const std::string & message)
{
  const std::lock_guard lock(terminalMutex);
  Erase();
  dprintf(terminal, "itk-cuda: %s\n", Printable(message).c_str());
}

void
ShowProgress(const std::string & activity, double fraction)
{
  const std::lock_guard lock(terminalMutex);
  winsize               window{};
  if (Clock::now() - lastShown < std::chrono::milliseconds(100) || ioctl(terminal, TIOCGWINSZ, &window) != 0)
  {
    return;
  }
  constexpr std::size_t barColumns = 24;
  std::string           bar(static_cast<std::size_t>(fraction * barColumns), '#');
  bar.resize(barColumns, '-');
  const std::string line =
    "[" + bar + "] " + std::to_string(static_cast<int>(100 * fraction)) + "% " + Printable(activity);
  const int columns = window.ws_col > 0 ? window.ws_col : 80;
  dprintf(terminal, "\r%.*s\033[K", columns - 1, line.c_str());
  barShown = true;
  lastShown = Clock::now();
}

void
ClearProgress()
{
  const std::lock_guard lock(terminalMutex);
  Erase();
}

} // namespace cudaintensity
