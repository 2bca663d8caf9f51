#ifndef cudaintensity_detail_MapKernel_cuh
#define cudaintensity_detail_MapKernel_cuh

#include "cudaintensity/detail/Packs.cuh"

namespace cudaintensity::detail
{

constexpr unsigned int MapThreads = 256;
constexpr unsigned int MapPacksPerThread = 2;

/** The wider type fills a pack, so that a warp's loads and its stores are both adjacent. */
template <typename TInput, typename TOutput>
constexpr unsigned int MapPackSize = PackSize<TInput> < PackSize<TOutput> ? PackSize<TInput> : PackSize<TOutput>;

/** One thread's packs of a tile. The last tile, and unaligned memory, are read a value at a time. */
template <typename T, unsigned int VSize>
__device__ void
LoadTile(Pack<T, VSize> (&packs)[MapPacksPerThread], const T * values, unsigned int first, unsigned int count)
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
      packs[p] = Pack<T, VSize>::LoadEach(values, first + p * stride, count - 1);
    }
  }
}

/** Each block maps one tile: the hardware's scheduler balances the load better than a loop would. The tiles go from
 * last to first, since a pass of statistics leaves the last in the L2 cache. A thread writes only pixels that it has
 * read, so the output may be the input. */
template <typename TInput, typename TOutput, typename TFunctor>
__global__ void
__launch_bounds__(MapThreads)
  MapKernel(const TInput * input, const std::uint8_t * mask, TOutput * output, unsigned int count, TFunctor functor)
{
  constexpr unsigned int size = MapPackSize<TInput, TOutput>;
  unsigned int           first = ((gridDim.x - 1 - blockIdx.x) * MapPacksPerThread * MapThreads + threadIdx.x) * size;
  if (first >= count)
  {
    return;
  }
  Pack<TInput, size>       values[MapPacksPerThread];
  Pack<std::uint8_t, size> bytes[MapPacksPerThread];
  LoadTile(values, input, first, count);
  if (mask != nullptr)
  {
    LoadTile(bytes, mask, first, count);
  }
#pragma unroll
  for (unsigned int p = 0; p < MapPacksPerThread; ++p, first += MapThreads * size)
  {
    TOutput results[size];
#pragma unroll
    for (unsigned int i = 0; i < size; ++i)
    {
      results[i] = static_cast<TOutput>(functor(values[p][i]));
    }
    if (mask != nullptr)
    {
#pragma unroll
      for (unsigned int i = 0; i < size; ++i)
      {
        results[i] = bytes[p][i] != 0 ? results[i] : TOutput{};
      }
    }
    Pack<TOutput, size> pack{};
    if (pack.IsAligned(output) && first + size <= count)
    {
#pragma unroll
      for (unsigned int i = 0; i < size; ++i)
      {
        pack.Set(i, results[i]);
      }
      pack.Store(output + first);
    }
    else
    {
#pragma unroll
      for (unsigned int i = 0; i < size; ++i)
      {
        if (first + i < count)
        {
          output[first + i] = results[i];
        }
      }
    }
  }
}

template <typename TInput, typename TOutput, typename TFunctor>
void
MapOnDevice(const Chunk & chunk, const TFunctor & functor)
{
  Launch(MapKernel<TInput, TOutput, TFunctor>,
         { BlocksFor(chunk.count, MapThreads * MapPacksPerThread * MapPackSize<TInput, TOutput>), MapThreads },
         chunk.stream,
         static_cast<const TInput *>(chunk.input),
         chunk.mask.bytes,
         static_cast<TOutput *>(chunk.output),
         static_cast<unsigned int>(chunk.count),
         functor);
}

} // namespace cudaintensity::detail

#endif
