#ifndef cudaintensity_test_Files_h
#define cudaintensity_test_Files_h

#include "Command.h"
#include "cudaintensity/Types.h"

#include <cstring>
#include <map>
#include <vector>

/** \file
 * Makes and reads image files with ITK, libtiff and GDCM, and with none of the command's code. */

namespace cudaintensity::test
{

using Values = std::vector<double>;
using Size = std::vector<std::size_t>;

struct Scan
{
  std::vector<std::size_t> size;
  PixelType                type;
  /** A pixel's components are adjacent. */
  Values       values;
  unsigned int components = 1;
  bool         colour = false;
  Values       spacing{ 1, 1, 1, 1 };
  Values       origin{ 0, 0, 0, 0 };
  /** The angle from the first two axes to the physical ones, in radians. */
  double turn = 0;

  /** The values in the pixel type. */
  [[nodiscard]] std::string
  Bytes() const;

  /** One component's values. */
  [[nodiscard]] Values
  Channel(unsigned int channel) const;
};

/** Whole numbers in two clusters, from 1 to 120, or for a type wider than a byte to 30,000. */
Scan
RandomScan(const std::vector<std::size_t> & size, PixelType type, unsigned int components = 1);

/** `scan`, with no part of its geometry at the default. */
Scan
Oblique(Scan scan);

/** Writes with ITK. */
void
Save(const std::string & file, const Scan & scan, bool compress = false);

/** Reads with ITK, as a 4-D image. */
Scan
Load(const std::string & file);

/** The values that itk-cuda reads from an input, which must be whole and not negative, found from their logarithms. */
Values
ValuesRead(const std::string & input, std::vector<std::string> options = {});

/** The minimum and the maximum that itk-cuda reads from an input. */
Values
RangeRead(const std::string & input, std::vector<std::string> options = {});

/** The three rows of an uncompressed NIfTI file's sform. */
Values
SformOf(const std::string & file);

/** Whether the first `count` values agree as closely as floats do. */
testing::AssertionResult
Near(const Values & actual, const Values & expected, std::size_t count = SIZE_MAX);

/** A number or a structure in a file. */
template <typename T>
T
Peek(const std::string & file, std::size_t offset)
{
  T value{};
  Contents(file).copy(reinterpret_cast<char *>(&value), sizeof(T), offset);
  return value;
}

/** Overwrites a number in a file. */
template <typename T>
void
Patch(const std::string & file, std::size_t offset, T value)
{
  WriteFile(file, Contents(file).replace(offset, sizeof(T), reinterpret_cast<const char *>(&value), sizeof(T)));
}

/** A MetaImage of zeros that takes no room on disk. */
void
SaveSparse(const std::string & file, std::size_t mebibytes);

struct TiffOptions
{
  /** TIFFOpen's: "w8" for BigTIFF, "wb" for big-endian. */
  std::string mode = "w";
  std::string description{};
  /** The side of a tile, or 0 for strips. */
  std::uint32_t tile = 0;
  bool          compress = false;
  bool          separate = false;
  bool          palette = false;
  bool          bottomUp = false;
  /** For each unit of length. */
  double resolution = 0;
  /** The slices that MetaMorph's tag announces. */
  int metaMorphSlices = 0;
  /** Whether to compress with deflate and a predictor, rather than LZW. */
  bool deflate = false;
};

/** Writes each slice as a page. */
void
SaveTiff(const std::string & file, const Scan & scan, const TiffOptions & options = {});

/** Writes a 2-D int16 scan as a PET slice. `attributes` are text, by their tags, such as 0x00281053 for the slope. */
void
SaveDicom(const std::string & file, const Scan & scan, std::map<std::uint32_t, std::string> attributes);

/** One slice of a volume. */
Scan
SliceOf(const Scan & volume, std::size_t slice);

/** Starts with a small image, in.mha. */
class WithSmallImage : public InFolder
{
protected:
  WithSmallImage() { Save("in.mha", m_Scan); }

  const Scan m_Scan = RandomScan({ 20, 10 }, PixelType::UInt8);
};

} // namespace cudaintensity::test

#endif
