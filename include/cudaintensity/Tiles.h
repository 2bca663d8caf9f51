#ifndef cudaintensity_Tiles_h
#define cudaintensity_Tiles_h

#include "cudaintensity/Chunk.h"
#include "cudaintensity/Pixels.h"

namespace cudaintensity
{

/** Pixels with their shape, in the executor's memory: what a stencil or a whole-image pass sees. */
struct Tile
{
  /** Each input's pixels of `held`, adjacent. */
  std::array<const void *, MostInputs> inputs{};
  /** The box that `inputs` cover: `work`, and as much of the halo around that as the image has. */
  Box held{};
  /** The results of `room`, adjacent. */
  void * output = nullptr;
  /** The box that `output` covers. It contains `work`. */
  Box room{};
  /** The pixels whose results are to be written. */
  Box work{};
  /** The scratch memory that a whole-image pass asked for. It is not cleared. */
  void * scratch = nullptr;
  /** For a rule that takes a Table: its bytes. */
  Table<std::byte> table{};
  /** The host threads that the pass may start. */
  unsigned int threads = 1;
  /** Where to queue kernels. */
  Stream stream = nullptr;
  /** The GPU that runs them. */
  const DeviceProperties * device = nullptr;
  /** Where all of the tile's memory is. */
  Location location{};
  /** For a whole-image pass: the mask of `held`. */
  ByteMask mask{};
  /** For a rule that starts its own threads: reports the finished fraction of the tile. It may throw, to stop. */
  std::function<void(double)> progress{};
};

/** A rule that allocates GPU memory as it goes throws this when that does not fit. The pass then tries a thinner slab,
 * or the host. */
struct CUDAINTENSITY_EXPORT TileTooLarge
{
  /** What was asked for. */
  std::size_t bytes;
};

/** Code that fills a Tile, for both executors. */
struct TileRule
{
  /** What it takes. */
  Signature signature{};
  /** What it writes. */
  PixelFormat result{};
  /** Does the work before it returns. */
  std::function<void(const Tile &)> host{};
  /** Queues kernels that do it. Empty if nvcc did not compile the rule. */
  std::function<void(const Tile &)> gpu{};
};

/** The radius along an axis that a stencil needs all of, as a recursive filter does. */
constexpr std::ptrdiff_t WholeLine = std::numeric_limits<std::ptrdiff_t>::max() / 4;

/** A rule whose result depends on the pixels around it. Stencil.cuh makes the common kinds. */
struct Stencil
{
  /** On the host it is called for several tiles at once, unless it starts its own threads. */
  TileRule rule{};
  /** How far it reads along each axis, or WholeLine. */
  Index radius{};
  /** Whether the rule shares a tile among Tile::threads itself, as one of several steps must. */
  bool startsThreads = false;
};

/** A rule that needs all the pixels at once. */
struct WholeImage
{
  /** It is called once. */
  TileRule rule{};
  /** The size of Tile::scratch. */
  std::size_t scratchBytes = 0;
};

/** Writes a stencil's results for `inner`, or for every pixel. To stream, give it a piece with its halo, and the piece
 * as `inner`. An image that does not fit the GPU goes in slabs. The pixels can have no mask, and cannot be the output.
 */
CUDAINTENSITY_EXPORT void
Apply(Pixels & pixels, const Stencil & stencil, const Output & output, const std::optional<Box> & inner = {});

/** Runs a whole-image rule. If it does not fit the GPU, Execution::Auto uses the host, and Execution::Gpu throws.
 * The pixels cannot be the output. A rule that only measures takes the default, which is no output. */
CUDAINTENSITY_EXPORT void
Apply(Pixels & pixels, const WholeImage & whole, const std::optional<Output> & output = {});

} // namespace cudaintensity

#endif
