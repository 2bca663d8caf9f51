// The formats that ITK reads and writes whole, with the checks that it leaves out.

#include "Buffer.h"
#include "Text.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/Itk.h"
#include "io/Raw.h"
#include "itkBMPImageIO.h"
#include "itkBioRadImageIO.h"
#include "itkBruker2dseqImageIO.h"
#include "itkGE4ImageIO.h"
#include "itkGE5ImageIO.h"
#include "itkGiplImageIO.h"
#include "itkHDF5ImageIO.h"
#include "itkJPEG2000ImageIO.h"
#include "itkJPEGImageIO.h"
#include "itkLSMImageIO.h"
#include "itkMGHImageIO.h"
#include "itkMINCImageIO.h"
#include "itkNrrdImageIO.h"
#include "itkPNGImageIO.h"
#include "itkStimulateImageIO.h"

#include <cstring>
#include <fcntl.h>

namespace cudaintensity::io
{
namespace
{

template <typename TImageIO>
itk::ImageIOBase::Pointer
New()
{
  return TImageIO::New().GetPointer();
}

/** For raw pixels after a header of fixed size, perhaps all in gzip. */
template <std::size_t VHeaderBytes>
void
CheckRaw(const fs::path & path, const Header & header)
{
  const bool             gzip = IsGzip(path);
  std::vector<std::byte> last(header.PixelBytes());
  OpenRaw(header, { path, gzip ? 0 : VHeaderBytes, false, gzip, VHeaderBytes })
    ->Read(header.Count() - 1, 1, last.data());
}

void
CheckBmp(const fs::path & path, const Header &)
{
  std::uint32_t size = 0;
  File(path, O_RDONLY).Read(2, sizeof(size), &size);
  if (fs::file_size(path) < size)
  {
    throw Truncated();
  }
}

/** libjpeg fills in what is missing, so look for the end marker, past the segments that may hold a thumbnail. */
void
CheckJpeg(const fs::path & path, const Header &)
{
  std::string bytes(fs::file_size(path), 0);
  File(path, O_RDONLY).Read(0, bytes.size(), bytes.data());
  const auto  at = [&](std::size_t offset) -> std::size_t { return static_cast<unsigned char>(bytes[offset]); };
  std::size_t segment = 2;
  while (segment + 4 < bytes.size() && at(segment) == 0xff && at(segment + 1) >= 0xe0)
  {
    segment += at(segment + 1) == 0xff ? 1 : 2 + at(segment + 2) * 256 + at(segment + 3);
  }
  if (bytes.find("\xff\xd9", segment) == std::string::npos)
  {
    throw Truncated();
  }
}

struct WholeFormat
{
  std::vector<std::string> extensions;
  itk::ImageIOBase::Pointer (*create)();
  /** Throws for a truncated file that ITK would read without complaint. */
  void (*check)(const fs::path &, const Header &) = nullptr;
  /** Whether it is a picture, with at most a spacing. */
  bool picture = false;
};

const std::vector<WholeFormat> &
WholeFormats()
{
  static const std::vector<WholeFormat> formats{ { { ".png" }, New<itk::PNGImageIO>, nullptr, true },
                                                 { { ".jpg", ".jpeg" }, New<itk::JPEGImageIO>, CheckJpeg, true },
                                                 { { ".bmp" }, New<itk::BMPImageIO>, CheckBmp, true },
                                                 { { ".jp2", ".j2k" }, New<itk::JPEG2000ImageIO>, nullptr, true },
                                                 { { ".nrrd", ".nhdr" }, New<itk::NrrdImageIO> },
                                                 { { ".h5", ".hdf5" }, New<itk::HDF5ImageIO> },
                                                 { { ".mnc", ".mnc2" }, New<itk::MINCImageIO> },
                                                 { { ".mgh", ".mgz", ".mgh.gz" }, New<itk::MGHImageIO>, CheckRaw<284> },
                                                 { { ".gipl", ".gipl.gz" }, New<itk::GiplImageIO>, CheckRaw<256> },
                                                 { { ".pic" }, New<itk::BioRadImageIO>, CheckRaw<76> },
                                                 { { ".lsm" }, New<itk::LSMImageIO> },
                                                 { { ".spr" }, New<itk::StimulateImageIO> },
                                                 { {}, New<itk::Bruker2dseqImageIO> },
                                                 { {}, New<itk::GE4ImageIO> },
                                                 { {}, New<itk::GE5ImageIO> } };
  return formats;
}

const WholeFormat *
ByExtension(const fs::path & path)
{
  for (const WholeFormat & format : WholeFormats())
  {
    if (std::count(format.extensions.begin(), format.extensions.end(), Extension(path)) > 0)
    {
      return &format;
    }
  }
  return nullptr;
}

const WholeFormat &
ByContents(const fs::path & path)
{
  for (const WholeFormat & format : WholeFormats())
  {
    if (format.create()->CanReadFile(path.c_str()))
    {
      return format;
    }
  }
  throw Error("it is not an image in a known format");
}

class WholeWriter : public Writer
{
public:
  WholeWriter(fs::path path, Header header)
    : m_Path(std::move(path))
    , m_Header(std::move(header))
  {
    memory = 3 * m_Header.Bytes();
  }

  void
  Write(const std::byte * pixels, std::size_t count) override
  {
    std::copy_n(pixels, count * m_Header.PixelBytes(), m_Pixels.Reserve(m_Header.Bytes()) + m_Bytes);
    m_Bytes += count * m_Header.PixelBytes();
  }

  void
  Finish() override
  {
    const fs::path lowerCase = m_Path.parent_path() / (Stem(m_Path) + Extension(m_Path));
    errno = 0;
    try
    {
      WriteWhole(*ByExtension(m_Path)->create(), lowerCase, m_Header, m_Pixels.Data());
      Verify(lowerCase);
    }
    catch (const std::exception &)
    {
      if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)
      {
        throw SystemError();
      }
      throw;
    }
    fs::rename(lowerCase, m_Path);
  }

private:
  /** Some of ITK's writers overlook a full disk, and some round. */
  void
  Verify(const fs::path & path) const
  {
    const std::unique_ptr<Reader> written = AsScalar(Open(path), {});
    Buffer                        pixels;
    if (written->header.Bytes() == m_Bytes)
    {
      written->Read(0, m_Header.Count(), pixels.Reserve(m_Bytes));
      if (std::memcmp(pixels.Data(), m_Pixels.Data(), m_Bytes) == 0)
      {
        return;
      }
    }
    throw Error(std::string("the format did not keep the pixels: write ") + StreamedFormats);
  }

  fs::path    m_Path;
  Header      m_Header;
  Buffer      m_Pixels;
  std::size_t m_Bytes = 0;
};

} // namespace

std::unique_ptr<Reader>
OpenWhole(const fs::path & path)
{
  const WholeFormat * named = ByExtension(path);
  if (named == nullptr && IsDicom(path))
  {
    return OpenDicom(path);
  }
  const WholeFormat & format = named != nullptr ? *named : ByContents(path);
  const auto          io = format.create();
  Header              header = ReadHeader(*io, path);
  if (format.check != nullptr)
  {
    format.check(path, header);
  }
  if (format.picture)
  {
    header.stated = { header.geometry.spacing[0] != 1, false, false };
    header.geometry.unit = header.stated.spacing ? "mm" : "px";
    header.colour = header.components == 2 ? Colour::Grey : header.colour;
  }
  return ReadWhole(io, header);
}

std::unique_ptr<Writer>
CreateWhole(const fs::path & path, const Header & header)
{
  Header fitted = header;
  if (Extension(path) == ".mgh" || Extension(path) == ".mgz") // ITK would give a 2-D image a depth of 0.
  {
    fitted.geometry = WithDimension(header.geometry, 3);
  }
  return std::make_unique<WholeWriter>(path, fitted);
}

} // namespace cudaintensity::io
