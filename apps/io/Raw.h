#ifndef cudaintensity_io_Raw_h
#define cudaintensity_io_Raw_h

#include "io/Image.h"

/** \file
 * Pixels that follow a header as they are, or in one deflate stream. */

namespace cudaintensity::io
{

/** An open file. */
class File
{
public:
  /** `flags` are those of `open`. */
  File(const fs::path & path, int flags);
  ~File();
  File(const File &) = delete;
  File &
  operator=(const File &) = delete;

  /** Throws if the file ends first. */
  void
  Read(std::size_t offset, std::size_t bytes, void * destination) const;

  void
  Append(const void * data, std::size_t bytes) const;

  /** Some file systems report a full disk only here. */
  void
  Close();

private:
  int m_Descriptor;
};

/** The error for a file that ends before its image does. */
Error
Truncated(const std::string & detail = {});

/** Whether a file starts as gzip's do. */
bool
IsGzip(const fs::path & path);

/** Reverses the bytes of each of `count` values. */
void
SwapBytes(std::byte * values, std::size_t count, PixelType type);

/** Where and how pixels are stored. This machine is little-endian. */
struct Storage
{
  fs::path path;
  /** Where the pixels start in the file, or the deflate stream does. */
  std::size_t offset = 0;
  bool        bigEndian = false;
  /** With a zlib or gzip wrapper when read, and gzip when written. */
  bool deflated = false;
  /** Where the pixels start in the inflated stream. */
  std::size_t inflatedOffset = 0;
};

/** Throws if the file cannot hold what `header` claims. */
std::unique_ptr<Reader>
OpenRaw(const Header & header, const Storage & storage);

/** Writes `prefix`, then the pixels. */
std::unique_ptr<Writer>
CreateRaw(PixelType type, const Storage & storage, const std::string & prefix);

} // namespace cudaintensity::io

#endif
