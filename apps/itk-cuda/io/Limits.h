#ifndef cudaintensity_io_Limits_h
#define cudaintensity_io_Limits_h

#include "io/File.h"
#include "io/Image.h"

#include <ctime>
#include <sys/resource.h>

/** \file
 * Libraries believe what a header claims. These keep their memory and time in proportion to the file. */

namespace cudaintensity::io
{

/** Throws if a decoder would hold `bytes` at once, far more than a file of this size can describe. */
void
CheckExpansion(const Header & header, std::size_t bytes, const fs::path & path);

/** Ends the process with SIGXCPU if this thread computes for far longer than `bytes` of data need. Waiting for a slow
 * disk does not count. */
class TimeLimit
{
public:
  explicit TimeLimit(std::size_t bytes);
  ~TimeLimit();
  TimeLimit(const TimeLimit &) = delete;
  TimeLimit &
  operator=(const TimeLimit &) = delete;

private:
  std::optional<timer_t> m_Timer;
};

/** Makes allocations fail once they total far more than the header of a file of `bytes` needs. It binds every thread.
 */
class MemoryLimit
{
public:
  explicit MemoryLimit(std::size_t bytes);
  ~MemoryLimit();
  MemoryLimit(const MemoryLimit &) = delete;
  MemoryLimit &
  operator=(const MemoryLimit &) = delete;

private:
  rlimit m_Previous{};
};

/** Calls `parse`, which reads the header of `path`, within both limits. No other thread may be at work. */
template <typename TParse>
auto
WithinHeaderLimits(const fs::path & path, const TParse & parse)
{
  try
  {
    const std::size_t bytes = fs::file_size(path);
    const TimeLimit   time(bytes);
    const MemoryLimit memory(bytes);
    return parse();
  }
  catch (const std::bad_alloc &)
  {
    throw Truncated("its header claims far more than it holds");
  }
}

} // namespace cudaintensity::io

#endif
