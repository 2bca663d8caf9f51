#include "io/Formats.h"

#include "common/Paths.h"
#include "common/Text.h"
#include "io/Geometry.h"
#include "io/Limits.h"

#include <fcntl.h>
#include <set>

namespace cudaintensity::io
{
namespace
{

struct Format
{
  OpenFormat *   open = OpenWithItk;
  CreateFormat * create = nullptr;
  /** The most axes that it is written with. */
  std::size_t dimension = 4;
  /** The widest of uint8, float32 and float64 that it is written with. */
  PixelType widest = PixelType::Float64;
  /** The type that its labels are written with. */
  PixelType labels = PixelType::Int32;
};

const Format &
FormatOf(const std::string & extension)
{
  static const std::vector<std::pair<std::set<std::string>, Format>> formats{
    { { ".mha", ".mhd" }, { OpenMetaImage, CreateMetaImage } },
    { { ".nii", ".nii.gz" }, { OpenNifti, CreateNifti } },
    { { ".hdr", ".img", ".hdr.gz", ".img.gz" }, { OpenNifti } },
    { { ".mrc", ".rec", ".map", ".ccp4", ".mrcs", ".st", ".ali" },
      { OpenMrc, CreateMrc, 3, PixelType::Float32, PixelType::Int16 } },
    { { ".mrc.gz", ".map.gz" }, { OpenMrc } },
    { { ".vtk" }, { OpenVtk, CreateVtk, 3 } },
    { { ".nrrd" }, { OpenNrrd, CreateNrrd } },
    { { ".nhdr" }, { OpenNrrd } },
    { { ".tif", ".tiff", ".btf" }, { OpenTiff, CreateTiff } },
    { { ".stk" }, { OpenTiff } },
    { { "/" }, { nullptr, CreateTiffFolder, 3 } },
    { { ".dcm" }, { OpenDicom } },
    { { ".png" }, { OpenPng, CreateWithItk, 2, PixelType::UInt8, PixelType::UInt16 } },
    { { ".bmp" }, { OpenBmp, CreateWithItk, 2, PixelType::UInt8, PixelType::UInt8 } },
    { { ".jpg", ".jpeg" }, { OpenJpeg, nullptr, 2 } },
    { { ".jp2", ".j2k" }, { OpenJpeg2000, nullptr, 2 } },
    { { ".h5", ".hdf5" }, { OpenWithItk, CreateWithItk } },
    { { ".mgh", ".mgz" }, { OpenWithItk, CreateWithItk, 3, PixelType::Float32 } },
    { { ".mnc" }, { OpenWithItk, CreateWithItk, 3 } }
  };
  static const Format other;
  const auto          found =
    std::find_if(formats.begin(), formats.end(), [&](const auto & entry) { return entry.first.count(extension) > 0; });
  return found == formats.end() ? other : found->second;
}

const Format &
FormatToWrite(const fs::path & path)
{
  const std::string extension = path.has_filename() ? Extension(path) : "/";
  if (extension == ".jpg" || extension == ".jpeg")
  {
    throw Error("JPEG would smear the values: write .png or .tif");
  }
  if (extension == ".dcm" || extension == ".dicom")
  {
    throw Error("a DICOM file would lose the patient, study and frame of reference: write .nii.gz or .nrrd");
  }
  if (FormatOf(extension).create == nullptr)
  {
    throw Error((extension.empty() ? "the name has no extension" : extension + " is not a format that is written") +
                ": end it in " + StreamedFormats + ", or in / for a folder of TIFF slices");
  }
  return FormatOf(extension);
}

std::unique_ptr<Reader>
OpenFile(const fs::path & path)
{
  if (File(path, O_RDONLY).Size() == 0)
  {
    throw Error("it is empty");
  }
  return WithinHeaderLimits(path, [&] { return FormatOf(Extension(path)).open(path); });
}

} // namespace

std::string
Extension(const fs::path & path)
{
  const std::string last = LowerCase(path.extension());
  return last == ".gz" ? LowerCase(path.stem().extension()) + last : last;
}

std::string
Stem(const fs::path & path)
{
  const std::string name = path.filename();
  return name.substr(0, name.size() - Extension(path).size());
}

std::unique_ptr<Reader>
Open(const fs::path & path, const std::string & series)
{
  std::unique_ptr<Reader> image = fs::is_directory(path) ? OpenFolder(path, series) : OpenFile(path);
  image->header.geometry = Checked(image->header.geometry);
  return image;
}

void
CheckWritable(const fs::path & path)
{
  FormatToWrite(path);
}

PixelType
LabelType(const fs::path & path)
{
  return path.empty() ? Format{}.labels : FormatToWrite(path).labels;
}

std::unique_ptr<Writer>
Create(const fs::path & path, const Header & header)
{
  const Format & format = FormatToWrite(path);
  if (UsedDimension(header.geometry) > format.dimension)
  {
    throw Error("the format holds " + std::to_string(format.dimension) + " dimensions, and the image is " +
                SizeText(header.geometry) + ": write .nii.gz, .mha or .tif");
  }
  if (header.type > format.widest && header.type != format.labels)
  {
    throw Error(std::string("the format cannot hold ") + NameOf(header.type) + " pixels: write .nii.gz, .mha or .tif");
  }
  Header fitted = header;
  fitted.geometry = WithDimension(header.geometry, std::min(header.geometry.size.size(), format.dimension));
  return format.create(path, fitted);
}

std::string
ExtensionForResult(const fs::path & input, PixelType type)
{
  if (IsFolder(input))
  {
    return TiffSlices(input).empty() ? ".nii.gz" : "/";
  }
  std::string    extension = Extension(input);
  const Format & format = FormatOf(extension);
  if (format.create != nullptr && type <= format.widest)
  {
    return extension;
  }
  return format.dimension == 2 || format.open == OpenTiff ? ".tif" : format.open == OpenMrc ? ".mrc" : ".nii.gz";
}

} // namespace cudaintensity::io
