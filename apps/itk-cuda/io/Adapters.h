#ifndef cudaintensity_io_Adapters_h
#define cudaintensity_io_Adapters_h

#include "common/Buffer.h"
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

/** Calls `use` with a zero of the unsigned type of 1, 2 or else 4 bytes. */
template <typename TUse>
void
WithWidth(std::size_t bytes, const TUse & use)
{
  bytes == 1 ? use(std::uint8_t{}) : bytes == 2 ? use(std::uint16_t{}) : use(std::uint32_t{});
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

/** An image that `decode` can only write whole, taking up to `memory` bytes besides. */
std::unique_ptr<Reader>
DecodeWhole(const Header & header, std::size_t memory, std::function<void(std::byte *)> decode);

/** Converts `count` pixels. */
using Rule = std::function<void(const std::byte * from, std::size_t count, std::byte * to)>;

/** Passes every pixel through `rule`, which gives it `components` of `type`. */
std::unique_ptr<Reader>
Transform(std::unique_ptr<Reader> image, PixelType type, unsigned int components, Rule rule);

/** Gives `value * slope + intercept` in `type`, which must hold it. */
std::unique_ptr<Reader>
Convert(std::unique_ptr<Reader> image, PixelType type, double slope = 1, double intercept = 0);

/** Converts half-precision floats, which `image` calls uint16, to float. */
std::unique_ptr<Reader>
WidenFloat16(std::unique_ptr<Reader> image);

/** Looks up uint8 indices in a palette of red, green and blue bytes. A palette of greys gives grey pixels. */
std::unique_ptr<Reader>
ApplyPalette(std::unique_ptr<Reader> indices, std::vector<std::uint8_t> palette);

/** Opens one of an image's parts, by its number. */
using OpenPart = std::function<std::unique_ptr<Reader>(std::size_t)>;

/** Makes `count` images of one size and type the channels of one. */
std::unique_ptr<Reader>
Interleave(std::size_t count, const OpenPart & open, Colour colour = Colour::None);

/** An image whose components are stored one after another. `open` is given the header of them all, as one row. */
std::unique_ptr<Reader>
OpenPlanes(const Header & header, const std::function<std::unique_ptr<Reader>(const Header &)> & open);

/** An image whose pixels are those of `count` equal parts, in order, in a type that holds every part's. It opens each
 * now, to check it, and again to read it. `name` gives a part's name for errors. */
std::unique_ptr<Reader>
Concatenate(const Header &                                  header,
            std::size_t                                     count,
            const OpenPart &                                open,
            const std::function<std::string(std::size_t)> & name);

/** Makes 2-D files of one size a volume, with the first one's geometry. `open` is given a number in `files`. */
std::unique_ptr<Reader>
Stack(const std::vector<fs::path> & files, const OpenPart & open);

} // namespace cudaintensity::io

#endif
