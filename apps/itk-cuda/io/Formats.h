#ifndef cudaintensity_io_Formats_h
#define cudaintensity_io_Formats_h

#include "io/Image.h"

/** \file
 * The formats among which Open and Create choose. */

namespace cudaintensity::io
{

using OpenFormat = std::unique_ptr<Reader>(const fs::path & path);
using CreateFormat = std::unique_ptr<Writer>(const fs::path & path, const Header & header);

OpenFormat OpenBmp, OpenDicom, OpenJpeg, OpenJpeg2000, OpenMetaImage, OpenMrc, OpenNifti, OpenNrrd, OpenPng, OpenTiff,
  OpenVtk;
CreateFormat CreateMetaImage, CreateMrc, CreateNifti, CreateNrrd, CreateTiff, CreateTiffFolder, CreateVtk;

// ITK reads and writes any other format, whole.
OpenFormat   OpenWithItk;
CreateFormat CreateWithItk;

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

} // namespace cudaintensity::io

#endif
