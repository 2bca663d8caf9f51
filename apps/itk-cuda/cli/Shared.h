#ifndef cudaintensity_Shared_h
#define cudaintensity_Shared_h

#include <new>
#include <sys/mman.h>
#include <type_traits>
#include <utility>

namespace cudaintensity
{

/** Makes an object that this process shares with the children that it forks later. It is never freed. */
template <typename T, typename... TArguments>
T &
MakeShared(TArguments &&... arguments)
{
  static_assert(std::is_trivially_destructible_v<T>, "What it keeps on the heap would not be shared.");
  void * memory = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
  {
    throw std::bad_alloc();
  }
  return *new (memory) T(std::forward<TArguments>(arguments)...);
}

} // namespace cudaintensity

#endif
