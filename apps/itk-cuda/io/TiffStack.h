#ifndef cudaintensity_io_TiffStack_h
#define cudaintensity_io_TiffStack_h

#include "io/Fields.h"
#include "io/TiffFile.h"

/** \file
 * TIFF has only pages. ImageJ, OME and tifffile say in the first one's description which are slices, channels and
 * frames, and how far apart. */

namespace cudaintensity::io
{

/** How planes are numbered. */
struct Axes
{
  /** Z, C and T, the fastest first. */
  std::string                 order;
  std::map<char, std::size_t> sizes;

  [[nodiscard]] std::size_t
  Planes() const;

  [[nodiscard]] std::size_t
  Plane(std::size_t z, std::size_t c, std::size_t t) const;
};

/** The image that a file's pages make. */
struct TiffStack
{
  /** Its geometry has four axes while the description is interpreted. */
  Header header;
  /** What a TIFF output copies. */
  TiffPlace place;
  /** For each channel, its pages in order. */
  std::vector<std::vector<std::size_t>> channels{};
  /** Whether the slices have a spacing, which makes even one of them a volume. */
  bool volume = false;
  /** What turns the stored values into the real ones. */
  double slope = 1;
  double intercept = 0;

  /** Sets the size and the channels, with the planes in the pages' order. More pages than `axes` have, as when files
   * were joined, are more slices or frames. */
  void
  Arrange(Axes axes, std::size_t pages);

  /** Takes the first two spacings from the resolution tags, which count pixels for each `unit`, or with no unit given
   * for the one that they name. */
  void
  Calibrate(const std::string & unit);

  /** The same, where no description gives the tags a meaning. */
  void
  CalibrateByTags();
};

/** Adds to `file` the pages that have no directory. */
TiffStack
Interpret(TiffPages & file);

/** Each of these returns false, and changes nothing, if the description is not of its kind. */
bool
InterpretImageJ(TiffStack & stack, TiffPages & file);
bool
InterpretOme(TiffStack & stack, const TiffPages & file);

/** The description of a stack of one channel. */
std::string
DescribeForImageJ(const Geometry & geometry);
std::string
DescribeForOme(const Header & header, const TiffPlace & place);

/** The seconds in a unit of time, or 1 for an unknown one. */
double
Seconds(const std::string & unit);

} // namespace cudaintensity::io

#endif
