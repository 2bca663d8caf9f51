#include "passes/TransferPlan.h"

#include <algorithm>
#include <cmath>

namespace cudaintensity
{

namespace
{

/** Chunks are multiples of this many pixels, which keeps every buffer aligned for vector loads. */
constexpr std::size_t Granule = 256;
/** One launch takes no more, so that a block's 32-bit counters cannot overflow. */
constexpr std::size_t LargestChunk = std::size_t{ 1 } << 31;
/** Below this, a transfer is mostly latency. */
constexpr std::size_t SmallestTransferBytes = std::size_t{ 512 } << 10;
/** Strided pixels are gathered this much at a time, so that the kernel finds them in the L2 cache. */
constexpr std::size_t GatherBytes = std::size_t{ 16 } << 20;

} // namespace

void
TransferPlan::Divide(std::size_t count, unsigned int mostWorkers)
{
  if (pinnedBytes > Lane::SlotBytes / Granule)
  {
    throw InvalidArgument("a pixel of " + std::to_string(pinnedBytes) + " bytes is too large for the GPU");
  }
  step = scratchBytes > 0 ? GatherBytes / scratchBytes : LargestChunk;
  if (pinnedBytes > 0)
  {
    // Four chunks for each worker, if there is enough work, so that its two slots get to alternate.
    const std::size_t bytes = count * pinnedBytes / (std::size_t{ 4 } * mostWorkers);
    const std::size_t pixels = std::clamp(bytes, SmallestTransferBytes, Lane::SlotBytes) / pinnedBytes;
    // A power of two, so that chunks tile the output's pages.
    step = std::size_t{ 1 } << std::ilogb(std::max(pixels, Granule));
    workers = static_cast<unsigned int>(std::clamp<std::size_t>(count / step, 1, mostWorkers));
  }
  step = std::max(std::min(step, count + Granule - 1) / Granule * Granule, Granule);
}

bool
TransferPlan::AllocateScratch(Gpu & gpu)
{
  constexpr std::size_t leastBytes = std::size_t{ 64 } << 10;
  while (scratchBytes > 0)
  {
    const std::size_t bytes = step * scratchBytes;
    scratch = gpu.TryAllocate(bytes * workers);
    if (scratch)
    {
      break;
    }
    if (workers > 1 && bytes <= SmallestTransferBytes)
    {
      workers /= 2;
    }
    else if (bytes > leastBytes && step >= 2 * Granule)
    {
      step = step / 2 / Granule * Granule;
    }
    else
    {
      return false;
    }
  }
  return true;
}

} // namespace cudaintensity
