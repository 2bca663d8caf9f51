#ifndef cudaintensity_Chunk_h
#define cudaintensity_Chunk_h

#include "cudaintensity/Runtime.h"
#include "cudaintensity/Signature.h"

#include <array>

namespace cudaintensity
{

/** A mask as kernels see it. Masks of other types are first reduced to bytes. */
struct ByteMask
{
  /** One byte for each pixel, or null when every pixel is selected. */
  const std::uint8_t * bytes = nullptr;
  /** The byte to compare with. */
  std::uint8_t value = 0;
  /** Whether the bytes that equal `value` are the selected ones. */
  bool equal = false;

  /** The rule. */
  [[nodiscard]] CUDAINTENSITY_RULE bool
  Selects(std::uint8_t byte) const
  {
    return (byte == value) == equal;
  }
};

/** Adjacent pixels in the executor's memory: all that a kernel or a host loop has to deal with. */
struct Chunk
{
  /** The first pixel of each input. */
  std::array<const void *, MostInputs> inputs{};
  /** The mask of these pixels. */
  ByteMask mask{};
  /** Room for `count` results, or null. */
  void * output = nullptr;
  /** The number of pixels. */
  std::size_t count = 0;
  /** The number of pixels of the pass that come before these. */
  std::size_t first = 0;
  /** Chunks with the same worker never run at the same time on the host. */
  unsigned int worker = 0;
  /** Where to queue kernels. */
  Stream stream = nullptr;
  /** The GPU that runs them. */
  const DeviceProperties * device = nullptr;
  /** For a map: the bits of the result where the mask does not select. */
  std::uint64_t outside = 0;
  /** For a rule that takes an Index: all the pixels of the pass. */
  Box box{};
  /** For a rule that takes a Table: its bytes. */
  Table<std::byte> table{};
};

} // namespace cudaintensity

#endif
