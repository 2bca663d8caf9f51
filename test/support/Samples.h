#ifndef cudaintensity_test_Samples_h
#define cudaintensity_test_Samples_h

#include "cudaintensity/View.h"

#include <array>

namespace cudaintensity::test
{

constexpr Number Inf = std::numeric_limits<Number>::infinity();
constexpr Number NaN = std::numeric_limits<Number>::quiet_NaN();

constexpr std::array<PixelType, 10> PixelTypes{ PixelType::UInt8,  PixelType::Int8,   PixelType::UInt16,
                                                PixelType::Int16,  PixelType::UInt32, PixelType::Int32,
                                                PixelType::UInt64, PixelType::Int64,  PixelType::Float32,
                                                PixelType::Float64 };

/** The least finite value of a type. */
Number
Lowest(PixelType type);

/** The greatest finite value of a type. */
Number
Highest(PixelType type);

/** `value` as a value of the type. Integers truncate and saturate, and take NaN as 0. */
Number
Cast(PixelType type, Number value);

/** The value of the type that lies `steps` representable values from `value`. */
Number
Step(PixelType type, Number value, int steps);

/** Pixels whose type is chosen at run time, so that one compiled test serves every type. */
struct Samples
{
  Samples() = default;
  /** `count` pixels of zeros. */
  Samples(PixelType pixelType, std::size_t count, unsigned int pixelComponents = 1);

  /** The number of values, over all components. */
  [[nodiscard]] std::size_t
  Size() const;

  /** The number of pixels. */
  [[nodiscard]] std::size_t
  Count() const;

  [[nodiscard]] Number
  operator[](std::size_t i) const;

  /** Stores Cast(type, value). */
  void
  Set(std::size_t i, Number value);

  [[nodiscard]] View
  AsView() const;

  [[nodiscard]] Output
  AsOutput();

  PixelType                 type = PixelType::UInt8;
  unsigned int              components = 1;
  std::vector<std::uint8_t> bytes;
};

/** The given values. */
Samples
Of(PixelType type, const std::vector<Number> & values, unsigned int components = 1);

/** `count` equal pixels. */
Samples
Repeated(PixelType type, Number value, std::size_t count);

/** Each value of an 8- or 16-bit type, once. */
Samples
EveryValue(PixelType type);

/** The values of the type nearest to each of `centres`, and `reach` more on either side. */
Samples
Around(PixelType type, const std::vector<double> & centres, int reach);

/** The pixels that a view of host memory visits, made adjacent. */
Samples
Gather(const View & view);

/** How random pixels are spread. Each puts a different strain on a kernel's atomics and counters. */
enum class Spread : std::uint8_t
{
  Constant,
  /** Over an integer type's whole range, or over a few thousand. */
  Uniform,
  /** Five values far apart. */
  FewValued,
  /** Runs of background, between runs of two noisy tissues. */
  ScanLike,
  /** Any bits, with the type's limits, and NaN and infinities if it has them. */
  Wild
};

constexpr std::array<Spread, 5> Spreads{ Spread::Constant,
                                         Spread::Uniform,
                                         Spread::FewValued,
                                         Spread::ScanLike,
                                         Spread::Wild };

/** The same pixels for the same arguments. */
Samples
Random(PixelType type, std::size_t count, Spread spread, std::uint64_t seed = 1, unsigned int components = 1);

/** A mask in short runs of 0, 1, 7 and the type's highest value. */
Samples
RandomMask(PixelType type, std::size_t count, std::uint64_t seed = 1);

} // namespace cudaintensity::test

#endif
