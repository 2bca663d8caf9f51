#include "cudaintensity/Maps.h"
#include "passes/Executor.h"
#include "passes/Tasks.h"
#include "runtime/Layout.h"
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
  explicit Reader(const View & view)
    : m_View(&view)
  {}

  const void *
  Read(std::size_t first, std::size_t count)
  {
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

class HostExecutor final : public Executor
{
public:
  HostExecutor(Operands operands, Options options)
    : Executor(std::move(operands), std::move(options))
  {
    for (View & input : m_Operands.inputs)
    {
      BringToHost(input);
    }
    if (m_Operands.mask)
    {
      BringToHost(*m_Operands.mask);
    }
    m_Views = SimplifiedViews();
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
    Transfer(DenseView(results, output.type, Input().Count()),
             { output.data, output.type, output.location },
             m_Options.workUnits);
  }

  void
  Copy(const Output & output) override
  {
    const std::size_t pixelBytes = Input().PixelBytes();
    Run({ "copy", [=](const Chunk & c) { std::memmove(c.output, c.inputs[0], c.count * pixelBytes); }, &output });
  }

  std::shared_ptr<const void>
  Share(const void * table, std::size_t) override
  {
    return { std::shared_ptr<void>(), table };
  }

  void
  Reduce(const char * name, std::size_t bytes, const Accumulate & accumulate, const Collect & collect) override
  {
    // Another worker's totals must cost less to clear and merge than the pixels that it takes on.
    const auto workers = static_cast<unsigned int>(std::clamp<std::size_t>(Input().Count() * 4 / bytes, 1, Workers()));
    std::vector<std::vector<std::byte>> totals(workers);
    const auto                          body = [&](const Chunk & chunk) {
      totals[chunk.worker].resize(bytes);
      accumulate(chunk, totals[chunk.worker].data());
    };
    Run({ name, body, nullptr, workers });
    for (const std::vector<std::byte> & own : totals)
    {
      collect(own.data(), 0, own.size());
    }
  }

  void
  RunOnce(const Output &, const std::function<void(const Chunk &)> & body) override
  {
    body({});
  }

  /** Does nothing: taking page faults early helps only while waiting for a GPU transfer. */
  void
  Prefault(void *, std::size_t) override
  {}

private:
  void
  RunInto(const Pass & pass, void * results, std::size_t resultBytes) const
  {
    const std::size_t  count = Input().Count();
    const unsigned int workers = std::min(Workers(), pass.workers);
    const bool         inPlace = std::all_of(m_Views.begin(), m_Views.end(), IsDense);
    const std::size_t  even = count / (std::size_t{ 4 } * workers) / SmallestChunk * SmallestChunk;
    const std::size_t  step = inPlace ? std::clamp(even, SmallestChunk, LargestChunk) : SmallestChunk;
    const HugePages    advised(results, count * resultBytes);

    const Tasks tasks(count, step, workers, results, resultBytes);
    ShareTasks(tasks.Count(), workers, m_Options.progress, [&](unsigned int worker, const NextTask & next) {
      std::vector<Reader> readers(m_Views.begin(), m_Views.end());
      for (std::size_t task = 0; next(task);)
      {
        tasks.ForEachChunk(task, [&](std::size_t first, std::size_t size) {
          Chunk chunk{ {}, {}, static_cast<char *>(results) + first * resultBytes, size, first, worker };
          for (std::size_t i = 0; i < m_Operands.inputs.size(); ++i)
          {
            chunk.inputs.at(i) = readers[i].Read(first, size);
          }
          chunk.mask = MaskFor(pass, m_Operands.mask ? readers.back().Read(first, size) : nullptr);
          pass.body(chunk);
        });
      }
    });
  }

  void *
  NewBuffer(std::size_t bytes)
  {
    return m_Buffers.emplace_back(Allocate(Location::Host, bytes)).get();
  }

  void
  BringToHost(View & view)
  {
    if (view.location.OnDevice())
    {
      void * copy = NewBuffer(view.Count() * view.PixelBytes());
      Transfer(AsScalars(view), { copy, view.type }, m_Options.workUnits);
      view = DenseLike(view, copy, view.type);
    }
  }

  std::vector<View>                  m_Views;
  std::vector<std::shared_ptr<void>> m_Buffers;
};

} // namespace

std::unique_ptr<Executor>
MakeHostExecutor(Operands operands, Options options)
{
  return std::make_unique<HostExecutor>(std::move(operands), std::move(options));
}

} // namespace cudaintensity
