#include "io/Adapters.h"

#include "Text.h"
#include "io/Geometry.h"
#include "recipes/Maps.h"

#include <cstring>

namespace cudaintensity::io
{
namespace
{

/** Pixels are converted this many at a time, while they are in the cache. */
constexpr std::size_t StepPixels = std::size_t{ 1 } << 15;

using Rule = std::function<void(const std::byte * from, std::size_t count, std::byte * to)>;

class Transformed : public Reader
{
public:
  Transformed(std::unique_ptr<Reader> source, PixelType type, unsigned int components, Rule rule)
    : Reader(*source)
    , m_Source(std::move(source))
    , m_Rule(std::move(rule))
  {
    header.type = type;
    header.components = components;
  }

  void
  Read(std::size_t first, std::size_t count, std::byte * pixels) override
  {
    std::byte * stored = m_Stored.Reserve(StepPixels * m_Source->header.PixelBytes());
    for (std::size_t done = 0; done < count; done += StepPixels)
    {
      const std::size_t part = std::min(StepPixels, count - done);
      m_Source->Read(first + done, part, stored);
      m_Rule(stored, part, pixels + done * header.PixelBytes());
    }
  }

private:
  std::unique_ptr<Reader> m_Source;
  Rule                    m_Rule;
  Buffer                  m_Stored;
};

/** Makes each pixel one value of its components' type: `reduce(pointer to its components)`. */
template <typename TReduce>
std::unique_ptr<Reader>
Reduce(std::unique_ptr<Reader> image, TReduce reduce)
{
  const PixelType   type = image->header.type;
  const std::size_t components = image->header.components;
  const Rule        rule = [=](const std::byte * from, std::size_t count, std::byte * to) {
    Dispatch(type, [=](auto zero) {
      using T = decltype(zero);
      for (std::size_t i = 0; i < count; ++i)
      {
        reinterpret_cast<T *>(to)[i] = static_cast<T>(reduce(reinterpret_cast<const T *>(from) + i * components));
      }
    });
  };
  return std::make_unique<Transformed>(std::move(image), type, 1, rule);
}

class Interleaved : public Reader
{
public:
  Interleaved(std::vector<std::unique_ptr<Reader>> channels, Colour colour)
    : Reader(*channels[0])
    , m_Channels(std::move(channels))
  {
    header.components = static_cast<unsigned int>(m_Channels.size());
    header.colour = colour;
    memory *= m_Channels.size();
  }

  void
  Read(std::size_t first, std::size_t count, std::byte * pixels) override
  {
    // Channels may share a file, in which turning from one to another is slow, so they take long turns.
    constexpr std::size_t turn = StepPixels * 8;
    const std::size_t     components = m_Channels.size();
    Dispatch(header.type, [&](auto zero) {
      using T = decltype(zero);
      std::byte * plane = m_Plane.Reserve(turn * sizeof(T));
      for (std::size_t done = 0; done < count; done += turn)
      {
        const std::size_t part = std::min(turn, count - done);
        for (std::size_t channel = 0; channel < components; ++channel)
        {
          m_Channels[channel]->Read(first + done, part, plane);
          for (std::size_t i = 0; i < part; ++i)
          {
            reinterpret_cast<T *>(pixels)[(done + i) * components + channel] = reinterpret_cast<T *>(plane)[i];
          }
        }
      }
    });
  }

  std::unique_ptr<Reader>
  TakeChannel(unsigned int channel) override
  {
    m_Channels[channel]->header.geometry = header.geometry;
    return std::move(m_Channels[channel]);
  }

private:
  std::vector<std::unique_ptr<Reader>> m_Channels;
  Buffer                               m_Plane;
};

/** The first type that holds every value of two others; failing that, double. */
PixelType
CommonType(PixelType first, PixelType second)
{
  const auto holds = [](PixelType wide, PixelType narrow) {
    const bool wider = SizeOf(wide) > SizeOf(narrow) && (IsSigned(wide) || !IsSigned(narrow));
    return wide == narrow || (IsInteger(narrow) && wider);
  };
  auto type = std::max(first, second);
  while (type != PixelType::Float64 && !(holds(type, first) && holds(type, second)))
  {
    type = static_cast<PixelType>(static_cast<int>(type) + 1);
  }
  return type;
}

class Stacked : public Reader
{
public:
  Stacked(std::vector<fs::path> files, OpenSlice open)
    : m_Files(std::move(files))
    , m_Open(open)
  {
    for (const fs::path & file : m_Files)
    {
      About(file.filename(), [&] { Admit(*m_Open(file), &file == m_Files.data()); });
    }
    m_SlicePixels = header.Count();
    header.geometry = WithDimension(header.geometry, 3);
    header.geometry.size[2] = m_Files.size();
  }

  void
  Read(std::size_t first, std::size_t count, std::byte * pixels) override
  {
    SplitRun(first, count, m_SlicePixels, [&](std::size_t index, std::size_t within, std::size_t part) {
      About(m_Files[index].filename(), [&] {
        if (!m_Slice || index != m_Index)
        {
          m_Slice = nullptr;
          m_Slice = Convert(m_Open(m_Files[index]), header.type);
          m_Index = index;
        }
        m_Slice->Read(within, part, pixels);
      });
      pixels += part * header.PixelBytes();
    });
  }

private:
  void
  Admit(const Reader & slice, bool isFirst)
  {
    if (isFirst)
    {
      header = slice.header;
      plain = true;
    }
    const auto describe = [](const Header & h) {
      return SizeText(h.geometry) + (h.components > 1 ? " with " + std::to_string(h.components) + " channels" : "");
    };
    if (UsedDimension(slice.header.geometry) > 2)
    {
      throw Error("it is a volume, not a slice: name the files instead of their folder");
    }
    if (describe(slice.header) != describe(header))
    {
      throw Error("it is " + describe(slice.header) + ", but " + m_Files[0].filename().string() + " is " +
                  describe(header) + ": keep only one stack's slices in the folder");
    }
    if (header.stated.spacing && slice.header.stated.spacing &&
        !Differences(header.geometry, slice.header.geometry, { true, false, false }).empty())
    {
      throw Error("its pixels have another spacing than those of " + m_Files[0].filename().string() +
                  ": keep only one stack's slices in the folder");
    }
    header.type = CommonType(header.type, slice.header.type);
    memory = std::max(memory, slice.memory);
    plain = plain && slice.plain;
  }

  std::vector<fs::path>   m_Files;
  OpenSlice               m_Open;
  std::size_t             m_SlicePixels = 0;
  std::unique_ptr<Reader> m_Slice;
  std::size_t             m_Index = 0;
};

} // namespace

std::byte *
BlockCache::Copy(std::size_t                              key,
                 std::size_t                              blockBytes,
                 std::size_t                              offset,
                 std::size_t                              bytes,
                 std::byte *                              destination,
                 const std::function<void(std::byte *)> & decode)
{
  if (m_Key != key)
  {
    if (bytes == blockBytes)
    {
      decode(destination);
      return destination + bytes;
    }
    m_Key.reset();
    decode(m_Block.Reserve(blockBytes));
    m_Key = key;
  }
  return std::copy_n(m_Block.Data() + offset, bytes, destination);
}

std::unique_ptr<Reader>
Convert(std::unique_ptr<Reader> image, PixelType type, double slope, double intercept)
{
  const PixelType    stored = image->header.type;
  const unsigned int components = image->header.components;
  const bool         rescale = slope != 1 || intercept != 0;
  if (stored == type && !rescale)
  {
    return image;
  }
  const Rule rule = [=](const std::byte * from, std::size_t count, std::byte * to) {
    Dispatch(type, [=](auto zero) {
      using T = decltype(zero);
      auto * const begin = reinterpret_cast<T *>(to);
      auto * const end = Dispatch(stored, [=](auto storedZero) {
        return std::copy_n(reinterpret_cast<const decltype(storedZero) *>(from), count * components, begin);
      });
      if (rescale)
      {
        std::transform(begin, end, begin, [=](T value) { return static_cast<T>(value * slope + intercept); });
      }
    });
  };
  return std::make_unique<Transformed>(std::move(image), type, components, rule);
}

std::unique_ptr<Reader>
Interleave(std::vector<std::unique_ptr<Reader>> channels, Colour colour)
{
  return channels.size() == 1 ? std::move(channels[0]) : std::make_unique<Interleaved>(std::move(channels), colour);
}

std::unique_ptr<Reader>
Stack(std::vector<fs::path> files, OpenSlice open)
{
  return std::make_unique<Stacked>(std::move(files), open);
}

std::unique_ptr<Reader>
AsScalar(std::unique_ptr<Reader> image, std::optional<unsigned int> channel)
{
  const unsigned int components = image->header.components;
  const std::string  choices = components == 1 ? "0" : "0 to " + std::to_string(components - 1);
  if (channel >= components)
  {
    throw Error("it has no channel " + std::to_string(*channel) + ": --channel takes " + choices);
  }
  if (components == 1)
  {
    return image;
  }
  if (!channel && image->header.colour == Colour::Rgb)
  {
    return Reduce(std::move(image), [](const auto * rgb) { return recipes::Luminance(rgb); });
  }
  if (!channel && image->header.colour == Colour::None)
  {
    throw Error("it has " + std::to_string(components) + " channels: choose one with --channel, from " + choices);
  }
  const unsigned int index = channel.value_or(0);
  if (std::unique_ptr<Reader> alone = image->TakeChannel(index))
  {
    return alone;
  }
  return Reduce(std::move(image), [index](const auto * pixel) { return pixel[index]; });
}

std::unique_ptr<Reader>
AsMask(std::unique_ptr<Reader> image)
{
  const Header & header = image->header;
  if (header.components == 1)
  {
    return image;
  }
  const unsigned int used = header.colour == Colour::Rgb ? 3 : header.colour == Colour::Grey ? 1 : header.components;
  return Reduce(std::move(image), [used](const auto * pixel) {
    return std::any_of(pixel, pixel + used, [](auto value) { return value != 0; });
  });
}

} // namespace cudaintensity::io
