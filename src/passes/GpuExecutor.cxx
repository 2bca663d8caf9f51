#include "cudaintensity/Maps.h"
#include "passes/Executor.h"
#include "passes/Tasks.h"
#include "passes/TransferPlan.h"
#include "runtime/Gpu.h"
#include "runtime/Layout.h"
#include "runtime/Threads.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>
#if __has_include(<nvtx3/nvtx3.hpp>)
#  include <nvtx3/nvtx3.hpp>
#endif

namespace cudaintensity
{
namespace
{

/** This many threads fill the bus. */
constexpr unsigned int MostWorkers = 16;
/** From this many pixels up, packing results into bits repays its launch. */
constexpr std::size_t LeastToPack = std::size_t{ 1 } << 19;

/** An input or the mask, and how its chunks reach a kernel. */
struct Feed
{
  const View * view = nullptr;
  /** All of the pixels, dense and on the GPU, or null. */
  const void * resident = nullptr;
  /** Where uploads go so that later passes need none, or null. */
  std::shared_ptr<void> kept{};

  [[nodiscard]] bool
  Fetches() const
  {
    return resident == nullptr;
  }

  [[nodiscard]] bool
  Uploads() const
  {
    return Fetches() && !view->location.OnDevice();
  }
};

/** Hands out consecutive parts of a buffer. */
char *
Take(char *& buffer, std::size_t bytes)
{
  return std::exchange(buffer, buffer + bytes);
}

/** Each worker takes chunks in turn through its own Lane: copy into a pinned slot, upload, kernel, download, copy out.
 * With several workers, all five overlap, and the GPU holds only a chunk for each. Stages that a pass does not need
 * drop out: for pixels and results that stay on the GPU, what is left is one launch. */
class GpuExecutor final : public Executor
{
public:
  GpuExecutor(std::shared_ptr<Gpu> gpu, Operands operands, Options options)
    : Executor(std::move(operands), std::move(options))
    , m_Gpu(std::move(gpu))
    , m_Device(m_Gpu->GetDevice())
    , m_Properties(PropertiesForKernels(*m_Gpu))
    , m_Lanes{ m_Gpu->BorrowLane(false) }
    , m_Views(SimplifiedViews())
  {
    for (const View & view : m_Views)
    {
      m_Feeds.push_back({ &view, view.location.OnDevice() && IsDense(view) ? view.data : nullptr });
    }
  }

  [[nodiscard]] int
  GetDevice() const override
  {
    return m_Gpu->Ordinal();
  }

  [[nodiscard]] bool
  RunsKernels() const override
  {
    return m_Device.RunsKernels();
  }

  [[nodiscard]] unsigned int
  Workers() const override
  {
    return std::min(ThreadsFor(m_Options.workUnits), MostWorkers);
  }

  void
  Run(const Pass & pass) override
  {
    const DeviceScope  scope(m_Device);
    const TransferPlan plan = Prepare(pass);
    Draining([&] { Execute(pass, plan); }, plan);
  }

  void
  Copy(const Output & output) override
  {
    const std::size_t pixelBytes = Input().PixelBytes();
    Run({ "copy",
          [&](const Chunk & chunk) {
            if (chunk.output != chunk.inputs[0])
            {
              m_Device.Copy(chunk.output, chunk.inputs[0], chunk.count * pixelBytes, chunk.stream);
            }
          },
          &output });
  }

  std::shared_ptr<const void>
  Share(const void * table, std::size_t bytes) override
  {
    const DeviceScope     scope(m_Device);
    std::shared_ptr<void> copy = Require(bytes);
    m_Device.Copy(copy.get(), table, bytes, FirstStream());
    return { copy.get(),
             [this, copy](const void *) { Drain(0); } }; // A pass that fails to start leaves the copy queued.
  }

  void
  Reduce(const char * name, std::size_t bytes, const Accumulate & accumulate, const Collect & collect) override
  {
    const DeviceScope scope(m_Device);
    Lane &            lane = *m_Lanes[0];
    if (!lane.totals && bytes <= Lane::TotalsBytes)
    {
      lane.totals = m_Device.AllocateApart(Lane::TotalsBytes);
    }
    const bool                  inLane = lane.totals && bytes <= Lane::TotalsBytes;
    const std::shared_ptr<void> totals = inLane ? lane.totals : Require(bytes);
    std::mutex                  mutex; // Host code that stands in for a kernel has no atomics.
    const auto                  body = [&](const Chunk & chunk) {
      const auto lock = RunsKernels() ? std::unique_lock<std::mutex>() : std::unique_lock(mutex);
      accumulate(chunk, totals.get());
    };
    const Pass         pass{ name, body };
    const TransferPlan plan = Prepare(pass);
    Draining(
      [&] {
        if (!inLane || !std::exchange(lane.totalsAreClear, false))
        {
          m_Device.Zero(totals.get(), inLane ? Lane::TotalsBytes : bytes, FirstStream());
        }
        Execute(pass, plan);
        for (std::size_t offset = 0; offset < bytes; offset += Lane::SlotBytes)
        {
          const std::size_t size = std::min(Lane::SlotBytes, bytes - offset);
          inLane ? m_Device.MoveOut(lane.Slot(0), totals.get(), size, FirstStream())
                 : m_Device.Copy(lane.Slot(0), static_cast<char *>(totals.get()) + offset, size, FirstStream());
          m_Device.WaitForStream(FirstStream());
          collect(lane.Slot(0), offset, size);
        }
      },
      plan);
    lane.totalsAreClear |= inLane;
  }

  void
  RunOnce(const Output & output, const std::function<void(const Chunk &)> & body) override
  {
    const DeviceScope scope(m_Device);
    WaitFor(output.location);
    for (const View & view : m_Views)
    {
      WaitFor(view.location);
    }
    Chunk chunk;
    chunk.stream = FirstStream();
    chunk.device = &m_Properties;
    Draining([&] { RunBody(body, chunk); }, {});
  }

  const void *
  KeepCopy(std::size_t operand) override
  {
    Feed & feed = m_Feeds[operand];
    if (ReserveKept(feed) && feed.Uploads())
    {
      Transfer(AsScalars(*feed.view), { feed.kept.get(), feed.view->type, { GetDevice() } }, m_Options.workUnits);
      feed.resident = feed.kept.get();
    }
    return feed.kept.get();
  }

  void
  Prefault(void * data, std::size_t bytes) override
  {
    m_Upcoming = { data, bytes };
  }

private:
  [[nodiscard]] Stream
  FirstStream() const
  {
    return m_Lanes[0]->stream.get();
  }

  /** Host code that stands in for a kernel runs at once, so it must first wait for what is queued. */
  void
  RunBody(const std::function<void(const Chunk &)> & body, const Chunk & chunk) const
  {
    if (!RunsKernels())
    {
      m_Device.WaitForStream(chunk.stream);
    }
    body(chunk);
  }

  /** Waits for a lane. It runs during clean-up, so it reports no error. */
  void
  Drain(unsigned int worker) noexcept
  {
    const DeviceScope scope(m_Device);
    try
    {
      m_Device.WaitForStream(m_Lanes[worker]->stream.get());
    }
    catch (const Error &)
    {
      m_Device.WaitForAll();
    }
  }

  /** Runs `work`, and waits for all that it queued, even if it throws: its buffers are about to be freed. */
  template <typename TWork>
  void
  Draining(const TWork & work, const TransferPlan & plan)
  {
    try
    {
      work();
      m_Device.WaitForStream(FirstStream()); // Workers that transfer wait for their own lanes.
    }
    catch (...)
    {
      for (unsigned int worker = 0; worker < plan.workers; ++worker)
      {
        Drain(worker);
      }
      throw;
    }
  }

  /** Returns whether there is room to keep a feed's upload. */
  bool
  ReserveKept(Feed & feed)
  {
    if (feed.Uploads() && m_Options.reuse && !feed.kept)
    {
      feed.kept = m_Gpu->TryAllocate(feed.view->Count() * feed.view->PixelBytes());
    }
    return feed.kept != nullptr;
  }

  /** Gives up the kept uploads, if there are any, to make room. */
  bool
  Forget()
  {
    bool freed = false;
    for (Feed & feed : m_Feeds)
    {
      if (feed.kept)
      {
        feed = { feed.view };
        freed = true;
      }
    }
    m_Options.reuse = false;
    return freed;
  }

  std::shared_ptr<void>
  Require(std::size_t bytes)
  {
    std::shared_ptr<void> memory = m_Gpu->TryAllocate(bytes);
    if (!memory && Forget())
    {
      memory = m_Gpu->TryAllocate(bytes);
    }
    if (!memory)
    {
      throw m_Gpu->OutOfMemory(bytes);
    }
    return memory;
  }

  void
  WaitFor(const Location & location)
  {
    if (location.OnDevice() && location.device != GetDevice())
    {
      throw InvalidArgument("the image, its mask and its output must be on one GPU, but are on devices " +
                            std::to_string(GetDevice()) + " and " + std::to_string(location.device));
    }
    if (location.stream)
    {
      m_Device.WaitForStream(*location.stream);
    }
  }

  TransferPlan
  Prepare(const Pass & pass)
  {
    TransferPlan plan;
    if (const Output * output = pass.output)
    {
      WaitFor(output->location);
      const bool onDevice = output->location.OnDevice();
      plan.deviceResults = static_cast<char *>(onDevice ? output->data : nullptr);
      plan.hostResults = static_cast<char *>(onDevice ? output->hostCopy : output->data);
      plan.resultBytes = SizeOf(output->type);
      plan.pinnedBytes = plan.hostResults != nullptr ? plan.resultBytes : 0;
      plan.scratchBytes = onDevice ? 0 : plan.resultBytes;
      if (pass.twoValues && plan.hostResults != nullptr && Input().Count() >= LeastToPack)
      {
        plan.expander.emplace(*pass.twoValues);
        ++plan.scratchBytes;
      }
    }
    for (Feed & feed : m_Feeds)
    {
      WaitFor(feed.view->location);
      ReserveKept(feed);
      plan.pinnedBytes += feed.Uploads() ? feed.view->PixelBytes() : 0;
      plan.scratchBytes += feed.Fetches() && !feed.kept ? feed.view->PixelBytes() : 0;
    }
    plan.Divide(Input().Count(), plan.pinnedBytes > 0 ? std::min(Workers(), pass.workers) : 1);
    plan.workers = BorrowLanes(plan.workers);
    if (!plan.AllocateScratch(*m_Gpu))
    {
      if (Forget())
      {
        return Prepare(pass);
      }
      throw m_Gpu->OutOfMemory(plan.step * plan.scratchBytes);
    }
    return plan;
  }

  /** Returns how many lanes there are, up to `wanted`. */
  unsigned int
  BorrowLanes(unsigned int wanted)
  {
    while (m_Lanes.size() < wanted)
    {
      std::shared_ptr<Lane> lane = m_Gpu->BorrowLane(true);
      if (!lane)
      {
        break;
      }
      m_Lanes.push_back(std::move(lane));
    }
    return std::min(wanted, static_cast<unsigned int>(m_Lanes.size()));
  }

  void
  Execute(const Pass & pass, const TransferPlan & plan)
  {
#ifdef NVTX3_FUNC_RANGE
    const nvtx3::scoped_range range(pass.name);
#endif
    if (plan.workers > 1) // Tables and cleared totals were queued on the first stream alone.
    {
      m_Device.WaitForStream(FirstStream());
    }
    const std::size_t count = Input().Count();
    const Tasks       tasks(count, plan.step, plan.workers, plan.hostResults, plan.resultBytes);
    const HugePages   advised(plan.hostResults, plan.hostResults != nullptr ? count * plan.resultBytes : 0);
    const HugePages   upcoming = plan.pinnedBytes > 0 ? std::exchange(m_Upcoming, {}) : HugePages();

    ShareTasks(tasks.Count(), plan.workers, m_Options.progress, [&](unsigned int worker, const NextTask & next) {
      const DeviceScope       scope(m_Device);
      std::array<InFlight, 2> inFlight{};
      unsigned int            slot = 0;
      for (std::size_t task = 0; next(task);)
      {
        tasks.ForEachChunk(task, [&](std::size_t first, std::size_t size) {
          Finish(plan, inFlight[slot]);
          inFlight[slot] = Start(pass, plan, worker, slot, first, size);
          slot ^= 1U;
        });
        if (plan.hostResults == nullptr)
        {
          upcoming.Populate(task, tasks.Count());
        }
      }
      Finish(plan, inFlight[slot]);
      Finish(plan, inFlight[slot ^ 1U]);
    });

    for (Feed & feed : m_Feeds)
    {
      if (feed.Uploads() && count > 0)
      {
        CountUpload(count * feed.view->PixelBytes());
        feed.resident = feed.kept.get();
      }
    }
    if (plan.hostResults != nullptr && count > 0)
    {
      CountDownload(count * plan.resultBytes);
    }
  }

  /** A chunk that is using a pinned slot, and the results that are to be copied out of it. */
  struct InFlight
  {
    Event       done;
    char *      to;
    char *      from;
    std::size_t bytes;
  };

  InFlight
  Start(const Pass &         pass,
        const TransferPlan & plan,
        unsigned int         worker,
        unsigned int         slot,
        std::size_t          first,
        std::size_t          count)
  {
    const Lane & lane = *m_Lanes[worker];
    Stream       stream = lane.stream.get();
    char *       pinned = lane.Slot(slot);
    char *       scratch = static_cast<char *>(plan.scratch.get()) + worker * plan.step * plan.scratchBytes;

    const auto fetch = [&](const Feed & feed) -> const void * {
      const std::size_t pixelBytes = feed.view->PixelBytes();
      if (feed.resident != nullptr)
      {
        return static_cast<const char *>(feed.resident) + first * pixelBytes;
      }
      char * to =
        feed.kept ? static_cast<char *>(feed.kept.get()) + first * pixelBytes : Take(scratch, plan.step * pixelBytes);
      if (feed.Uploads())
      {
        char * staged = Take(pinned, plan.step * pixelBytes);
        GatherOnHost(*feed.view, first, count, staged);
        m_Device.Copy(to, staged, count * pixelBytes, stream);
      }
      else
      {
        m_Device.Gather(*feed.view, first, count, to, stream);
      }
      return to;
    };
    Chunk chunk{ {}, {}, nullptr, count, first, worker, stream, &m_Properties };
    for (std::size_t i = 0; i < m_Operands.inputs.size(); ++i)
    {
      chunk.inputs.at(i) = fetch(m_Feeds[i]);
    }
    chunk.mask = MaskFor(pass, m_Operands.mask ? fetch(m_Feeds.back()) : nullptr);
    chunk.output = plan.deviceResults != nullptr ? plan.deviceResults + first * plan.resultBytes
                                                 : Take(scratch, plan.step * plan.resultBytes);
    RunBody(pass.body, chunk);

    InFlight inFlight{};
    if (plan.hostResults != nullptr)
    {
      inFlight = { nullptr, plan.hostResults + first * plan.resultBytes, pinned, count * plan.resultBytes };
      if (plan.expander)
      {
        m_Device.PackBits(chunk.output, count, plan.expander->One(), scratch, stream);
        m_Device.Copy(pinned, scratch, (count + 7) / 8, stream);
      }
      else
      {
        m_Device.Copy(pinned, chunk.output, inFlight.bytes, stream);
      }
    }
    if (plan.pinnedBytes > 0)
    {
      inFlight.done = lane.slotDone[slot].get();
      m_Device.Record(inFlight.done, stream);
    }
    return inFlight;
  }

  void
  Finish(const TransferPlan & plan, const InFlight & inFlight)
  {
    if (inFlight.done != nullptr)
    {
      m_Device.WaitForEvent(inFlight.done);
    }
    if (plan.expander)
    {
      plan.expander->Expand(inFlight.from, inFlight.bytes, inFlight.to);
    }
    else if (inFlight.bytes > 0)
    {
      std::memcpy(inFlight.to, inFlight.from, inFlight.bytes);
    }
  }

  std::shared_ptr<Gpu>               m_Gpu;
  Device &                           m_Device;
  DeviceProperties                   m_Properties;
  std::vector<std::shared_ptr<Lane>> m_Lanes;
  std::vector<View>                  m_Views;
  std::vector<Feed>                  m_Feeds;
  HugePages                          m_Upcoming;
};

} // namespace

std::unique_ptr<Executor>
MakeGpuExecutor(std::shared_ptr<Gpu> gpu, Operands operands, Options options)
{
  return std::make_unique<GpuExecutor>(std::move(gpu), std::move(operands), std::move(options));
}

} // namespace cudaintensity
