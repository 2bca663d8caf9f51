#ifndef cudaintensity_Gpu_h
#define cudaintensity_Gpu_h

#include "runtime/Device.h"

#include <array>
#include <atomic>
#include <mutex>

namespace cudaintensity
{

/** Makes a device current for a scope. */
class DeviceScope
{
public:
  explicit DeviceScope(Device & device)
    : m_Device(device)
    , m_Previous(device.Enter())
  {}
  ~DeviceScope() { m_Device.Leave(m_Previous); }
  DeviceScope(const DeviceScope &) = delete;
  DeviceScope &
  operator=(const DeviceScope &) = delete;

private:
  Device & m_Device;
  void *   m_Previous;
};

/** One host thread's way to the GPU: a stream, and two pinned slots so that it can fill one while the bus carries the
 * other. Pinning is slow, so lanes are made once and then lent. */
struct Lane
{
  static constexpr std::size_t SlotBytes = std::size_t{ 2 } << 20;

  explicit Lane(Device & device);

  std::shared_ptr<void>                stream;
  std::shared_ptr<void>                pinned;
  std::array<std::shared_ptr<void>, 2> slotDone;

  /** Device memory for a small reduction's totals, or null. Allocating and clearing some for each pass would be a third
   * of its fixed cost. */
  static constexpr std::size_t TotalsBytes = std::size_t{ 32 } << 10;
  std::shared_ptr<void>        totals{};
  /** Whether that is all zeros. */
  bool totalsAreClear = false;

  [[nodiscard]] char *
  Slot(unsigned int slot) const
  {
    return static_cast<char *>(pinned.get()) + slot * SlotBytes;
  }
};

/** An open Device, with the module's account of its memory and its idle lanes. Thread-safe. */
class Gpu : public std::enable_shared_from_this<Gpu>
{
public:
  Gpu(int ordinal, std::shared_ptr<Device> device);

  [[nodiscard]] int
  Ordinal() const
  {
    return m_Ordinal;
  }

  [[nodiscard]] Device &
  GetDevice() const
  {
    return *m_Device;
  }

  [[nodiscard]] const DeviceProperties &
  Properties() const
  {
    return m_Properties;
  }

  /** Null when `bytes` would pass the limit, or the device has no room. */
  std::shared_ptr<void>
  TryAllocate(std::size_t bytes);

  /** The memory for the chunks and counters of a usual pass. */
  static constexpr std::size_t RoomToWork = std::size_t{ 2 } << 20;

  bool
  HasRoomToWork()
  {
    return TryAllocate(RoomToWork) != nullptr;
  }

  /** Empty if a usual pass could start now. Otherwise why not: other libraries share the device, and may have filled it
   * or left it with a lasting error. */
  std::string
  WhyNotReady();

  /** See cudaintensity::Lend. */
  static void
  MarkLent(const std::shared_ptr<void> & memory);

  /** The error to throw when `bytes` were needed and TryAllocate gave null. */
  [[nodiscard]] Error
  OutOfMemory(std::size_t bytes) const;

  /** Lends a lane, which must be idle when the pointer is dropped. If `optional`, null when too many are out, or
   * there is no room for another. */
  std::shared_ptr<Lane>
  BorrowLane(bool optional);

  /** Gives back what is idle beyond IdleAllowance. */
  void
  Trim() noexcept;

  /** Frees all that is idle. */
  void
  Release();

  [[nodiscard]] MemoryUsage
  Usage() const;

private:
  /** The deleter of an allocation. */
  struct Block;

  /** The memory that is kept for later calls. Other libraries cannot take it back, so it is modest. */
  [[nodiscard]] std::size_t
  IdleAllowance() const;

  std::shared_ptr<void>
  TryAllocateNow(std::size_t bytes);

  /** Sets aside lent memory that was freed, since its borrower's kernels may still be using it. */
  void
  Retire(void * memory, std::size_t bytes);

  /** Waits for the device, and frees what was retired. Returns whether there was any. */
  bool
  Reclaim();

  /** A forked child must not touch its parent's device, not even to free. */
  [[nodiscard]] bool
  Inherited() const;

  int                                m_Ordinal;
  int                                m_Process;
  std::shared_ptr<Device>            m_Device;
  DeviceProperties                   m_Properties;
  std::atomic<std::size_t>           m_InUse{ 0 };
  mutable std::mutex                 m_Mutex;
  std::vector<std::unique_ptr<Lane>> m_IdleLanes;
  std::size_t                        m_Lanes = 0;

  /** It is never held across a call to CUDA, so that retiring never waits. */
  std::mutex m_RetiredMutex;
  /** The retired blocks and their sizes. */
  std::vector<std::pair<void *, std::size_t>> m_Retired;
  std::atomic<std::size_t>                    m_RetiredBytes{ 0 };
  /** Whether a thread has been started to reclaim them, and has not yet taken them. */
  bool m_ReclaimAsked = false;
};

/** Opens a GPU the first time it is asked for. Throws Error to say why it cannot be used. */
std::shared_ptr<Gpu>
GetGpu(int ordinal);

/** As GetGpu, but null in place of the error. */
std::shared_ptr<Gpu>
TryGetGpu(int ordinal);

/** Whether GetGpu would return without starting CUDA. */
bool
IsOpen(int ordinal);

/** `gpu`'s properties as kernels are to see them, after LimitSharedMemory. */
DeviceProperties
PropertiesForKernels(const Gpu & gpu);

/** Add to the TransferCounters. */
void
CountUpload(std::size_t bytes);
void
CountDownload(std::size_t bytes);

} // namespace cudaintensity

#endif
