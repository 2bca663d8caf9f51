#include "cudaintensity/Tiles.h"

#include "cudaintensity/Maps.h"
#include "passes/Binding.h"
#include "runtime/Gpu.h"
#include "runtime/Layout.h"
#include "runtime/Pages.h"
#include "runtime/Threads.h"

#include <algorithm>
#include <utility>

/** \file
 * The stencil and whole-image passes. Both bring a box of pixels to the executor's memory with copy passes, run a rule
 * on it, and copy the results out. */

namespace cudaintensity
{

namespace
{

/** One call of Apply. */
struct Job
{
  const TileRule & rule;
  Index            radius;
  std::size_t      scratchBytes;
  Output           output;
  /** The pixels that the output is for. */
  Box  inner;
  bool startsThreads = true;
  bool hasOutput = true;

  /** The slowest axis along which the work can be divided, if there is one. */
  [[nodiscard]] std::optional<unsigned int>
  CutAxis() const
  {
    for (unsigned int axis = BoxAxes; axis-- > 0;)
    {
      if (inner.size[axis] > 1 && radius[axis] != WholeLine)
      {
        return axis;
      }
    }
    return std::nullopt;
  }
};

/** Runs a job on one executor. */
class Tiler
{
public:
  Tiler(Executor & executor, const Job & job)
    : m_Executor(executor)
    , m_Job(job)
    , m_Binding(executor, job.rule.signature, job.rule.gpu != nullptr)
    , m_Device(executor.GetDevice())
    , m_Image(BoxOf(executor.Input()))
    , m_Axis(job.CutAxis().value_or(BoxAxes - 1))
    , m_Views(executor.GetOperands().inputs)
  {
    if (const std::optional<View> & mask = executor.GetOperands().mask)
    {
      m_Views.push_back(*mask);
    }
    for (std::size_t i = 0; i < m_Views.size(); ++i)
    {
      if (const void * copy = job.CutAxis() ? nullptr : executor.KeepCopy(i))
      {
        m_Views[i] = DenseLike(m_Views[i], copy, m_Views[i].type, { m_Device });
      }
      m_Views[i].start = m_Image.start; // Only the first one's start says where the pixels are.
    }
  }

  /** Works in the thickest slabs that fit. Returns false if none do. */
  bool
  Run()
  {
    for (std::ptrdiff_t thickness = m_Job.inner.size[m_Axis]; !Reserve(thickness) || !RunSlabs(thickness);
         thickness = (thickness + 1) / 2)
    {
      if (thickness == 1 || !m_Job.CutAxis())
      {
        return false;
      }
    }
    return true;
  }

  /** What the last attempt asked for. */
  [[nodiscard]] std::size_t
  Bytes() const
  {
    return m_Bytes;
  }

private:
  /** Whether the rule can read every slab of an input where it is. `held` is the largest slab with its halo. */
  [[nodiscard]] bool
  CanReadInPlace(const View & input, const Box & held) const
  {
    // A thinner slab of a dense one is dense too, unless it spans a slower axis.
    const bool slabsAreRuns = m_Whole || held.Count() == static_cast<std::size_t>(held.Stride(m_Axis + 1));
    return input.location.device == m_Device && slabsAreRuns && IsDense(Simplify(Crop(input, held)));
  }

  /** Allocates all that a slab needs, as one block. */
  bool
  Reserve(std::ptrdiff_t thickness)
  {
    constexpr std::size_t alignment = 256;
    m_Memory.reset();
    m_Bytes = 0;
    const auto take = [this](std::size_t bytes) {
      return std::exchange(m_Bytes, m_Bytes + (bytes + alignment - 1) / alignment * alignment);
    };
    const Box slab = Slab(m_Job.inner, m_Axis, thickness, 0);
    Box       held = WithHalo(slab, m_Job.radius, m_Image);
    m_Whole = thickness == m_Job.inner.size[m_Axis];
    if (!m_Whole) // A slab in the middle has a halo on both sides.
    {
      held.size[m_Axis] =
        std::min(thickness + 2 * std::min(m_Job.radius[m_Axis], m_Image.size[m_Axis]), m_Image.size[m_Axis]);
    }
    m_ViewOffsets.clear();
    for (const View & view : m_Views)
    {
      m_ViewOffsets.push_back(CanReadInPlace(view, held) ? std::nullopt
                                                         : std::optional(take(held.Count() * view.PixelBytes())));
    }
    m_ResultOffset = take(WritesInPlace() ? 0 : slab.Count() * SizeOf(m_Job.output.type));
    m_ScratchOffset = take(m_Job.scratchBytes);
    m_Memory = m_Bytes == 0                 ? nullptr
               : m_Device == Location::Host ? Allocate(m_Device, m_Bytes)
                                            : TryAllocate(m_Device, m_Bytes);
    return m_Bytes == 0 || m_Memory;
  }

  [[nodiscard]] bool
  WritesInPlace() const
  {
    return !m_Job.hasOutput || (m_Whole && m_Job.output.location.device == m_Device);
  }

  [[nodiscard]] char *
  At(std::size_t offset) const
  {
    return static_cast<char *>(m_Memory.get()) + offset;
  }

  /** The pixels of `box` in one of the views, adjacent in the executor's memory. */
  [[nodiscard]] const void *
  Bring(std::size_t view, const Box & box) const
  {
    const View part = Crop(m_Views[view], box);
    if (const std::optional<std::size_t> offset = m_ViewOffsets[view])
    {
      Transfer(AsScalars(part), { At(*offset), part.type, { m_Device } }, m_Executor.GetOptions().workUnits);
      return At(*offset);
    }
    return part.data;
  }

  /** False if the rule's own memory does not fit. */
  bool
  RunSlabs(std::ptrdiff_t thickness)
  {
    try
    {
      for (const Box & slab : SlabsOf(m_Job.inner, m_Axis, thickness))
      {
        RunSlab(slab);
        Report(slab, 1);
      }
      return true;
    }
    catch (const TileTooLarge & failure)
    {
      m_Bytes = failure.bytes;
      return false;
    }
  }

  void
  RunSlab(const Box & slab)
  {
    Tile tile{
      {}, WithHalo(slab, m_Job.radius, m_Image), WritesInPlace() ? m_Job.output.data : At(m_ResultOffset), slab, slab
    };
    tile.scratch = At(m_ScratchOffset);
    tile.table = m_Binding.GetTable();
    tile.location = { m_Device };
    tile.progress = [&](double fraction) { Report(slab, fraction); };
    const Operands & operands = m_Executor.GetOperands();
    for (std::size_t i = 0; i < operands.inputs.size(); ++i)
    {
      tile.inputs.at(i) = Bring(i, tile.held);
    }
    if (operands.mask)
    {
      tile.mask = operands.selection;
      tile.mask.bytes = static_cast<const std::uint8_t *>(Bring(operands.inputs.size(), tile.held));
    }
    m_Executor.RunOnce(m_Job.output, [&](const Chunk & chunk) {
      tile.stream = chunk.stream;
      tile.device = chunk.device;
      m_Executor.RunsKernels() ? m_Job.rule.gpu(tile) : RunOnHost(tile);
    });
    if (!WritesInPlace() || (m_Job.output.hostCopy != nullptr && m_Job.output.location.OnDevice()))
    {
      Deliver(tile);
    }
  }

  /** Shares the tile among threads, or lets the rule start its own. */
  void
  RunOnHost(Tile tile) const
  {
    const HugePages advised(tile.output, m_Job.hasOutput ? tile.room.Count() * SizeOf(m_Job.output.type) : 0);
    if (m_Job.startsThreads || !m_Job.CutAxis())
    {
      tile.threads = ThreadsFor(m_Executor.GetOptions().workUnits);
      return m_Job.rule.host(tile);
    }
    const unsigned int   workers = m_Executor.Workers();
    const std::ptrdiff_t depth = tile.work.size[m_Axis];
    const std::ptrdiff_t thickness = std::max<std::ptrdiff_t>(depth / (8 * workers), 1);
    const auto           progress = m_Whole ? m_Executor.GetOptions().progress : nullptr;
    ShareTasks((depth + thickness - 1) / thickness, workers, progress, [&](unsigned int, const NextTask & next) {
      Tile own = tile;
      for (std::size_t task = 0; next(task);)
      {
        own.work = Slab(tile.work, m_Axis, thickness, static_cast<std::ptrdiff_t>(task));
        m_Job.rule.host(own);
      }
    });
  }

  /** Copies a slab's results to the output. They are one run there, unless a slower axis could not be cut. */
  void
  Deliver(const Tile & tile) const
  {
    const std::size_t bytes = SizeOf(m_Job.output.type);
    const std::size_t run = m_Whole ? tile.room.Count() : tile.room.Stride(m_Axis + 1);
    for (std::size_t first = 0; first < tile.room.Count(); first += run)
    {
      Transfer(DenseView(static_cast<char *>(tile.output) + first * bytes, m_Job.output.type, run, 1, { m_Device }),
               m_Job.output.From(m_Job.inner.OffsetOf(tile.room.IndexAt(first))),
               m_Executor.GetOptions().workUnits);
    }
  }

  /** Reports that `fraction` of a slab is done. */
  void
  Report(const Box & slab, double fraction) const
  {
    if (const auto & progress = m_Executor.GetOptions().progress)
    {
      const auto before = static_cast<double>(slab.start[m_Axis] - m_Job.inner.start[m_Axis]);
      progress((before + fraction * static_cast<double>(slab.size[m_Axis])) /
               static_cast<double>(m_Job.inner.size[m_Axis]));
    }
  }

  Executor &    m_Executor;
  const Job &   m_Job;
  const Binding m_Binding;
  int           m_Device;
  Box           m_Image;
  unsigned int  m_Axis;
  /** The inputs, and then any mask. */
  std::vector<View> m_Views;

  /** Whether the job is one slab. */
  bool                  m_Whole = true;
  std::shared_ptr<void> m_Memory;
  std::size_t           m_Bytes = 0;
  /** Where in `m_Memory` each view is copied to, unless it is read in place. */
  std::vector<std::optional<std::size_t>> m_ViewOffsets{};
  std::size_t                             m_ResultOffset = 0;
  std::size_t                             m_ScratchOffset = 0;
};

void
Check(const Operands & operands, const Job & job)
{
  if (job.hasOutput)
  {
    CheckResult(job.rule.result, job.output);
  }
  const Box image = BoxOf(operands.inputs[0]);
  for (unsigned int axis = 0; axis < BoxAxes; ++axis)
  {
    const std::ptrdiff_t before = job.inner.start[axis] - image.start[axis];
    const std::ptrdiff_t after = image.size[axis] - job.inner.size[axis] - before;
    if (job.radius[axis] < 0 || job.inner.size[axis] < 0 || before < 0 || after < 0 ||
        (job.radius[axis] == WholeLine && before + after > 0))
    {
      throw InvalidArgument("along axis " + std::to_string(axis) +
                            ", the radius is negative, or the region is outside the image or cuts a whole line");
    }
  }
  for (const View & input : operands.inputs)
  {
    if (input.Count() > 0 && input.data == job.output.data)
    {
      throw InvalidArgument("the operation reads each pixel's neighbours, so its output cannot be its input");
    }
  }
}

void
Run(Executor & executor, const Job & job)
{
  Check(executor.GetOperands(), job);
  if (Tiler tiler(executor, job); job.inner.Count() == 0 || tiler.Run())
  {
    return;
  }
  else if (executor.GetOptions().execution == Execution::Gpu)
  {
    throw GetGpu(executor.GetDevice())->OutOfMemory(tiler.Bytes());
  }
  Tiler(*MakeHostExecutor(executor.GetOperands(), executor.GetOptions()), job).Run();
}

} // namespace

void
Apply(Pixels & pixels, const Stencil & stencil, const Output & output, const std::optional<Box> & inner)
{
  if (pixels.GetExecutor().GetOperands().mask)
  {
    throw InvalidArgument("the operation takes no mask: give it as another input");
  }
  Run(pixels.GetExecutor(),
      { stencil.rule, stencil.radius, 0, output, inner ? *inner : BoxOf(pixels.GetView()), stencil.startsThreads });
}

void
Apply(Pixels & pixels, const WholeImage & whole, const std::optional<Output> & output)
{
  const Index everything{ { WholeLine, WholeLine, WholeLine, WholeLine } };
  Run(pixels.GetExecutor(),
      { whole.rule,
        everything,
        whole.scratchBytes,
        output.value_or(Output{}),
        BoxOf(pixels.GetView()),
        true,
        output.has_value() });
}

} // namespace cudaintensity
