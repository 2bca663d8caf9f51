#ifndef cudaintensity_io_TiffFile_h
#define cudaintensity_io_TiffFile_h

#include "common/Buffer.h"
#include "io/Raw.h"

#include <array>
#include <tiffio.h>

namespace cudaintensity::io
{

/** The value of the SampleFormat tag. */
int
SampleFormatOf(PixelType type);

/** An open libtiff handle, whose errors become exceptions. */
class TiffHandle
{
public:
  /** `mode` is TIFFOpen's. */
  TiffHandle(const fs::path & path, const char * mode);
  TiffHandle(const TiffHandle &) = delete;
  TiffHandle &
  operator=(const TiffHandle &) = delete;

  operator TIFF *() const { return m_Tiff.get(); }

  /** Throws unless the last call `succeeded`. */
  void
  Check(bool succeeded) const;

  /** A tag of the current directory. `T` must be the type in which libtiff returns it. */
  template <typename T>
  [[nodiscard]] T
  Get(std::uint32_t tag, T absent) const
  {
    TIFFGetField(*this, tag, &absent);
    return absent;
  }

private:
  bool                                    m_Writing;
  std::string                             m_Error;
  std::string                             m_Loss;
  std::unique_ptr<TIFF, void (*)(TIFF *)> m_Tiff{ nullptr, TIFFClose };
};

/** What places a TIFF's pixels, as the file has it. */
struct TiffPlace
{
  std::uint16_t orientation = ORIENTATION_TOPLEFT;
  /** Pixels for each `unit`. */
  std::array<double, 2> resolution{};
  std::uint16_t         resolutionUnit = RESUNIT_NONE;
  /** Empty if the spacing does not come from the resolution. */
  std::string unit{};
  /** OME's attributes for the first plane's position on the microscope's stage. */
  std::string stage{};
};

/** The full-size pages of a TIFF file, with their stored values: a palette or an inverted scale is for display only. */
class TiffPages
{
public:
  struct Page
  {
    /** The offset of its directory. */
    std::uint64_t directory = 0;
    /** The height of a strip or a row of tiles: what is decoded at once. */
    std::size_t bandRows = 0;
    /** Where its pixels start, if they lie in order and uncompressed. */
    std::optional<std::size_t> plain{};
  };

  /** Walks the directories. Throws if the pages differ, or reach beyond the file. */
  explicit TiffPages(const fs::path & path);

  /** For ImageJ's large stacks and the like, where the first page alone has a directory, and the others follow its
   * pixels. */
  void
  ExtendTo(std::size_t count);

  /** Whether ExtendTo would succeed. */
  [[nodiscard]] bool
  HasRoomFor(std::size_t count) const;

  /** Reads pixels of a plain page. */
  void
  ReadPlain(const Page & page, std::size_t first, std::size_t count, std::byte * pixels) const;

  /** Decodes `rows` rows, from the top of a band. */
  void
  DecodeBand(const Page & page, std::uint16_t plane, std::size_t top, std::size_t rows, std::byte * pixels);

  /** Of one plane of a page, but with the page's colour. */
  Header header;
  /** The number of a page's samples if they are stored apart, and otherwise 1. */
  std::uint16_t     planes = 1;
  std::vector<Page> pages;
  /** The first page's. */
  std::string description;
  TiffPlace   place;

private:
  void
  ReadFirstDirectory();

  [[nodiscard]] Page
  ReadPage(const fs::path & path) const;

  /** Checks the deflated block that was just decoded, and spoils it. */
  void
  VerifyBlock(std::uint32_t index, std::size_t rows, std::size_t rowBytes);

  File          m_File;
  TiffHandle    m_Tiff;
  std::uint16_t m_Bits = 0;
  Buffer        m_Block;
};

} // namespace cudaintensity::io

#endif
