#include "io/Raw.h"

#include "Buffer.h"
#include "Text.h"
#include "io/Geometry.h"

#include <fcntl.h>
#include <unistd.h>
#include <utility>
#include <zlib-ng.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

namespace cudaintensity::io
{
namespace
{

constexpr std::size_t StepBytes = std::size_t{ 1 } << 18;
constexpr int         GzipWrapper = MAX_WBITS + 16;
constexpr int         EitherWrapper = MAX_WBITS + 32;

void
CheckAllocated(int status)
{
  if (status != Z_OK)
  {
    throw std::bad_alloc();
  }
}

/** Inflates a file from some offset on. It keeps its place, and starts again only to go back. */
class Inflater
{
public:
  Inflater(const File & file, std::size_t begin, std::size_t end)
    : m_File(file)
    , m_Begin(begin)
    , m_End(end)
    , m_Next(begin)
  {
    CheckAllocated(zng_inflateInit2(&m_Stream, EitherWrapper));
  }
  ~Inflater() { zng_inflateEnd(&m_Stream); }
  Inflater(const Inflater &) = delete;
  Inflater &
  operator=(const Inflater &) = delete;

  void
  Read(std::size_t offset, std::size_t bytes, std::byte * destination)
  {
    if (offset < m_Position)
    {
      m_Next = m_Begin;
      m_Position = m_Stream.avail_in = 0;
      m_Ended = true;
    }
    while (m_Position < offset)
    {
      Step(m_Skipped.Reserve(StepBytes), offset - m_Position);
    }
    while (m_Position < offset + bytes)
    {
      Step(destination + (m_Position - offset), offset + bytes - m_Position);
    }
  }

  /** Goes on to the stream's end, where its checksum is. */
  void
  Verify()
  {
    while (!m_Ended)
    {
      Step(m_Skipped.Reserve(StepBytes), StepBytes);
    }
  }

private:
  void
  Step(std::byte * destination, std::size_t room)
  {
    if (m_Ended) // A gzip file may be several streams in a row.
    {
      zng_inflateReset(&m_Stream);
    }
    if (m_Stream.avail_in == 0)
    {
      m_Stream.avail_in = static_cast<uInt>(std::min(StepBytes, m_End - m_Next));
      m_File.Read(m_Next, m_Stream.avail_in, m_Input.Reserve(StepBytes));
      m_Stream.next_in = reinterpret_cast<Bytef *>(m_Input.Data());
      m_Next += m_Stream.avail_in;
    }
    room = std::min(room, StepBytes);
    m_Stream.next_out = reinterpret_cast<Bytef *>(destination);
    m_Stream.avail_out = static_cast<uInt>(room);
    const int status = zng_inflate(&m_Stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR)
    {
      throw Truncated();
    }
    if (status != Z_OK && status != Z_STREAM_END)
    {
      throw Error(std::string("its compressed data is damaged: ") + (m_Stream.msg ? m_Stream.msg : zng_zError(status)));
    }
    m_Position += room - m_Stream.avail_out;
    m_Ended = status == Z_STREAM_END;
  }

  const File & m_File;
  std::size_t  m_Begin;
  std::size_t  m_End;
  std::size_t  m_Next;
  std::size_t  m_Position = 0;
  bool         m_Ended = false;
  zng_stream   m_Stream{};
  Buffer       m_Input;
  Buffer       m_Skipped;
};

class RawReader : public Reader
{
public:
  RawReader(const Header & image, Storage storage)
    : m_Storage(std::move(storage))
    , m_File(m_Storage.path, O_RDONLY)
  {
    constexpr std::size_t bestDeflateRatio = 1032;
    header = image;
    plain = !m_Storage.deflated;
    const std::size_t size = fs::file_size(m_Storage.path);
    const std::size_t stored = size - std::min(size, m_Storage.offset);
    if (stored < header.Bytes() / (plain ? 1 : bestDeflateRatio))
    {
      throw Truncated("its header claims " + SizeText(header.geometry) + " pixels, or " +
                      std::to_string(header.Bytes()) + " bytes, but only " + std::to_string(stored) + " follow");
    }
    if (!plain)
    {
      m_Inflater.emplace(m_File, size - stored, size);
    }
  }

  void
  Read(std::size_t first, std::size_t count, std::byte * pixels) override
  {
    const std::size_t size = header.PixelBytes();
    if (m_Inflater)
    {
      m_Inflater->Read(m_Storage.inflatedOffset + first * size, count * size, pixels);
      if (first + count == header.Count())
      {
        m_Inflater->Verify();
      }
    }
    else
    {
      m_File.Read(m_Storage.offset + first * size, count * size, pixels);
    }
    if (m_Storage.bigEndian)
    {
      SwapBytes(pixels, count * header.components, header.type);
    }
  }

private:
  Storage                 m_Storage;
  File                    m_File;
  std::optional<Inflater> m_Inflater;
};

class RawWriter : public Writer
{
public:
  RawWriter(PixelType type, Storage storage, const std::string & prefix)
    : m_Type(type)
    , m_Storage(std::move(storage))
    , m_File(m_Storage.path, O_WRONLY | O_CREAT | O_TRUNC)
  {
    if (m_Storage.deflated)
    {
      // Masks are runs, and floats have few matches to find, so run-length matching loses little and is much faster.
      CheckAllocated(zng_deflateInit2(&m_Stream, Z_BEST_SPEED, Z_DEFLATED, GzipWrapper, MAX_MEM_LEVEL, Z_RLE));
    }
    Append(prefix.data(), prefix.size());
  }
  ~RawWriter() override { zng_deflateEnd(&m_Stream); }

  void
  Write(const std::byte * pixels, std::size_t count) override
  {
    const std::size_t bytes = count * SizeOf(m_Type);
    for (std::size_t done = 0; done < bytes; done += StepBytes)
    {
      const std::size_t part = std::min(StepBytes, bytes - done);
      const std::byte * data = pixels + done;
      if (m_Storage.bigEndian)
      {
        std::copy_n(data, part, m_Swapped.Reserve(StepBytes));
        SwapBytes(m_Swapped.Data(), part / SizeOf(m_Type), m_Type);
        data = m_Swapped.Data();
      }
      Append(data, part);
    }
  }

  void
  Finish() override
  {
    Append(nullptr, 0, Z_FINISH);
    m_File.Close();
  }

private:
  void
  Append(const void * data, std::size_t bytes, int flush = Z_NO_FLUSH)
  {
    if (!m_Storage.deflated)
    {
      m_File.Append(data, bytes);
      return;
    }
    m_Stream.next_in = static_cast<const Bytef *>(data);
    m_Stream.avail_in = static_cast<uInt>(bytes);
    do
    {
      m_Stream.next_out = reinterpret_cast<Bytef *>(m_Deflated.Reserve(StepBytes));
      m_Stream.avail_out = StepBytes;
      zng_deflate(&m_Stream, flush);
      m_File.Append(m_Deflated.Data(), StepBytes - m_Stream.avail_out);
    } while (m_Stream.avail_out == 0);
  }

  PixelType  m_Type;
  Storage    m_Storage;
  File       m_File;
  zng_stream m_Stream{};
  Buffer     m_Swapped;
  Buffer     m_Deflated;
};

template <typename T, typename TSwap>
void
SwapEach(std::byte * values, std::size_t count, TSwap swap)
{
  auto * const begin = reinterpret_cast<T *>(values);
  std::transform(begin, begin + count, begin, swap);
}

} // namespace

File::File(const fs::path & path, int flags)
  : m_Descriptor(open(path.c_str(), flags | O_CLOEXEC, 0666))
{
  if (m_Descriptor < 0)
  {
    throw SystemError();
  }
}

File::~File()
{
  if (m_Descriptor >= 0)
  {
    close(m_Descriptor);
  }
}

void
File::Read(std::size_t offset, std::size_t bytes, void * destination) const
{
  for (std::size_t done = 0; done < bytes;)
  {
    const ssize_t part =
      pread(m_Descriptor, static_cast<char *>(destination) + done, bytes - done, static_cast<off_t>(offset + done));
    if (part <= 0)
    {
      throw part == 0 ? Truncated() : SystemError();
    }
    done += static_cast<std::size_t>(part);
  }
}

void
File::Append(const void * data, std::size_t bytes) const
{
  for (std::size_t done = 0; done < bytes;)
  {
    const ssize_t part = write(m_Descriptor, static_cast<const char *>(data) + done, bytes - done);
    if (part < 0)
    {
      throw SystemError();
    }
    done += static_cast<std::size_t>(part);
  }
}

void
File::Close()
{
  if (close(std::exchange(m_Descriptor, -1)) != 0)
  {
    throw SystemError();
  }
}

Error
Truncated(const std::string & detail)
{
  return Error{ "it is truncated or damaged" + (detail.empty() ? "" : " (" + detail + ")") +
                ": copy or export it again" };
}

bool
IsGzip(const fs::path & path)
{
  std::string magic(2, 0);
  File(path, O_RDONLY).Read(0, magic.size(), magic.data());
  return magic == "\x1f\x8b";
}

void
SwapBytes(std::byte * values, std::size_t count, PixelType type)
{
  switch (SizeOf(type))
  {
    case 2:
      return SwapEach<std::uint16_t>(values, count, [](std::uint16_t value) { return __builtin_bswap16(value); });
    case 4:
      return SwapEach<std::uint32_t>(values, count, [](std::uint32_t value) { return __builtin_bswap32(value); });
    case 8:
      return SwapEach<std::uint64_t>(values, count, [](std::uint64_t value) { return __builtin_bswap64(value); });
    default:
      return;
  }
}

std::unique_ptr<Reader>
OpenRaw(const Header & header, const Storage & storage)
{
  return std::make_unique<RawReader>(header, storage);
}

std::unique_ptr<Writer>
CreateRaw(PixelType type, const Storage & storage, const std::string & prefix)
{
  return std::make_unique<RawWriter>(type, storage, prefix);
}

} // namespace cudaintensity::io
