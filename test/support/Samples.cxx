#include "Samples.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace cudaintensity::test
{
namespace
{

template <typename T>
T
Saturate(Number value)
{
  if constexpr (std::is_integral_v<T>)
  {
    using Limits = std::numeric_limits<T>;
    value = std::isnan(value) ? 0 : std::clamp<Number>(value, Limits::lowest(), Limits::max());
  }
  return static_cast<T>(value);
}

template <typename T>
T
Uniform(std::uint64_t bits)
{
  if constexpr (std::is_integral_v<T>)
  {
    return static_cast<T>(bits);
  }
  else
  {
    return static_cast<T>(static_cast<double>(bits >> 11) * 0x1p-53 * 4000 - 1000);
  }
}

template <typename T>
T
Wild(std::uint64_t bits)
{
  using Limits = std::numeric_limits<T>;
  constexpr std::array<T, 8> special{ Limits::lowest(),
                                      Limits::max(),
                                      Limits::infinity(),
                                      static_cast<T>(-Limits::infinity()),
                                      Limits::quiet_NaN(),
                                      Limits::denorm_min(),
                                      T{ 0 },
                                      T{ 1 } };
  T                          value = special.at(bits % 8);
  if (bits % 61 != 0)
  {
    std::memcpy(&value, &bits, sizeof(T));
  }
  return value;
}

template <typename T>
T
ScanLike(std::uint64_t bits, unsigned int tissue)
{
  const double scale = sizeof(T) == 1 ? 1 : 9.7;
  const double background = std::is_signed_v<T> ? -20 : 0;
  const double noise = static_cast<double>((bits & 1023) + (bits >> 10 & 1023) + (bits >> 20 & 1023)) / 64;
  return static_cast<T>(scale * (tissue < 2 ? background : background + 55 * (tissue - 1) - 30 + noise));
}

template <typename T>
void
Fill(Samples & samples, Spread spread, std::uint64_t seed)
{
  std::mt19937_64     random(seed);
  const std::uint64_t first = random();
  const std::size_t   size = samples.Size();
  unsigned int        tissue = 0;
  for (std::size_t i = 0; i < size; ++i)
  {
    const std::uint64_t bits = random();
    T                   value = Uniform<T>(first);
    switch (spread)
    {
      case Spread::Constant:
        break;
      case Spread::Uniform:
        value = Uniform<T>(bits);
        break;
      case Spread::FewValued:
        value = Uniform<T>(first + bits % 5 * 0x3333333333333333);
        break;
      case Spread::ScanLike:
        tissue = (bits >> 59) == 0 ? (bits >> 40) % 4 : tissue;
        value = ScanLike<T>(bits, tissue);
        break;
      case Spread::Wild:
        value = Wild<T>(bits);
        break;
    }
    std::memcpy(&samples.bytes[i * sizeof(T)], &value, sizeof(T));
  }
}

} // namespace

Number
Lowest(PixelType type)
{
  return Dispatch(type, [](auto zero) -> Number { return std::numeric_limits<decltype(zero)>::lowest(); });
}

Number
Highest(PixelType type)
{
  return Dispatch(type, [](auto zero) -> Number { return std::numeric_limits<decltype(zero)>::max(); });
}

Number
Cast(PixelType type, Number value)
{
  return Dispatch(type, [value](auto zero) -> Number { return Saturate<decltype(zero)>(value); });
}

Number
Step(PixelType type, Number value, int steps)
{
  value = Cast(type, value);
  if (IsInteger(type))
  {
    return Cast(type, value + steps);
  }
  const Number towards = steps < 0 ? -Inf : Inf;
  for (int i = 0; i < std::abs(steps); ++i)
  {
    value = type == PixelType::Float32 ? std::nexttoward(static_cast<float>(value), towards)
                                       : std::nexttoward(static_cast<double>(value), towards);
  }
  return value;
}

Samples::Samples(PixelType pixelType, std::size_t count, unsigned int pixelComponents)
  : type(pixelType)
  , components(pixelComponents)
  , bytes(count * pixelComponents * SizeOf(pixelType))
{}

std::size_t
Samples::Size() const
{
  return bytes.size() / SizeOf(type);
}

std::size_t
Samples::Count() const
{
  return Size() / components;
}

Number
Samples::operator[](std::size_t i) const
{
  return Dispatch(type, [&](auto value) -> Number {
    std::memcpy(&value, &bytes[i * sizeof(value)], sizeof(value));
    return value;
  });
}

void
Samples::Set(std::size_t i, Number value)
{
  Dispatch(type, [&](auto stored) {
    stored = Saturate<decltype(stored)>(value);
    std::memcpy(&bytes[i * sizeof(stored)], &stored, sizeof(stored));
  });
}

View
Samples::AsView() const
{
  return DenseView(bytes.data(), type, Count(), components);
}

Output
Samples::AsOutput()
{
  return { bytes.data(), type };
}

Samples
Of(PixelType type, const std::vector<Number> & values, unsigned int components)
{
  Samples samples(type, values.size() / components, components);
  for (std::size_t i = 0; i < values.size(); ++i)
  {
    samples.Set(i, values[i]);
  }
  return samples;
}

Samples
Repeated(PixelType type, Number value, std::size_t count)
{
  const Samples one = Of(type, { value });
  return Gather({ one.bytes.data(), type, 1, { { count, 0 } } });
}

Samples
EveryValue(PixelType type)
{
  Samples samples(type, std::size_t{ 1 } << (8 * SizeOf(type)));
  for (std::size_t i = 0; i < samples.Size(); ++i)
  {
    samples.Set(i, Lowest(type) + i);
  }
  return samples;
}

Samples
Around(PixelType type, const std::vector<double> & centres, int reach)
{
  std::vector<Number> values;
  for (const double centre : centres)
  {
    values.push_back(Step(type, centre, -reach));
    for (int i = 0; i < 2 * reach; ++i)
    {
      values.push_back(Step(type, values.back(), 1));
    }
  }
  return Of(type, values);
}

Samples
Gather(const View & view)
{
  const std::size_t        count = view.Count();
  const std::size_t        pixelBytes = view.PixelBytes();
  Samples                  samples(view.type, count, view.components);
  std::vector<std::size_t> index(view.axes.size());
  std::ptrdiff_t           offset = 0;
  for (std::size_t i = 0; i < count; ++i)
  {
    std::memcpy(&samples.bytes[i * pixelBytes], static_cast<const char *>(view.data) + offset, pixelBytes);
    for (std::size_t a = 0; a < index.size(); ++a)
    {
      offset += view.axes[a].stride;
      if (++index[a] < view.axes[a].size)
      {
        break;
      }
      offset -= view.axes[a].stride * static_cast<std::ptrdiff_t>(index[a]);
      index[a] = 0;
    }
  }
  return samples;
}

Samples
Random(PixelType type, std::size_t count, Spread spread, std::uint64_t seed, unsigned int components)
{
  Samples samples(type, count, components);
  Dispatch(type, [&](auto zero) { Fill<decltype(zero)>(samples, spread, seed); });
  return samples;
}

Samples
RandomMask(PixelType type, std::size_t count, std::uint64_t seed)
{
  const std::array<Number, 4> labels{ Highest(type), 0, 1, 7 };
  std::mt19937_64             random(~seed);
  Samples                     mask(type, count);
  std::size_t                 label = 0;
  for (std::size_t i = 0; i < count; ++i)
  {
    mask.Set(i, labels.at(label));
    const std::uint64_t bits = random();
    label = bits % 5 == 0 ? (bits >> 32) % 4 : label;
  }
  return mask;
}

} // namespace cudaintensity::test
