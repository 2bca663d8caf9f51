#ifndef cudaintensity_Scan_cuh
#define cudaintensity_Scan_cuh

#include "passes/Loops.cuh"
#ifdef __CUDACC__
#  include <cub/device/device_scan.cuh>
#endif

#include <utility>

namespace cudaintensity
{

/** Replaces each value with the sum of those before it. */
template <typename T>
void
Scan(HostLoops &, T * values, std::size_t count)
{
  T sum = 0;
  std::for_each(values, values + count, [&sum](T & value) { sum += std::exchange(value, sum); });
}

#ifdef __CUDACC__
template <typename T>
void
Scan(GpuLoops & loops, T * values, std::size_t count)
{
  loops.WithScratch("summing counts", [&](void * scratch, std::size_t & bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values, values, count, loops.GetStream());
  });
}
#endif

} // namespace cudaintensity

#endif
