#ifndef cudaintensity_TransferPlan_h
#define cudaintensity_TransferPlan_h

#include "runtime/Bits.h"
#include "runtime/Gpu.h"

namespace cudaintensity
{

/** How the GPU executor cuts one pass into chunks, and the memory that those go through. */
struct TransferPlan
{
  char *      deviceResults = nullptr;
  char *      hostResults = nullptr;
  std::size_t resultBytes = 0;
  /** Set if the results cross the bus as bits. */
  std::optional<BitExpander> expander{};

  /** For each pixel of a chunk, in a lane's pinned slot and in its part of `scratch`. */
  std::size_t pinnedBytes = 0;
  std::size_t scratchBytes = 0;

  /** The pixels in a chunk. */
  std::size_t           step = 0;
  unsigned int          workers = 1;
  std::shared_ptr<void> scratch{};

  /** Chooses `step`, and up to `mostWorkers` workers, for a pass over `count` pixels. */
  void
  Divide(std::size_t count, unsigned int mostWorkers);

  /** Makes do with smaller chunks, and then with fewer workers, when memory is short. False if nothing fits. */
  bool
  AllocateScratch(Gpu & gpu);
};

} // namespace cudaintensity

#endif
