#ifndef cudaintensity_PixelMap_cuh
#define cudaintensity_PixelMap_cuh

#include "cudaintensity/Maps.h"
#include "cudaintensity/detail/Vectorized.h"
#ifdef __CUDACC__
#  include "cudaintensity/detail/MapKernel.cuh"
#endif

#include <algorithm>

namespace cudaintensity
{
namespace detail
{

/** Results go through a small buffer, which aliases nothing, so that the loop vectorizes even in place. */
template <typename TInput, typename TOutput, typename TFunctor>
void
MapOnHost(const Chunk & chunk, const TFunctor functor)
{
  constexpr std::size_t block = 512;
  TOutput               results[block];
  for (std::size_t first = 0; first < chunk.count; first += block)
  {
    const std::size_t count = std::min(block, chunk.count - first);
    const TInput *    input = static_cast<const TInput *>(chunk.input) + first;
    for (std::size_t i = 0; i < count; ++i)
    {
      results[i] = static_cast<TOutput>(functor(input[i]));
    }
    if (const std::uint8_t * mask = chunk.mask.bytes)
    {
      for (std::size_t i = 0; i < count; ++i)
      {
        results[i] = mask[first + i] != 0 ? results[i] : TOutput{};
      }
    }
    std::copy_n(results, count, static_cast<TOutput *>(chunk.output) + first);
  }
}

} // namespace detail

/** Compiles `TOutput functor(TInput)` for both executors. Mark its `operator() const` with CUDAINTENSITY_RULE.
 * The functor is copied to the GPU byte for byte. Any compiler but nvcc gives the host executor alone. */
template <typename TInput, typename TOutput, typename TFunctor>
PixelMap
MakePixelMap(const TFunctor & functor)
{
  static_assert(std::is_trivially_copyable_v<TFunctor>, "the functor is copied to the GPU byte for byte");
  PixelMap map{ sizeof(TInput), sizeof(TOutput) };
  map.host = [functor](const Chunk & chunk) {
    detail::Vectorized([&] { detail::MapOnHost<TInput, TOutput>(chunk, functor); });
  };
#ifdef __CUDACC__
  map.gpu = [functor](const Chunk & chunk) { detail::MapOnDevice<TInput, TOutput>(chunk, functor); };
#endif
  return map;
}

} // namespace cudaintensity

#endif
