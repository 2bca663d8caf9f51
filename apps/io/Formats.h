#ifndef cudaintensity_io_Formats_h
#define cudaintensity_io_Formats_h

#include "io/Image.h"

/** \file
 * The formats among which Open and Create choose. */

namespace cudaintensity::io
{

using OpenFormat = std::unique_ptr<Reader>(const fs::path & path);
using CreateFormat = std::unique_ptr<Writer>(const fs::path & path, const Header & header);

// ITK reads and writes the headers of these, and the pixels stream.
OpenFormat   OpenMetaImage, OpenMrc, OpenNifti, OpenVtk;
CreateFormat CreateMetaImage, CreateMrc, CreateNifti, CreateNrrd, CreateVtk;

// ITK reads and writes any other format whole.
OpenFormat   OpenWhole;
CreateFormat CreateWhole;

OpenFormat   OpenTiff, OpenDicom;
CreateFormat CreateTiff, CreateTiffFolder;

/** Whether a file holds DICOM, whatever its name. */
bool
IsDicom(const fs::path & path);

/** A series from among `files`, or null if none of them is a DICOM image. */
std::unique_ptr<Reader>
OpenDicomSeries(const std::vector<fs::path> & files, const std::string & series);

/** A DICOM series, or TIFF slices in numeric order. */
std::unique_ptr<Reader>
OpenFolder(const fs::path & folder, const std::string & series);

/** The TIFF files in a folder, in numeric order. */
std::vector<fs::path>
TiffSlices(const fs::path & folder);

/** `path` with another Extension, in upper case if its own is. */
fs::path
WithExtension(const fs::path & path, std::string extension);

/** Of a NIfTI or Analyze pair, the file that `path` is not. */
fs::path
OtherOfPair(const fs::path & path);

} // namespace cudaintensity::io

#endif
