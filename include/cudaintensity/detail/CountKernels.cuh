#ifndef cudaintensity_detail_CountKernels_cuh
#define cudaintensity_detail_CountKernels_cuh

#include "cudaintensity/detail/Packs.cuh"
#include "cudaintensity/detail/Sampling.h"

/** \file
 * One counting kernel, over three kinds of counters. Pixels, mask and rule are its parameters. */

namespace cudaintensity::detail
{

/** One block fills a multiprocessor's shared memory, so it needs all the threads that it can have. */
constexpr unsigned int CountThreads = 1024;

/** The histogram in GPU memory, to which each block adds its own counters. They have 32 bits if `narrow`, else 64. */
struct BinTotals
{
  void *       counts;
  bool         narrow;
  unsigned int bins;

  __device__ void
  Add(unsigned int bin, std::uint64_t count) const
  {
    if (count == 0 || bin >= bins)
    {
      return;
    }
    if (narrow)
    {
      atomicAdd(static_cast<unsigned int *>(counts) + bin, static_cast<unsigned int>(count));
    }
    else
    {
      atomicAdd(static_cast<unsigned long long *>(counts) + bin, count);
    }
  }
};

__device__ inline unsigned int *
SharedWords()
{
  extern __shared__ unsigned int words[];
  return words;
}

/** Returns the first word's address. The shuffle keeps the compiler from working it out again for every pixel. */
__device__ inline unsigned int
ClearSharedWords(unsigned int count)
{
  for (unsigned int i = threadIdx.x; i < count; i += CountThreads)
  {
    SharedWords()[i] = 0;
  }
  __syncthreads();
  return __shfl_sync(~0U, static_cast<unsigned int>(__cvta_generic_to_shared(SharedWords())), 0);
}

__device__ inline unsigned int
AddShared(unsigned int address, unsigned int value)
{
  return atomicAdd(static_cast<unsigned int *>(__cvta_shared_to_generic(address)), value);
}

/** 32-bit counters in shared memory, in as many columns as fit: with one for each lane, no two lanes share a bank.
 * Bins that do not fit even in one column are split into slices, one for each row of blocks. The rows read the same
 * pixels at about the same time, so all but the first find them in the L2 cache. */
struct ColumnCounters
{
  /** In each slice. One more row of counters takes the other pixels, which spares the loop a branch. */
  unsigned int bins;
  unsigned int columns;
  /** The address of the thread's column. */
  unsigned int column = 0;

  [[nodiscard]] __host__ __device__ unsigned int
  Words() const
  {
    return (bins + 1) * columns;
  }

  template <typename TBinOf>
  __device__ void
  Begin(const TBinOf &, unsigned int)
  {
    column = ClearSharedWords(Words()) + 4 * (threadIdx.x & (columns - 1));
  }

  __device__ void
  Count(unsigned int bin, const BinTotals &) const
  {
    AddShared(column + min(bin - blockIdx.y * bins, bins) * (4 * columns), 1);
  }

  __device__ void
  End(const BinTotals & totals) const
  {
    __syncthreads();
    for (unsigned int bin = threadIdx.x; bin < bins; bin += CountThreads)
    {
      unsigned int sum = 0;
      for (unsigned int i = 0; i < columns; ++i)
      {
        sum += SharedWords()[bin * columns + ((i + bin) & (columns - 1))];
      }
      totals.Add(blockIdx.y * bins + bin, sum);
    }
  }
};

/** 65,536 counters in 226 KiB. Three quarters have 32 bits. The quarter that a sample finds rarest has 16, because
 * those are slower: they must be read back, so that their overflows can be passed on. */
struct PackedCounters
{
  static constexpr unsigned int Bins = 1 << 16;
  static constexpr unsigned int Quarter = Bins / 4;
  static constexpr unsigned int Wide = 3 * Quarter;
  /** A word of padding after every 128 wide counters spreads 12-bit values in 16-bit pixels over all the banks. */
  static constexpr unsigned int FirstNarrow = Wide + Wide / 128 + 1;
  static constexpr unsigned int Words = FirstNarrow + Quarter / 2;

  /** A bin's slot is the bin with these bits flipped, which puts the rarest quarter last. */
  unsigned int flip = 0;
  unsigned int address = 0;

  template <typename TBinOf>
  __device__ void
  Begin(const TBinOf & binOf, unsigned int count)
  {
    const unsigned int sample = binOf(SamplePlace(threadIdx.x, count));
    int                fewest = CountThreads;
    for (unsigned int quarter = 0; quarter < 4; ++quarter)
    {
      if (const int hits = __syncthreads_count(sample / Quarter == quarter); hits <= fewest)
      {
        fewest = hits;
        flip = (quarter ^ 3) * Quarter;
      }
    }
    address = ClearSharedWords(Words);
  }

  __device__ void
  Count(unsigned int bin, const BinTotals & totals) const
  {
    const unsigned int slot = bin ^ flip;
    AddShared(address + 4 * WideWord(min(slot, Wide)), 1); // The spare word saves a branch.
    if (slot - Wide >= Quarter)
    {
      return;
    }
    const unsigned int shift = slot % 2 * 16;
    const unsigned int before = AddShared(address + 4 * NarrowWord(slot), 1U << shift);
    if ((before >> shift & 0xFFFF) == 0xFFFF)
    {
      PassOnOverflow(bin, before, totals);
    }
  }

  __device__ void
  End(const BinTotals & totals) const
  {
    __syncthreads();
    for (unsigned int slot = threadIdx.x; slot < Bins; slot += CountThreads)
    {
      totals.Add(slot ^ flip,
                 slot < Wide ? SharedWords()[WideWord(slot)]
                             : SharedWords()[NarrowWord(slot)] >> (slot % 2 * 16) & 0xFFFF);
    }
  }

private:
  __device__ static unsigned int
  WideWord(unsigned int slot)
  {
    return slot + slot / 128;
  }

  __device__ static unsigned int
  NarrowWord(unsigned int slot)
  {
    return FirstNarrow - Wide / 2 + slot / 2;
  }

  /** A low half carries into its neighbour, which is then one too high, or has overflowed in its turn. */
  __device__ __noinline__ static void
  PassOnOverflow(unsigned int bin, unsigned int before, BinTotals totals)
  {
    totals.Add(bin, 0x10000);
    if (bin % 2 == 0)
    {
      totals.Add(bin + 1, before == 0xFFFFFFFF ? 0xFFFF : ~std::uint64_t{ 0 });
    }
  }
};

/** For more bins than that: the totals themselves. A thread saves up a run of equal bins, as in a background. */
struct GlobalCounters
{
  unsigned int last = 0;
  unsigned int run = 0;

  template <typename TBinOf>
  __device__ void
  Begin(const TBinOf &, unsigned int) const
  {}

  __device__ void
  Count(unsigned int bin, const BinTotals & totals)
  {
    if (bin != last)
    {
      End(totals);
      last = bin;
      run = 0;
    }
    ++run;
  }

  __device__ void
  End(const BinTotals & totals) const
  {
    totals.Add(last, run);
  }
};

/** Counts each selected pixel in the bin that `rule` gives it. One block on each multiprocessor loops over the pixels,
 * so that it clears its counters and adds them to the totals only once. */
template <typename TPixels, typename TRule, typename TCounters>
__global__ void
__launch_bounds__(CountThreads)
  CountKernel(TPixels pixels, ByteMask mask, unsigned int count, TRule rule, TCounters counters, BinTotals totals)
{
  counters.Begin([&](unsigned int i) -> unsigned int { return rule(pixels[i]); }, count);
  VisitPixels(pixels, mask, count, [&](const auto & pixel, bool selected) {
    counters.Count(selected ? rule(pixel) : ~0U, totals);
  });
  counters.End(totals);
}

/** Queues the kernel with the fastest counters that fit the device. */
template <typename TPixels, typename TRule>
void
CountOnDevice(const Chunk & chunk, TPixels pixels, const TRule & rule, const BinTotals & totals)
{
  constexpr unsigned int mostSlices = 8;
  constexpr unsigned int leastPixelsPerBlock = 16 * CountThreads;

  const DeviceProperties & device = *chunk.device;
  const auto               launch = [&](auto counters, unsigned int words, unsigned int slices) {
    // A block must count enough pixels to repay clearing its counters and adding them up.
    const unsigned int blocks = std::min(BlocksFor(chunk.count, std::max(leastPixelsPerBlock, words)),
                                         std::max(device.multiprocessors / slices, 1U));
    Launch(CountKernel<TPixels, TRule, decltype(counters)>,
           { dim3(blocks, slices), CountThreads, words * sizeof(unsigned int), device.sharedMemory },
           chunk.stream,
           pixels,
           chunk.mask,
           static_cast<unsigned int>(chunk.count),
           rule,
           counters,
           totals);
  };

  const auto         room = static_cast<unsigned int>(device.sharedMemory / sizeof(unsigned int));
  const unsigned int slices = BlocksFor(totals.bins, room - 1);
  if (slices > 1 && totals.bins <= PackedCounters::Bins && PackedCounters::Words <= room)
  {
    launch(PackedCounters{}, PackedCounters::Words, 1);
  }
  else if (slices <= mostSlices)
  {
    // Shared memory comes out of the L1 cache, which loads in flight need too, so columns get no more than half.
    ColumnCounters counters{ BlocksFor(totals.bins, slices), WarpSize };
    while (counters.columns > 1 && counters.Words() > room / 2)
    {
      counters.columns /= 2;
    }
    launch(counters, counters.Words(), slices);
  }
  else
  {
    launch(GlobalCounters{}, 0, 1);
  }
}

} // namespace cudaintensity::detail

#endif
