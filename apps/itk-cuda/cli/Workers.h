#ifndef cudaintensity_Workers_h
#define cudaintensity_Workers_h

#include "common/Text.h"

#include <functional>

/** \file
 * Work on files is done in a child process, so that a file library that crashes costs only the file it was given. */

namespace cudaintensity
{

/** Thrown by work whose failure ends the whole batch. */
struct Fatal : Error
{
  using Error::Error;
};

/** Thrown when Ctrl-C or another request to stop has ended the work. */
struct Interruption
{
  int signal;

  /** Ends this process by the same signal, which tells a calling shell to stop too. */
  void
  Raise() const;
};

/** Calls `work(i)` for each `i` below `count`, in order, in one child process, which therefore starts CUDA only once.
 *
 * If a call throws or crashes, the child ends, this process calls `failed(i, cause)`, and a new child takes the rest.
 * So whatever a bad file does to a library's state cannot reach the next file. Call it before any thread starts. */
void
RunIsolated(std::size_t                                                   count,
            const std::function<void(std::size_t)> &                      work,
            const std::function<void(std::size_t, const std::string &)> & failed);

/** While one exists, requests to stop this process wait. */
class Uninterrupted
{
public:
  Uninterrupted();
  ~Uninterrupted();
  Uninterrupted(const Uninterrupted &) = delete;
  Uninterrupted &
  operator=(const Uninterrupted &) = delete;

private:
  std::vector<std::pair<int, void (*)(int)>> m_Handlers;
};

} // namespace cudaintensity

#endif
