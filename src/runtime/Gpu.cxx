#include "runtime/Gpu.h"
#include <algorithm>
#include <unistd.h>

namespace cudaintensity
{
namespace
{

/** Bounds the pinned memory when many pipelines run at once. Each still gets one lane. */
constexpr std::size_t MostLanes = 32;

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
  ApplyLimit();
}

bool
Gpu::Inherited() const
{
  return m_Process != getpid();
}

std::shared_ptr<void>
Gpu::TryAllocate(std::size_t bytes)
{
  const std::size_t limit = GetGpuMemoryLimit();
  std::size_t       inUse = m_InUse;
  do
  {
    if (limit != 0 && (bytes > limit || inUse > limit - bytes))
    {
      return nullptr;
    }
  } while (!m_InUse.compare_exchange_weak(inUse, inUse + bytes));

  // The deleter exists before the memory does, so that every way out settles the account.
  std::shared_ptr<void *> allocation(new void * {}, [self = shared_from_this(), bytes](void ** memory) {
    if (*memory != nullptr && !self->Inherited())
    {
      const DeviceScope scope(*self->m_Device);
      self->m_Device->Free(*memory);
    }
    self->m_InUse -= bytes;
    delete memory;
  });
  const DeviceScope       scope(*m_Device);
  *allocation = m_Device->Allocate(std::max<std::size_t>(bytes, 1));
  return *allocation == nullptr ? nullptr : std::shared_ptr<void>(allocation, *allocation);
}

Error
Gpu::OutOfMemory(std::size_t bytes) const
{
  const std::size_t limit = GetGpuMemoryLimit();
  return Error{ "out of GPU memory: " + Mebibytes(bytes) + " more are needed on device " + std::to_string(m_Ordinal) +
                ", where the module holds " + Mebibytes(m_InUse) +
                (limit == 0 ? ". Free some GPU memory" : " of its limit of " + Mebibytes(limit) + ". Raise the limit") +
                ", or use the host executor (ITK_CUDA_EXECUTION=host)" };
}

void
Gpu::WaitForAll() noexcept
{
  if (!Inherited())
  {
    const DeviceScope scope(*m_Device);
    m_Device->WaitForAll();
  }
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
      lane = std::make_unique<Lane>(*m_Device);
      ++m_Lanes;
    }
  }
  return { lane.release(), giveBack };
}

void
Gpu::ApplyLimit()
{
  const std::size_t limit = GetGpuMemoryLimit();
  const std::size_t share = m_Properties.memory / 4;
  const DeviceScope scope(*m_Device);
  m_Device->Trim(limit == 0 ? share : std::min(limit, share));
}

void
Gpu::Release()
{
  const DeviceScope     scope(*m_Device);
  const std::lock_guard lock(m_Mutex);
  m_Lanes -= m_IdleLanes.size();
  m_IdleLanes.clear();
  m_Device->Trim(0);
  ApplyLimit();
}

MemoryUsage
Gpu::Usage() const
{
  const DeviceScope     scope(*m_Device);
  const std::lock_guard lock(m_Mutex);
  return { m_InUse, m_Device->Reserved(), m_Lanes * 2 * Lane::SlotBytes };
}

} // namespace cudaintensity
