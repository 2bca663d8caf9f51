#ifndef cudaintensity_io_Raw_h
#define cudaintensity_io_Raw_h

#include "io/File.h"
#include "io/Image.h"

/** \file
 * Pixels that follow a header as they are, as text, or in one deflate stream. */

namespace cudaintensity::io
{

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
  /** Whether the values are numbers in text, between blanks or commas. */
  bool text = false;
};

/** Throws if the file cannot hold what `header` claims. */
std::unique_ptr<Reader>
OpenRaw(const Header & header, const Storage & storage);

/** A whole file, inflated if it is gzip, from byte `offset` of what it then holds. */
Storage
PerhapsGzip(const fs::path & path, std::size_t offset, bool bigEndian = false);

/** Throws unless a file holds a whole zlib stream with the right checksum, from `begin` on and before `end`. `inflated`
 * is probably what it holds, and if it is, saves inflating it again. */
void
VerifyZlib(const File & file, std::size_t begin, std::size_t end, const std::byte * inflated, std::size_t bytes);

/** Reads the first bytes of a file that may be gzip. */
void
ReadStart(const fs::path & path, void * destination, std::size_t bytes);

/** Writes `prefix`, then the pixels. */
std::unique_ptr<Writer>
CreateRaw(PixelType type, const Storage & storage, const std::string & prefix);

} // namespace cudaintensity::io

#endif
