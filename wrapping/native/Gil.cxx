#include "Gil.h"

#include <atomic>
#include <pthread.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

namespace cudaintensity::python
{
namespace
{

std::atomic<int>  g_Working{ 0 };
std::atomic<bool> g_Exited{ false };

[[noreturn]] void
SleepForEver()
{
  while (true)
  {
    pause();
  }
}

} // namespace

WithoutGil::WithoutGil()
{
  ++g_Working;
  m_State = PyEval_SaveThread();
}

WithoutGil::~WithoutGil()
{
  --g_Working;
  try
  {
    PyEval_RestoreThread(m_State);
  }
  catch (...) // Python ends a daemon thread that comes back too late by unwinding it, which no destructor may allow.
  {
    SleepForEver();
  }
}

void
StopCheck::operator()()
{
  if (g_Exited)
  {
    throw std::runtime_error("the interpreter has exited");
  }
  if (const auto now = std::chrono::steady_clock::now(); now - m_Checked > std::chrono::milliseconds(20))
  {
    m_Checked = now;
    if (syscall(SYS_gettid) == getpid()) // Python gives signals to its main thread alone.
    {
      const nb::gil_scoped_acquire gil;
      if (PyErr_CheckSignals() != 0)
      {
        throw nb::python_error();
      }
    }
  }
}

void
StopWorkAtExit()
{
  pthread_atfork(nullptr, nullptr, [] { g_Working = 0; }); // A forked child has none of the other threads.
  Py_AtExit([] {
    g_Exited = true;

    // Work that is waiting for someone else's kernel does not check, and must not hold up the exit for long.
    for (int wait = 0; wait < 5000 && g_Working > 0; ++wait)
    {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
}

} // namespace cudaintensity::python
