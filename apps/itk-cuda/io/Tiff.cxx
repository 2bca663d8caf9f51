#include "io/Adapters.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/TiffStack.h"

namespace cudaintensity::io
{
namespace
{

/** One plane of some of a file's pages. */
class TiffReader : public Reader
{
public:
  TiffReader(std::shared_ptr<TiffPages> file, const TiffStack & stack, std::size_t channel, std::uint16_t plane)
    : m_File(std::move(file))
    , m_Pages(stack.channels[channel])
    , m_Plane(plane)
  {
    header = stack.header;
    for (const std::size_t index : m_Pages)
    {
      const TiffPages::Page & page = m_File->pages[index];
      // A band is held compressed, decoded and arranged.
      memory = std::max(memory, page.plain ? 0 : 3 * page.bandRows * header.geometry.size[0] * header.PixelBytes());
    }
    plain = memory == 0;
  }

  void
  Read(std::size_t first, std::size_t count, std::byte * pixels) override
  {
    const std::size_t width = header.geometry.size[0];
    const std::size_t height = header.geometry.size[1];
    SplitRun(first, count, width * height, [&](std::size_t slice, std::size_t within, std::size_t part) {
      if (m_File->place.orientation != ORIENTATION_BOTLEFT)
      {
        pixels = ReadPage(m_Pages[slice], within, part, pixels);
        return;
      }
      SplitRun(within, part, width, [&](std::size_t row, std::size_t column, std::size_t length) {
        pixels = ReadPage(m_Pages[slice], (height - 1 - row) * width + column, length, pixels);
      });
    });
  }

private:
  /** Returns the end of what it wrote. */
  std::byte *
  ReadPage(std::size_t index, std::size_t first, std::size_t count, std::byte * pixels)
  {
    const TiffPages::Page & page = m_File->pages[index];
    const std::size_t       width = header.geometry.size[0];
    const std::size_t       height = header.geometry.size[1];
    const std::size_t       size = header.PixelBytes();
    if (page.plain)
    {
      m_File->ReadPlain(page, first, count, pixels);
      return pixels + count * size;
    }
    SplitRun(first, count, page.bandRows * width, [&](std::size_t band, std::size_t within, std::size_t part) {
      const std::size_t top = band * page.bandRows;
      const std::size_t rows = std::min(page.bandRows, height - top);
      pixels = m_Cache.Copy(
        index * height + top, rows * width * size, within * size, part * size, pixels, [&](std::byte * to) {
          m_File->DecodeBand(page, m_Plane, top, rows, to);
        });
    });
    return pixels;
  }

  std::shared_ptr<TiffPages> m_File;
  std::vector<std::size_t>   m_Pages;
  std::uint16_t              m_Plane;
  BlockCache                 m_Cache;
};

} // namespace

std::unique_ptr<Reader>
OpenTiff(const fs::path & path)
{
  const auto file = std::make_shared<TiffPages>(path);
  const auto stack = std::make_shared<TiffStack>(Interpret(*file));
  if (stack->channels.size() > 1 && file->header.components * file->planes > 1)
  {
    throw Error("each of its channels is in colour: split the channels, as in ImageJ");
  }
  const bool      int16 = file->header.type == PixelType::UInt16 && stack->slope == 1 && stack->intercept == INT16_MIN;
  const bool      scaled = stack->slope != 1 || stack->intercept != 0;
  const PixelType type = int16 ? PixelType::Int16 : scaled ? PixelType::Float32 : file->header.type;
  const auto      open = [=](std::size_t index) {
    return Convert(std::make_unique<TiffReader>(file, *stack, index / file->planes, index % file->planes),
                   type,
                   stack->slope,
                   stack->intercept);
  };
  return Interleave(stack->channels.size() * file->planes, open, stack->header.colour);
}

} // namespace cudaintensity::io
