#include "io/Raw.h"

#include "common/Buffer.h"
#include "io/Fields.h"
#include "io/Geometry.h"

#include <fcntl.h>
#include <fstream>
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

/** Numbers in text, of which `nan` and `inf` are two. */
class TextReader : public Reader
{
public:
  TextReader(const Header & image, const Storage & storage)
    : m_Text(storage.path)
    , m_Begin(static_cast<std::streamoff>(storage.offset))
  {
    header = image;
    m_Text.seekg(m_Begin);
  }

  void
  Read(std::size_t first, std::size_t count, std::byte * pixels) override
  {
    if (first * header.components < m_Parsed)
    {
      m_Text.clear();
      m_Text.seekg(m_Begin);
      m_Parsed = 0;
    }
    while (m_Parsed < first * header.components)
    {
      Next<double>();
    }
    Dispatch(header.type, [&](auto zero) {
      using T = decltype(zero);
      std::generate_n(reinterpret_cast<T *>(pixels), count * header.components, [this] { return Next<T>(); });
    });
    if (m_SawComma && first + count == header.Count() && ToNumber(NextWord()))
    {
      throw Error("it holds more numbers than its " + SizeText(header.geometry) +
                  " pixels. A comma separates two numbers, so a fraction needs a decimal point");
    }
  }

private:
  /** Empty at the end of the file. */
  std::string
  NextWord()
  {
    std::string word;
    const auto  separates = [this](int letter) {
      m_SawComma |= letter == ',';
      return letter == ',' || std::isspace(letter) != 0;
    };
    for (int letter = 0; (letter = m_Text.rdbuf()->sbumpc()) != EOF && (word.empty() || !separates(letter));)
    {
      word.append(separates(letter) ? 0 : 1, static_cast<char>(letter));
    }
    return word;
  }

  template <typename T>
  T
  Next()
  {
    const std::string           word = NextWord();
    const std::optional<Number> value = ToNumber(word);
    if (!value || (std::is_integral_v<T> &&
                   !(*value >= std::numeric_limits<T>::lowest() && *value <= std::numeric_limits<T>::max())))
    {
      throw word.empty() ? Truncated() : Error("its pixel '" + word.substr(0, 40) + "' is no " + NameOf(header.type));
    }
    ++m_Parsed;
    return static_cast<T>(*value);
  }

  std::ifstream  m_Text;
  std::streamoff m_Begin;
  std::size_t    m_Parsed = 0;
  bool           m_SawComma = false;
};

class RawReader : public Reader
{
public:
  RawReader(const Header & image, Storage storage)
    : m_Storage(std::move(storage))
    , m_File(m_Storage.path, O_RDONLY)
    , m_Inflater(m_File, m_Storage.offset, m_File.Size())
  {
    header = image;
    plain = !m_Storage.deflated;
  }

  void
  Read(std::size_t first, std::size_t count, std::byte * pixels) override
  {
    const std::size_t size = header.PixelBytes();
    if (m_Storage.deflated)
    {
      m_Inflater.Read(m_Storage.inflatedOffset + first * size, count * size, pixels);
      if (first + count == header.Count())
      {
        m_Inflater.Verify();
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
  Storage  m_Storage;
  File     m_File;
  Inflater m_Inflater;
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
  constexpr std::size_t bestDeflateRatio = 1032;
  const std::size_t     size = File(storage.path, O_RDONLY).Size();
  const std::size_t     stored = size - std::min(size, storage.offset);
  if (stored < header.Bytes() / (storage.text ? SizeOf(header.type) : storage.deflated ? bestDeflateRatio : 1))
  {
    throw Truncated("its header claims " + SizeText(header.geometry) + " pixels, or " + std::to_string(header.Bytes()) +
                    " bytes, but only " + std::to_string(stored) + " follow");
  }
  Header read = header;
  read.files.push_back(storage.path);
  if (storage.text)
  {
    return std::make_unique<TextReader>(read, storage);
  }
  return std::make_unique<RawReader>(read, storage);
}

Storage
PerhapsGzip(const fs::path & path, std::size_t offset, bool bigEndian)
{
  const bool gzip = FirstBytes(path, 3) == "\x1f\x8b\x08";
  return { path, gzip ? 0 : offset, bigEndian, gzip, offset };
}

void
VerifyZlib(const File & file, std::size_t begin, std::size_t end, const std::byte * inflated, std::size_t bytes)
{
  std::uint32_t checksum = 0;
  file.Read(end - sizeof(checksum), sizeof(checksum), &checksum);
  if (__builtin_bswap32(checksum) != zng_adler32_z(1, reinterpret_cast<const Bytef *>(inflated), bytes))
  {
    Inflater(file, begin, end).Verify();
  }
}

void
ReadStart(const fs::path & path, void * destination, std::size_t bytes)
{
  const File file(path, O_RDONLY);
  PerhapsGzip(path, 0).deflated ? Inflater(file, 0, file.Size()).Read(0, bytes, static_cast<std::byte *>(destination))
                                : file.Read(0, bytes, destination);
}

std::unique_ptr<Writer>
CreateRaw(PixelType type, const Storage & storage, const std::string & prefix)
{
  return std::make_unique<RawWriter>(type, storage, prefix);
}

} // namespace cudaintensity::io
