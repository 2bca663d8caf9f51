// BMP has no library of its own, and ITK's reader knows only one of its headers.

#include "io/Adapters.h"
#include "io/File.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/Limits.h"

#include <cstring>

namespace cudaintensity::io
{
namespace
{

/** A file's contents, read only within their bounds. */
struct Bytes
{
  std::string contents;

  /** A little-endian number. */
  [[nodiscard]] std::uint32_t
  At(std::size_t offset, std::size_t width = 1) const
  {
    if (offset + width > contents.size())
    {
      throw Truncated();
    }
    std::uint32_t number = 0;
    std::memcpy(&number, &contents[offset], width);
    return number;
  }
};

enum Compression : std::uint8_t
{
  Plain = 0,
  RunsOfBytes = 1,
  BitFields = 3
};

/** Gives `put` each pixel of a file in runs of 8-bit indices. Pixels that it skips keep index 0. */
template <typename TPut>
void
ExpandRuns(const Bytes & file, std::size_t offset, std::size_t height, const TPut & put)
{
  for (std::size_t x = 0, y = 0; y < height;)
  {
    const std::uint32_t repeats = file.At(offset++);
    const std::uint32_t code = file.At(offset++);
    const bool          literal = repeats == 0 && code > 2;
    for (std::uint32_t i = 0; i < (literal ? code : repeats); ++i)
    {
      put(x++, y, literal ? file.At(offset + i) : code);
    }
    offset += literal ? code + code % 2 : 0;
    if (repeats == 0 && code == 1 && y + 1 < height)
    {
      throw Truncated("it ends after " + std::to_string(y) + " of its " + std::to_string(height) + " rows");
    }
    if (repeats == 0 && code < 2) // The end of a row, or of the last.
    {
      x = 0;
      ++y;
    }
    else if (repeats == 0 && code == 2)
    {
      x += file.At(offset++);
      y += file.At(offset++);
    }
  }
}

} // namespace

std::unique_ptr<Reader>
OpenBmp(const fs::path & path)
{
  const auto file = std::make_shared<Bytes>(Bytes{ FirstBytes(path) });
  if (file->contents.rfind("BM", 0) != 0)
  {
    throw Error("it is not a BMP file");
  }
  // OS/2's first header has narrower fields, and three bytes for each colour of its palette.
  const std::size_t   start = file->At(10, 4);
  const std::size_t   headerBytes = file->At(14, 4);
  const bool          os2 = headerBytes == 12;
  const double        rows = static_cast<std::int32_t>(os2 ? file->At(20, 2) : file->At(22, 4));
  const std::uint32_t bits = file->At(os2 ? 24 : 28, 2);
  const std::uint32_t compression = headerBytes < 20 ? 0 : file->At(30, 4);
  const bool          indexed = bits == 1 || bits == 2 || bits == 4 || bits == 8;
  const bool          usualFields = compression == BitFields && bits == 32 && file->At(54, 4) == 0xff0000 &&
                                    file->At(58, 4) == 0xff00 && file->At(62, 4) == 0xff;
  const bool          runs = compression == RunsOfBytes && bits == 8;
  if (!(compression == Plain && (indexed || bits == 24 || bits == 32)) && !usualFields && !runs)
  {
    throw Unsupported("BMP of " + std::to_string(bits) + " bits with compression " + std::to_string(compression),
                      "ImageMagick");
  }
  const unsigned int components = indexed ? 1 : bits / 8;
  const Header       header =
    PictureHeader(static_cast<std::int32_t>(file->At(18, os2 ? 2 : 4)), std::abs(rows), PixelType::UInt8, components);
  const std::size_t width = header.geometry.size[0];
  const std::size_t height = header.geometry.size[1];
  const std::size_t rowBytes = (width * bits + 31) / 32 * 4;
  if (!runs && start + rowBytes * (height - 1) + (width * bits + 7) / 8 > file->contents.size())
  {
    throw Truncated("it has fewer than the " + SizeText(header.geometry) + " pixels that its header claims");
  }
  CheckExpansion(header, header.Bytes(), path);
  if (runs) // A trial, which touches no memory.
  {
    ExpandRuns(*file, start, height, [](auto...) {});
  }

  auto                      image = DecodeWhole(header, file->contents.size(), [=](std::byte * pixels) {
    // Rows go from the bottom up unless the height is negative, and blue comes before red.
    const auto put = [&](std::size_t x, std::size_t y, std::uint32_t value) {
      value = indexed ? value : (value & 0xff00ff00) | (value & 0xff) << 16 | (value >> 16 & 0xff);
      std::memcpy(pixels + ((rows < 0 ? y : height - 1 - y) * width + std::min(x, width)) * components,
                  &value,
                  x < width ? components : 0);
    };
    if (runs)
    {
      std::fill_n(pixels, header.Bytes(), std::byte{});
      return ExpandRuns(*file, start, height, put);
    }
    for (std::size_t y = 0; y < height; ++y)
    {
      for (std::size_t x = 0; x < width; ++x)
      {
        const std::uint32_t value = file->At(start + y * rowBytes + x * bits / 8, components);
        put(x, y, indexed ? value >> (8 - bits - x * bits % 8) & ((1U << bits) - 1) : value);
      }
    }
  });
  std::vector<std::uint8_t> palette;
  for (std::size_t at = 14 + headerBytes; indexed && at + 3 <= start && palette.size() < (3U << bits);
       at += os2 ? 3 : 4)
  {
    palette.insert(palette.end(),
                   { std::uint8_t(file->At(at + 2)), std::uint8_t(file->At(at + 1)), std::uint8_t(file->At(at)) });
  }
  if (indexed && palette.empty())
  {
    throw Truncated("its palette is missing");
  }
  return indexed ? ApplyPalette(std::move(image), palette) : std::move(image);
}

} // namespace cudaintensity::io
