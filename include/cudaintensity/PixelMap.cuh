#ifndef cudaintensity_PixelMap_cuh
#define cudaintensity_PixelMap_cuh

#include "cudaintensity/Maps.h"
#include "cudaintensity/detail/Arguments.h"
#include "cudaintensity/detail/Vectorized.h"
#ifdef __CUDACC__
#  include "cudaintensity/detail/MapKernel.cuh"
#endif

#include <algorithm>
#include <cstring>

namespace cudaintensity
{
namespace detail
{

/** Results go through a small buffer, which cannot overlap the inputs, so that the loop vectorizes even in place. */
template <typename TOutput, typename TFunctor, typename... TColumns>
void
MapOnHost(const Chunk & chunk, const TOutput outside, const TFunctor functor, const TColumns... columns)
{
  constexpr std::size_t block = 512;
  TOutput               results[block];
  const ByteMask        mask = chunk.mask;
  for (std::size_t first = 0; first < chunk.count; first += block)
  {
    const std::size_t count = std::min(block, chunk.count - first);
    for (std::size_t i = 0; i < count; ++i)
    {
      results[i] = static_cast<TOutput>(functor(columns[first + i]...));
    }
    if (mask.bytes != nullptr)
    {
      for (std::size_t i = 0; i < count; ++i)
      {
        results[i] = mask.Selects(mask.bytes[first + i]) ? results[i] : outside;
      }
    }
    std::copy_n(results, count, static_cast<TOutput *>(chunk.output) + first);
  }
}

template <typename TOutput>
TOutput
OutsideOf(const Chunk & chunk)
{
  static_assert(sizeof(TOutput) <= sizeof(chunk.outside), "a map's result is a scalar");
  TOutput outside;
  std::memcpy(&outside, &chunk.outside, sizeof(outside));
  return outside;
}

} // namespace detail

/** Compiles `TOutput functor(TInputs)` for both executors. Mark its `operator() const` with CUDAINTENSITY_RULE.
 * The functor is copied to the GPU byte for byte. Any compiler but nvcc gives the host executor alone.
 * \tparam TInputs A pixel type, or a list of Inputs.
 * \param functor The rule.
 * \param table The entries, if the functor takes a Table. */
template <typename TInputs, typename TOutput, typename TFunctor, typename... TEntry>
PixelMap
MakePixelMap(const TFunctor & functor, std::vector<TEntry>... table)
{
  static_assert(std::is_trivially_copyable_v<TFunctor>, "the functor is copied to the GPU byte for byte");
  using Arguments = detail::Arguments<TInputs>;
  PixelMap map{ Arguments::Declare(std::move(table)...), FormatOf<TOutput>() };
  map.host = [functor](const Chunk & chunk) {
    Arguments::WithColumns(chunk, [&](auto... columns) {
      detail::Vectorized([&] { detail::MapOnHost(chunk, detail::OutsideOf<TOutput>(chunk), functor, columns...); });
    });
  };
#ifdef __CUDACC__
  map.gpu = [functor](const Chunk & chunk) {
    Arguments::WithColumns(chunk, [&](auto... columns) {
      detail::MapOnDevice(chunk, detail::OutsideOf<TOutput>(chunk), functor, columns...);
    });
  };
#endif
  return map;
}

} // namespace cudaintensity

#endif
