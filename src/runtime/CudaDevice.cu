#include "runtime/Bits.h"
#include "runtime/Gather.cuh"
#include "runtime/Gpu.h"

#include <cudaTypedefs.h>

namespace cudaintensity
{
namespace
{

using detail::Check;

const std::string OrUseTheHost = ", or use the host executor (ITK_CUDA_EXECUTION=host)";

std::string
VersionText(int version)
{
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

/** The number of GPUs, if the driver is fit for use. */
int
CountDevices()
{
  int driver = 0;
  cudaDriverGetVersion(&driver);
  int               devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (driver == 0)
  {
    throw Error("no NVIDIA driver was found. Install one" + OrUseTheHost);
  }
  if (status == cudaErrorInsufficientDriver)
  {
    throw Error("the NVIDIA driver supports CUDA " + VersionText(driver) + ", and CudaIntensity was built for CUDA " +
                VersionText(CUDART_VERSION) + ". Update the driver" + OrUseTheHost);
  }
  if (status != cudaSuccess)
  {
    throw Error(std::string("CUDA did not start: ") + cudaGetErrorString(status) +
                ". Check nvidia-smi and CUDA_VISIBLE_DEVICES, and that this process was not forked from one that uses "
                "CUDA" +
                OrUseTheHost);
  }
  return devices;
}

template <typename TFunction>
TFunction
DriverFunction(const char * name)
{
  void * function = nullptr;
  Check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault), name);
  return reinterpret_cast<TFunction>(function);
}

/** Errors in a destructor have nowhere to go, and at exit CUDA may have gone first. */
void
Ignore(cudaError_t status)
{
  if (status != cudaSuccess)
  {
    cudaGetLastError();
  }
}

/** Its chunk was just written, so it is in the L2 cache, and narrow loads do no harm. */
__global__ void
PackBitsKernel(const std::uint8_t * bytes, std::size_t count, std::uint8_t one, std::uint8_t * bits)
{
  if (const std::size_t i = detail::ThreadNumber(); 8 * i < count)
  {
    bits[i] = PackByte(bytes, 8 * i, count, one);
  }
}

class CudaDevice final : public Device
{
public:
  explicit CudaDevice(int ordinal)
    : m_Ordinal(ordinal)
  {
    CUcontext previous = nullptr;
    m_GetContext(&previous);
    const std::shared_ptr<void> restore(previous, [this](void * context) { Leave(context); });

    const std::string device = "CUDA device " + std::to_string(ordinal);
    cudaError_t       status = cudaSetDevice(ordinal);
    m_GetContext(&m_Context);
    if (cudaFuncAttributes attributes; status == cudaSuccess)
    {
      status = cudaFuncGetAttributes(&attributes, GatherKernel<uint4>);
    }
    Ignore(status);
    if (status == cudaErrorMemoryAllocation)
    {
      throw OutOfDeviceMemory("out of GPU memory while opening " + device + ". Free some" + OrUseTheHost);
    }
    if (status != cudaSuccess)
    {
      throw Error(device + " cannot run this build: " + cudaGetErrorString(status) +
                  ". Check the driver and CMAKE_CUDA_ARCHITECTURES" + OrUseTheHost);
    }

    // A pool of our own, so that our settings and trims leave other libraries' alone.
    cudaMemPoolProps pool{};
    pool.allocType = cudaMemAllocationTypePinned;
    pool.location = { cudaMemLocationTypeDevice, ordinal };
    Check(cudaMemPoolCreate(&m_Pool, &pool), "creating a memory pool");
    m_PoolStream = static_cast<cudaStream_t>(CreateStream());
  }

  DeviceProperties
  Properties() const override
  {
    cudaDeviceProp properties;
    Check(cudaGetDeviceProperties(&properties, m_Ordinal), "reading the device's properties");
    return { properties.name,
             10 * properties.major + properties.minor,
             properties.totalGlobalMem,
             static_cast<unsigned int>(properties.multiProcessorCount),
             properties.sharedMemPerBlockOptin };
  }

  bool
  RunsKernels() const override
  {
    return true;
  }

  // Contexts are swapped, not device numbers: cudaSetDevice(previous) would open device 0 on a thread that had none.
  void *
  Enter() noexcept override
  {
    CUcontext previous = nullptr;
    m_GetContext(&previous);
    if (previous != m_Context)
    {
      m_SetContext(m_Context);
    }
    return previous;
  }

  void
  Leave(void * previous) noexcept override
  {
    if (previous != m_Context)
    {
      m_SetContext(static_cast<CUcontext>(previous));
    }
  }

  void *
  Allocate(std::size_t bytes) override
  {
    void *            memory = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, m_Pool, m_PoolStream);
    if (status == cudaErrorMemoryAllocation)
    {
      Ignore(status);
      return nullptr;
    }
    Check(status, "allocating GPU memory");
    WaitForStream(m_PoolStream);
    return memory;
  }

  void
  Free(void * memory) noexcept override
  {
    Ignore(cudaFreeAsync(memory, m_PoolStream));
  }

  bool
  Holds(const void * pointer) const override
  {
    return CudaDeviceOf(pointer) == m_Ordinal;
  }

  std::size_t
  Reserved() const override
  {
    std::uint64_t bytes = 0;
    Check(cudaMemPoolGetAttribute(m_Pool, cudaMemPoolAttrReservedMemCurrent, &bytes), "reading the pool's size");
    return bytes;
  }

  void
  Trim(std::size_t bytes) override
  {
    std::uint64_t threshold = bytes;
    Check(cudaMemPoolSetAttribute(m_Pool, cudaMemPoolAttrReleaseThreshold, &threshold), "limiting the pool");
    WaitForStream(m_PoolStream);
    Check(cudaMemPoolTrimTo(m_Pool, bytes), "trimming the pool");
  }

  void *
  AllocatePinned(std::size_t bytes) override
  {
    void * memory = nullptr;
    Check(cudaMallocHost(&memory, bytes), "pinning host memory");
    return memory;
  }

  void
  FreePinned(void * memory) noexcept override
  {
    Ignore(cudaFreeHost(memory));
  }

  Stream
  CreateStream() override
  {
    cudaStream_t stream = nullptr;
    Check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    return stream;
  }

  void
  DestroyStream(Stream stream) noexcept override
  {
    Ignore(cudaStreamDestroy(static_cast<cudaStream_t>(stream)));
  }

  Event
  CreateEvent() override
  {
    cudaEvent_t event = nullptr;
    Check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
    return event;
  }

  void
  DestroyEvent(Event event) noexcept override
  {
    Ignore(cudaEventDestroy(static_cast<cudaEvent_t>(event)));
  }

  void
  Copy(void * to, const void * from, std::size_t bytes, Stream stream) override
  {
    Check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, static_cast<cudaStream_t>(stream)), "copying");
  }

  void
  Zero(void * memory, std::size_t bytes, Stream stream) override
  {
    Check(cudaMemsetAsync(memory, 0, bytes, static_cast<cudaStream_t>(stream)), "clearing memory");
  }

  void
  Gather(const View & view, std::size_t first, std::size_t count, void * to, Stream stream) override
  {
    GatherOnDevice(view, first, count, to, stream);
  }

  void
  PackBits(const void * bytes, std::size_t count, std::uint8_t one, void * bits, Stream stream) override
  {
    constexpr unsigned int threads = 256;
    detail::Launch(PackBitsKernel,
                   { detail::BlocksFor(count, 8 * threads), threads },
                   stream,
                   static_cast<const std::uint8_t *>(bytes),
                   count,
                   one,
                   static_cast<std::uint8_t *>(bits));
  }

  void
  Record(Event event, Stream stream) override
  {
    Check(cudaEventRecord(static_cast<cudaEvent_t>(event), static_cast<cudaStream_t>(stream)), "recording an event");
  }

  void
  WaitForEvent(Event event) override
  {
    Check(cudaEventSynchronize(static_cast<cudaEvent_t>(event)), "waiting for a transfer");
  }

  void
  WaitForStream(Stream stream) override
  {
    Check(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "waiting for a stream");
  }

  void
  WaitForAll() noexcept override
  {
    Ignore(cudaDeviceSynchronize());
  }

private:
  int                       m_Ordinal;
  PFN_cuCtxGetCurrent_v4000 m_GetContext = DriverFunction<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent");
  PFN_cuCtxSetCurrent_v4000 m_SetContext = DriverFunction<PFN_cuCtxSetCurrent_v4000>("cuCtxSetCurrent");
  CUcontext                 m_Context = nullptr;
  cudaMemPool_t             m_Pool = nullptr;
  /** Carries nothing but allocations and frees, so a freed block can be used again at once. */
  cudaStream_t m_PoolStream = nullptr;
};

} // namespace

std::shared_ptr<Device>
OpenCudaDevice(int ordinal)
{
  const int devices = CountDevices();
  if (ordinal < 0 || ordinal >= devices)
  {
    throw NoSuchDevice(ordinal, devices);
  }
  return std::make_shared<CudaDevice>(ordinal);
}

int
CudaDeviceOf(const void * pointer)
{
  cudaPointerAttributes attributes{};
  const cudaError_t     status = cudaPointerGetAttributes(&attributes, pointer);
  Ignore(status);
  const bool onDevice = attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
  return status == cudaSuccess && onDevice ? attributes.device : Location::Host;
}

} // namespace cudaintensity
