#ifndef cudaintensity_Threads_h
#define cudaintensity_Threads_h

#include <cstddef>
#include <functional>

namespace cudaintensity
{

/** How many threads `workUnits` allows: no more than the process has cores, and all of them for 0. */
unsigned int
ThreadsFor(unsigned int workUnits);

/** Gives a worker the number of its next task; false when there are none left, or another worker has failed. */
using NextTask = std::function<bool(std::size_t & task)>;

/** Shares `tasks` among up to `workers` calls of `work`. The caller is worker 0, and the others run only if a pooled
 * thread comes free in time. Between its tasks, and at the end, the caller reports to `progress`, if there is one.
 * The first exception stops everyone, and is rethrown once they have stopped. */
void
ShareTasks(std::size_t                                                        tasks,
           unsigned int                                                       workers,
           const std::function<void(double)> &                                progress,
           const std::function<void(unsigned int worker, const NextTask &)> & work);

} // namespace cudaintensity

#endif
