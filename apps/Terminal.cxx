#include "Terminal.h"

#include "Text.h"

#include <chrono>
#include <cstdio>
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
bool              barShown = false;
Clock::time_point lastShown;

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
SilenceLibraries()
{
  const std::lock_guard lock(terminalMutex);
  terminal = dup(STDERR_FILENO);
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDERR_FILENO);
  close(nowhere);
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
