#include "io/Adapters.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/TiffStack.h"

namespace cudaintensity::io
{
namespace
{

/** Uncompressed, so that writing keeps up with the disk and any program can read the result. All the directories come
 * first, because ImageJ and tifffile expect a stack's pages to follow one another with nothing between. */
class TiffWriter : public Writer
{
public:
  TiffWriter(const fs::path & path, const Header & header)
    : m_Header(header)
    , m_RowBytes(header.geometry.size[0] * header.PixelBytes())
    , m_PageBytes(m_RowBytes * header.geometry.size[1])
    , m_Tiff(path, NeedsBigTiff() ? "w8" : "w")
  {
    if (const auto * original = std::any_cast<TiffPlace>(&header.original))
    {
      m_Place = *original;
    }
    memory = m_Place.orientation == ORIENTATION_BOTLEFT ? m_PageBytes : 0;
    for (std::size_t page = 0; page < header.Bytes() / m_PageBytes; ++page)
    {
      WriteDirectory(page == 0, LowerCase(path.stem().extension()) == ".ome");
    }
  }

  void
  Write(const std::byte * pixels, std::size_t count) override
  {
    SplitRun(m_Written,
             count * m_Header.PixelBytes(),
             m_PageBytes,
             [&](std::size_t page, std::size_t within, std::size_t part) {
               if (within == 0)
               {
                 m_Tiff.Check((page == 0 ? TIFFSetDirectory(m_Tiff, 0) : TIFFReadDirectory(m_Tiff)) != 0);
               }
               const bool bottomUp = m_Place.orientation == ORIENTATION_BOTLEFT; // The reader has turned those rows.
               bottomUp ? static_cast<void>(std::copy_n(pixels, part, m_Page.Reserve(m_PageBytes) + within))
                        : Append(pixels, part);
               if (within + part == m_PageBytes)
               {
                 for (std::size_t end = bottomUp ? m_PageBytes : 0; end > 0; end -= m_RowBytes)
                 {
                   Append(m_Page.Data() + end - m_RowBytes, m_RowBytes);
                 }
                 m_Tiff.Check(TIFFForceStrileArrayWriting(m_Tiff) != 0);
               }
               pixels += part;
             });
    m_Written += count * m_Header.PixelBytes();
  }

  void
  Finish() override
  {
    m_Tiff.Check(TIFFFlush(m_Tiff) != 0);
  }

private:
  [[nodiscard]] bool
  NeedsBigTiff() const
  {
    constexpr std::size_t directoryBytes = 256;
    constexpr std::size_t spareBytes = 1 << 20;
    return m_Header.Bytes() / m_PageBytes * (m_PageBytes + directoryBytes) + spareBytes > UINT32_MAX;
  }

  /** A page is one strip, and writing to it again appends. */
  void
  Append(const std::byte * data, std::size_t bytes) const
  {
    const auto size = static_cast<tmsize_t>(bytes);
    m_Tiff.Check(TIFFWriteRawStrip(m_Tiff, 0, const_cast<std::byte *>(data), size) == size);
  }

  void
  WriteDirectory(bool first, bool ome) const
  {
    const auto height = static_cast<std::uint32_t>(m_Header.geometry.size[1]);
    TIFFSetField(m_Tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(m_Header.geometry.size[0]));
    TIFFSetField(m_Tiff, TIFFTAG_IMAGELENGTH, height);
    TIFFSetField(m_Tiff, TIFFTAG_ROWSPERSTRIP, height);
    TIFFSetField(m_Tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * SizeOf(m_Header.type)));
    TIFFSetField(m_Tiff, TIFFTAG_SAMPLEFORMAT, SampleFormatOf(m_Header.type));
    TIFFSetField(m_Tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    TIFFSetField(m_Tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(m_Tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(m_Tiff, TIFFTAG_ORIENTATION, m_Place.orientation);
    if (first)
    {
      Describe(ome);
    }
    m_Tiff.Check(TIFFDeferStrileArrayWriting(m_Tiff) != 0 && TIFFWriteCheck(m_Tiff, 0, "itk-cuda") != 0 &&
                 TIFFWriteDirectory(m_Tiff) != 0);
  }

  /** ITK reads only the resolution tags. Centimetres are the one metric unit that those can have. */
  void
  Describe(bool ome) const
  {
    const Geometry &  given = m_Header.geometry;
    const std::string unit = !m_Place.unit.empty() ? m_Place.unit : given.unit == "mm" ? "cm" : given.unit;
    const Geometry    geometry = unit == given.unit ? given : InUnit(given, unit);
    const bool        copied = m_Place.resolution[0] > 0 && (ome || !m_Place.unit.empty());
    TIFFSetField(m_Tiff,
                 TIFFTAG_IMAGEDESCRIPTION,
                 (ome ? DescribeForOme(m_Header, m_Place) : DescribeForImageJ(geometry)).c_str());
    TIFFSetField(m_Tiff,
                 TIFFTAG_RESOLUTIONUNIT,
                 copied         ? m_Place.resolutionUnit
                 : unit == "cm" ? RESUNIT_CENTIMETER
                                : RESUNIT_NONE);
    TIFFSetField(m_Tiff, TIFFTAG_XRESOLUTION, copied && ome ? m_Place.resolution[0] : 1 / geometry.spacing[0]);
    TIFFSetField(m_Tiff, TIFFTAG_YRESOLUTION, copied && ome ? m_Place.resolution[1] : 1 / geometry.spacing[1]);
  }

  Header      m_Header;
  std::size_t m_RowBytes;
  std::size_t m_PageBytes;
  TiffHandle  m_Tiff;
  TiffPlace   m_Place;
  Buffer      m_Page;
  std::size_t m_Written = 0;
};

} // namespace

std::unique_ptr<Writer>
CreateTiff(const fs::path & path, const Header & header)
{
  return std::make_unique<TiffWriter>(path, header);
}

} // namespace cudaintensity::io
