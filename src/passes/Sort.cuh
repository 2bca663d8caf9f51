#ifndef cudaintensity_Sort_cuh
#define cudaintensity_Sort_cuh

#include "passes/Loops.cuh"
#ifdef __CUDACC__
#  include <cub/device/device_radix_sort.cuh>
#endif

#include <numeric>

namespace cudaintensity
{

/** Keys with their values, in the executor's memory. */
struct Pairs
{
  std::uint64_t * keys;
  std::uint64_t * values;
};

/** Sorts by radix, with the greatest key first, and equal ones in their order. No key is above `greatest`. The result
 * may be in other memory. */
inline Pairs
SortDescending(HostLoops & loops, Pairs pairs, std::size_t count, std::uint64_t greatest)
{
  Pairs other{ loops.Take<std::uint64_t>(count), loops.Take<std::uint64_t>(count) };
  for (unsigned int shift = 0; shift < 64 && greatest >> shift != 0; shift += 8)
  {
    const auto                   digitOf = [&](std::size_t i) { return ~pairs.keys[i] >> shift & 0xFF; };
    std::array<std::size_t, 256> places{};
    for (std::size_t i = 0; i < count; ++i)
    {
      ++places[digitOf(i)];
    }
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{});
    for (std::size_t i = 0; i < count; ++i)
    {
      const std::size_t place = places[digitOf(i)]++;
      other.keys[place] = pairs.keys[i];
      other.values[place] = pairs.values[i];
    }
    std::swap(pairs, other);
  }
  return pairs;
}

#ifdef __CUDACC__
inline Pairs
SortDescending(GpuLoops & loops, Pairs pairs, std::size_t count, std::uint64_t greatest)
{
  cub::DoubleBuffer<std::uint64_t> keys(pairs.keys, loops.Take<std::uint64_t>(count));
  cub::DoubleBuffer<std::uint64_t> values(pairs.values, loops.Take<std::uint64_t>(count));
  const int                        bits = 64 - __builtin_clzll(greatest | 1);
  loops.WithScratch("sorting", [&](void * scratch, std::size_t & bytes) {
    return cub::DeviceRadixSort::SortPairsDescending(scratch, bytes, keys, values, count, 0, bits, loops.GetStream());
  });
  return { keys.Current(), values.Current() };
}
#endif

} // namespace cudaintensity

#endif
