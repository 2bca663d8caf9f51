#include "io/TiffFile.h"

#include "io/Adapters.h"
#include "io/Geometry.h"
#include "io/Limits.h"

#include <cstring>
#include <fcntl.h>

namespace cudaintensity::io
{
namespace
{

int
KeepError(TIFF *, void * error, const char *, const char * format, va_list values)
{
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, values);
  *static_cast<std::string *>(error) = text.data();
  return 1;
}

/** libtiff only warns of a directory that the file's end cuts short, and of pixels that a codec has to make up. */
int
KeepLoss(TIFF * tiff, void * loss, const char * module, const char * format, va_list values)
{
  std::string text;
  KeepError(tiff, &text, module, format, values);
  for (const char * sign : { "IO error",
                             "Premature",
                             "premature",
                             "Line length mismatch",
                             "bad Huffman code",
                             "instead of RST",
                             "Improper JPEG strip" })
  {
    if (text.find(sign) != std::string::npos)
    {
      *static_cast<std::string *>(loss) = text;
    }
  }
  return 1;
}

PixelType
TypeOf(std::uint16_t format, std::uint16_t bits)
{
  for (auto type = PixelType::UInt8; type <= PixelType::Float64; type = PixelType(static_cast<int>(type) + 1))
  {
    const int  kind = SampleFormatOf(type);
    const bool packed = kind == SAMPLEFORMAT_UINT && bits > 0 && bits < 16 && bits < 8 * SizeOf(type);
    if (kind == format && (bits == 8 * SizeOf(type) || packed))
    {
      return type;
    }
  }
  throw Error("its samples of " + std::to_string(bits) + " bits are of a kind that is not read: save it as float32");
}

/** Widens samples that are packed, high bit first, as masks of 1 bit and cameras' 12 are. */
template <typename T>
void
Unpack(const std::byte * packed, unsigned int bits, std::size_t count, std::byte * samples)
{
  std::uint32_t window = 0;
  unsigned int  held = 0;
  for (std::size_t i = 0; i < count; ++i)
  {
    for (; held < bits; held += 8)
    {
      window = window << 8 | std::to_integer<std::uint32_t>(*packed++);
    }
    held -= bits;
    reinterpret_cast<T *>(samples)[i] = static_cast<T>(window >> held & ((1U << bits) - 1));
  }
}

/** What all the pages of a stack must share. */
auto
ShapeOf(const TiffHandle & tiff)
{
  return std::tuple(tiff.Get<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0),
                    tiff.Get<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0),
                    tiff.Get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1),
                    tiff.Get<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT),
                    tiff.Get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1),
                    tiff.Get<std::uint16_t>(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG));
}

} // namespace

int
SampleFormatOf(PixelType type)
{
  return !IsInteger(type) ? SAMPLEFORMAT_IEEEFP : IsSigned(type) ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

TiffHandle::TiffHandle(const fs::path & path, const char * mode)
  : m_Writing(mode[0] == 'w')
{
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions *)> options(TIFFOpenOptionsAlloc(),
                                                                              TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), KeepError, &m_Error);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), KeepLoss, &m_Loss);
  m_Tiff.reset(TIFFOpenExt(path.c_str(), mode, options.get()));
  Check(m_Tiff != nullptr);
}

void
TiffHandle::Check(bool succeeded) const
{
  if (!succeeded || !m_Loss.empty() || m_Error.rfind("IO error", 0) == 0)
  {
    throw m_Writing ? SystemError() : Truncated(m_Loss.empty() ? m_Error : m_Loss);
  }
}

// Without mapping, which would count the whole file as our memory, and without splitting strips.
TiffPages::TiffPages(const fs::path & path)
  : m_File(path, O_RDONLY)
  , m_Tiff(path, "rmc")
{
  ReadFirstDirectory();
  const auto shape = ShapeOf(m_Tiff);
  pages.push_back(ReadPage(path));

  // MetaMorph's stacks have one directory, in which this tag has a value for each slice.
  constexpr std::uint32_t metaMorphTag = 33629;
  std::uint32_t           slices = 0;
  if (void * values = nullptr;
      TIFFLastDirectory(m_Tiff) != 0 && TIFFGetField(m_Tiff, metaMorphTag, &slices, &values) != 0 && slices > 1)
  {
    ExtendTo(slices);
  }
  while (TIFFLastDirectory(m_Tiff) == 0)
  {
    m_Tiff.Check(TIFFReadDirectory(m_Tiff) != 0);
    if (ShapeOf(m_Tiff) == shape)
    {
      pages.push_back(ReadPage(path));
    }
    else if ((m_Tiff.Get<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0)
    {
      throw Error("page " + std::to_string(pages.size() + 1) +
                  " has another size or type than the first: split the file, as with tiffsplit");
    }
  }
}

void
TiffPages::ReadFirstDirectory()
{
  const auto [width, height, bits, format, samples, planar] = ShapeOf(m_Tiff);
  const auto photometric = m_Tiff.Get<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const auto compression = m_Tiff.Get<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (TIFFIsCODECConfigured(compression) == 0 || (photometric == PHOTOMETRIC_YCBCR && compression != COMPRESSION_JPEG))
  {
    throw Error("its compression or colour space is not one that libtiff decodes here: save it uncompressed");
  }
  if (m_Tiff.Get<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) > 1)
  {
    throw Unsupported("a TIFF whose pages are volumes", "tifffile");
  }
  m_Bits = bits;
  planes = planar == PLANARCONFIG_SEPARATE ? samples : 1;
  header = { DefaultGeometry({ width, height }), TypeOf(format, bits), static_cast<unsigned int>(samples / planes) };

  std::uint16_t   extras = 0;
  std::uint16_t * kinds = nullptr;
  TIFFGetField(m_Tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
  if (samples >= 3 && (photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR))
  {
    header.colour = Colour::Rgb;
  }
  else if (samples == 2 && extras == 1 && kinds[0] != EXTRASAMPLE_UNSPECIFIED)
  {
    header.colour = Colour::Grey;
  }
  description = m_Tiff.Get<const char *>(TIFFTAG_IMAGEDESCRIPTION, "");
  place = { m_Tiff.Get<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT),
            { m_Tiff.Get<float>(TIFFTAG_XRESOLUTION, 0), m_Tiff.Get<float>(TIFFTAG_YRESOLUTION, 0) },
            m_Tiff.Get<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE) };
}

TiffPages::Page
TiffPages::ReadPage(const fs::path & path) const
{
  const bool        tiled = TIFFIsTiled(m_Tiff) != 0;
  const std::size_t height = header.geometry.size[1];
  Page              page{ TIFFCurrentDirOffset(m_Tiff) };
  page.bandRows =
    std::min<std::size_t>(height, m_Tiff.Get<std::uint32_t>(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, ~0U));

  const std::size_t bandWidth =
    std::max<std::size_t>(header.geometry.size[0], m_Tiff.Get<std::uint32_t>(TIFFTAG_TILEWIDTH, 0));
  CheckExpansion(
    header, Header{ DefaultGeometry({ bandWidth, page.bandRows }), header.type, header.components }.Bytes(), path);

  const std::size_t   start = TIFFGetStrileOffset(m_Tiff, 0);
  const std::size_t   stripBytes = header.Bytes() / height * page.bandRows;
  bool                plain = !tiled && planes == 1 && m_Bits == 8 * SizeOf(header.type) &&
                              m_Tiff.Get<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE &&
                              m_Tiff.Get<std::uint16_t>(TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) == FILLORDER_MSB2LSB;
  const std::uint32_t blocks = tiled ? TIFFNumberOfTiles(m_Tiff) : TIFFNumberOfStrips(m_Tiff);
  std::size_t         end = 0;
  for (std::uint32_t block = 0; block < blocks; ++block)
  {
    const std::size_t offset = TIFFGetStrileOffset(m_Tiff, block);
    if (offset == 0)
    {
      throw Error("some of its strips or tiles were never written: if it is sparse on purpose, save it again in full");
    }
    plain = plain && offset == start + block * stripBytes;
    end = std::max({ end, offset, offset + TIFFGetStrileByteCount(m_Tiff, block) });
  }
  const std::size_t last = plain ? start + header.Bytes() : end;
  if (start > m_File.Size() || last > m_File.Size() ||
      (plain && (last > end || (start < page.directory && page.directory < last))))
  {
    throw Truncated("page " + std::to_string(pages.size() + 1) + " has fewer than its " + SizeText(header.geometry) +
                    " pixels");
  }
  page.plain = plain ? std::optional(start) : std::nullopt;
  return page;
}

bool
TiffPages::HasRoomFor(std::size_t count) const
{
  return pages.size() == 1 && pages[0].plain && count <= (m_File.Size() - *pages[0].plain) / header.Bytes();
}

void
TiffPages::ExtendTo(std::size_t count)
{
  Page page = pages[0];
  if (!HasRoomFor(count))
  {
    throw Truncated("its description claims " + std::to_string(count) + " pages");
  }
  while (pages.size() < count)
  {
    *page.plain += header.Bytes();
    pages.push_back(page);
  }
}

void
TiffPages::ReadPlain(const Page & page, std::size_t first, std::size_t count, std::byte * pixels) const
{
  m_File.Read(page.plain.value() + first * header.PixelBytes(), count * header.PixelBytes(), pixels);
  if (TIFFIsByteSwapped(m_Tiff) != 0)
  {
    SwapBytes(pixels, count * header.components, header.type);
  }
}

// libtiff stops inflating when the block is full, which in a damaged stream is before the checksum.
void
TiffPages::VerifyBlock(std::uint32_t index, std::size_t rows, std::size_t rowBytes)
{
  // Putting the block back as it was deflated lets the checksum be compared with no second inflation.
  std::byte * const block = m_Block.Data();
  const bool        differenced = m_Tiff.Get<std::uint16_t>(TIFFTAG_PREDICTOR, PREDICTOR_NONE) == PREDICTOR_HORIZONTAL;
  for (std::size_t row = 0; differenced && row < rows; ++row)
  {
    WithWidth(SizeOf(header.type), [&, step = header.components](auto zero) {
      auto * const values = reinterpret_cast<decltype(zero) *>(block + row * rowBytes);
      for (std::size_t i = rowBytes / sizeof(zero); i-- > step;)
      {
        values[i] -= values[i - step];
      }
    });
  }
  SwapBytes(block, TIFFIsByteSwapped(m_Tiff) != 0 ? rows * rowBytes / SizeOf(header.type) : 0, header.type);
  const std::size_t start = TIFFGetStrileOffset(m_Tiff, index);
  VerifyZlib(m_File, start, start + TIFFGetStrileByteCount(m_Tiff, index), block, rows * rowBytes);
}

void
TiffPages::DecodeBand(const Page & page, std::uint16_t plane, std::size_t top, std::size_t rows, std::byte * pixels)
{
  if (TIFFCurrentDirOffset(m_Tiff) != page.directory)
  {
    m_Tiff.Check(TIFFSetSubDirectory(m_Tiff, page.directory) != 0);
  }
  const auto compression = m_Tiff.Get<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  const bool reversed = m_Tiff.Get<std::uint16_t>(TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) != FILLORDER_MSB2LSB;
  if (compression == COMPRESSION_JPEG)
  {
    TIFFSetField(m_Tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  // A strip is a tile as wide as the page.
  const bool        tiled = TIFFIsTiled(m_Tiff) != 0;
  const std::size_t width = header.geometry.size[0];
  const std::size_t blockWidth = tiled ? m_Tiff.Get<std::uint32_t>(TIFFTAG_TILEWIDTH, 0) : width;
  const std::size_t rowBytes = (blockWidth * header.components * m_Bits + 7) / 8;
  const auto        bytes = static_cast<tmsize_t>(rows * rowBytes);
  const auto        y = static_cast<std::uint32_t>(top);
  std::byte *       block = m_Block.Reserve(rows * rowBytes);
  for (std::size_t left = 0; left < width; left += blockWidth)
  {
    const auto          x = static_cast<std::uint32_t>(left);
    const std::uint32_t index = tiled ? TIFFComputeTile(m_Tiff, x, y, 0, plane) : TIFFComputeStrip(m_Tiff, y, plane);
    m_Tiff.Check((tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(m_Tiff, index, block, bytes) == bytes);
    const std::size_t samples = std::min(blockWidth, width - left) * header.components;
    for (std::size_t row = 0; row < rows; ++row)
    {
      std::byte * to = pixels + (row * width + left) * header.PixelBytes();
      if (m_Bits % 8 == 0)
      {
        std::memcpy(to, block + row * rowBytes, samples * SizeOf(header.type));
      }
      else
      {
        (m_Bits < 8 ? Unpack<std::uint8_t> : Unpack<std::uint16_t>)(block + row * rowBytes, m_Bits, samples, to);
      }
    }
    if ((compression == COMPRESSION_DEFLATE || compression == COMPRESSION_ADOBE_DEFLATE) && !reversed)
    {
      VerifyBlock(index, rows, rowBytes);
    }
  }
}

} // namespace cudaintensity::io
