#ifndef cudaintensity_detail_MapKernel_cuh
#define cudaintensity_detail_MapKernel_cuh

#include "cudaintensity/detail/Packs.cuh"

namespace cudaintensity::detail
{

constexpr unsigned int MapThreads = 256;
constexpr unsigned int MapPacksPerThread = 2;

/** The pixels in each of a thread's packs. The widest type fills a 16-byte load, so that all of a warp's loads and
 * stores are adjacent. */
template <typename TOutput, typename... TColumns>
constexpr unsigned int MapPackSize =
  std::min({ PackSize<TOutput>, (std::is_pointer_v<TColumns> ? PackSize<std::remove_pointer_t<TColumns>> : 16U)... });

/** One thread's part of a column that is computed, not loaded. `At(p, i)` is for pixel `i` of its pack `p`. */
template <typename TColumn, unsigned int VSize>
struct Share
{
  TColumn      column;
  unsigned int first;
  unsigned int last;

  __device__
  Share(TColumn whole, unsigned int start, unsigned int count)
    : column(whole)
    , first(start)
    , last(count - 1)
  {}

  __device__ auto
  At(unsigned int p, unsigned int i) const
  {
    return column[min(first + p * MapThreads * VSize + i, last)];
  }
};

/** One thread's packs of an input. The last tile, and unaligned memory, are read a value at a time. Beyond the end it
 * repeats the thread's first pixel, which no other thread overwrites. */
template <typename T, unsigned int VSize>
struct Share<const T *, VSize>
{
  Pack<T, VSize> packs[MapPacksPerThread];

  Share() = default;

  __device__
  Share(const T * values, unsigned int first, unsigned int count)
  {
    constexpr unsigned int stride = MapThreads * VSize;
    if (Pack<T, VSize>::IsAligned(values) && first + (MapPacksPerThread - 1) * stride + VSize <= count)
    {
#pragma unroll
      for (unsigned int p = 0; p < MapPacksPerThread; ++p)
      {
        packs[p] = Pack<T, VSize>::Load(values + first + p * stride);
      }
    }
    else
    {
#pragma unroll
      for (unsigned int p = 0; p < MapPacksPerThread; ++p)
      {
        packs[p] = Pack<T, VSize>::LoadEach(values, first + p * stride, count, first);
      }
    }
  }

  __device__ T
  At(unsigned int p, unsigned int i) const
  {
    return packs[p][i];
  }
};

/** Writes the results from `first` on that are below `count`: in one store, if they all are and it is aligned. */
template <typename T, unsigned int VSize>
__device__ void
StoreResults(const T (&results)[VSize], T * output, unsigned int first, unsigned int count)
{
  Pack<T, VSize> pack{};
  if (pack.IsAligned(output) && first + VSize <= count)
  {
#pragma unroll
    for (unsigned int i = 0; i < VSize; ++i)
    {
      pack.Set(i, results[i]);
    }
    pack.Store(output + first);
    return;
  }
#pragma unroll
  for (unsigned int i = 0; i < VSize; ++i)
  {
    if (first + i < count)
    {
      output[first + i] = results[i];
    }
  }
}

/** Applies `functor` to each pixel. Each block maps one tile, because the hardware's scheduler balances the load better
 * than a loop would. The tiles go from last to first, since a pass of statistics leaves the last in the L2 cache. A
 * thread writes only pixels that it has read, so the output may be an input. */
template <unsigned int VSize, typename TOutput, typename TFunctor, typename... TColumns>
__global__ void
__launch_bounds__(MapThreads)
  MapKernel(ByteMask mask, TOutput outside, TOutput * output, unsigned int count, TFunctor functor, TColumns... columns)
{
  const unsigned int first = ((gridDim.x - 1 - blockIdx.x) * MapPacksPerThread * MapThreads + threadIdx.x) * VSize;
  if (first >= count)
  {
    return;
  }
  const auto map = [&](const auto &... shares) {
    Share<const std::uint8_t *, VSize> bytes;
    if (mask.bytes != nullptr)
    {
      bytes = { mask.bytes, first, count };
    }
#pragma unroll
    for (unsigned int p = 0; p < MapPacksPerThread; ++p)
    {
      TOutput results[VSize];
#pragma unroll
      for (unsigned int i = 0; i < VSize; ++i)
      {
        results[i] = static_cast<TOutput>(functor(shares.At(p, i)...));
      }
      if (mask.bytes != nullptr)
      {
#pragma unroll
        for (unsigned int i = 0; i < VSize; ++i)
        {
          results[i] = mask.Selects(bytes.At(p, i)) ? results[i] : outside;
        }
      }
      StoreResults(results, output, first + p * MapThreads * VSize, count);
    }
  };
  map(Share<TColumns, VSize>(columns, first, count)...);
}

template <typename TOutput, typename TFunctor, typename... TColumns>
void
MapOnDevice(const Chunk & chunk, TOutput outside, const TFunctor & functor, TColumns... columns)
{
  constexpr unsigned int size = MapPackSize<TOutput, TColumns...>;
  Launch(MapKernel<size, TOutput, TFunctor, TColumns...>,
         { BlocksFor(chunk.count, MapThreads * MapPacksPerThread * size), MapThreads },
         chunk.stream,
         chunk.mask,
         outside,
         static_cast<TOutput *>(chunk.output),
         static_cast<unsigned int>(chunk.count),
         functor,
         columns...);
}

} // namespace cudaintensity::detail

#endif
