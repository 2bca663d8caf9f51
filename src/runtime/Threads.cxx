#include "runtime/Threads.h"

#include "runtime/PerProcess.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <numeric>
#include <sched.h>
#include <thread>

namespace cudaintensity
{
namespace
{

/** Waking a sleeping thread costs as much as a pass over a slice, and passes come in quick succession. So threads spin
 * for a moment before they sleep. Returns whether `until()` came true meanwhile. */
template <typename TCondition>
bool
SpinBriefly(const TCondition & until)
{
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (!until())
  {
    if (std::chrono::steady_clock::now() > deadline)
    {
      return false;
    }
    std::this_thread::yield();
  }
  return true;
}

/** Threads that see a new job all want the mutex at once, and would sleep on it. */
void
Acquire(std::unique_lock<std::mutex> & lock)
{
  if (!SpinBriefly([&lock] { return lock.try_lock(); }))
  {
    lock.lock();
  }
}

/** OpenMP's pool hangs in a forked child, and ITK's is out of this library's reach. */
class Pool
{
public:
  /** Calls `work(0)`, and `work(1)` to `work(workers - 1)` on those threads that arrive before it returns. */
  void
  Run(unsigned int workers, const std::function<void(unsigned int)> & work)
  {
    Job              job{ work, workers };
    std::unique_lock lock(m_Mutex, std::defer_lock);
    Acquire(lock);
    for (; m_Threads < workers - 1; ++m_Threads, ++m_Spinning)
    {
      std::thread([this] { Serve(); }).detach();
    }
    m_Jobs.push_back(&job);
    m_HasJobs = true;
    const auto addPlaces = [](int places, const Job * each) {
      return places + static_cast<int>(each->workers - each->started);
    };
    const int  toWake = std::accumulate(m_Jobs.begin(), m_Jobs.end(), -m_Spinning, addPlaces);
    const bool wakesAll = toWake >= m_Sleeping;
    lock.unlock();
    for (int turn = 0; turn < (wakesAll ? std::min(toWake, 1) : toWake); ++turn)
    {
      wakesAll ? m_JobPosted.notify_all() : m_JobPosted.notify_one();
    }
    work(0);

    Acquire(lock);
    Withdraw(job);
    lock.unlock();
    const auto finished = [&job] { return job.running == 0; };
    if (!SpinBriefly(finished))
    {
      lock.lock();
      m_WorkerDone.wait(lock, finished);
    }
  }

private:
  struct Job
  {
    const std::function<void(unsigned int)> & work;
    unsigned int                              workers;
    unsigned int                              started = 1;
    std::atomic<unsigned int>                 running{ 0 };
  };

  void
  Withdraw(const Job & job)
  {
    m_Jobs.erase(std::remove(m_Jobs.begin(), m_Jobs.end(), &job), m_Jobs.end());
    m_HasJobs = !m_Jobs.empty();
  }

  void
  Serve()
  {
    const auto hasJobs = [this] { return m_HasJobs.load(); };
    for (std::unique_lock lock(m_Mutex, std::defer_lock);; lock.unlock())
    {
      const bool sawJob = SpinBriefly(hasJobs);
      Acquire(lock);
      if (sawJob && !hasJobs()) // Others took it, but more may follow.
      {
        continue;
      }
      --m_Spinning;
      ++m_Sleeping;
      m_JobPosted.wait(lock, hasJobs);
      --m_Sleeping;
      Job &              job = *m_Jobs.front();
      const unsigned int worker = job.started++;
      ++job.running;
      if (job.started == job.workers)
      {
        Withdraw(job);
      }
      lock.unlock();
      job.work(worker);
      Acquire(lock);
      ++m_Spinning;
      if (--job.running == 0) // The job's owner may return from here on.
      {
        m_WorkerDone.notify_all();
      }
    }
  }

  std::mutex              m_Mutex;
  std::condition_variable m_JobPosted;
  std::condition_variable m_WorkerDone;
  std::deque<Job *>       m_Jobs;
  std::atomic<bool>       m_HasJobs{ false };
  unsigned int            m_Threads = 0;
  /** Of the threads that have no job. */
  int m_Spinning = 0;
  int m_Sleeping = 0;
};

} // namespace

unsigned int
ThreadsFor(unsigned int workUnits)
{
  static const unsigned int cores = [] {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? static_cast<unsigned int>(CPU_COUNT(&allowed))
                                                                : std::max(1U, std::thread::hardware_concurrency());
  }();
  return workUnits == 0 ? cores : std::min(workUnits, cores);
}

void
ShareTasks(std::size_t                                                 tasks,
           unsigned int                                                workers,
           const std::function<void(double)> &                         progress,
           const std::function<void(unsigned int, const NextTask &)> & work)
{
  std::atomic<std::size_t> taken{ 0 };
  std::atomic<bool>        failed{ false };
  std::exception_ptr       failure;
  double                   reported = 0;
  auto                     reportedAt = std::chrono::steady_clock::now();

  const NextTask next = [&](std::size_t & task) {
    task = taken++;
    return task < tasks && !failed;
  };
  const NextTask reportThenNext = [&](std::size_t & task) {
    const double fraction = static_cast<double>(taken) / static_cast<double>(tasks);
    const auto   now = std::chrono::steady_clock::now();
    if (progress && fraction < 1 && (fraction >= reported + 0.01 || now - reportedAt > std::chrono::milliseconds(50)))
    {
      reported = fraction;
      reportedAt = now;
      progress(fraction);
    }
    return next(task);
  };
  const auto guarded = [&](unsigned int worker) {
    try
    {
      work(worker, worker == 0 ? reportThenNext : next);
    }
    catch (...)
    {
      if (!failed.exchange(true))
      {
        failure = std::current_exception();
      }
    }
  };

  if (workers > 1 && tasks > 1)
  {
    PerProcess<Pool>().Run(static_cast<unsigned int>(std::min<std::size_t>(workers, tasks)), guarded);
  }
  else if (tasks > 0)
  {
    guarded(0);
  }
  if (failure)
  {
    std::rethrow_exception(failure);
  }
  if (progress)
  {
    progress(1);
  }
}

} // namespace cudaintensity
