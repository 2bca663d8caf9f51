#ifndef cudaintensity_Slabs_h
#define cudaintensity_Slabs_h

#include "cudaintensity/Box.h"

#include <algorithm>
#include <vector>

namespace cudaintensity
{

/** Cuts `box`, across its slowest axis, into slabs of a few million pixels. A rule of several steps that takes one at a
 * time needs little memory, and finds what one step wrote still in the cache. */
inline std::vector<Box>
CacheSizedSlabs(const Box & box)
{
  constexpr std::ptrdiff_t pixels = std::ptrdiff_t{ 1 } << 22;
  unsigned int             axis = BoxAxes - 1;
  while (axis > 0 && box.size[axis] == 1)
  {
    --axis;
  }
  const std::ptrdiff_t thickness = std::max<std::ptrdiff_t>(pixels / box.Stride(axis), 1);
  std::vector<Box>     slabs;
  for (std::ptrdiff_t number = 0; number * thickness < box.size[axis]; ++number)
  {
    slabs.push_back(Slab(box, axis, thickness, number));
  }
  return slabs;
}

} // namespace cudaintensity

#endif
