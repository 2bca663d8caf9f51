#ifndef cudaintensity_io_TiffDescription_h
#define cudaintensity_io_TiffDescription_h

#include "io/TiffFile.h"

/** \file
 * TIFF has only pages. ImageJ and OME say in the first one's description which are slices, channels and frames. */

namespace cudaintensity::io
{

/** The image that a file's pages make. */
struct TiffStack
{
  Geometry geometry;
  Parts    stated{ false, false, false };
  /** For each channel, its pages in order. */
  std::vector<std::vector<std::size_t>> channels{};
};

/** Adds to `file` the pages that have no directory. */
TiffStack
Interpret(TiffPages & file);

/** Sets the tags that give ImageJ, and as far as it looks ITK, the geometry. */
void
Describe(const TiffHandle & tiff, const Geometry & geometry);

} // namespace cudaintensity::io

#endif
