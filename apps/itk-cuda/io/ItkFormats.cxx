// The formats that ITK reads and writes whole, with the checks that it leaves out.

#include "common/Buffer.h"
#include "common/Text.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/Itk.h"
#include "io/Limits.h"
#include "io/Raw.h"
#include "itkBMPImageIO.h"
#include "itkBioRadImageIO.h"
#include "itkBruker2dseqImageIO.h"
#include "itkGE4ImageIO.h"
#include "itkGE5ImageIO.h"
#include "itkGiplImageIO.h"
#include "itkHDF5ImageIO.h"
#include "itkLSMImageIO.h"
#include "itkMGHImageIO.h"
#include "itkMINCImageIO.h"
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

struct WholeFormat
{
  std::vector<std::string> extensions;
  itk::ImageIOBase::Pointer (*create)();
  /** The size of the header, if raw pixels follow it, perhaps all in gzip. ITK does not notice if they are cut short.
   */
  std::size_t headerBytes = 0;
};

const std::vector<WholeFormat> &
WholeFormats()
{
  static const std::vector<WholeFormat> formats{ { { ".h5", ".hdf5" }, New<itk::HDF5ImageIO> },
                                                 { { ".mnc", ".mnc2" }, New<itk::MINCImageIO> },
                                                 { { ".mgh", ".mgz", ".mgh.gz" }, New<itk::MGHImageIO>, 284 },
                                                 { { ".gipl", ".gipl.gz" }, New<itk::GiplImageIO>, 256 },
                                                 { { ".pic" }, New<itk::BioRadImageIO>, 76 },
                                                 { { ".lsm" }, New<itk::LSMImageIO> },
                                                 { { ".spr" }, New<itk::StimulateImageIO> },
                                                 { {}, New<itk::Bruker2dseqImageIO> },
                                                 { {}, New<itk::GE4ImageIO> },
                                                 { {}, New<itk::GE5ImageIO> } };
  return formats;
}

/** MINC's world is RAS, and ITK passes it on as if it were its own LPS. */
bool
IsMinc(const fs::path & path)
{
  return Extension(path).rfind(".mnc", 0) == 0;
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
  WholeWriter(itk::ImageIOBase * io, fs::path path, Header header)
    : m_Io(io)
    , m_Path(std::move(path))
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
    try
    {
      WriteWhole(*m_Io, lowerCase, m_Header, m_Pixels.Data());
      m_Io = nullptr;
      Verify(lowerCase);
    }
    catch (const std::exception &)
    {
      // ITK's writers do not say when the cause is a full disk, and a write of our own does.
      const std::string more(1 << 20, 0);
      File(lowerCase, O_WRONLY | O_CREAT | O_APPEND).Append(more.data(), more.size());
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

  itk::ImageIOBase::Pointer m_Io;
  fs::path                  m_Path;
  Header                    m_Header;
  Buffer                    m_Pixels;
  std::size_t               m_Bytes = 0;
};

} // namespace

std::unique_ptr<Reader>
OpenWithItk(const fs::path & path)
{
  const WholeFormat * named = ByExtension(path);
  if (named == nullptr && IsDicom(path))
  {
    return OpenDicom(path);
  }
  if (IsMinc(path) && FirstBytes(path, 3) == "CDF")
  {
    throw Unsupported("MINC 1", "mincconvert -2");
  }
  const WholeFormat & format = named != nullptr ? *named : ByContents(path);
  const auto          io = format.create();
  Header              header = ReadHeader(*io, path);
  if (format.headerBytes > 0)
  {
    std::vector<std::byte> last(header.PixelBytes());
    OpenRaw(header, PerhapsGzip(path, format.headerBytes))->Read(header.Count() - 1, 1, last.data());
  }
  else if (Extension(path) != ".spr") // Its pixels are in another file.
  {
    CheckExpansion(header, header.Bytes(), path);
  }
  header.geometry = IsMinc(path) ? Mirrored(header.geometry) : header.geometry;
  return ReadWhole(io, header);
}

std::unique_ptr<Writer>
CreateWithItk(const fs::path & path, const Header & header)
{
  Header fitted = header;
  if (Extension(path) == ".mgh" || Extension(path) == ".mgz") // ITK would give a 2-D image a depth of 0.
  {
    fitted.geometry = WithDimension(header.geometry, 3);
  }
  fitted.geometry = IsMinc(path) ? Mirrored(header.geometry) : fitted.geometry;
  const auto create = Extension(path) == ".png"   ? New<itk::PNGImageIO>
                      : Extension(path) == ".bmp" ? New<itk::BMPImageIO>
                                                  : ByExtension(path)->create;
  return std::make_unique<WholeWriter>(create(), path, fitted);
}

} // namespace cudaintensity::io
