// The formats that are a header and then raw pixels. ITK interprets and composes the headers, so geometry means what it
// means to ITK. The pixels bypass it: it zeroes NaN, misses truncation, and inflates a file again for every piece.

#include "Staging.h"
#include "Text.h"
#include "io/Adapters.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/Itk.h"
#include "io/Raw.h"
#include "itkMRCImageIO.h"
#include "itkMetaDataObject.h"
#include "itkMetaImageIO.h"
#include "itkNiftiImageIO.h"
#include "itkNrrdImageIO.h"
#include "itkVTKImageIO.h"
#include "nifti1_io.h"

#include <cstring>
#include <fcntl.h>
#include <iterator>

namespace cudaintensity::io
{
namespace
{

/** The header that ITK writes for an image like this one, but of a single pixel. */
template <typename TImageIO>
std::string
HeaderOfOnePixel(const fs::path & path, const std::string & extension, Header header)
{
  const double   pixel = 0;
  const fs::path sample = path.parent_path() / ("sample" + extension);
  std::fill(header.geometry.size.begin(), header.geometry.size.end(), 1);

  // ITK's writers overlook a full disk, so ours tries first.
  const std::string trial(4096, 0);
  File(sample, O_WRONLY | O_CREAT).Append(trial.data(), trial.size());
  WriteWhole(*TImageIO::New(), sample, header, &pixel);

  std::string text(fs::file_size(sample) - header.PixelBytes(), 0);
  File(sample, O_RDONLY).Read(0, text.size(), text.data());
  fs::remove(sample);
  return text;
}

/** Replaces what follows `key` on the line that starts with it. */
void
SetField(std::string & text, const std::string & key, const std::string & value)
{
  const std::size_t line = text.find('\n' + key);
  if (line == std::string::npos)
  {
    throw Error("ITK wrote a header without " + key);
  }
  const std::size_t start = line + 1 + key.size();
  text.replace(start, text.find('\n', start) - start, " " + value);
}

std::string
Lengths(const Geometry & geometry)
{
  std::vector<std::string> lengths;
  lengths.reserve(geometry.size.size());
  for (const std::size_t length : geometry.size)
  {
    lengths.push_back(std::to_string(length));
  }
  return Join(lengths, " ");
}

/** Lets `edit` change the binary structure that starts a header. */
template <typename TFields, typename TEdit>
void
EditFields(std::string & text, const TEdit & edit)
{
  TFields fields{};
  std::memcpy(&fields, text.data(), sizeof(fields));
  edit(fields);
  std::memcpy(text.data(), &fields, sizeof(fields));
}

void
CheckLengths(const Geometry & geometry, std::size_t longest)
{
  if (*std::max_element(geometry.size.begin(), geometry.size.end()) > longest)
  {
    throw Error("the format holds up to " + std::to_string(longest) + " pixels on an axis, and the image is " +
                SizeText(geometry) + ": write .nrrd or .tif");
  }
}

/** Whether MetaImage takes a data file's name for a list or a pattern. */
bool
NamesManyFiles(const std::string & name)
{
  return name.rfind("LIST", 0) == 0 || name.find('%') != std::string::npos;
}

/** Also checks the number of dimensions, with which ITK would overrun its arrays. */
std::size_t
EndOfMetaHeader(const fs::path & path)
{
  std::ifstream text(path, std::ios::binary);
  std::size_t   end = 0;
  for (std::string line; std::getline(text, line);)
  {
    end += line.size() + 1;
    const std::string value = line.substr(line.find_first_of("=:") + 1);
    if (Trimmed(line).rfind("NDims", 0) == 0 && std::strtod(value.c_str(), nullptr) > 10)
    {
      throw Error("its header claims " + Trimmed(value) + " dimensions");
    }
    if (Trimmed(line).rfind("ElementDataFile", 0) == 0)
    {
      break;
    }
  }
  return end;
}

/** The type in the file, which for a rescaled image is not the one that ITK reports. */
PixelType
StoredType(const nifti_image & nifti, PixelType reported)
{
  static const std::map<int, PixelType> integers{ { DT_UINT8, PixelType::UInt8 },   { DT_INT8, PixelType::Int8 },
                                                  { DT_UINT16, PixelType::UInt16 }, { DT_INT16, PixelType::Int16 },
                                                  { DT_UINT32, PixelType::UInt32 }, { DT_INT32, PixelType::Int32 },
                                                  { DT_UINT64, PixelType::UInt64 }, { DT_INT64, PixelType::Int64 },
                                                  { DT_RGB24, PixelType::UInt8 },   { DT_RGBA32, PixelType::UInt8 } };
  const auto                            found = integers.find(nifti.datatype);
  return found == integers.end() ? reported : found->second;
}

} // namespace

std::unique_ptr<Reader>
OpenMetaImage(const fs::path & path)
{
  const std::size_t end = EndOfMetaHeader(path);
  const auto        io = itk::MetaImageIO::New();
  const Header      header = ReadHeader(*io, path);
  const MetaImage & meta = *io->GetMetaImagePointer();
  const std::string name = meta.ElementDataFileName();
  const bool        local = LowerCase(name) == "local";
  Storage           storage{ local ? path : path.parent_path() / name, local ? end : 0 };
  if (NamesManyFiles(name) || !meta.BinaryData())
  {
    return ReadWhole(io, header);
  }
  storage.bigEndian = meta.BinaryDataByteOrderMSB();
  storage.deflated = meta.CompressedData();
  if (!fs::exists(storage.path) && fs::exists(storage.path.string() + ".gz"))
  {
    storage.path += ".gz";
    storage.deflated = true;
  }
  const std::size_t size = About("its data file " + name, [&] { return fs::file_size(storage.path); });
  if (meta.HeaderSize() > 0)
  {
    storage.offset = meta.HeaderSize();
  }
  else if (meta.HeaderSize() == -1 && size > storage.offset + header.Bytes()) // The pixels end the file.
  {
    storage.offset = size - header.Bytes();
  }
  return OpenRaw(header, storage);
}

std::unique_ptr<Writer>
CreateMetaImage(const fs::path & path, const Header & header)
{
  CheckLengths(header.geometry, std::numeric_limits<int>::max());
  std::string text = HeaderOfOnePixel<itk::MetaImageIO>(path, ".mha", header);
  SetField(text, "DimSize =", Lengths(header.geometry));
  if (Extension(path) == ".mha")
  {
    return CreateRaw(header.type, { path }, text);
  }
  const fs::path data = CompanionsWritten(path).at(0);
  if (NamesManyFiles(data.filename()))
  {
    throw Error("a .mhd file's name cannot have % in it or start with LIST: write .mha");
  }
  SetField(text, "ElementDataFile =", data.filename());
  CreateRaw(header.type, { path }, text)->Finish();
  return CreateRaw(header.type, { data }, "");
}

std::unique_ptr<Reader>
OpenNifti(const fs::path & path)
{
  const std::string extension = Extension(path);
  const fs::path    data = extension.substr(0, 4) == ".hdr" ? OtherOfPair(path) : path;

  // The NIfTI library rejects extensions of mixed case, such as .NII.gz, and trusts them to tell compression.
  const bool        gzip = About(data == path ? "its header" : data.filename(), [&] { return IsGzip(data); });
  const std::string fitting = Stem(path) + (gzip ? ".nii.gz" : ".nii");
  fs::path          name = path;
  std::optional<ScratchFolder> scratch;
  if (extension.substr(0, 4) == ".nii" && path.filename() != fitting)
  {
    name = scratch.emplace(fs::temp_directory_path()).Path() / fitting;
    fs::create_symlink(fs::absolute(path), name);
  }

  const auto io = itk::NiftiImageIO::New();
  if (!io->CanReadFile(name.c_str()))
  {
    throw Error("its header is truncated, or is not NIfTI-1: convert NIfTI-2 files first, as with NiBabel");
  }
  Header header = ReadHeader(*io, name);

  const std::unique_ptr<nifti_image, void (*)(nifti_image *)> nifti(nifti_image_read(name.c_str(), 0),
                                                                    nifti_image_free);
  if (!nifti)
  {
    throw Truncated();
  }
  const PixelType type = header.type;
  header.type = StoredType(*nifti, type);

  // Vectors are stored one component after another, but colours and complex numbers pixel by pixel.
  const unsigned int planes = header.components > 1 && nifti->nu > 1 ? header.components : 1;
  header.components /= planes;
  const bool rescaled =
    nifti->nifti_type != NIFTI_FTYPE_ANALYZE && nifti->scl_slope != 0 && header.colour != Colour::Rgb;
  std::vector<std::unique_ptr<Reader>> channels;
  for (std::size_t plane = 0; plane < planes; ++plane)
  {
    const std::size_t offset = static_cast<std::size_t>(std::max(nifti->iname_offset, 0)) + plane * header.Bytes();
    const Storage     storage{ data, gzip ? 0 : offset, nifti->byteorder != nifti_short_order(), gzip, offset };
    channels.push_back(rescaled ? Convert(OpenRaw(header, storage), type, nifti->scl_slope, nifti->scl_inter)
                                : OpenRaw(header, storage));
  }
  return Interleave(std::move(channels), Colour::None);
}

std::unique_ptr<Writer>
CreateNifti(const fs::path & path, const Header & header)
{
  CheckLengths(header.geometry, std::numeric_limits<short>::max());

  // NIfTI's units are millimetres and micrometres.
  Header       scaled = header;
  const double unit = Millimetres(header.geometry.unit).value_or(1);
  for (std::size_t axis = 0; axis < std::min<std::size_t>(3, header.geometry.size.size()); ++axis)
  {
    scaled.geometry.spacing[axis] *= unit < 1 ? unit * 1000 : unit;
    scaled.geometry.origin[axis] *= unit < 1 ? unit * 1000 : unit;
  }
  std::string text = HeaderOfOnePixel<itk::NiftiImageIO>(path, ".nii", scaled);
  EditFields<nifti_1_header>(text, [&](nifti_1_header & fields) {
    std::copy(header.geometry.size.begin(), header.geometry.size.end(), fields.dim + 1);
    fields.xyzt_units = SPACE_TIME_TO_XYZT(unit < 1 ? NIFTI_UNITS_MICRON : NIFTI_UNITS_MM, NIFTI_UNITS_SEC);
  });
  return CreateRaw(header.type, { path, 0, false, Extension(path) == ".nii.gz" }, text);
}

std::unique_ptr<Reader>
OpenMrc(const fs::path & path)
{
  const auto io = itk::MRCImageIO::New();
  Header     header = ReadHeader(*io, path);
  header.stated.direction = false;
  header.geometry.unit = "Å";
  itk::MRCHeaderObject::ConstPointer mrc;
  itk::ExposeMetaData(io->GetMetaDataDictionary(), itk::MRCImageIO::m_MetaDataHeaderName, mrc);
  const auto offset = static_cast<std::size_t>(mrc->GetHeaderSize() + mrc->GetExtendedHeaderSize());
  return OpenRaw(header, { path, offset, mrc->IsOriginalHeaderBigEndian() });
}

std::unique_ptr<Writer>
CreateMrc(const fs::path & path, const Header & header)
{
  CheckLengths(header.geometry, std::numeric_limits<std::int32_t>::max());
  const Geometry grid = WithDimension(header.geometry, 3);
  std::string    text = HeaderOfOnePixel<itk::MRCImageIO>(path, ".mrc", header);
  EditFields<itk::MRCHeaderObject::Header>(text, [&](itk::MRCHeaderObject::Header & fields) {
    const auto set = [&](std::size_t axis, std::int32_t & pixels, std::int32_t & samples, float & length) {
      pixels = samples = static_cast<std::int32_t>(grid.size[axis]);
      length = static_cast<float>(grid.spacing[axis] * pixels);
    };
    set(0, fields.nx, fields.mx, fields.xlen);
    set(1, fields.ny, fields.my, fields.ylen);
    set(2, fields.nz, fields.mz, fields.zlen);

    // A mask's range is known. For the rest, these values say that the statistics were not computed.
    fields.amax = header.type == PixelType::UInt8 ? 255 : -1;
    fields.amean = -2;
    fields.rms = -1;
  });
  return CreateRaw(header.type, { path }, text);
}

std::unique_ptr<Reader>
OpenVtk(const fs::path & path)
{
  const auto io = itk::VTKImageIO::New();
  Header     header = ReadHeader(*io, path);
  header.stated.direction = false;
  const auto offset = static_cast<std::size_t>(io->GetHeaderSize());
  if (io->GetFileType() == itk::IOFileEnum::ASCII)
  {
    std::ifstream text(path);
    text.seekg(static_cast<std::streamoff>(offset));
    const auto values = std::distance(std::istream_iterator<std::string>(text), {});
    if (static_cast<std::size_t>(values) < header.Count() * header.components)
    {
      throw Truncated();
    }
    return ReadWhole(io, header);
  }
  std::unique_ptr<Reader> raw = OpenRaw(header, { path, offset, true });
  return io->GetPixelType() == itk::IOPixelEnum::SYMMETRICSECONDRANKTENSOR ? ReadWhole(io, header) : std::move(raw);
}

std::unique_ptr<Writer>
CreateVtk(const fs::path & path, const Header & header)
{
  std::string text = HeaderOfOnePixel<itk::VTKImageIO>(path, ".vtk", header);
  SetField(text, "DIMENSIONS", Lengths(WithDimension(header.geometry, 3)));
  SetField(text, "POINT_DATA", std::to_string(header.Count()));
  return CreateRaw(header.type, { path, 0, true }, text);
}

std::unique_ptr<Writer>
CreateNrrd(const fs::path & path, const Header & header)
{
  std::string text = HeaderOfOnePixel<itk::NrrdImageIO>(path, ".nrrd", header);
  SetField(text, "sizes:", Lengths(header.geometry));
  return CreateRaw(header.type, { path }, text);
}

} // namespace cudaintensity::io
