#ifndef cudaintensity_Slabs_h
#define cudaintensity_Slabs_h

#include "cudaintensity/Box.h"

namespace cudaintensity
{

/** Cuts `box` across its slowest axis, for a rule of several steps that takes one slab at a time, and so needs little
 * memory. On the host, each step then finds what the last one wrote still in the cache. A GPU's slabs are larger, so
 * that its kernels are few and long. */
inline std::vector<Box>
SlabsForSteps(const Box & box, bool onGpu)
{
  unsigned int axis = BoxAxes - 1;
  while (axis > 0 && box.size[axis] == 1)
  {
    --axis;
  }
  const std::ptrdiff_t thickness = (std::ptrdiff_t{ 1 } << (onGpu ? 25 : 22)) / box.Stride(axis);
  return SlabsOf(box, axis, std::max<std::ptrdiff_t>(thickness, onGpu ? 16 : 1));
}

} // namespace cudaintensity

#endif
