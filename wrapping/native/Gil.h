#ifndef cudaintensity_Gil_h
#define cudaintensity_Gil_h

#include "Bindings.h"

#include <chrono>

/** \file
 * Work without the GIL, which must end well even if the interpreter exits while a daemon thread is at it. */

namespace cudaintensity::python
{

/** Releases the GIL for a scope. */
class WithoutGil
{
public:
  WithoutGil();
  ~WithoutGil();
  WithoutGil(const WithoutGil &) = delete;
  WithoutGil &
  operator=(const WithoutGil &) = delete;

private:
  PyThreadState * m_State;
};

/** For work within WithoutGil to call now and then. It throws Python's exception if Ctrl-C has been pressed, and takes
 * the GIL for that only once in 20 ms. It also throws when the interpreter has exited. */
class StopCheck
{
public:
  void
  operator()();

private:
  std::chrono::steady_clock::time_point m_Checked = std::chrono::steady_clock::now();
};

/** Makes the process's exit wait until all work has stopped, since the libraries that it uses are about to go. */
void
StopWorkAtExit();

} // namespace cudaintensity::python

#endif
