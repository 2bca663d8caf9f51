#ifndef cudaintensity_PerProcess_h
#define cudaintensity_PerProcess_h

#include <pthread.h>

namespace cudaintensity
{

/** The process's one `T`. It is never destroyed, because at exit threads and CUDA may be in any state. A forked child
 * gets a fresh one, because the parent's threads are gone and its mutexes may be locked. */
template <typename T>
T &
PerProcess()
{
  static T * instance = [] {
    pthread_atfork(nullptr, nullptr, [] { instance = new T; });
    return new T;
  }();
  return *instance;
}

} // namespace cudaintensity

#endif
