#include "io/Adapters.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/TiffDescription.h"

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
    header = m_File->header;
    header.geometry = stack.geometry;
    header.stated = stack.stated;
    for (const TiffPages::Page & page : m_File->pages)
    {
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
      if (!m_File->bottomUp)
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

/** Uncompressed, so that writing keeps up with the disk and any program can read the result. */
class TiffWriter : public Writer
{
public:
  TiffWriter(const fs::path & path, const Header & header)
    : m_Header(header)
    , m_Tiff(path, NeedsBigTiff(header) ? "w8" : "w")
  {}

  void
  Write(const std::byte * pixels, std::size_t count) override
  {
    const std::size_t width = m_Header.geometry.size[0];
    const std::size_t pagePixels = width * m_Header.geometry.size[1];
    const std::size_t stripRows = std::max<std::size_t>(StripBytes / (width * m_Header.PixelBytes()), 1);
    SplitRun(m_Written, count, pagePixels, [&](std::size_t page, std::size_t within, std::size_t part) {
      if (within == 0)
      {
        StartPage(page, stripRows);
      }
      SplitRun(within, part, stripRows * width, [&](std::size_t strip, std::size_t, std::size_t length) {
        // Writing to the same strip again appends to it.
        const auto bytes = static_cast<tmsize_t>(length * m_Header.PixelBytes());
        m_Tiff.Check(TIFFWriteRawStrip(
                       m_Tiff, static_cast<std::uint32_t>(strip), const_cast<std::byte *>(pixels), bytes) == bytes);
        pixels += bytes;
      });
      if (within + part == pagePixels)
      {
        m_Tiff.Check(TIFFWriteDirectory(m_Tiff) != 0);
      }
    });
    m_Written += count;
  }

  void
  Finish() override
  {
    m_Tiff.Check(TIFFFlush(m_Tiff) != 0);
  }

private:
  static constexpr std::size_t StripBytes = std::size_t{ 1 } << 20;

  static bool
  NeedsBigTiff(const Header & header)
  {
    constexpr std::size_t directoryBytes = 256;
    const std::size_t     pages = header.Count() / header.geometry.size[0] / header.geometry.size[1];
    return header.Bytes() + pages * directoryBytes + StripBytes > std::numeric_limits<std::uint32_t>::max();
  }

  void
  StartPage(std::size_t page, std::size_t stripRows) const
  {
    const PixelType type = m_Header.type;
    TIFFSetField(m_Tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(m_Header.geometry.size[0]));
    TIFFSetField(m_Tiff, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(m_Header.geometry.size[1]));
    TIFFSetField(m_Tiff, TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(stripRows));
    TIFFSetField(m_Tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * SizeOf(type)));
    TIFFSetField(m_Tiff, TIFFTAG_SAMPLEFORMAT, SampleFormatOf(type));
    TIFFSetField(m_Tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    TIFFSetField(m_Tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(m_Tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    if (page == 0)
    {
      Describe(m_Tiff, m_Header.geometry);
    }
  }

  Header      m_Header;
  TiffHandle  m_Tiff;
  std::size_t m_Written = 0;
};

} // namespace

std::unique_ptr<Reader>
OpenTiff(const fs::path & path)
{
  const auto      file = std::make_shared<TiffPages>(path);
  const TiffStack stack = Interpret(*file);
  if (stack.channels.size() > 1 && file->header.components * file->planes > 1)
  {
    throw Error("each of its channels is in colour: split the channels, as in ImageJ");
  }
  std::vector<std::unique_ptr<Reader>> channels;
  for (std::size_t channel = 0; channel < stack.channels.size(); ++channel)
  {
    for (std::uint16_t plane = 0; plane < file->planes; ++plane)
    {
      channels.push_back(std::make_unique<TiffReader>(file, stack, channel, plane));
    }
  }
  return Interleave(std::move(channels), file->header.colour);
}

std::unique_ptr<Writer>
CreateTiff(const fs::path & path, const Header & header)
{
  return std::make_unique<TiffWriter>(path, header);
}

} // namespace cudaintensity::io
