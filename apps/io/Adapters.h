#ifndef cudaintensity_io_Adapters_h
#define cudaintensity_io_Adapters_h

#include "Buffer.h"
#include "io/Image.h"

/** \file
 * What the formats have in common: pixels in blocks, in planes, in many files, or in another type. */

namespace cudaintensity::io
{

/** Splits a run of pixels at the multiples of `period`. Calls `visit(index, within, count)` for each part, which starts
 * `within` pixels into period number `index`. */
template <typename TVisit>
void
SplitRun(std::size_t first, std::size_t count, std::size_t period, const TVisit & visit)
{
  for (const std::size_t end = first + count; first < end;)
  {
    const std::size_t part = std::min(end - first, period - first % period);
    visit(first / period, first % period, part);
    first += part;
  }
}

/** Serves any run of pixels from blocks that can only be decoded whole, by keeping the last one. */
class BlockCache
{
public:
  /** Copies bytes from `offset` on out of the block that `key` names, which `decode` writes if it is not at hand.
   * Returns the end of the copy. */
  std::byte *
  Copy(std::size_t                              key,
       std::size_t                              blockBytes,
       std::size_t                              offset,
       std::size_t                              bytes,
       std::byte *                              destination,
       const std::function<void(std::byte *)> & decode);

private:
  Buffer                     m_Block;
  std::optional<std::size_t> m_Key;
};

/** Converts to `type`, and then applies `value * slope + intercept`. */
std::unique_ptr<Reader>
Convert(std::unique_ptr<Reader> image, PixelType type, double slope = 1, double intercept = 0);

/** Makes scalar images of one size and type the components of one. */
std::unique_ptr<Reader>
Interleave(std::vector<std::unique_ptr<Reader>> channels, Colour colour);

/** Opens one of a stack's files. */
using OpenSlice = std::unique_ptr<Reader> (*)(const fs::path &);

/** Makes 2-D files of one size a volume, with the first one's geometry and a type that holds every one's pixels. */
std::unique_ptr<Reader>
Stack(std::vector<fs::path> files, OpenSlice open);

} // namespace cudaintensity::io

#endif
