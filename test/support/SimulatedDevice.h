#ifndef cudaintensity_test_SimulatedDevice_h
#define cudaintensity_test_SimulatedDevice_h

#include "runtime/Device.h"

#include <deque>
#include <functional>
#include <map>
#include <mutex>

namespace cudaintensity::test
{

/** A GPU made of host memory. It is as late as CUDA may be: queued work runs only when someone waits for it, so a
 * missing wait gives wrong pixels. New and freed memory hold rubbish. */
class SimulatedDevice final : public Device
{
public:
  /** Allocations fail beyond this many bytes in all. */
  void
  SetCapacity(std::size_t bytes);

  /** Makes the copy that follows the next `copies` throw. */
  void
  FailAfter(std::size_t copies);

  /** What another library may do to a shared GPU. */
  enum class Trouble : std::uint8_t
  {
    None,
    Full,
    NoRoomForStreams,
    LastingError
  };

  void
  SetTrouble(Trouble trouble);

  /** Queues work, as someone else's kernel would be. */
  void
  Queue(Stream stream, std::function<void()> work);

  [[nodiscard]] std::size_t
  StreamsCreated() const;

  /** Whether every Enter has had its Leave. */
  [[nodiscard]] bool
  Left() const;

  [[nodiscard]] DeviceProperties
  Properties() const override;
  [[nodiscard]] bool
  RunsKernels() const override;
  void *
  Enter() noexcept override;
  void
  Leave(void * previous) noexcept override;
  void *
  Allocate(std::size_t bytes) override;
  void
  Free(void * memory) noexcept override;
  [[nodiscard]] bool
  Holds(const void * pointer) const override;
  [[nodiscard]] std::size_t
  Reserved() const noexcept override;
  void
  Trim(std::size_t bytes) noexcept override;
  [[nodiscard]] std::size_t
  Available() const override;
  std::shared_ptr<void>
  AllocateApart(std::size_t bytes) override;
  void *
  AllocatePinned(std::size_t bytes) override;
  void
  FreePinned(void * memory) noexcept override;
  Stream
  CreateStream() override;
  void
  DestroyStream(Stream stream) noexcept override;
  Event
  CreateEvent() override;
  void
  DestroyEvent(Event event) noexcept override;
  void
  Copy(void * to, const void * from, std::size_t bytes, Stream stream) override;
  void
  Zero(void * memory, std::size_t bytes, Stream stream) override;
  void
  MoveOut(void * pinned, void * memory, std::size_t bytes, Stream stream) override;
  void
  Gather(const View & view, std::size_t first, std::size_t count, void * to, Stream stream) override;
  void
  PackBits(const void * bytes, std::size_t count, std::uint8_t one, void * bits, Stream stream) override;
  void
  Record(Event event, Stream stream) override;
  void
  WaitForEvent(Event event) override;
  void
  WaitForStream(Stream stream) override;
  bool
  WaitForAll() noexcept override;

private:
  struct Backlog
  {
    std::deque<std::function<void()>> work;
    std::size_t                       finished = 0;

    void
    RunUntil(std::size_t count);
  };

  struct Mark
  {
    Stream      stream = nullptr;
    std::size_t count = 0;
  };

  static constexpr std::size_t Unlimited = std::numeric_limits<std::size_t>::max();

  mutable std::mutex                  m_Mutex;
  std::map<const char *, std::size_t> m_Blocks;
  std::map<Stream, Backlog>           m_Backlogs;
  std::deque<char>                    m_Streams;
  std::size_t                         m_Capacity = Unlimited;
  std::size_t                         m_Held = 0;
  std::size_t                         m_CopiesUntilFailure = Unlimited;
  Trouble                             m_Trouble = Trouble::None;
  /** The most that was held since the pool was trimmed. */
  std::size_t m_Pooled = 0;
  int         m_Entered = 0;
};

} // namespace cudaintensity::test

#endif
