#include "runtime/Bits.h"
#include "runtime/Gather.cuh"
#include "runtime/Gpu.h"

#include <cudaTypedefs.h>
#include <utility>

namespace cudaintensity
{
namespace
{

using detail::Check;

/** Each thread moves 16 bytes. A kernel starts sooner after another kernel than a copy engine does. */
__global__ void
MoveOutKernel(uint4 * to, uint4 * from, unsigned int count)
{
  if (const std::size_t i = detail::ThreadNumber(); i < count)
  {
    to[i] = from[i];
    from[i] = {};
  }
}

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
    throw Error("no NVIDIA driver was found. Install one" + OrUseTheHost());
  }
  if (status == cudaErrorInsufficientDriver)
  {
    throw Error("the NVIDIA driver supports CUDA " + VersionText(driver) + ", and CudaIntensity was built for CUDA " +
                VersionText(CUDART_VERSION) + ". Update the driver" + OrUseTheHost());
  }
  if (status != cudaSuccess)
  {
    throw Error(std::string("CUDA did not start: ") + cudaGetErrorString(status) +
                ". Check nvidia-smi and CUDA_VISIBLE_DEVICES, and that this process was not forked from one that uses "
                "CUDA" +
                OrUseTheHost());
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

/** As Check, for a call that fails when other libraries have filled the GPU. */
void
CheckRoom(cudaError_t status, const std::string & what)
{
  if (status == cudaErrorMemoryAllocation)
  {
    Ignore(status);
    throw OutOfDeviceMemory("out of GPU memory while " + what + ". Free some" + OrUseTheHost());
  }
  Check(status, what.c_str());
}

/** How deep this thread is in Enter, and its capture mode outside. */
thread_local int                 t_Depth = 0;
thread_local CUstreamCaptureMode t_CaptureMode = CU_STREAM_CAPTURE_MODE_RELAXED;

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
    const std::shared_ptr<void> restore(previous,
                                        [this](void * context) { m_SetContext(static_cast<CUcontext>(context)); });

    const std::string device = "CUDA device " + std::to_string(ordinal);
    cudaError_t       status = cudaSetDevice(ordinal);
    m_GetContext(&m_Context);
    if (cudaFuncAttributes attributes; status == cudaSuccess)
    {
      status = cudaFuncGetAttributes(&attributes, GatherKernel<uint4>);
    }
    Ignore(status);
    CheckRoom(status == cudaErrorMemoryAllocation ? status : cudaSuccess, "opening " + device);
    if (status != cudaSuccess)
    {
      std::ignore = m_Context != nullptr ? Available() : 0; // The cause may be another library's fault.
      throw Error(device + " cannot run this build: " + cudaGetErrorString(status) +
                  ". Check the driver and CMAKE_CUDA_ARCHITECTURES" + OrUseTheHost());
    }
    RenewToken();
    int hasPools = 0;
    Ignore(cudaDeviceGetAttribute(&hasPools, cudaDevAttrMemoryPoolsSupported, ordinal));
    if (hasPools == 0 || ForgoesMemoryPools()) // As on some virtual GPUs.
    {
      return;
    }

    // A pool of our own, so that our settings and trims leave other libraries' alone.
    cudaMemPoolProps pool{};
    pool.allocType = cudaMemAllocationTypePinned;
    pool.location = { cudaMemLocationTypeDevice, ordinal };
    m_PoolStream = static_cast<cudaStream_t>(CreateStream());
    CheckRoom(cudaMemPoolCreate(&m_Pool, &pool), "creating a memory pool");

    // CUDA's own limit counts the memory in use, and is applied only at the next wait. So Gpu calls Trim instead.
    std::uint64_t never = UINT64_MAX;
    Check(cudaMemPoolSetAttribute(m_Pool, cudaMemPoolAttrReleaseThreshold, &never), "setting up a memory pool");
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
    if (t_Depth++ == 0) // In the default mode, our waits would spoil a graph that any other thread is capturing.
    {
      m_ExchangeCaptureMode(&t_CaptureMode);
    }
    return previous;
  }

  void
  Leave(void * previous) noexcept override
  {
    if (--t_Depth == 0)
    {
      m_ExchangeCaptureMode(&t_CaptureMode);
    }
    if (previous != m_Context)
    {
      m_SetContext(static_cast<CUcontext>(previous));
    }
  }

  void *
  Allocate(std::size_t bytes) override
  {
    void *            memory = nullptr;
    const cudaError_t status =
      m_Pool != nullptr ? cudaMallocFromPoolAsync(&memory, bytes, m_Pool, m_PoolStream) : cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation)
    {
      Ignore(status);
      return nullptr;
    }
    Check(status, "allocating GPU memory");
    if (m_Pool != nullptr)
    {
      WaitForStream(m_PoolStream);
    }
    return memory;
  }

  void
  Free(void * memory) noexcept override
  {
    Ignore(m_Pool != nullptr ? cudaFreeAsync(memory, m_PoolStream) : cudaFree(memory));
  }

  bool
  Holds(const void * pointer) const override
  {
    return CudaDeviceOf(pointer) == m_Ordinal;
  }

  std::size_t
  Reserved() const noexcept override
  {
    std::uint64_t bytes = 0;
    Ignore(m_Pool != nullptr ? cudaMemPoolGetAttribute(m_Pool, cudaMemPoolAttrReservedMemCurrent, &bytes)
                             : cudaSuccess);
    return bytes;
  }

  void
  Trim(std::size_t bytes) noexcept override
  {
    if (Reserved() > bytes)
    {
      Ignore(cudaStreamSynchronize(m_PoolStream)); // Until then, what was freed does not count as idle.
      Ignore(cudaMemPoolTrimTo(m_Pool, bytes));
    }
  }

  std::size_t
  Available() const override
  {
    std::size_t       available = 0;
    std::size_t       total = 0;
    const cudaError_t status = cudaMemGetInfo(&available, &total);
    Ignore(status);
    if (status != cudaSuccess && status != cudaErrorMemoryAllocation)
    {
      throw Error(std::string("an earlier fault has left CUDA unusable in this process: ") +
                  cudaGetErrorString(status) + ". Find the kernel that caused it, as with compute-sanitizer" +
                  OrUseTheHost());
    }
    return available;
  }

  std::shared_ptr<void>
  AllocateApart(std::size_t bytes) override
  {
    void *            memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    Ignore(status); // A lasting error shows again in the next call.
    return status == cudaSuccess ? std::shared_ptr<void>(memory, [](void * held) { Ignore(cudaFree(held)); }) : nullptr;
  }

  void *
  AllocatePinned(std::size_t bytes) override
  {
    void * memory = nullptr;
    CheckRoom(cudaMallocHost(&memory, bytes), "pinning host memory");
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
    CheckRoom(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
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
    CheckRoom(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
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
  MoveOut(void * pinned, void * memory, std::size_t bytes, Stream stream) override
  {
    constexpr unsigned int threads = 128;
    const auto             count = static_cast<unsigned int>((bytes + sizeof(uint4) - 1) / sizeof(uint4));
    detail::Launch(MoveOutKernel,
                   { detail::BlocksFor(count, threads), threads },
                   stream,
                   static_cast<uint4 *>(pinned),
                   static_cast<uint4 *>(memory),
                   count);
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

  // cudaFree waits for the device, and unlike cudaDeviceSynchronize it leaves captures alone.
  bool
  WaitForAll() noexcept override
  {
    const std::lock_guard lock(m_TokenMutex);
    RenewToken();
    const cudaError_t status =
      m_Token != nullptr ? cudaFree(std::exchange(m_Token, nullptr)) : cudaErrorMemoryAllocation;
    Ignore(status);
    RenewToken();
    return status == cudaSuccess;
  }

private:
  /** Gets WaitForAll something to free, ahead of time, since it is most needed when the GPU is full. */
  void
  RenewToken() noexcept
  {
    Ignore(m_Token == nullptr ? cudaMalloc(&m_Token, 1) : cudaSuccess);
  }

  int                       m_Ordinal;
  PFN_cuCtxGetCurrent_v4000 m_GetContext = DriverFunction<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent");
  PFN_cuCtxSetCurrent_v4000 m_SetContext = DriverFunction<PFN_cuCtxSetCurrent_v4000>("cuCtxSetCurrent");
  PFN_cuThreadExchangeStreamCaptureMode_v10010 m_ExchangeCaptureMode =
    DriverFunction<PFN_cuThreadExchangeStreamCaptureMode_v10010>("cuThreadExchangeStreamCaptureMode");
  CUcontext     m_Context = nullptr;
  std::mutex    m_TokenMutex;
  void *        m_Token = nullptr;
  cudaMemPool_t m_Pool = nullptr;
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

void *
AwaitOnHost(const void * pointer, Stream stream)
{
  cudaPointerAttributes attributes{};
  Ignore(cudaPointerGetAttributes(&attributes, pointer));
  if (attributes.type != cudaMemoryTypeHost && attributes.type != cudaMemoryTypeManaged)
  {
    return nullptr;
  }
  const std::shared_ptr<Gpu> gpu = GetGpu(attributes.device);
  const DeviceScope          scope(gpu->GetDevice());
  gpu->GetDevice().WaitForStream(stream);
  return attributes.hostPointer;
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
