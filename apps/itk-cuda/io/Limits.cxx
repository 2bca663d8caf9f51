#include "io/Limits.h"

#include "io/Geometry.h"

#include <csignal>
#include <fstream>
#include <unistd.h>

namespace cudaintensity::io
{
namespace
{

constexpr std::size_t Mebibyte = std::size_t{ 1 } << 20;

/** What any file may take, however small it is. */
constexpr std::size_t FreeBytes = 128 * Mebibyte;
constexpr std::size_t FreeSeconds = 10;

} // namespace

void
CheckExpansion(const Header & header, std::size_t bytes, const fs::path & path)
{
  constexpr std::size_t greatestRatio = 2048; // Deflate's best is 1,032.
  const std::size_t     size = fs::file_size(path);
  if (bytes > FreeBytes && bytes / greatestRatio > size)
  {
    throw Error("its header claims " + SizeText(header.geometry) + " pixels, too many for a file of " +
                BytesText(size) + ": if it is not damaged, save it uncompressed");
  }
}

TimeLimit::TimeLimit(std::size_t bytes)
{
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGXCPU;
  if (timer_t timer{}; timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0)
  {
    itimerspec time{};
    time.it_value.tv_sec = static_cast<std::time_t>(FreeSeconds + 2 * (bytes / Mebibyte));
    timer_settime(m_Timer.emplace(timer), 0, &time, nullptr);
  }
}

TimeLimit::~TimeLimit()
{
  if (m_Timer)
  {
    timer_delete(*m_Timer);
  }
}

MemoryLimit::MemoryLimit(std::size_t bytes)
{
  constexpr std::size_t greatestRatio = 64;
  getrlimit(RLIMIT_DATA, &m_Previous);

  // The sixth number is the pages that count against the limit already.
  std::size_t pages = 0;
  if (std::ifstream("/proc/self/statm") >> pages >> pages >> pages >> pages >> pages >> pages)
  {
    const std::size_t most = pages * static_cast<std::size_t>(getpagesize()) + FreeBytes + greatestRatio * bytes;
    const rlimit      limit{ std::min<rlim_t>(most, m_Previous.rlim_cur), m_Previous.rlim_max };
    setrlimit(RLIMIT_DATA, &limit);
  }
}

MemoryLimit::~MemoryLimit()
{
  setrlimit(RLIMIT_DATA, &m_Previous);
}

} // namespace cudaintensity::io
