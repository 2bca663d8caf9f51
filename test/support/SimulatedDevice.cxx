#include "SimulatedDevice.h"

#include "runtime/Bits.h"
#include "runtime/Layout.h"

#include <cstring>

namespace cudaintensity::test
{
namespace
{

constexpr std::align_val_t Alignment{ 256 };
constexpr int              Rubbish = 0xCD;

} // namespace

void
SimulatedDevice::Backlog::RunUntil(std::size_t count)
{
  for (; finished < count && !work.empty(); ++finished)
  {
    work.front()();
    work.pop_front();
  }
}

void
SimulatedDevice::SetCapacity(std::size_t bytes)
{
  m_Capacity = bytes;
}

void
SimulatedDevice::FailAfter(std::size_t copies)
{
  m_CopiesUntilFailure = copies;
}

void
SimulatedDevice::Queue(Stream stream, std::function<void()> work)
{
  const std::lock_guard lock(m_Mutex);
  m_Backlogs[stream].work.push_back(std::move(work));
}

std::size_t
SimulatedDevice::StreamsCreated() const
{
  return m_Streams.size();
}

bool
SimulatedDevice::Left() const
{
  return m_Entered == 0;
}

DeviceProperties
SimulatedDevice::Properties() const
{
  return { "Simulated device", 0, std::size_t{ 1 } << 30, 1, 48 << 10 };
}

bool
SimulatedDevice::RunsKernels() const
{
  return false;
}

void *
SimulatedDevice::Enter() noexcept
{
  const std::lock_guard lock(m_Mutex);
  ++m_Entered;
  return nullptr;
}

void
SimulatedDevice::Leave(void *) noexcept
{
  const std::lock_guard lock(m_Mutex);
  --m_Entered;
}

void *
SimulatedDevice::Allocate(std::size_t bytes)
{
  const std::lock_guard lock(m_Mutex);
  if (m_Held + bytes > m_Capacity)
  {
    return nullptr;
  }
  void * memory = std::memset(::operator new(bytes, Alignment), Rubbish, bytes);
  m_Blocks[static_cast<char *>(memory)] = bytes;
  m_Held += bytes;
  m_Pooled = std::max(m_Pooled, m_Held);
  return memory;
}

void
SimulatedDevice::Free(void * memory) noexcept
{
  const std::lock_guard lock(m_Mutex);
  const std::size_t     bytes = m_Blocks.extract(static_cast<char *>(memory)).mapped();
  m_Held -= bytes;
  explicit_bzero(memory, bytes);
  ::operator delete(memory, Alignment);
}

bool
SimulatedDevice::Holds(const void * pointer) const
{
  const std::lock_guard lock(m_Mutex);
  const auto *          byte = static_cast<const char *>(pointer);
  const auto            next = m_Blocks.upper_bound(byte);
  return next != m_Blocks.begin() && byte < std::prev(next)->first + std::prev(next)->second;
}

std::size_t
SimulatedDevice::Reserved() const noexcept
{
  const std::lock_guard lock(m_Mutex);
  return m_Pooled;
}

void
SimulatedDevice::Trim(std::size_t bytes) noexcept
{
  const std::lock_guard lock(m_Mutex);
  m_Pooled = std::max(m_Held, std::min(m_Pooled, bytes));
}

std::size_t
SimulatedDevice::Available() const
{
  return m_Trouble == Trouble::LastingError ? throw Error("simulated lasting error")
         : m_Trouble == Trouble::Full       ? 0
                                            : Properties().memory;
}

void
SimulatedDevice::SetTrouble(Trouble trouble)
{
  m_Trouble = trouble;
}

std::shared_ptr<void>
SimulatedDevice::AllocateApart(std::size_t bytes)
{
  const auto memory = std::make_shared<std::vector<char>>(bytes, 'x');
  return { memory, memory->data() };
}

void *
SimulatedDevice::AllocatePinned(std::size_t bytes)
{
  return ::operator new(bytes, Alignment);
}

void
SimulatedDevice::FreePinned(void * memory) noexcept
{
  ::operator delete(memory, Alignment);
}

Stream
SimulatedDevice::CreateStream()
{
  if (m_Trouble == Trouble::NoRoomForStreams)
  {
    throw OutOfDeviceMemory("no room for a simulated stream");
  }
  const std::lock_guard lock(m_Mutex);
  return &m_Streams.emplace_back();
}

void
SimulatedDevice::DestroyStream(Stream stream) noexcept
{
  const std::lock_guard lock(m_Mutex);
  m_Backlogs.erase(stream);
}

Event
SimulatedDevice::CreateEvent()
{
  return new Mark;
}

void
SimulatedDevice::DestroyEvent(Event event) noexcept
{
  delete static_cast<Mark *>(event);
}

void
SimulatedDevice::Copy(void * to, const void * from, std::size_t bytes, Stream stream)
{
  if (const std::lock_guard lock(m_Mutex); m_CopiesUntilFailure-- == 0)
  {
    throw Error("CUDA failed while copying: simulated fault");
  }
  Queue(stream, [=] { std::memmove(to, from, bytes); });
}

void
SimulatedDevice::Zero(void * memory, std::size_t bytes, Stream stream)
{
  Queue(stream, [=] { std::memset(memory, 0, bytes); });
}

void
SimulatedDevice::MoveOut(void * pinned, void * memory, std::size_t bytes, Stream stream)
{
  Copy(pinned, memory, bytes, stream);
  Zero(memory, bytes, stream);
}

void
SimulatedDevice::Gather(const View & view, std::size_t first, std::size_t count, void * to, Stream stream)
{
  Queue(stream, [=] { GatherOnHost(view, first, count, to); });
}

void
SimulatedDevice::PackBits(const void * bytes, std::size_t count, std::uint8_t one, void * bits, Stream stream)
{
  Queue(stream, [=] {
    for (std::size_t first = 0; first < count; first += 8)
    {
      static_cast<std::uint8_t *>(bits)[first / 8] =
        PackByte(static_cast<const std::uint8_t *>(bytes), first, count, one);
    }
  });
}

void
SimulatedDevice::Record(Event event, Stream stream)
{
  const std::lock_guard lock(m_Mutex);
  const Backlog &       backlog = m_Backlogs[stream];
  *static_cast<Mark *>(event) = { stream, backlog.finished + backlog.work.size() };
}

void
SimulatedDevice::WaitForEvent(Event event)
{
  const std::lock_guard lock(m_Mutex);
  const Mark &          mark = *static_cast<Mark *>(event);
  m_Backlogs[mark.stream].RunUntil(mark.count);
}

void
SimulatedDevice::WaitForStream(Stream stream)
{
  const std::lock_guard lock(m_Mutex);
  m_Backlogs[stream].RunUntil(Unlimited);
}

bool
SimulatedDevice::WaitForAll() noexcept
{
  const std::lock_guard lock(m_Mutex);
  for (auto & [stream, backlog] : m_Backlogs)
  {
    backlog.RunUntil(Unlimited);
  }
  return true;
}

} // namespace cudaintensity::test
