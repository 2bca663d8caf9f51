#include "io/Formats.h"

#include "Text.h"
#include "io/Geometry.h"
#include "io/Raw.h"

#include <fcntl.h>
#include <fstream>
#include <map>

namespace cudaintensity::io
{
namespace
{

struct Format
{
  OpenFormat *   open = OpenWhole;
  CreateFormat * create = nullptr;
  /** The most axes that it is written with. */
  std::size_t dimension = 4;
  /** The widest of uint8, float32 and float64 that it is written with. */
  PixelType widest = PixelType::Float64;
};

const Format &
FormatOf(const std::string & extension)
{
  static const std::map<std::string, Format> formats{ { ".mha", { OpenMetaImage, CreateMetaImage } },
                                                      { ".mhd", { OpenMetaImage, CreateMetaImage } },
                                                      { ".nii", { OpenNifti, CreateNifti } },
                                                      { ".nii.gz", { OpenNifti, CreateNifti } },
                                                      { ".hdr", { OpenNifti } },
                                                      { ".img", { OpenNifti } },
                                                      { ".hdr.gz", { OpenNifti } },
                                                      { ".img.gz", { OpenNifti } },
                                                      { ".mrc", { OpenMrc, CreateMrc, 3, PixelType::Float32 } },
                                                      { ".rec", { OpenMrc, CreateMrc, 3, PixelType::Float32 } },
                                                      { ".vtk", { OpenVtk, CreateVtk, 3 } },
                                                      { ".nrrd", { OpenWhole, CreateNrrd } },
                                                      { ".tif", { OpenTiff, CreateTiff } },
                                                      { ".tiff", { OpenTiff, CreateTiff } },
                                                      { ".btf", { OpenTiff, CreateTiff } },
                                                      { "/", { nullptr, CreateTiffFolder, 3 } },
                                                      { ".dcm", { OpenDicom } },
                                                      { ".png", { OpenWhole, CreateWhole, 2, PixelType::UInt8 } },
                                                      { ".bmp", { OpenWhole, CreateWhole, 2, PixelType::UInt8 } },
                                                      { ".h5", { OpenWhole, CreateWhole } },
                                                      { ".hdf5", { OpenWhole, CreateWhole } },
                                                      { ".mgh", { OpenWhole, CreateWhole, 3, PixelType::Float32 } },
                                                      { ".mgz", { OpenWhole, CreateWhole, 3, PixelType::Float32 } },
                                                      { ".mnc", { OpenWhole, CreateWhole, 3 } } };
  static const Format                        other;
  const auto                                 found = formats.find(extension);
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

fs::path
WithExtension(const fs::path & path, std::string extension)
{
  if (path.extension() != LowerCase(path.extension()))
  {
    std::transform(extension.begin(), extension.end(), extension.begin(), toupper);
  }
  return path.parent_path() / (Stem(path) + extension);
}

fs::path
OtherOfPair(const fs::path & path)
{
  const std::string other = Extension(path).substr(0, 4) == ".hdr" ? ".img" : ".hdr";
  const fs::path    compressed = WithExtension(path, other + ".gz");
  return !fs::exists(WithExtension(path, other)) && fs::exists(compressed) ? compressed : WithExtension(path, other);
}

std::vector<fs::path>
CompanionsRead(const fs::path & path)
{
  const std::string extension = Extension(path);
  if (extension.substr(0, 4) == ".hdr" || extension.substr(0, 4) == ".img")
  {
    return { OtherOfPair(path) };
  }
  std::vector<fs::path> files;
  if (extension == ".mhd" || extension == ".nhdr")
  {
    std::ifstream text(path);
    for (std::string line; std::getline(text, line);)
    {
      const std::size_t end = line.find_first_of("=:");
      const std::string key = Trimmed(line.substr(0, end));
      if (key == "ElementDataFile" || key == "data file" || key == "datafile" || !files.empty())
      {
        files.push_back(path.parent_path() / Trimmed(files.empty() ? line.substr(end + 1) : line));
      }
    }
  }
  return files;
}

std::vector<fs::path>
CompanionsWritten(const fs::path & path)
{
  return Extension(path) == ".mhd" ? std::vector{ path.parent_path() / (Stem(path) + ".raw") }
                                   : std::vector<fs::path>{};
}

std::unique_ptr<Reader>
Open(const fs::path & path, const std::string & series)
{
  if (fs::is_directory(path))
  {
    return OpenFolder(path, series);
  }
  if (fs::is_other(path))
  {
    throw Error("it is a pipe or a device, and images are read more than once: save it to a file");
  }
  if (fs::file_size(path) == 0)
  {
    throw Error("it is empty");
  }
  const File readable(path, O_RDONLY);
  return FormatOf(Extension(path)).open(path);
}

void
CheckWritable(const fs::path & path)
{
  FormatToWrite(path);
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
  if (header.type > format.widest)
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
  if (fs::is_directory(input))
  {
    return TiffSlices(input).empty() ? ".nii.gz" : "/";
  }
  std::string    extension = Extension(input);
  const Format & format = FormatOf(extension);
  if (format.create != nullptr && type <= format.widest)
  {
    return extension;
  }
  const bool picture = format.dimension == 2 || extension == ".jpg" || extension == ".jpeg";
  return picture ? ".tif" : ".nii.gz";
}

} // namespace cudaintensity::io
