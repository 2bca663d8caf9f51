#ifndef cudaintensity_Search_h
#define cudaintensity_Search_h

#include "cudaintensity/Signature.h"

namespace cudaintensity
{

/** The last entry whose `cut` is at most `value`, or else the first, whose own cut is never read. The cuts must be in
 * order. It is a binary search in which every thread takes the same number of steps. */
template <typename TEntry, typename T>
CUDAINTENSITY_RULE const TEntry &
LastAtOrBelow(Table<TEntry> table, T value)
{
  unsigned int first = 0;
#ifdef __CUDA_ARCH__
#  pragma unroll 1
#endif
  for (auto left = static_cast<unsigned int>(table.size); left > 1; left -= left / 2)
  {
    first += value >= table[first + left / 2].cut ? left / 2 : 0;
  }
  return table[first];
}

} // namespace cudaintensity

#endif
