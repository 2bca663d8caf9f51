#include "runtime/Bits.h"
#include "runtime/Gpu.h"
#include "runtime/Layout.h"
#include "runtime/Pages.h"
#include "runtime/Sweeper.h"
#include "runtime/Threads.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <utility>
#if __has_include(<nvtx3/nvtx3.hpp>)
#  include <nvtx3/nvtx3.hpp>
#endif

namespace cudaintensity
{
namespace
{

/** Chunks are multiples of this many pixels, which keeps every buffer aligned for vector loads. */
constexpr std::size_t Granule = 256;
/** One launch takes no more, so that a block's 32-bit counters cannot overflow. */
constexpr std::size_t LargestChunk = std::size_t{ 1 } << 31;
/** Below this, a transfer is mostly latency. */
constexpr std::size_t SmallestTransferBytes = std::size_t{ 512 } << 10;
/** Strided pixels are gathered this much at a time, so that the kernel finds them in the L2 cache. */
constexpr std::size_t GatherBytes = std::size_t{ 16 } << 20;
/** This many threads fill the bus. */
constexpr unsigned int MostWorkers = 16;
/** From this many pixels up, packing results into bits repays its launch. */
constexpr std::size_t LeastToPack = std::size_t{ 1 } << 19;

/** The input or the mask, and how its chunks reach a kernel. */
struct Source
{
  const View * view = nullptr;
  /** All of the pixels, dense and on the GPU, or null. */
  const void * resident = nullptr;
  /** Where uploads go so that later passes need none, or null. */
  std::shared_ptr<void> kept{};

  [[nodiscard]] bool
  Fetches() const
  {
    return view != nullptr && resident == nullptr;
  }

  [[nodiscard]] bool
  Uploads() const
  {
    return Fetches() && !view->location.OnDevice();
  }
};

/** The shape of one pass. */
struct Plan
{
  char *      deviceResults = nullptr;
  char *      hostResults = nullptr;
  std::size_t resultBytes = 0;
  /** Set if the results cross the bus as bits. */
  std::optional<BitExpander> expander{};

  /** For each pixel of a chunk, in a lane's pinned slot and in its part of `scratch`. */
  std::size_t pinnedBytes = 0;
  std::size_t scratchBytes = 0;

  std::size_t           step = LargestChunk;
  unsigned int          workers = 1;
  std::shared_ptr<void> scratch{};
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
class GpuSweeper final : public Sweeper
{
public:
  GpuSweeper(std::shared_ptr<Gpu> gpu, Operands operands, Options options)
    : Sweeper(std::move(operands), std::move(options))
    , m_Gpu(std::move(gpu))
    , m_Device(m_Gpu->GetDevice())
    , m_Properties(PropertiesForKernels(*m_Gpu))
    , m_Lanes{ m_Gpu->BorrowLane(false) }
    , m_Sources{ { { &m_Operands.input }, { m_Operands.mask ? &*m_Operands.mask : nullptr } } }
  {
    for (Source & source : m_Sources)
    {
      if (source.view != nullptr && source.view->location.OnDevice() && IsDense(*source.view))
      {
        source.resident = source.view->data;
      }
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
    const DeviceScope scope(m_Device);
    const Plan        plan = Prepare(pass);
    Draining([&] { Execute(pass, plan); }, plan);
  }

  void
  Copy(const Output & output) override
  {
    const std::size_t pixelBytes = Input().PixelBytes();
    Run({ "copy",
          [&](const Chunk & chunk) {
            if (chunk.output != chunk.input)
            {
              m_Device.Copy(chunk.output, chunk.input, chunk.count * pixelBytes, chunk.stream);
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
    const DeviceScope           scope(m_Device);
    const std::shared_ptr<void> totals = Require(bytes);
    const Pass                  pass{ name, [&](const Chunk & chunk) { accumulate(chunk, totals.get()); } };
    const Plan                  plan = Prepare(pass);
    Draining(
      [&] {
        m_Device.Zero(totals.get(), bytes, FirstStream());
        Execute(pass, plan);
        for (std::size_t offset = 0; offset < bytes; offset += Lane::SlotBytes)
        {
          const std::size_t size = std::min(Lane::SlotBytes, bytes - offset);
          m_Device.Copy(m_Lanes[0]->Slot(0), static_cast<char *>(totals.get()) + offset, size, FirstStream());
          m_Device.WaitForStream(FirstStream());
          collect(m_Lanes[0]->Slot(0), offset, size);
        }
      },
      plan);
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

  /** Waits for a lane. An error here follows another, which is the one to report. */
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
  Draining(const TWork & work, const Plan & plan)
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

  /** Gives up the kept uploads, if there are any, to make room. */
  bool
  Forget()
  {
    bool freed = false;
    for (Source & source : m_Sources)
    {
      if (source.kept)
      {
        source = { source.view };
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

  Plan
  Prepare(const Pass & pass)
  {
    Plan plan;
    if (const Output * output = pass.output)
    {
      WaitFor(output->location);
      const bool onDevice = output->location.OnDevice();
      plan.deviceResults = static_cast<char *>(onDevice ? output->data : nullptr);
      plan.hostResults = static_cast<char *>(onDevice ? output->hostCopy : output->data);
      plan.resultBytes = SizeOf(output->type);
      plan.pinnedBytes = plan.hostResults != nullptr ? plan.resultBytes : 0;
      plan.scratchBytes = onDevice ? 0 : plan.resultBytes;
      if (pass.twoValues && plan.hostResults != nullptr && Input().Count() >= LeastToPack &&
          (!m_Operands.mask || !output->masked || (*pass.twoValues)[0] == 0))
      {
        plan.expander.emplace(*pass.twoValues);
        ++plan.scratchBytes;
      }
    }
    for (Source & source : m_Sources)
    {
      if (source.view != nullptr)
      {
        WaitFor(source.view->location);
        if (source.Uploads() && m_Options.reuse && !source.kept)
        {
          source.kept = m_Gpu->TryAllocate(source.view->Count() * source.view->PixelBytes());
        }
        plan.pinnedBytes += source.Uploads() ? source.view->PixelBytes() : 0;
        plan.scratchBytes += source.Fetches() && !source.kept ? source.view->PixelBytes() : 0;
      }
    }
    Divide(plan, pass);
    if (!AllocateScratch(plan))
    {
      if (Forget())
      {
        return Prepare(pass);
      }
      throw m_Gpu->OutOfMemory(plan.step * plan.scratchBytes);
    }
    return plan;
  }

  /** Chooses the chunk size and the workers. */
  void
  Divide(Plan & plan, const Pass & pass)
  {
    const std::size_t count = Input().Count();
    if (plan.pinnedBytes > Lane::SlotBytes / Granule)
    {
      throw InvalidArgument("a pixel of " + std::to_string(Input().PixelBytes()) + " bytes is too large for the GPU");
    }
    if (plan.pinnedBytes > 0)
    {
      // Four chunks for each worker, if there is enough work, so that its two slots get to alternate.
      const unsigned int most = std::min(Workers(), pass.workers);
      const std::size_t  bytes = count * plan.pinnedBytes / (std::size_t{ 4 } * most);
      // A power of two, so that chunks tile the output's pages.
      const std::size_t step = std::clamp(bytes, SmallestTransferBytes, Lane::SlotBytes) / plan.pinnedBytes;
      plan.step = std::size_t{ 1 } << std::ilogb(std::max(step, Granule));
      const std::size_t wanted = std::clamp<std::size_t>(count / plan.step, 1, most);
      while (m_Lanes.size() < wanted)
      {
        std::shared_ptr<Lane> lane = m_Gpu->BorrowLane(true);
        if (!lane)
        {
          break;
        }
        m_Lanes.push_back(std::move(lane));
      }
      plan.workers = static_cast<unsigned int>(std::min(wanted, m_Lanes.size()));
    }
    else if (plan.scratchBytes > 0)
    {
      plan.step = GatherBytes / plan.scratchBytes;
    }
    plan.step = std::max(std::min(plan.step, count + Granule - 1) / Granule * Granule, Granule);
  }

  /** Makes do with smaller chunks, and then with fewer workers, when memory is short. */
  bool
  AllocateScratch(Plan & plan) const
  {
    constexpr std::size_t leastBytes = std::size_t{ 64 } << 10;
    while (plan.scratchBytes > 0)
    {
      const std::size_t bytes = plan.step * plan.scratchBytes;
      plan.scratch = m_Gpu->TryAllocate(bytes * plan.workers);
      if (plan.scratch)
      {
        break;
      }
      if (plan.workers > 1 && bytes <= SmallestTransferBytes)
      {
        plan.workers /= 2;
      }
      else if (bytes > leastBytes && plan.step >= 2 * Granule)
      {
        plan.step = plan.step / 2 / Granule * Granule;
      }
      else
      {
        return false;
      }
    }
    return true;
  }

  void
  Execute(const Pass & pass, const Plan & plan)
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

    for (Source & source : m_Sources)
    {
      if (source.Uploads() && count > 0)
      {
        CountUpload(count * source.view->PixelBytes());
        source.resident = source.kept.get();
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
  Start(const Pass & pass,
        const Plan & plan,
        unsigned int worker,
        unsigned int slot,
        std::size_t  first,
        std::size_t  count)
  {
    const Lane & lane = *m_Lanes[worker];
    Stream       stream = lane.stream.get();
    char *       pinned = lane.Slot(slot);
    char *       scratch = static_cast<char *>(plan.scratch.get()) + worker * plan.step * plan.scratchBytes;

    const auto fetch = [&](const Source & source) -> const void * {
      if (source.view == nullptr)
      {
        return nullptr;
      }
      const std::size_t pixelBytes = source.view->PixelBytes();
      if (source.resident != nullptr)
      {
        return static_cast<const char *>(source.resident) + first * pixelBytes;
      }
      char * to = source.kept ? static_cast<char *>(source.kept.get()) + first * pixelBytes
                              : Take(scratch, plan.step * pixelBytes);
      if (source.Uploads())
      {
        char * staged = Take(pinned, plan.step * pixelBytes);
        GatherOnHost(*source.view, first, count, staged);
        m_Device.Copy(to, staged, count * pixelBytes, stream);
      }
      else
      {
        m_Device.Gather(*source.view, first, count, to, stream);
      }
      return to;
    };
    const Chunk chunk{ fetch(m_Sources[0]),
                       MaskFor(pass, fetch(m_Sources[1])),
                       plan.deviceResults != nullptr ? plan.deviceResults + first * plan.resultBytes
                                                     : Take(scratch, plan.step * plan.resultBytes),
                       count,
                       worker,
                       stream,
                       &m_Properties };
    if (!RunsKernels())
    {
      m_Device.WaitForStream(stream);
    }
    pass.body(chunk);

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
  Finish(const Plan & plan, const InFlight & inFlight)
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
  std::array<Source, 2>              m_Sources;
  HugePages                          m_Upcoming;
};

} // namespace

std::unique_ptr<Sweeper>
MakeGpuSweeper(std::shared_ptr<Gpu> gpu, Operands operands, Options options)
{
  return std::make_unique<GpuSweeper>(std::move(gpu), std::move(operands), std::move(options));
}

} // namespace cudaintensity
