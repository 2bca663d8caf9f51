#include "runtime/Gpu.h"
#include "runtime/PerProcess.h"

#include <algorithm>
#include <thread>
#include <unistd.h>
#include <utility>

namespace cudaintensity
{
namespace
{

/** Bounds the pinned memory when many pipelines run at once. Each still gets one lane. */
constexpr std::size_t MostLanes = 32;

/** Small blocks take more than their size, so their number is bounded too. */
constexpr std::size_t MostRetired = 1 << 14;

/** What the driver must have left. It loads each kernel on first use, and so a launch on a full GPU fails. */
constexpr std::size_t DriverBytes = std::size_t{ 32 } << 20;

/** Threads reclaim in turn, and none may be doing so when CUDA is torn down. */
struct Reclaiming
{
  std::timed_mutex  mutex;
  std::atomic<bool> exiting{ false };
};

/** Call it after CUDA has started, so that this runs before CUDA's own handler. */
void
StopReclaimingAtExit()
{
  static const int registered = std::atexit([] {
    // Not for ever: the thread may be waiting for a kernel that never ends.
    PerProcess<Reclaiming>().exiting = true;
    const std::unique_lock turn(PerProcess<Reclaiming>().mutex, std::chrono::seconds(5));
  });
  std::ignore = registered;
}

std::string
Mebibytes(std::size_t bytes)
{
  return std::to_string((bytes + (1 << 20) - 1) >> 20) + " MiB";
}

} // namespace

Lane::Lane(Device & device)
  : stream(device.CreateStream(), [&device](Stream handle) { device.DestroyStream(handle); })
  , pinned(device.AllocatePinned(2 * SlotBytes), [&device](void * memory) { device.FreePinned(memory); })
{
  for (std::shared_ptr<void> & event : slotDone)
  {
    event.reset(device.CreateEvent(), [&device](Event handle) { device.DestroyEvent(handle); });
  }
}

Gpu::Gpu(int ordinal, std::shared_ptr<Device> device)
  : m_Ordinal(ordinal)
  , m_Process(getpid())
  , m_Device(std::move(device))
  , m_Properties(m_Device->Properties())
{
  StopReclaimingAtExit();
}

bool
Gpu::Inherited() const
{
  return m_Process != getpid();
}

struct Gpu::Block
{
  std::shared_ptr<Gpu> gpu;
  std::size_t          bytes;
  bool                 lent = false;

  void
  operator()(void ** holder) const
  {
    void * memory = *std::unique_ptr<void *>(holder);
    gpu->m_InUse -= bytes;
    if (memory == nullptr || gpu->Inherited())
    {
      return;
    }
    if (lent)
    {
      return gpu->Retire(memory, bytes);
    }
    const DeviceScope scope(*gpu->m_Device);
    gpu->m_Device->Free(memory);
    gpu->Trim();
  }
};

std::shared_ptr<void>
Gpu::TryAllocate(std::size_t bytes)
{
  std::shared_ptr<void> memory = TryAllocateNow(bytes);
  return !memory && Reclaim() ? TryAllocateNow(bytes) : memory;
}

std::shared_ptr<void>
Gpu::TryAllocateNow(std::size_t bytes)
{
  const std::size_t limit = GetGpuMemoryLimit();
  std::size_t       inUse = m_InUse;
  do
  {
    if (limit != 0 && (bytes > limit || inUse + m_RetiredBytes > limit - bytes))
    {
      return nullptr;
    }
  } while (!m_InUse.compare_exchange_weak(inUse, inUse + bytes));

  // The deleter exists before the memory does, so that every way out settles the account.
  std::shared_ptr<void *> allocation(new void * {}, Block{ shared_from_this(), bytes });
  const DeviceScope       scope(*m_Device);
  *allocation = m_Device->Allocate(std::max<std::size_t>(bytes, 1));
  return *allocation == nullptr ? nullptr : std::shared_ptr<void>(allocation, *allocation);
}

void
Gpu::MarkLent(const std::shared_ptr<void> & memory)
{
  if (auto * block = std::get_deleter<Block>(memory))
  {
    block->lent = true;
  }
}

// The only way to know that unknown streams have finished is to wait for the whole device, which also holds up other
// threads' launches. So that is put off until the memory is needed, or is more than may lie idle.
void
Gpu::Retire(void * memory, std::size_t bytes)
{
  const std::lock_guard lock(m_RetiredMutex);
  m_Retired.emplace_back(memory, bytes);
  m_RetiredBytes += bytes;
  if ((m_RetiredBytes > IdleAllowance() / 4 || m_Retired.size() > MostRetired) && !std::exchange(m_ReclaimAsked, true))
  {
    try
    {
      std::thread([self = shared_from_this()] { self->Reclaim(); }).detach();
    }
    catch (const std::system_error &)
    {
      m_ReclaimAsked = false;
    }
  }
}

bool
Gpu::Reclaim()
{
  if (m_RetiredBytes == 0)
  {
    return false;
  }
  Reclaiming &          reclaiming = PerProcess<Reclaiming>();
  const std::lock_guard turn(reclaiming.mutex);
  if (reclaiming.exiting)
  {
    return false;
  }
  std::unique_lock  lock(m_RetiredMutex);
  const std::vector blocks = m_Retired; // Those that are retired during the wait need another.
  m_ReclaimAsked = false;
  lock.unlock();

  const DeviceScope scope(*m_Device);
  if (!m_Device->WaitForAll() || reclaiming.exiting)
  {
    return false;
  }
  for (const auto & [memory, bytes] : blocks)
  {
    m_Device->Free(memory);
    m_RetiredBytes -= bytes;
  }
  lock.lock();
  m_Retired.erase(m_Retired.begin(), m_Retired.begin() + static_cast<std::ptrdiff_t>(blocks.size()));
  lock.unlock();
  Trim();
  return true;
}

std::string
Gpu::WhyNotReady()
{
  try
  {
    const DeviceScope scope(*m_Device);
    if (m_Device->Available() < DriverBytes && !(Reclaim() && m_Device->Available() >= DriverBytes))
    {
      return "the GPU is full: device " + std::to_string(m_Ordinal) + " has " + Mebibytes(m_Device->Available()) +
             " free. Free some of its memory" + OrUseTheHost();
    }
    BorrowLane(false);
    return HasRoomToWork() ? "" : OutOfMemory(RoomToWork).what();
  }
  catch (const Error & error)
  {
    return error.what();
  }
}

Error
Gpu::OutOfMemory(std::size_t bytes) const
{
  const std::size_t limit = GetGpuMemoryLimit();
  return Error{ "out of GPU memory: " + Mebibytes(bytes) + " more are needed on device " + std::to_string(m_Ordinal) +
                ", where the module holds " + Mebibytes(m_InUse) +
                (limit == 0 ? ". Free some GPU memory" : " of its limit of " + Mebibytes(limit) + ". Raise the limit") +
                OrUseTheHost() };
}

std::shared_ptr<Lane>
Gpu::BorrowLane(bool optional)
{
  const auto giveBack = [self = shared_from_this()](Lane * lane) {
    if (!self->Inherited())
    {
      const std::lock_guard lock(self->m_Mutex);
      self->m_IdleLanes.emplace_back(lane);
    }
  };
  std::unique_ptr<Lane> lane;
  {
    const std::lock_guard lock(m_Mutex);
    if (!m_IdleLanes.empty())
    {
      lane = std::move(m_IdleLanes.back());
      m_IdleLanes.pop_back();
    }
    else if (optional && m_Lanes >= MostLanes)
    {
      return nullptr;
    }
    else
    {
      const DeviceScope scope(*m_Device);
      try
      {
        lane = std::make_unique<Lane>(*m_Device);
      }
      catch (const OutOfDeviceMemory &)
      {
        return optional ? nullptr : throw;
      }
      ++m_Lanes;
    }
  }
  return { lane.release(), giveBack };
}

std::size_t
Gpu::IdleAllowance() const
{
  const std::size_t limit = GetGpuMemoryLimit();
  return std::min({ std::size_t{ 2 } << 30, m_Properties.memory / 16, limit == 0 ? SIZE_MAX : limit });
}

void
Gpu::Trim() noexcept
{
  const DeviceScope scope(*m_Device);
  m_Device->Trim(m_InUse + m_RetiredBytes + IdleAllowance() / 4 * 3); // The other quarter is for what is retired.
}

void
Gpu::Release()
{
  Reclaim();
  const DeviceScope     scope(*m_Device);
  const std::lock_guard lock(m_Mutex);
  m_Lanes -= m_IdleLanes.size();
  m_IdleLanes.clear();
  m_Device->Trim(0);
}

MemoryUsage
Gpu::Usage() const
{
  const DeviceScope     scope(*m_Device);
  const std::lock_guard lock(m_Mutex);
  return { m_InUse, std::max(m_Device->Reserved(), m_InUse + m_RetiredBytes), m_Lanes * 2 * Lane::SlotBytes };
}

} // namespace cudaintensity
