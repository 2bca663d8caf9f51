#ifndef cudaintensity_Loops_cuh
#define cudaintensity_Loops_cuh

#include "cudaintensity/Tiles.h"
#include "cudaintensity/detail/Vectorized.h"
#include "passes/Columns.cuh"
#include "runtime/Threads.h"
#ifdef __CUDACC__
#  include "cudaintensity/detail/Launch.cuh"
#endif

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

/** \file
 * Parallel loops for a rule that has many steps, so that it can be written once for both executors. Columns.cuh says
 * what a loop's body is. */

namespace cudaintensity
{

/** What one item of a Count loop may add to a counter, in all. */
constexpr std::uint32_t MostForOneItem = 1U << 25;

/** Memory that a rule takes as it goes, where its tile is. It lasts as long as this does. */
class LoopMemory
{
public:
  explicit LoopMemory(const Tile & tile)
    : m_Owner(tile.location.device)
  {}

  /** Room for `count` values, which are not cleared. Throws TileTooLarge if a GPU has none. */
  template <typename T>
  T *
  Take(std::size_t count)
  {
    const std::size_t bytes = count * sizeof(T);
    if (!m_Blocks.emplace_back(m_Owner == Location::Host ? Allocate(m_Owner, bytes) : TryAllocate(m_Owner, bytes)))
    {
      throw TileTooLarge{ bytes };
    }
    return static_cast<T *>(m_Blocks.back().get());
  }

protected:
  [[nodiscard]] bool
  HasTaken() const
  {
    return !m_Blocks.empty();
  }

private:
  int                                m_Owner;
  std::vector<std::shared_ptr<void>> m_Blocks{};
};

/** Runs each loop on the host's threads, before it returns. */
class HostLoops : public LoopMemory
{
public:
  static constexpr bool OnGpu = false;

  explicit HostLoops(const Tile & tile)
    : LoopMemory(tile)
    , m_Threads(tile.threads)
  {}

  /** Each worker adds a fixed cost and divides the rest, so the best number grows as the square root of the work. */
  [[nodiscard]] unsigned int
  WorkersFor(std::size_t work) const
  {
    constexpr double costOfWorker = 2048;
    return static_cast<unsigned int>(
      std::clamp<double>(std::sqrt(static_cast<double>(work) / costOfWorker), 1, m_Threads));
  }

  /** Runs `body` for each item. `work` is roughly how many values the whole loop reads. */
  template <typename TBody>
  void
  Each(std::size_t items, std::size_t work, const TBody & body) const
  {
    Share(items, WorkersFor(work), [&](unsigned int, unsigned int item) { body.Run(item, Columns<ItemWidth>{}); });
  }

  /** As Each, but the body is also given a number below `workers`. On the host no two calls have the same one at once,
   * and on a GPU it is 0. */
  template <typename TBody>
  void
  EachBy(std::size_t items, unsigned int workers, const TBody & body) const
  {
    Share(
      items, workers, [&](unsigned int worker, unsigned int item) { body.Run(item, Columns<ItemWidth>{}, worker); });
  }

  /** As Each, but the body is also given `add(counter, amount)`. The counters must start at zero. */
  template <typename TBody>
  void
  Count(std::size_t items, std::size_t work, std::uint64_t * counters, std::size_t size, const TBody & body) const
  {
    const std::size_t          stride = size + 16; // No cache line holds two workers' counters.
    std::vector<std::uint64_t> own(stride * WorkersFor(work));
    Share(items, WorkersFor(work), [&](unsigned int worker, unsigned int item) {
      body.Run(item, Columns<ItemWidth>{}, Adder{ &own[worker * stride] });
    });
    for (std::size_t first = 0; first < own.size(); first += stride)
    {
      std::transform(counters, counters + size, &own[first], counters, std::plus<>());
    }
  }

  /** Waits for the loops so far, and lets the host read some of the executor's memory, until the next Read. */
  template <typename T>
  const T *
  Read(const T * values, std::size_t)
  {
    return values;
  }

  /** Copies `values` to the executor's memory. */
  template <typename T>
  void
  Write(T * to, const std::vector<T> & values) const
  {
    std::copy(values.begin(), values.end(), to);
  }

  /** Sets every byte of some values. */
  template <typename T>
  void
  Fill(T * values, std::size_t count, std::uint8_t byte = 0) const
  {
    std::memset(values, byte, count * sizeof(T));
  }

private:
  struct Adder
  {
    std::uint64_t * counters;

    CUDAINTENSITY_RULE void
    operator()(unsigned int counter, std::uint32_t amount) const
    {
      counters[counter] += amount;
    }
  };

  template <typename TRun>
  void
  Share(std::size_t items, unsigned int workers, const TRun & run) const
  {
    const std::size_t step = std::max<std::size_t>(items / (std::size_t{ 8 } * workers), 1);
    ShareTasks(PartsOf(items, step), workers, {}, [&](unsigned int worker, const NextTask & next) {
      for (std::size_t task = 0; next(task);)
      {
        detail::Vectorized([&] {
          for (std::size_t item = task * step; item < std::min((task + 1) * step, items); ++item)
          {
            run(worker, static_cast<unsigned int>(item));
          }
        });
      }
    });
  }

  unsigned int m_Threads;
};

#ifdef __CUDACC__

/** The warps in a block. Small blocks spread a short loop over all the multiprocessors. */
constexpr unsigned int LoopWarps = 4;

template <typename TBody, typename... TWorker>
__global__ void
__launch_bounds__(LoopWarps * ItemWidth) EachKernel(unsigned int items, TBody body)
{
  if (const unsigned int item = blockIdx.x * LoopWarps + threadIdx.x / ItemWidth; item < items)
  {
    body.Run(item, Columns<1>{ threadIdx.x % ItemWidth }, TWorker{}...);
  }
}

/** Each warp takes `turns` items, far apart, so that all blocks have about the same work. A block counts in shared
 * memory, and then adds its counts to the totals. Counters from `shared` on go straight to the totals. */
template <typename TBody>
__global__ void
__launch_bounds__(LoopWarps * ItemWidth)
  CountKernel(unsigned int items, unsigned long long * totals, unsigned int shared, TBody body)
{
  extern __shared__ std::uint32_t own[];
  for (unsigned int counter = threadIdx.x; counter < shared; counter += blockDim.x)
  {
    own[counter] = 0;
  }
  __syncthreads();
  const auto add = [=](unsigned int counter, std::uint32_t amount) {
    counter < shared ? void(atomicAdd(&own[counter], amount)) : void(atomicAdd(&totals[counter], amount));
  };
  for (unsigned int item = blockIdx.x * LoopWarps + threadIdx.x / ItemWidth; item < items;
       item += gridDim.x * LoopWarps)
  {
    body.Run(item, Columns<1>{ threadIdx.x % ItemWidth }, add);
  }
  __syncthreads();
  for (unsigned int counter = threadIdx.x; counter < shared; counter += blockDim.x)
  {
    if (own[counter] != 0)
    {
      atomicAdd(&totals[counter], own[counter]);
    }
  }
}

/** As HostLoops, but it queues a kernel for each loop. Only Read waits. */
class GpuLoops : public LoopMemory
{
public:
  static constexpr bool OnGpu = true;

  explicit GpuLoops(const Tile & tile)
    : LoopMemory(tile)
    , m_Stream(static_cast<cudaStream_t>(tile.stream))
    , m_Device(*tile.device)
  {}

  GpuLoops(const GpuLoops &) = delete;
  GpuLoops &
  operator=(const GpuLoops &) = delete;

  /** Kernels must not outlive their memory. If one has failed, the pass's own wait reports it. */
  ~GpuLoops()
  {
    if (HasTaken())
    {
      cudaStreamSynchronize(m_Stream);
    }
  }

  [[nodiscard]] cudaStream_t
  GetStream() const
  {
    return m_Stream;
  }

  [[nodiscard]] unsigned int
  WorkersFor(std::size_t) const
  {
    return 1;
  }

  template <typename TBody>
  void
  Each(std::size_t items, std::size_t, const TBody & body) const
  {
    Queue(EachKernel<TBody>, items, body);
  }

  template <typename TBody>
  void
  EachBy(std::size_t items, unsigned int, const TBody & body) const
  {
    Queue(EachKernel<TBody, unsigned int>, items, body);
  }

  template <typename TBody>
  void
  Count(std::size_t items, std::size_t, std::uint64_t * counters, std::size_t size, const TBody & body) const
  {
    // Few blocks make few global atomics, but a block must take too few items for its 32-bit counters to overflow.
    constexpr std::size_t mostItems = ~0U / MostForOneItem / LoopWarps * LoopWarps;
    const unsigned int    blocks = std::clamp(
      8 * m_Device.multiprocessors, detail::BlocksFor(items, mostItems), detail::BlocksFor(items, LoopWarps));
    const std::size_t shared = std::min({ size, m_Device.sharedMemory / sizeof(std::uint32_t), std::size_t{ 4096 } });
    detail::Launch(CountKernel<TBody>,
                   { blocks, LoopWarps * ItemWidth, shared * sizeof(std::uint32_t) },
                   m_Stream,
                   static_cast<unsigned int>(items),
                   reinterpret_cast<unsigned long long *>(counters),
                   static_cast<unsigned int>(shared),
                   body);
  }

  template <typename T>
  const T *
  Read(const T * values, std::size_t count)
  {
    if (count * sizeof(T) > m_ReadBytes)
    {
      m_Read = Allocate(Location::Host, m_ReadBytes = count * sizeof(T));
    }
    Copy(m_Read.get(), values, count * sizeof(T), cudaMemcpyDeviceToHost);
    detail::Check(cudaStreamSynchronize(m_Stream), "waiting for kernels");
    return static_cast<const T *>(m_Read.get());
  }

  /** Runs one of CUB's algorithms, `run(scratch, bytes)`, which with no scratch only says how much it needs. */
  template <typename TRun>
  void
  WithScratch(const char * what, const TRun & run)
  {
    std::size_t bytes = 0;
    detail::Check(run(nullptr, bytes), what);
    detail::Check(run(Take<std::byte>(bytes), bytes), what);
  }

  /** CUDA has staged pageable memory by the time that it returns, so `values` may then change. */
  template <typename T>
  void
  Write(T * to, const std::vector<T> & values) const
  {
    Copy(to, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  }

  template <typename T>
  void
  Fill(T * values, std::size_t count, std::uint8_t byte = 0) const
  {
    detail::Check(cudaMemsetAsync(values, byte, count * sizeof(T), m_Stream), "filling memory");
  }

private:
  template <typename TBody>
  void
  Queue(void (*kernel)(unsigned int, TBody), std::size_t items, const TBody & body) const
  {
    detail::Launch(kernel,
                   { detail::BlocksFor(items, LoopWarps), LoopWarps * ItemWidth },
                   m_Stream,
                   static_cast<unsigned int>(items),
                   body);
  }

  void
  Copy(void * to, const void * from, std::size_t bytes, cudaMemcpyKind kind) const
  {
    detail::Check(cudaMemcpyAsync(to, from, bytes, kind, m_Stream), "copying");
  }

  cudaStream_t             m_Stream;
  const DeviceProperties & m_Device;
  std::shared_ptr<void>    m_Read{};
  std::size_t              m_ReadBytes = 0;
};

#endif

/** Calls `step(i)` for each `i` below `count`. An item is `turns` times 32 of them. */
template <typename TStep>
struct Elementwise
{
  std::size_t  count;
  unsigned int turns;
  TStep        step;

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns) const
  {
    const std::size_t first = std::size_t{ item } * turns * ItemWidth;
    const std::size_t end = first + turns * ItemWidth < count ? first + turns * ItemWidth : count;
    CUDAINTENSITY_UNROLL_ON_GPU(1)
    for (std::size_t i = first + columns.first; i < end; i += ItemWidth / VCount)
    {
      step(i);
    }
  }
};

/** A loop whose body is `step(i)`, for each `i` below `count`. A GPU gives each its own thread, unless they are so many
 * that starting the blocks would take longer than the steps. */
template <typename TLoops, typename TStep>
void
ForEach(const TLoops & loops, std::size_t count, const TStep & step)
{
  const unsigned int turns = count >> 23 > 0 ? 2 : 1;
  loops.Each(PartsOf(count, turns * ItemWidth), 4 * count, Elementwise<TStep>{ count, turns, step });
}

/** A copy of `values` in the executor's memory. */
template <typename TLoops, typename T>
const T *
Share(TLoops & loops, const std::vector<T> & values)
{
  T * copy = loops.template Take<T>(values.size());
  loops.Write(copy, values);
  return copy;
}

/** The rule that calls `run(loops, tile)` with each executor's loops. It takes scalar pixels of `input`. */
template <typename TRun>
TileRule
MakeLoopRule(PixelType input, PixelType result, const TRun & run)
{
  TileRule rule{ { { { SizeOf(input), input } } }, { SizeOf(result), result } };
  rule.host = [run](const Tile & tile) {
    HostLoops loops(tile);
    run(loops, tile);
  };
#ifdef __CUDACC__
  rule.gpu = [run](const Tile & tile) {
    GpuLoops loops(tile);
    run(loops, tile);
  };
#endif
  return rule;
}

} // namespace cudaintensity

#endif
