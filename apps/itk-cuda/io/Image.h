#ifndef cudaintensity_io_Image_h
#define cudaintensity_io_Image_h

#include "common/Geometry.h"
#include "cudaintensity/View.h"

#include <algorithm>
#include <any>
#include <array>
#include <filesystem>
#include <functional>
#include <memory>

/** Image files as runs of pixels, the first axis varying fastest. Failures throw, with a message that does not name the
 * file: the caller knows what the user called it. */
namespace cudaintensity::io
{

namespace fs = std::filesystem;

inline bool
IsSigned(PixelType type)
{
  return Dispatch(type, [](auto zero) { return std::is_signed_v<decltype(zero)>; });
}

/** The narrowest integer type of up to 32 bits that has so many. */
inline PixelType
IntegerType(unsigned int bits, bool isSigned)
{
  return bits <= 8    ? (isSigned ? PixelType::Int8 : PixelType::UInt8)
         : bits <= 16 ? (isSigned ? PixelType::Int16 : PixelType::UInt16)
                      : (isSigned ? PixelType::Int32 : PixelType::UInt32);
}

/** What a pixel's components mean. */
enum class Colour : std::uint8_t
{
  /** Unrelated channels. */
  None,
  /** Grey, then alpha. */
  Grey,
  /** Red, green and blue, then perhaps alpha. */
  Rgb
};

/** A choice among the parts of a geometry. */
struct Parts
{
  bool spacing = true;
  bool origin = true;
  bool direction = true;
};

/** All that is known of an image before its pixels are read. */
struct Header
{
  Geometry     geometry{};
  PixelType    type = PixelType::UInt8;
  unsigned int components = 1;
  Colour       colour = Colour::None;
  /** The parts of `geometry` that the file vouches for. The rest are defaults, or a printer's resolution. */
  Parts stated{};
  /** Where other programs put the image, if the file gives two placements that differ. */
  std::optional<Geometry> alternative{};
  /** The fields that place the image, as its format stores them. A writer of that format copies them. */
  std::any original{};
  /** The files that are read, apart from the one that the user named. */
  std::vector<fs::path> files{};
  /** The names of the files in a folder of TIFF slices. */
  std::vector<std::string> sliceNames{};
  /** What the user should know about how the file was understood. */
  std::vector<std::string> notes{};

  [[nodiscard]] std::size_t
  PixelBytes() const
  {
    return SizeOf(type) * components;
  }

  /** Throws if the size is zero or absurd. */
  [[nodiscard]] std::size_t
  Count() const;

  [[nodiscard]] std::size_t
  Bytes() const
  {
    return Count() * PixelBytes();
  }
};

/** An image that is open for reading, from one thread at a time. */
class Reader
{
public:
  virtual ~Reader() = default;

  /** Reads `count` pixels from number `first` on. Reading in order takes linear time. */
  virtual void
  Read(std::size_t first, std::size_t count, std::byte * pixels) = 0;

  /** Gives up a reader of one component, if the file stores them apart; otherwise null. */
  virtual std::unique_ptr<Reader>
  TakeChannel(unsigned int /*channel*/)
  {
    return nullptr;
  }

  /** Gives up a reader of the indices, if the pixels are a palette's colours; otherwise null. */
  virtual std::unique_ptr<Reader>
  TakeIndices()
  {
    return nullptr;
  }

  Header header;
  /** The memory that reading takes, beyond the caller's. */
  std::size_t memory = 0;
  /** Whether pixels are stored as they are, so that reading them again costs only a copy. */
  bool plain = false;
};

/** An image of scalar pixels that is being written. */
class Writer
{
public:
  virtual ~Writer() = default;

  /** Takes the next `count` pixels. */
  virtual void
  Write(const std::byte * pixels, std::size_t count) = 0;

  /** Completes the file after the last pixel. */
  virtual void
  Finish() = 0;

  /** The memory that writing takes, beyond the caller's. */
  std::size_t memory = 0;
};

/** Reads the header of a file or a folder. `series` chooses among a DICOM folder's, by number, description or UID. */
std::unique_ptr<Reader>
Open(const fs::path & path, const std::string & series = {});

/** One value for each pixel: the channel that was asked for, or else a colour's luminance. */
std::unique_ptr<Reader>
AsScalar(std::unique_ptr<Reader> image, std::optional<unsigned int> channel);

/** One value for each pixel, which is zero where its palette index is, or all of its components but alpha. */
std::unique_ptr<Reader>
AsMask(std::unique_ptr<Reader> image);

/** Starts a file in the format that its extension names, or for a path that ends in a separator, a folder of TIFF
 * slices. Throws if the format cannot hold the pixels. */
std::unique_ptr<Writer>
Create(const fs::path & path, const Header & header);

/** Throws unless some image could be written under this name. */
void
CheckWritable(const fs::path & path);

/** The type in which labels are written there: int32, or the format's widest integer. The path may be empty. */
PixelType
LabelType(const fs::path & path);

/** The extension for a result of `type` made from `input`: the input's own if it will do. "/" is a folder. */
std::string
ExtensionForResult(const fs::path & input, PixelType type);

/** In lower case, and with what comes before ".gz", as in ".nii.gz". */
std::string
Extension(const fs::path & path);

/** The last name in a path, less its Extension. */
std::string
Stem(const fs::path & path);

/** The file besides `path` that Create writes the pixels to, or an empty path. */
fs::path
DataFileWritten(const fs::path & path);

/** Whether `header` is a MetaImage whose pixels are in `dataFile`. */
bool
NamesDataFile(const fs::path & header, const fs::path & dataFile);

/** The formats that stream both ways, for messages. */
constexpr const char * StreamedFormats = ".mha, .nii, .nii.gz, .nrrd, .mrc or .tif";

} // namespace cudaintensity::io

#endif
