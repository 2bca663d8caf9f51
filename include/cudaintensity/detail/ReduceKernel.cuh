#ifndef cudaintensity_detail_ReduceKernel_cuh
#define cudaintensity_detail_ReduceKernel_cuh

#include "cudaintensity/detail/Packs.cuh"
#include "cudaintensity/detail/ReduceRule.h"

#include <cub/block/block_reduce.cuh>

namespace cudaintensity::detail
{

constexpr unsigned int ReduceThreads = 512;
/** For each multiprocessor. Two keep 64 KiB in flight, and fit on every GPU, but leave a thread only 64 registers. */
template <typename TRule>
constexpr unsigned int ReduceBlocks = sizeof(typename TRule::Accumulator) <= 64 ? 2 : 1;

/** A column of the pixels' own numbers. */
struct Numbering
{
  __device__ unsigned int
  operator[](unsigned int i) const
  {
    return i;
  }
};

/** Calls `visit(selected, arguments...)` for each pixel. A single input is read in packs. */
template <typename TVisit, typename... TColumns>
__device__ void
VisitRows(ByteMask mask, unsigned int count, TVisit && visit, TColumns... columns)
{
  if constexpr (sizeof...(columns) == 1)
  {
    VisitPixels(columns..., mask, count, [&](const auto & pixel, bool selected) { visit(selected, pixel); });
  }
  else
  {
    VisitPixels(Numbering{}, mask, count, [&](unsigned int i, bool selected) { visit(selected, columns[i]...); });
  }
}

/** The greatest of the block's values, in every thread. */
__device__ inline unsigned int
GreatestInBlock(unsigned int value)
{
  __shared__ unsigned int greatest;
  const unsigned int      found = cub::BlockReduce<unsigned int, ReduceThreads>().Reduce(
    value, [](unsigned int a, unsigned int b) { return max(a, b); });
  if (threadIdx.x == 0)
  {
    greatest = found;
  }
  __syncthreads();
  return greatest;
}

/** Makes the compiler finish computing `value` here. Left alone, it puts off the arithmetic of several packs, and then
 * runs out of registers for their pixels. */
template <typename T>
__device__ void
Settle(T & value)
{
  unsigned int words[(sizeof(T) + 3) / 4]{};
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned int & word : words)
  {
    asm volatile("" : "+r"(word));
  }
  memcpy(&value, words, sizeof(T));
}

/** Accumulates the pixels with a rule that has Gauge. Each thread samples one pixel.
 *
 * A call to Spill in the main loop would push the accumulator out of registers, so each thread only keeps such pixels
 * in a short queue. They are spilt afterwards, into shared memory, where atomics are cheap. A thread whose queue has
 * overflowed reads its pixels again. */
template <typename TRule, typename TPixel>
__device__ typename TRule::Accumulator
AccumulateGauged(ByteMask mask, unsigned int count, const TRule & rule, Totals totals, const TPixel * pixels)
{
  constexpr unsigned int room = 32 / sizeof(TPixel);
  __shared__ TPixel      queues[room][ReduceThreads];
  __shared__ std::uint64_t spilt[TRule::Words];
  for (unsigned int word = threadIdx.x; word < TRule::Words; word += ReduceThreads)
  {
    spilt[word] = 0;
  }
  const unsigned int sample = SamplePlace(threadIdx.x, count);
  const bool         counts = mask.bytes == nullptr || mask.Selects(mask.bytes[sample]);
  const unsigned int gauge = counts ? rule.Gauge(pixels[sample]) : 0;
  auto               accumulator = rule.Start(ChooseGauge(
    TRule::Reach,
    [gauge](unsigned int top) { return GreatestInBlock(gauge <= top ? gauge : 0); },
    [gauge](unsigned int top) -> unsigned int { return __syncthreads_count(gauge > 0 && gauge <= top); }));
  unsigned int       queued = 0;
  const auto         queueIfSpilt = [&](TPixel pixel, bool selected) {
    if (auto unused = accumulator; rule(unused, selected, pixel))
    {
      queues[queued++ % room][threadIdx.x] = pixel;
    }
  };
  const auto spillQueue = [&] {
#pragma unroll 1
    for (; queued > 0; --queued)
    {
      rule.Spill(Totals{ spilt }, queues[queued - 1][threadIdx.x]);
    }
  };
  VisitPacks(pixels, mask, count, [&](const auto & each) {
    bool spills = false;
    each([&](TPixel pixel, bool selected) { spills |= rule(accumulator, selected, pixel); });
    Settle(accumulator);
    if (__builtin_expect(spills, false))
    {
      each(queueIfSpilt);
    }
  });
  if (queued > room)
  {
    queued = 0;
    VisitPacks(pixels, mask, count, [&](const auto & each) {
      each(queueIfSpilt);
      spillQueue();
    });
  }
  spillQueue();
  __syncthreads();
  for (unsigned int word = threadIdx.x; word < TRule::Words; word += ReduceThreads)
  {
    totals.Merge(word, spilt[word], TRule::Raised);
  }
  return accumulator;
}

/** Accumulates every pixel in one read. Each thread keeps an accumulator in registers, and few blocks loop over the
 * pixels, so there are few atomics: one flush for each block, or with groups one for each run that a thread meets. */
template <typename TRule, typename... TColumns>
__global__ void
__launch_bounds__(ReduceThreads, ReduceBlocks<TRule>)
  ReduceKernel(ByteMask mask, unsigned int count, TRule rule, Totals totals, std::size_t groups, TColumns... columns)
{
  using Accumulator = typename TRule::Accumulator;
  if constexpr (IsGrouped<TRule>)
  {
    Runs<TRule> runs{ totals, groups };
    const auto  visit = [&](bool selected, const auto &... arguments) {
      if (selected)
      {
        runs.Take(rule, arguments...);
      }
    };
    VisitRows(mask, count, visit, columns...);
    runs.Flush(rule);
  }
  else
  {
    Accumulator own{};
    if constexpr (IsGauged<TRule>)
    {
      own = AccumulateGauged(mask, count, rule, totals, columns...);
    }
    else
    {
      VisitRows(
        mask, count, [&](bool selected, const auto &... arguments) { rule(own, selected, arguments...); }, columns...);
    }
    const Accumulator all = cub::BlockReduce<Accumulator, ReduceThreads>().Reduce(
      own, [](const Accumulator & a, const Accumulator & b) { return TRule::Merge(a, b); });
    if (threadIdx.x == 0)
    {
      rule.Flush(all, totals);
    }
  }
}

template <typename TRule, typename TColumn, typename... TColumns>
void
ReduceOnDevice(const Chunk & chunk,
               const TRule & rule,
               Totals        totals,
               std::size_t   groups,
               TColumn       first,
               TColumns... others)
{
  // Blocks come in whole waves. Each may get two tiles more than its even share of the pixels.
  constexpr unsigned int tile = ReduceThreads * PacksInFlight * PackSize<std::remove_pointer_t<TColumn>>;
  constexpr std::size_t  share = TRule::Overflows ? AccumulatorCapacity - 2 * tile : ~0U;
  const unsigned int     wave = chunk.device->multiprocessors * ReduceBlocks<TRule>;
  if (chunk.count > 0)
  {
    Launch(ReduceKernel<TRule, TColumn, TColumns...>,
           { std::min(BlocksFor(chunk.count, tile), wave * BlocksFor(chunk.count, wave * share)), ReduceThreads },
           chunk.stream,
           chunk.mask,
           static_cast<unsigned int>(chunk.count),
           rule,
           totals,
           groups,
           first,
           others...);
  }
}

} // namespace cudaintensity::detail

#endif
