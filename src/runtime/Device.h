#ifndef cudaintensity_Device_h
#define cudaintensity_Device_h

#include "cudaintensity/Runtime.h"

namespace cudaintensity
{

/** A `cudaEvent_t`. */
using Event = void *;

/** All that the module asks of CUDA, apart from its kernels. Tests put a double in its place, so that transfers,
 * chunking and residency are checked on machines with no GPU.
 *
 * Methods are called from many threads, between Enter and Leave, and throw Error unless they are noexcept. */
class CUDAINTENSITY_EXPORT Device
{
public:
  virtual ~Device() = default;

  [[nodiscard]] virtual DeviceProperties
  Properties() const = 0;

  /** False if the device's memory is really the host's, and the host's rules are to run in place of kernels. */
  [[nodiscard]] virtual bool
  RunsKernels() const = 0;

  /** Makes the device current on this thread. Leave takes the result, and puts back what was current before. */
  virtual void *
  Enter() noexcept = 0;
  virtual void
  Leave(void * previous) noexcept = 0;

  /** Memory aligned to 256 bytes, ready for any stream; null if there is not enough. */
  virtual void *
  Allocate(std::size_t bytes) = 0;
  /** No queued work uses `memory` any more. */
  virtual void
  Free(void * memory) noexcept = 0;
  [[nodiscard]] virtual bool
  Holds(const void * pointer) const = 0;

  /** What the pool has taken from the driver, in bytes. */
  [[nodiscard]] virtual std::size_t
  Reserved() const noexcept = 0;
  /** Gives idle memory back to the driver, until the pool has taken no more than `bytes`. */
  virtual void
  Trim(std::size_t bytes) noexcept = 0;
  /** What the driver has left for anyone, in bytes. Throws if a fault has made the device useless to this process. */
  [[nodiscard]] virtual std::size_t
  Available() const = 0;

  /** A little device memory that is kept for long, outside the pool, which it would keep from shrinking. Null if there
   * is not enough. Freeing it may wait for the whole device. */
  virtual std::shared_ptr<void>
  AllocateApart(std::size_t bytes) = 0;

  virtual void *
  AllocatePinned(std::size_t bytes) = 0;
  virtual void
  FreePinned(void * memory) noexcept = 0;

  virtual Stream
  CreateStream() = 0;
  virtual void
  DestroyStream(Stream stream) noexcept = 0;
  virtual Event
  CreateEvent() = 0;
  virtual void
  DestroyEvent(Event event) noexcept = 0;

  /** Queues a copy between any two kinds of memory. */
  virtual void
  Copy(void * to, const void * from, std::size_t bytes, Stream stream) = 0;
  /** Queues the clearing of device memory. */
  virtual void
  Zero(void * memory, std::size_t bytes, Stream stream) = 0;
  /** Queues the moving of a little device memory to pinned memory, leaving zeros. Both must be aligned to 16 bytes, to
   * which `bytes` is rounded up. It is one step, and so quicker than Copy and Zero. */
  virtual void
  MoveOut(void * pinned, void * memory, std::size_t bytes, Stream stream) = 0;
  /** Queues what GatherOnHost does, for a view of device memory. */
  virtual void
  Gather(const View & view, std::size_t first, std::size_t count, void * to, Stream stream) = 0;
  /** Queues PackByte for every eight of `count` bytes. */
  virtual void
  PackBits(const void * bytes, std::size_t count, std::uint8_t one, void * bits, Stream stream) = 0;
  virtual void
  Record(Event event, Stream stream) = 0;

  /** Waits for what preceded the last Record, if there was one. */
  virtual void
  WaitForEvent(Event event) = 0;
  /** `stream` may be someone else's. */
  virtual void
  WaitForStream(Stream stream) = 0;
  /** Waits for everyone's work, and leaves any graph that is being captured valid. Returns whether it could. */
  virtual bool
  WaitForAll() noexcept = 0;
};

/** A GPU too full to be opened, or to give a stream. */
class CUDAINTENSITY_EXPORT OutOfDeviceMemory : public Error
{
public:
  using Error::Error;
};

/** The advice that ends each message about a GPU that cannot be used. */
inline std::string
OrUseTheHost()
{
  return ", or use the host executor (ITK_CUDA_EXECUTION=host)";
}

/** The error for a device number that is not below `devices`. */
Error
NoSuchDevice(int ordinal, int devices);

/** Opens a real GPU, or throws Error to say why not. */
std::shared_ptr<Device>
OpenCudaDevice(int ordinal);

/** The real GPU that holds `pointer`, or Location::Host. */
int
CudaDeviceOf(const void * pointer);

/** For tests: makes GPUs that are opened from now on work as those without memory pools do. */
CUDAINTENSITY_EXPORT void
ForgoMemoryPools();

/** Whether ForgoMemoryPools was called. */
bool
ForgoesMemoryPools();

/** For tests: makes `device` the only GPU, number 0. Null brings back the real ones. */
CUDAINTENSITY_EXPORT void
InstallDevice(std::shared_ptr<Device> device);

/** For tests: makes kernels run as on a GPU with this much shared memory, 4 KiB at least. 0 lifts the limit. */
CUDAINTENSITY_EXPORT void
LimitSharedMemory(std::size_t bytes);

} // namespace cudaintensity

#endif
