#include "runtime/Gpu.h"
#include "runtime/Pages.h"
#include "runtime/PerProcess.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>

namespace cudaintensity
{
namespace
{

constexpr int Unset = std::numeric_limits<int>::min();

// A forked child inherits these.
std::atomic<int>           g_Device{ Unset };
std::atomic<std::size_t>   g_MemoryLimit{ 0 };
std::atomic<std::size_t>   g_SharedMemoryLimit{ 0 };
std::atomic<bool>          g_StartedCuda{ false };
std::atomic<bool>          g_ForgoMemoryPools{ false };
std::atomic<std::uint64_t> g_Uploads{ 0 };
std::atomic<std::uint64_t> g_Downloads{ 0 };
std::atomic<std::uint64_t> g_UploadedBytes{ 0 };
std::atomic<std::uint64_t> g_DownloadedBytes{ 0 };

/** The GPUs that have been asked for. */
class Registry
{
public:
  /** One of the two is set. A failure is remembered, because Execution::Auto asks at every update. */
  struct Entry
  {
    std::shared_ptr<Gpu> gpu;
    std::string          whyNot;
  };

  Entry
  Open(int ordinal)
  {
    const std::lock_guard lock(m_Mutex);
    if (m_ForkedAfterCuda)
    {
      return { nullptr,
               "CUDA cannot be used in a process forked after it started. Start workers with spawn or exec, fork "
               "before the first GPU call" +
                 OrUseTheHost() };
    }
    if (m_Installed)
    {
      return ordinal == 0 ? Entry{ m_Installed, {} } : Entry{ nullptr, NoSuchDevice(ordinal, 1).what() };
    }
    Entry & entry = m_Entries[ordinal];
    if (!entry.gpu && entry.whyNot.empty())
    {
      try
      {
        entry.gpu = std::make_shared<Gpu>(ordinal, OpenCudaDevice(ordinal));
        g_StartedCuda = true;
      }
      catch (const OutOfDeviceMemory & error) // That may pass, so try again next time.
      {
        return { nullptr, error.what() };
      }
      catch (const Error & error)
      {
        entry.whyNot = error.what();
      }
    }
    return entry;
  }

  std::vector<std::shared_ptr<Gpu>>
  Opened()
  {
    const std::lock_guard lock(m_Mutex);
    if (m_Installed)
    {
      return { m_Installed };
    }
    std::vector<std::shared_ptr<Gpu>> gpus;
    for (const auto & [ordinal, entry] : m_Entries)
    {
      if (entry.gpu)
      {
        gpus.push_back(entry.gpu);
      }
    }
    return gpus;
  }

  void
  Install(std::shared_ptr<Device> device)
  {
    const std::lock_guard lock(m_Mutex);
    m_Installed = device ? std::make_shared<Gpu>(0, std::move(device)) : nullptr;
    g_StartedCuda = m_Installed || std::any_of(m_Entries.begin(), m_Entries.end(), [](const auto & numbered) {
                      return numbered.second.gpu != nullptr;
                    });
  }

  std::shared_ptr<Gpu>
  Installed()
  {
    const std::lock_guard lock(m_Mutex);
    return m_Installed;
  }

private:
  const bool           m_ForkedAfterCuda = g_StartedCuda;
  std::mutex           m_Mutex;
  std::map<int, Entry> m_Entries;
  std::shared_ptr<Gpu> m_Installed;
};

} // namespace

Error
NoSuchDevice(int ordinal, int devices)
{
  return Error{ "there is no CUDA device " + std::to_string(ordinal) + ": choose one from 0 to " +
                std::to_string(devices - 1) + " with SetDevice or ITK_CUDA_DEVICE" };
}

std::shared_ptr<Gpu>
GetGpu(int ordinal)
{
  Registry::Entry entry = PerProcess<Registry>().Open(ordinal);
  if (!entry.gpu)
  {
    throw Error(entry.whyNot);
  }
  return entry.gpu;
}

std::shared_ptr<Gpu>
TryGetGpu(int ordinal)
{
  return PerProcess<Registry>().Open(ordinal).gpu;
}

bool
IsOpen(int ordinal)
{
  const auto gpus = PerProcess<Registry>().Opened();
  return std::any_of(gpus.begin(), gpus.end(), [ordinal](const auto & gpu) { return gpu->Ordinal() == ordinal; });
}

void
InstallDevice(std::shared_ptr<Device> device)
{
  PerProcess<Registry>().Install(std::move(device));
}

std::string
WhyNoGpu()
{
  const Registry::Entry entry = PerProcess<Registry>().Open(GetDevice());
  return entry.gpu ? entry.gpu->WhyNotReady() : entry.whyNot;
}

std::string
WhyNotOpen(int device)
{
  return PerProcess<Registry>().Open(device).whyNot;
}

void
ForgoMemoryPools()
{
  g_ForgoMemoryPools = true;
}

bool
ForgoesMemoryPools()
{
  return g_ForgoMemoryPools;
}

DeviceProperties
GetDeviceProperties()
{
  return GetGpu(GetDevice())->Properties();
}

void
LimitSharedMemory(std::size_t bytes)
{
  g_SharedMemoryLimit = bytes;
}

DeviceProperties
PropertiesForKernels(const Gpu & gpu)
{
  DeviceProperties properties = gpu.Properties();
  if (const std::size_t limit = g_SharedMemoryLimit)
  {
    properties.sharedMemory = std::min(properties.sharedMemory, std::max<std::size_t>(limit, 4096));
  }
  return properties;
}

void
SetDevice(int device)
{
  g_Device = device;
}

int
GetDevice()
{
  if (g_Device != Unset)
  {
    return g_Device;
  }
  const char *           variable = std::getenv("ITK_CUDA_DEVICE");
  const std::string_view text = variable == nullptr || *variable == '\0' ? "0" : variable;
  int                    device = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), device);
  if (error != std::errc{} || end != text.data() + text.size())
  {
    throw InvalidArgument("ITK_CUDA_DEVICE must be a device number, not \"" + std::string(text) + '"');
  }
  return device;
}

int
DeviceOf(const void * pointer)
{
  if (const auto installed = PerProcess<Registry>().Installed())
  {
    return installed->GetDevice().Holds(pointer) ? 0 : Location::Host;
  }
  return CudaDeviceOf(pointer);
}

void
SetGpuMemoryLimit(std::size_t bytes)
{
  g_MemoryLimit = bytes;
  for (const auto & gpu : PerProcess<Registry>().Opened())
  {
    gpu->Trim();
  }
}

std::size_t
GetGpuMemoryLimit()
{
  return g_MemoryLimit;
}

MemoryUsage
GetGpuMemoryUsage()
{
  MemoryUsage total;
  for (const auto & gpu : PerProcess<Registry>().Opened())
  {
    const MemoryUsage usage = gpu->Usage();
    total.inUse += usage.inUse;
    total.reserved += usage.reserved;
    total.pinned += usage.pinned;
  }
  return total;
}

void
ReleaseGpuMemory()
{
  for (const auto & gpu : PerProcess<Registry>().Opened())
  {
    gpu->Release();
  }
}

std::shared_ptr<void>
TryAllocate(int device, std::size_t bytes)
{
  const std::shared_ptr<Gpu>  gpu = GetGpu(device);
  const std::shared_ptr<void> memory = gpu->TryAllocate(bytes);
  return memory && gpu->HasRoomToWork() ? memory : nullptr;
}

std::shared_ptr<void>
Allocate(int device, std::size_t bytes)
{
  if (device == Location::Host)
  {
    std::shared_ptr<void> memory(::operator new(bytes), [](void * data) { ::operator delete(data); });
    const HugePages       advised(memory.get(), bytes);
    return memory;
  }
  std::shared_ptr<void> memory = GetGpu(device)->TryAllocate(bytes);
  if (!memory)
  {
    throw GetGpu(device)->OutOfMemory(bytes);
  }
  return memory;
}

std::shared_ptr<void>
Lend(std::shared_ptr<void> memory)
{
  Gpu::MarkLent(memory);
  return memory;
}

bool &
detail::SwappingIsSuspended()
{
  thread_local bool suspended = false;
  return suspended;
}

void
CountUpload(std::size_t bytes)
{
  ++g_Uploads;
  g_UploadedBytes += bytes;
}

void
CountDownload(std::size_t bytes)
{
  ++g_Downloads;
  g_DownloadedBytes += bytes;
}

TransferCounters
GetTransferCounters()
{
  return { g_Uploads, g_Downloads, g_UploadedBytes, g_DownloadedBytes };
}

void
ResetTransferCounters()
{
  g_Uploads = g_Downloads = g_UploadedBytes = g_DownloadedBytes = 0;
}

} // namespace cudaintensity
