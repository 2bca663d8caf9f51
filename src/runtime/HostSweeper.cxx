#include "runtime/Gpu.h"
#include "runtime/Layout.h"
#include "runtime/Pages.h"
#include "runtime/Sweeper.h"
#include "runtime/Threads.h"

#include <algorithm>
#include <cstring>

namespace cudaintensity
{
namespace
{

/** Less work than this does not repay waking a thread. */
constexpr std::size_t SmallestChunk = std::size_t{ 1 } << 15;
/** Small enough that the threads finish together, and that progress is smooth. */
constexpr std::size_t LargestChunk = std::size_t{ 1 } << 19;

/** Reads chunks of a view: in place if it is dense, else through a buffer. */
class Reader
{
public:
  explicit Reader(const View * view)
    : m_View(view)
  {}

  const void *
  Read(std::size_t first, std::size_t count)
  {
    if (m_View == nullptr)
    {
      return nullptr;
    }
    if (IsDense(*m_View))
    {
      return static_cast<const char *>(m_View->data) + first * m_View->PixelBytes();
    }
    m_Buffer.resize(count * m_View->PixelBytes());
    GatherOnHost(*m_View, first, count, m_Buffer.data());
    return m_Buffer.data();
  }

private:
  const View *      m_View;
  std::vector<char> m_Buffer;
};

class HostSweeper final : public Sweeper
{
public:
  HostSweeper(Operands operands, Options options)
    : Sweeper(std::move(operands), std::move(options))
  {
    BringToHost(m_Operands.input);
    if (m_Operands.mask)
    {
      BringToHost(*m_Operands.mask);
    }
  }

  [[nodiscard]] int
  GetDevice() const override
  {
    return Location::Host;
  }

  [[nodiscard]] bool
  RunsKernels() const override
  {
    return false;
  }

  [[nodiscard]] unsigned int
  Workers() const override
  {
    const std::size_t worthwhile = std::max<std::size_t>(Input().Count() / SmallestChunk, 1);
    return static_cast<unsigned int>(std::min<std::size_t>(ThreadsFor(m_Options.workUnits), worthwhile));
  }

  void
  Run(const Pass & pass) override
  {
    if (pass.output == nullptr)
    {
      RunInto(pass, nullptr, 0);
      return;
    }
    const Output &    output = *pass.output;
    const std::size_t bytes = Input().Count() * SizeOf(output.type);
    if (!output.location.OnDevice())
    {
      RunInto(pass, output.data, SizeOf(output.type));
      return;
    }
    void * results = output.hostCopy != nullptr ? output.hostCopy : NewBuffer(bytes);
    RunInto(pass, results, SizeOf(output.type));
    Transfer(output.location.device,
             DenseView(results, output.type, Input().Count()),
             { output.data, output.type, output.location });
  }

  void
  Copy(const Output & output) override
  {
    const std::size_t pixelBytes = Input().PixelBytes();
    Run({ "copy", [=](const Chunk & c) { std::memmove(c.output, c.input, c.count * pixelBytes); }, &output });
  }

  std::shared_ptr<const void>
  Share(const void * table, std::size_t) override
  {
    return { std::shared_ptr<void>(), table };
  }

  void
  Reduce(const char *, std::size_t, const Accumulate &, const Collect &) override
  {
    throw std::logic_error("the host executor runs no kernels");
  }

  void
  Prefault(void *, std::size_t) override // There is no bus to wait for.
  {}

private:
  void
  RunInto(const Pass & pass, void * results, std::size_t resultBytes) const
  {
    const View *       mask = m_Operands.mask ? &*m_Operands.mask : nullptr;
    const std::size_t  count = Input().Count();
    const unsigned int workers = std::min(Workers(), pass.workers);
    const bool         inPlace = IsDense(Input()) && (mask == nullptr || IsDense(*mask));
    const std::size_t  even = count / (std::size_t{ 4 } * workers) / SmallestChunk * SmallestChunk;
    const std::size_t  step = inPlace ? std::clamp(even, SmallestChunk, LargestChunk) : SmallestChunk;
    const HugePages    advised(results, count * resultBytes);

    const Tasks tasks(count, step, workers, results, resultBytes);
    ShareTasks(tasks.Count(), workers, m_Options.progress, [&](unsigned int worker, const NextTask & next) {
      Reader inputs(&Input());
      Reader masks(mask);
      for (std::size_t task = 0; next(task);)
      {
        tasks.ForEachChunk(task, [&](std::size_t first, std::size_t size) {
          pass.body({ inputs.Read(first, size),
                      MaskFor(pass, masks.Read(first, size)),
                      static_cast<char *>(results) + first * resultBytes,
                      size,
                      worker });
        });
      }
    });
  }

  void *
  NewBuffer(std::size_t bytes)
  {
    return m_Buffers.emplace_back(::operator new(bytes), [](void * memory) { ::operator delete(memory); }).get();
  }

  void
  Transfer(int device, const View & view, const Output & output) const
  {
    MakeGpuSweeper(GetGpu(device), { view }, { Execution::Gpu, Affinity::Gpu, m_Options.workUnits })->Copy(output);
  }

  void
  BringToHost(View & view)
  {
    if (view.location.OnDevice())
    {
      View components = view;
      components.components = 1;
      const std::size_t componentBytes = SizeOf(view.type);
      components.axes.insert(components.axes.begin(), { view.components, static_cast<std::ptrdiff_t>(componentBytes) });
      void * copy = NewBuffer(components.Count() * componentBytes);
      Transfer(view.location.device, Simplify(components), { copy, view.type });
      view = DenseView(copy, view.type, view.Count(), view.components);
    }
  }

  std::vector<std::shared_ptr<void>> m_Buffers;
};

} // namespace

std::unique_ptr<Sweeper>
MakeHostSweeper(Operands operands, Options options)
{
  return std::make_unique<HostSweeper>(std::move(operands), std::move(options));
}

} // namespace cudaintensity
