#include "io/Adapters.h"

#include "common/Text.h"
#include "cudaintensity/Float16.h"
#include "io/Geometry.h"
#include "io/Limits.h"
#include "recipes/Maps.h"

#include <cstring>
#include <utility>

namespace cudaintensity::io
{
namespace
{

/** Pixels of a few components are converted this many at a time, while they are in the cache. */
constexpr std::size_t StepPixels = std::size_t{ 1 } << 15;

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
    const std::size_t step = StepPixels / (1 + m_Source->header.components / 16) + 1;
    std::byte *       stored = m_Stored.Reserve(step * m_Source->header.PixelBytes());
    for (std::size_t done = 0; done < count; done += step)
    {
      const std::size_t part = std::min(step, count - done);
      m_Source->Read(first + done, part, stored);
      m_Rule(stored, part, pixels + done * header.PixelBytes());
    }
  }

protected:
  std::unique_ptr<Reader> m_Source;

private:
  Rule   m_Rule;
  Buffer m_Stored;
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
  return Transform(std::move(image), type, 1, rule);
}

class Paletted : public Transformed
{
public:
  using Transformed::Transformed;

  std::unique_ptr<Reader>
  TakeIndices() override
  {
    return std::move(m_Source);
  }
};

/** A reader whose Read is `read`. */
template <typename TRead>
std::unique_ptr<Reader>
MakeReader(const Header & header, std::size_t memory, bool plain, TRead read)
{
  struct Made : Reader
  {
    explicit Made(TRead given)
      : function(std::move(given))
    {}

    void
    Read(std::size_t first, std::size_t count, std::byte * pixels) override
    {
      function(first, count, pixels);
    }

    TRead function;
  };
  auto made = std::make_unique<Made>(std::move(read));
  made->header = header;
  made->memory = memory;
  made->plain = plain;
  return made;
}

/** Opens channels only when they are read, since most runs take one of what may be hundreds. */
class Interleaved : public Reader
{
public:
  Interleaved(const Reader & first, std::size_t count, OpenPart open, Colour colour)
    : Reader(first)
    , m_Open(std::move(open))
  {
    header.components = static_cast<unsigned int>(count);
    header.colour = colour;
    memory *= count;
  }

  void
  Read(std::size_t first, std::size_t count, std::byte * pixels) override
  {
    // Channels may share a file, in which turning from one to another is slow, so they take long turns.
    constexpr std::size_t turn = StepPixels * 8;
    const std::size_t     components = header.components;
    while (m_Channels.size() < components)
    {
      m_Channels.push_back(m_Open(m_Channels.size()));
    }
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
    std::unique_ptr<Reader> alone = m_Open(channel);
    alone->header = header;
    alone->header.components = 1;
    return alone;
  }

private:
  OpenPart                             m_Open;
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

void
CheckSlice(const Header & slice, const Header & first, const std::string & firstName)
{
  const auto describe = [](const Header & h) {
    return SizeText(h.geometry) + (h.components > 1 ? " with " + std::to_string(h.components) + " channels" : "");
  };
  if (UsedDimension(slice.geometry) > 2)
  {
    throw Error("it is a volume, not a slice: name the files instead of their folder");
  }
  if (describe(slice) != describe(first))
  {
    throw Error("it is " + describe(slice) + ", but " + firstName + " is " + describe(first) +
                ": keep only one stack's slices in the folder");
  }
  if (first.stated.spacing && slice.stated.spacing &&
      !Differences(first.geometry, slice.geometry, { true, false, false }).empty())
  {
    throw Error("its pixels have another spacing than those of " + firstName +
                ": keep only one stack's slices in the folder");
  }
}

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
Transform(std::unique_ptr<Reader> image, PixelType type, unsigned int components, Rule rule)
{
  return std::make_unique<Transformed>(std::move(image), type, components, std::move(rule));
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
      auto * const results = reinterpret_cast<T *>(to);
      Dispatch(stored, [=](auto storedZero) {
        const auto * const values = reinterpret_cast<const decltype(storedZero) *>(from);
        rescale ? std::transform(values,
                                 values + count * components,
                                 results,
                                 [=](double value) { return static_cast<T>(value * slope + intercept); })
                : std::copy_n(values, count * components, results);
      });
    });
  };
  return Transform(std::move(image), type, components, rule);
}

std::unique_ptr<Reader>
WidenFloat16(std::unique_ptr<Reader> image)
{
  const Rule rule = [](const std::byte * from, std::size_t count, std::byte * to) {
    Options options;
    options.execution = Execution::Host;
    Pixels halves(DenseView(from, PixelType::UInt16, count), {}, options);
    Widen(halves, Float16::Ieee, { to, PixelType::Float32 });
  };
  return Transform(std::move(image), PixelType::Float32, 1, rule);
}

std::unique_ptr<Reader>
ApplyPalette(std::unique_ptr<Reader> indices, std::vector<std::uint8_t> palette)
{
  palette.resize(3 * std::size_t{ 256 });
  unsigned int components = 1;
  for (std::size_t i = 0; i < palette.size(); ++i)
  {
    components = palette[i] == palette[i - i % 3] ? components : 3;
  }
  const Rule rule = [=](const std::byte * from, std::size_t count, std::byte * to) {
    for (std::size_t i = 0; i < count; ++i)
    {
      const std::uint8_t * colour = &palette[3 * std::to_integer<std::size_t>(from[i])];
      components == 1 ? std::memcpy(to + i, colour, 1) : std::memcpy(to + 3 * i, colour, 3);
    }
  };
  auto colours = std::make_unique<Paletted>(std::move(indices), PixelType::UInt8, components, rule);
  colours->header.colour = components == 3 ? Colour::Rgb : Colour::None;
  return colours;
}

std::unique_ptr<Reader>
DecodeWhole(const Header & header, std::size_t memory, std::function<void(std::byte *)> decode)
{
  const std::size_t size = header.PixelBytes();
  const std::size_t bytes = header.Bytes();
  auto              read = [=, decode = std::move(decode), cache = BlockCache()](
                             std::size_t first, std::size_t count, std::byte * pixels) mutable {
    cache.Copy(0, bytes, first * size, count * size, pixels, [&](std::byte * whole) {
      const TimeLimit limit(bytes);
      decode(whole);
    });
  };
  return MakeReader(header, bytes + memory, false, std::move(read));
}

std::unique_ptr<Reader>
Interleave(std::size_t count, const OpenPart & open, Colour colour)
{
  std::unique_ptr<Reader> first = open(0);
  return count == 1 ? std::move(first) : std::make_unique<Interleaved>(*first, count, open, colour);
}

std::unique_ptr<Reader>
OpenPlanes(const Header & header, const std::function<std::unique_ptr<Reader>(const Header &)> & open)
{
  const std::size_t pixels = header.Count();
  const std::size_t values = pixels * header.components;
  const auto        openPlane = [=](std::size_t index) {
    std::shared_ptr<Reader> all = open({ DefaultGeometry({ values, 1 }), header.type });
    Header                  plane = header;
    plane.components = 1;
    plane.files.insert(plane.files.end(), all->header.files.begin(), all->header.files.end());
    return MakeReader(plane, all->memory, all->plain, [=](std::size_t first, std::size_t count, std::byte * to) {
      all->Read(index * pixels + first, count, to);
      if (std::array<std::byte, sizeof(double)> last{}; first + count == pixels && index + 1 < header.components)
      {
        all->Read(values - 1, 1, last.data()); // A gzip's checksum follows the last plane.
      }
    });
  };
  return Interleave(header.components, openPlane, header.colour);
}

std::unique_ptr<Reader>
Concatenate(const Header &                                  header,
            std::size_t                                     count,
            const OpenPart &                                open,
            const std::function<std::string(std::size_t)> & name)
{
  Header      whole = header;
  std::size_t memory = 0;
  bool        plain = true;
  for (std::size_t index = 0; index < count; ++index)
  {
    const std::unique_ptr<Reader> part = About(name(index), [&] { return open(index); });
    whole.type = CommonType(whole.type, part->header.type);
    whole.files.insert(whole.files.end(), part->header.files.begin(), part->header.files.end());
    memory = std::max(memory, part->memory);
    plain = plain && part->plain;
  }
  const std::size_t partPixels = whole.Count() / count;
  auto              read = [=, type = whole.type, part = std::unique_ptr<Reader>(), opened = count](
                             std::size_t first, std::size_t length, std::byte * pixels) mutable {
    SplitRun(first, length, partPixels, [&](std::size_t index, std::size_t within, std::size_t run) {
      About(name(index), [&] {
        if (std::exchange(opened, index) != index)
        {
          part = nullptr;
          part = Convert(open(index), type);
        }
        part->Read(within, run, pixels);
      });
      pixels += run * part->header.PixelBytes();
    });
  };
  return MakeReader(whole, memory, plain, std::move(read));
}

std::unique_ptr<Reader>
Stack(const std::vector<fs::path> & files, const OpenPart & open)
{
  const auto   name = [files](std::size_t index) { return files[index].filename().string(); };
  const Header first = About(name(0), [&] { return open(0)->header; });
  Header       volume = first;
  volume.geometry = WithDimension(first.geometry, 3);
  volume.geometry.size[2] = files.size();
  volume.files = files;
  const auto openSlice = [=](std::size_t index) {
    std::unique_ptr<Reader> slice = open(index);
    CheckSlice(slice->header, first, name(0));
    return slice;
  };
  return Concatenate(volume, files.size(), openSlice, name);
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
  if (std::unique_ptr<Reader> indices = image->TakeIndices())
  {
    return indices;
  }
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
