#ifndef cudaintensity_io_Itk_h
#define cudaintensity_io_Itk_h

#include "io/Image.h"
#include "itkImageIOBase.h"

/** \file
 * ITK's ImageIO classes, used without its readers and writers, which are templates and convert pixels. */

namespace cudaintensity::io
{

/** Reads a file's header with `io`. */
Header
ReadHeader(itk::ImageIOBase & io, const fs::path & path);

/** Reads all the pixels at once with an `io` that has read `header`. */
std::unique_ptr<Reader>
ReadWhole(itk::ImageIOBase * io, const Header & header);

/** Writes a whole image with `io`. The file is complete once that is destroyed. */
void
WriteWhole(itk::ImageIOBase & io, const fs::path & path, const Header & header, const void * pixels);

} // namespace cudaintensity::io

#endif
