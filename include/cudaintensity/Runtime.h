#ifndef cudaintensity_Runtime_h
#define cudaintensity_Runtime_h

#include "cudaintensity/View.h"

#include <iosfwd>
#include <memory>

/** \file
 * Process-wide settings and counters. Every function is thread-safe. */

namespace cudaintensity
{

/** Which executor does the work. Both give the same results. */
enum class Execution : std::uint8_t
{
  /** The GPU when there is one and the work repays the transfer; otherwise the host. */
  Auto,
  /** The GPU, or an error. */
  Gpu,
  /** The CPU's threads. */
  Host
};

/** "auto", "gpu" or "host". */
CUDAINTENSITY_EXPORT const char *
NameOf(Execution execution);

/** Writes NameOf(execution). */
CUDAINTENSITY_EXPORT std::ostream &
operator<<(std::ostream & stream, Execution execution);

/** The inverse of NameOf, in any letter case. Throws InvalidArgument for other text. */
CUDAINTENSITY_EXPORT Execution
ParseExecution(const std::string & text);

/** The value of `ITK_CUDA_EXECUTION`, or Auto. */
CUDAINTENSITY_EXPORT Execution
DefaultExecution();

/** The module's version, such as "1.0.0". */
CUDAINTENSITY_EXPORT const char *
Version();

/** What a GPU offers. */
struct DeviceProperties
{
  /** Such as "NVIDIA H100 80GB HBM3". */
  std::string name;
  /** Such as 90, for 9.0. */
  int computeCapability = 0;
  /** In bytes. */
  std::size_t memory = 0;
  /** Streaming multiprocessors. */
  unsigned int multiprocessors = 0;
  /** The most shared memory that a block can ask for, in bytes. */
  std::size_t sharedMemory = 0;
};

/** Empty when the chosen GPU can be used now; otherwise the reason, and what to do. That covers a GPU that other
 * libraries have filled, or left with a lasting error. Starts CUDA. */
CUDAINTENSITY_EXPORT std::string
WhyNoGpu();

/** Empty if CUDA starts on a GPU, however full that is; otherwise the reason. */
CUDAINTENSITY_EXPORT std::string
WhyNotOpen(int device);

/** Describes the chosen GPU. Starts CUDA, and throws Error if it cannot. */
CUDAINTENSITY_EXPORT DeviceProperties
GetDeviceProperties();

/** Chooses the GPU for pixels that are on the host. Pixels already on a GPU are processed there.
 * The default is `ITK_CUDA_DEVICE`, or 0. A number that names no GPU is reported when a GPU is next needed. */
CUDAINTENSITY_EXPORT void
SetDevice(int device);

/** The GPU that SetDevice chose. */
CUDAINTENSITY_EXPORT int
GetDevice();

/** The GPU that holds `pointer`, or Location::Host. Starts CUDA. */
CUDAINTENSITY_EXPORT int
DeviceOf(const void * pointer);

/** For memory that both the host and a GPU can reach, which is mapped or managed: waits for `stream`, and returns the
 * host's address of `pointer`. Null for any other memory. Starts CUDA. */
CUDAINTENSITY_EXPORT void *
AwaitOnHost(const void * pointer, Stream stream);

/** Caps the memory that the module allocates on each GPU. Larger images go in chunks. 0, the default, is no cap. */
CUDAINTENSITY_EXPORT void
SetGpuMemoryLimit(std::size_t bytes);

/** The cap that SetGpuMemoryLimit set. */
CUDAINTENSITY_EXPORT std::size_t
GetGpuMemoryLimit();

/** The module's memory, in bytes, over all GPUs. */
struct MemoryUsage
{
  /** Held by resident images and running filters. */
  std::size_t inUse = 0;
  /** Taken from the driver: `inUse`, and what is kept for the next update. */
  std::size_t reserved = 0;
  /** Pinned host memory that transfers pass through. */
  std::size_t pinned = 0;
};

/** What the module holds now. */
CUDAINTENSITY_EXPORT MemoryUsage
GetGpuMemoryUsage();

/** Gives back all pooled and pinned memory that is not in use. */
CUDAINTENSITY_EXPORT void
ReleaseGpuMemory();

/** Traffic in pixels since the process started. An image, or a streamed piece, is one transfer however many chunks
 * carry it, and a mask is another. Counts and tables are left out. */
struct TransferCounters
{
  /** Transfers to a GPU. */
  std::uint64_t uploads = 0;
  /** Transfers from a GPU. */
  std::uint64_t downloads = 0;
  /** The pixel bytes in `uploads`. */
  std::uint64_t uploadedBytes = 0;
  /** The pixel bytes in `downloads`. */
  std::uint64_t downloadedBytes = 0;
};

/** The traffic so far, from all threads. */
CUDAINTENSITY_EXPORT TransferCounters
GetTransferCounters();

/** Sets the counters to zero. */
CUDAINTENSITY_EXPORT void
ResetTransferCounters();

/** GPU memory from the module's pool, freed with the last copy of the pointer. Null when it does not fit with
 * room to spare for the operations. */
CUDAINTENSITY_EXPORT std::shared_ptr<void>
TryAllocate(int device, std::size_t bytes);

/** As TryAllocate, but takes the last byte if it must, and throws Error when it does not fit. With
 * Location::Host, it gives ordinary memory, in huge pages where it can. */
CUDAINTENSITY_EXPORT std::shared_ptr<void>
Allocate(int device, std::size_t bytes);

/** Makes `memory`, from Allocate or TryAllocate, safe to give to code that queues its own kernels: it is not used again
 * until the device has finished all that was queued before it was freed. Freeing it calls no CUDA function, and so
 * never waits. */
CUDAINTENSITY_EXPORT std::shared_ptr<void>
Lend(std::shared_ptr<void> memory);

namespace detail
{

/** Set while this thread's object factories are to swap nothing. It is here because they may be in several libraries.
 */
CUDAINTENSITY_EXPORT bool &
SwappingIsSuspended();

} // namespace detail
} // namespace cudaintensity

#endif
