#ifndef cudaintensity_Executor_h
#define cudaintensity_Executor_h

#include "cudaintensity/Chunk.h"
#include "cudaintensity/Pixels.h"

#include <array>

namespace cudaintensity
{

/** What an Executor reads. All have the same extents. */
struct Operands
{
  /** The images, as they were given. */
  std::vector<View>   inputs;
  std::optional<View> mask{};
  /** How the mask's bytes select pixels. */
  ByteMask selection{};
};

/** One pass over the pixels. */
struct Pass
{
  /** Labels the pass in a profile. */
  const char * name;
  /** Handles a chunk. It may be called on any thread, and on several at once. */
  std::function<void(const Chunk &)> body;
  /** Where results go, or null for a reduction. */
  const Output * output = nullptr;
  /** Chunk::worker stays below this. */
  unsigned int workers = std::numeric_limits<unsigned int>::max();
  /** As PixelMap::twoValues. */
  std::optional<std::array<std::uint8_t, 2>> twoValues{};
};

/** An executor. It brings pixels of any layout and location to a pass, as chunks in its own memory. */
class Executor
{
public:
  Executor(Operands operands, Options options)
    : m_Operands(std::move(operands))
    , m_Options(std::move(options))
  {}
  virtual ~Executor() = default;

  [[nodiscard]] const Operands &
  GetOperands() const
  {
    return m_Operands;
  }

  [[nodiscard]] const Options &
  GetOptions() const
  {
    return m_Options;
  }

  /** The first image. */
  [[nodiscard]] const View &
  Input() const
  {
    return m_Operands.inputs[0];
  }

  /** A GPU's number, or Location::Host. */
  [[nodiscard]] virtual int
  GetDevice() const = 0;

  /** Whether a pass's body must queue kernels, or must do the work itself. */
  [[nodiscard]] virtual bool
  RunsKernels() const = 0;

  /** The most workers that a pass can have. */
  [[nodiscard]] virtual unsigned int
  Workers() const = 0;

  /** Returns when all of the pass has finished, whether it throws or not. */
  virtual void
  Run(const Pass & pass) = 0;

  /** Runs a pass that copies the pixels. */
  virtual void
  Copy(const Output & output) = 0;

  /** Makes a table readable by passes, for as long as both it and the result live. */
  virtual std::shared_ptr<const void>
  Share(const void * table, std::size_t bytes) = 0;

  /** Accumulates a chunk into the totals, or if RunsKernels queues a kernel that does. */
  using Accumulate = std::function<void(const Chunk &, void * totals)>;
  /** Receives a part of some totals, whose offset is a multiple of a large power of two. */
  using Collect = std::function<void(const void * part, std::size_t offset, std::size_t bytes)>;

  /** Runs a pass over totals that start as `bytes` zeros, and collects them. On the host, each worker has its own. */
  virtual void
  Reduce(const char * name, std::size_t bytes, const Accumulate & accumulate, const Collect & collect) = 0;

  /** Runs `body` once, after the streams of the operands and of `output`, and waits for what it queued. The chunk has
   * no pixels: it gives the stream and the device. */
  virtual void
  RunOnce(const Output & output, const std::function<void(const Chunk &)> & body) = 0;

  /** With Options::reuse, a dense copy of an operand in the executor's memory, which later passes share. Null if it is
   * there already, or does not fit. The mask is numbered after the inputs. */
  virtual const void *
  KeepCopy(std::size_t)
  {
    return nullptr;
  }

  /** As Pixels::Prefault. */
  virtual void
  Prefault(void * data, std::size_t bytes) = 0;

protected:
  /** The mask of a chunk of `pass`, given where its bytes are. */
  [[nodiscard]] ByteMask
  MaskFor(const Pass & pass, const void * bytes) const
  {
    const Keep keep = pass.output == nullptr ? Keep::Selected : pass.output->keep;
    ByteMask   mask = keep == Keep::Selected ? m_Operands.selection : ByteMask{};
    mask.bytes = keep == Keep::All ? nullptr : static_cast<const std::uint8_t *>(bytes);
    return mask;
  }

  /** The inputs and then any mask, each with the fewest axes. */
  [[nodiscard]] std::vector<View>
  SimplifiedViews() const;

  Operands m_Operands;
  Options  m_Options;
};

class Gpu;

std::unique_ptr<Executor>
MakeHostExecutor(Operands operands, Options options);

std::unique_ptr<Executor>
MakeGpuExecutor(std::shared_ptr<Gpu> gpu, Operands operands, Options options);

/** The executor that `options` ask for, or that suits the operands best. */
std::unique_ptr<Executor>
ChooseExecutor(Operands operands, Options options);

} // namespace cudaintensity

#endif
