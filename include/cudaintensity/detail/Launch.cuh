#ifndef cudaintensity_detail_Launch_cuh
#define cudaintensity_detail_Launch_cuh

#include "cudaintensity/Runtime.h"

#include <algorithm>
#include <cuda_runtime.h>

namespace cudaintensity::detail
{

constexpr unsigned int WarpSize = 32;

/** Throws Error, naming what was being done, unless `status` is success. */
inline void
Check(cudaError_t status, const char * what)
{
  if (status != cudaSuccess)
  {
    cudaGetLastError();
    throw Error(std::string("CUDA failed while ") + what + ": " + cudaGetErrorString(status));
  }
}

/** A kernel's grid. */
struct Shape
{
  dim3         blocks;
  unsigned int threads = 0;
  std::size_t  sharedBytes = 0;
  /** The device's most. A kernel is always allowed all of it, so threads that launch it at once cannot disagree. */
  std::size_t sharedLimit = 0;
};

/** Enough blocks for `items`, and at least one. */
inline unsigned int
BlocksFor(std::size_t items, std::size_t itemsPerBlock)
{
  return static_cast<unsigned int>(std::max<std::size_t>((items + itemsPerBlock - 1) / itemsPerBlock, 1));
}

/** Queues a kernel. Unlike `<<<>>>`, it reports this launch's error and leaves other libraries' alone. */
template <typename... TParameters, typename... TArguments>
void
Launch(void (*kernel)(TParameters...), const Shape & shape, Stream stream, const TArguments &... arguments)
{
  constexpr std::size_t sharedWithoutAsking = 48 << 10;
  if (shape.sharedBytes > sharedWithoutAsking)
  {
    Check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(shape.sharedLimit)),
          "reserving shared memory");
  }
  const cudaLaunchConfig_t configuration{ shape.blocks,      dim3(shape.threads),
                                          shape.sharedBytes, static_cast<cudaStream_t>(stream),
                                          nullptr,           0 };
  Check(cudaLaunchKernelEx(&configuration, kernel, arguments...), "launching a kernel");
}

/** The thread's place along the grid's first axis. */
__device__ inline std::size_t
ThreadNumber()
{
  return std::size_t{ blockIdx.x } * blockDim.x + threadIdx.x;
}

} // namespace cudaintensity::detail

#endif
