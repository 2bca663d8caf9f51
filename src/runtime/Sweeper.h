#ifndef cudaintensity_Sweeper_h
#define cudaintensity_Sweeper_h

#include "cudaintensity/Chunk.h"
#include "cudaintensity/Pixels.h"

#include <array>

namespace cudaintensity
{

/** What a Sweeper reads. The views are simplified, and have the same number of pixels. */
struct Operands
{
  View                input;
  std::optional<View> mask{};
  /** How the mask's bytes select pixels for statistics. */
  ByteMask selection{};
};

/** One pass over the pixels. */
struct Pass
{
  /** Labels the pass in a profile. */
  const char * name;
  /** Handles a chunk. It may be called on any thread, and on several at once. */
  std::function<void(const Chunk &)> body;
  /** Where results go, or null for statistics. A pass with results takes any non-zero mask byte as selected. */
  const Output * output = nullptr;
  /** Chunk::worker stays below this. */
  unsigned int workers = std::numeric_limits<unsigned int>::max();
  /** As PixelMap::twoValues. */
  std::optional<std::array<std::uint8_t, 2>> twoValues{};
};

/** An executor. It brings pixels of any layout and location to a pass, as chunks in its own memory. */
class Sweeper
{
public:
  Sweeper(Operands operands, Options options)
    : m_Operands(std::move(operands))
    , m_Options(std::move(options))
  {}
  virtual ~Sweeper() = default;

  [[nodiscard]] const View &
  Input() const
  {
    return m_Operands.input;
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

  /** Queues a kernel that accumulates a chunk into the totals. */
  using Accumulate = std::function<void(const Chunk &, void * totals)>;
  /** Receives a part of the totals, whose offset is a multiple of a large power of two. */
  using Collect = std::function<void(const void * part, std::size_t offset, std::size_t bytes)>;

  /** Runs a pass of kernels over `bytes` zeros in GPU memory, and fetches them. Only if RunsKernels. */
  virtual void
  Reduce(const char * name, std::size_t bytes, const Accumulate & accumulate, const Collect & collect) = 0;

  /** As Pixels::Prefault. */
  virtual void
  Prefault(void * data, std::size_t bytes) = 0;

protected:
  /** The mask of a chunk of `pass`, given where its bytes are. */
  [[nodiscard]] ByteMask
  MaskFor(const Pass & pass, const void * bytes) const
  {
    ByteMask mask = pass.output == nullptr ? m_Operands.selection : ByteMask{};
    mask.bytes = pass.output == nullptr || pass.output->masked ? static_cast<const std::uint8_t *>(bytes) : nullptr;
    return mask;
  }

  Operands m_Operands;
  Options  m_Options;
};

/** Throws unless `sweeper` can run a rule that takes pixels of `pixelBytes`. */
void
CheckRule(const Sweeper & sweeper, std::size_t pixelBytes, bool hasKernel);

class Gpu;

std::unique_ptr<Sweeper>
MakeHostSweeper(Operands operands, Options options);

std::unique_ptr<Sweeper>
MakeGpuSweeper(std::shared_ptr<Gpu> gpu, Operands operands, Options options);

/** The executor that `options` ask for, or that suits the operands best. */
std::unique_ptr<Sweeper>
ChooseSweeper(Operands operands, Options options);

} // namespace cudaintensity

#endif
