#ifndef cudaintensity_Loops_cuh
#define cudaintensity_Loops_cuh

#include "cudaintensity/Tiles.h"
#include "cudaintensity/detail/Vectorized.h"
#include "runtime/Threads.h"
#ifdef __CUDACC__
#  include "cudaintensity/detail/Launch.cuh"
#endif

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

/** \file
 * Parallel loops for a rule that has many steps, so that it can be written once for both executors.
 *
 * A loop's body handles one item, which is 32 columns wide. On a GPU a warp takes the item, and each thread one column.
 * On the host one call takes all 32, in loops that the compiler vectorizes. So a body is a struct with a member
 * template `Run(item, Columns<N>)`, which keeps its values in arrays of N. */

#ifdef __CUDA_ARCH__
#  define CUDAINTENSITY_UNROLL_ON_GPU(times) _Pragma(CUDAINTENSITY_TEXT(unroll times))
#  define CUDAINTENSITY_TEXT(words) #words
#else
#  define CUDAINTENSITY_UNROLL_ON_GPU(times)
#endif

namespace cudaintensity
{

constexpr unsigned int ItemWidth = 32;

/** The number of parts of `size` that cover `count`. */
CUDAINTENSITY_RULE std::size_t
PartsOf(std::size_t count, std::size_t size)
{
  return (count + size - 1) / size;
}

CUDAINTENSITY_RULE unsigned int
CountOnes(std::uint32_t bits)
{
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/** The place of the lowest set bit. There must be one. */
CUDAINTENSITY_RULE unsigned int
LowestOne(std::uint32_t bits)
{
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

/** The columns of an item that one call of a body handles: `first + i`, for each `i` below `VCount`. */
template <unsigned int VCount>
struct Columns
{
  unsigned int first = 0;

  /** A bit for each of the item's columns, set where `holds(i)`. Every thread of a warp must call it. */
  template <typename TTest>
  [[nodiscard]] CUDAINTENSITY_RULE std::uint32_t
                                   Where(const TTest & holds) const
  {
#ifdef __CUDA_ARCH__
    return __ballot_sync(~0U, holds(0U));
#else
    std::uint8_t flags[ItemWidth]{};
    for (unsigned int i = 0; i < VCount; ++i)
    {
      flags[i] = holds(i);
    }
    std::uint32_t bits = 0;
    for (unsigned int byte = 0; byte < ItemWidth / 8; ++byte) // The product gathers eight flags in its top byte.
    {
      std::uint64_t eight = 0;
      std::memcpy(&eight, flags + 8 * byte, 8);
      bits |= static_cast<std::uint32_t>(eight * 0x0102040810204080 >> 56) << 8 * byte;
    }
    return bits;
#endif
  }

  /** Calls `visit(i, before)` for each column whose bit is set. `before` counts the set bits below it. */
  template <typename TVisit>
  CUDAINTENSITY_RULE void
  ForEachOf(std::uint32_t bits, const TVisit & visit) const
  {
#ifdef __CUDA_ARCH__
    if ((bits >> first & 1) != 0)
    {
      visit(0U, CountOnes(bits & ((1U << first) - 1)));
    }
#else
    for (unsigned int before = 0; bits != 0; bits &= bits - 1, ++before)
    {
      visit(LowestOne(bits), before);
    }
#endif
  }

  /** Raises a word that all items share to the greatest `value(i)`. Every thread of a warp must call it. */
  template <typename TValue>
  CUDAINTENSITY_RULE void
  Raise(std::uint32_t * word, const TValue & value) const // NOLINT(readability-non-const-parameter)
  {
    std::uint32_t greatest = 0;
    for (unsigned int i = 0; i < VCount; ++i)
    {
      greatest = value(i) > greatest ? value(i) : greatest;
    }
#ifdef __CUDA_ARCH__
    for (unsigned int distance = ItemWidth / 2; distance > 0; distance /= 2)
    {
      greatest = max(greatest, __shfl_xor_sync(~0U, greatest, distance));
    }
    if (first == 0 && greatest > __ldcg(word))
    {
      atomicMax(word, greatest);
    }
#else
    std::uint32_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (greatest > seen &&
           !__atomic_compare_exchange_n(word, &seen, greatest, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    {
    }
#endif
  }
};

/** The values of `VCount` adjacent columns. A GPU's thread loads its one at once, so that it can ask for many before it
 * waits for any. The host reads them where they lie, because a copy would cost more than the arithmetic. */
template <unsigned int VCount>
class Loaded
{
public:
  CUDAINTENSITY_RULE void
  Load(const float * values)
  {
    if constexpr (VCount == 1)
    {
      m_Held = *values;
    }
    else
    {
      m_Held = values;
    }
  }

  CUDAINTENSITY_RULE float
  operator[]([[maybe_unused]] unsigned int i) const
  {
    if constexpr (VCount == 1)
    {
      return m_Held;
    }
    else
    {
      return m_Held[i];
    }
  }

private:
  std::conditional_t<VCount == 1, float, const float *> m_Held;
};

/** A number that is known when compiling. */
template <std::size_t VValue>
struct Fixed
{
  static constexpr std::size_t Value = VValue;

  CUDAINTENSITY_RULE constexpr
  operator std::size_t() const
  {
    return VValue;
  } // NOLINT(google-explicit-constructor)
};

/** Calls `use` with the lesser of `count` and `VCount`. That is usually `VCount`, which is then Fixed, so that the host
 * gets whole vectors. A GPU's thread does nothing for 0. */
template <unsigned int VCount, typename TUse>
CUDAINTENSITY_RULE void
WithCount(unsigned int count, const TUse & use)
{
  if (count >= VCount)
  {
    use(Fixed<VCount>{});
  }
  else if constexpr (VCount > 1)
  {
    use(std::size_t{ count });
  }
}

/** Calls `visit(i)` for each `i` below both `count` and `VCount`. */
template <unsigned int VCount, typename TVisit>
CUDAINTENSITY_RULE void
ForFirst(unsigned int count, const TVisit & visit)
{
  WithCount<VCount>(count, [&](auto end) {
    for (std::size_t i = 0; i < end; ++i)
    {
      visit(i);
    }
  });
}

/** ForFirst, for the inside of a loop that adds to each column's sum. GCC would otherwise swap or merge the two loops,
 * and then vectorize neither. It leaves alone a loop that has an `asm` statement. */
template <unsigned int VCount, typename TVisit>
CUDAINTENSITY_RULE void
AddToFirst(unsigned int count, const TVisit & visit)
{
#ifndef __CUDA_ARCH__
  asm volatile("");
#endif
  ForFirst<VCount>(count, visit);
}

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
    m_Read.resize(std::max(m_Read.size(), count * sizeof(T)));
    Copy(m_Read.data(), values, count * sizeof(T), cudaMemcpyDeviceToHost);
    detail::Check(cudaStreamSynchronize(m_Stream), "waiting for kernels");
    return reinterpret_cast<const T *>(m_Read.data());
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
  std::vector<std::byte>   m_Read{};
};

#endif

/** Calls `step(i)` for each column of each item, below `count`. */
template <typename TStep>
struct Elementwise
{
  std::size_t count;
  TStep       step;

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns) const
  {
    const std::size_t first = std::size_t{ item } * ItemWidth + columns.first;
    for (std::size_t i = first; i < first + VCount && i < count; ++i)
    {
      step(i);
    }
  }
};

/** A loop whose body is `step(i)`, for each `i` below `count`. A GPU gives each its own thread. */
template <typename TLoops, typename TStep>
void
ForEach(const TLoops & loops, std::size_t count, const TStep & step)
{
  loops.Each(PartsOf(count, ItemWidth), 4 * count, Elementwise<TStep>{ count, step });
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
