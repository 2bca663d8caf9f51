#ifndef cudaintensity_Search_h
#define cudaintensity_Search_h

#include "cudaintensity/Signature.h"

namespace cudaintensity
{

/** The last of `count` places whose `cutAt(place)` is at most `value`, or else the first, whose own cut is never read.
 * The cuts must be in order. It is a binary search in which every thread takes the same number of steps. */
template <typename TPlace, typename T, typename TCutAt>
CUDAINTENSITY_RULE TPlace
LastAtOrBelow(TPlace count, T value, const TCutAt & cutAt)
{
  TPlace first = 0;
#ifdef __CUDA_ARCH__
#  pragma unroll 1
#endif
  for (TPlace left = count; left > 1; left -= left / 2)
  {
    first += value >= cutAt(first + left / 2) ? left / 2 : 0;
  }
  return first;
}

/** The same, for entries that have a `cut`. */
template <typename TEntry, typename T>
CUDAINTENSITY_RULE const TEntry &
LastAtOrBelow(Table<TEntry> table, T value)
{
  return table[LastAtOrBelow(
    static_cast<unsigned int>(table.size), value, [&](unsigned int place) { return table[place].cut; })];
}

} // namespace cudaintensity

#endif
