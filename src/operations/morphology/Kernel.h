#ifndef cudaintensity_Kernel_h
#define cudaintensity_Kernel_h

#include "cudaintensity/Morphology.h"

namespace cudaintensity
{

/** Adjacent elements of a kernel, along the first axis. */
struct KernelRun
{
  /** The first one's distance from the centre. */
  Index          start;
  std::ptrdiff_t length;
};

/** Throws InvalidArgument unless the kernel has an entry for each element of its box. */
std::vector<KernelRun>
RunsOf(const FlatKernel & kernel);

/** Pulls elements in to a distance of `size`, from where they see only what is beyond an image of that size, as they
 * did before. So a kernel that is larger than the image costs no more than one as large. */
std::vector<KernelRun>
Shrink(std::vector<KernelRun> runs, const Index & size);

} // namespace cudaintensity

#endif
