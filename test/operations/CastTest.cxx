// Conversions between every pair of pixel types.

#include "Operations.h"

#include "cudaintensity/Intensity.h"

namespace cudaintensity::test
{

namespace
{

/** The compiler's own conversion, one value at a time. It is not told of the values for which C++ defines none. */
template <typename TTo, typename TFrom>
__attribute__((noinline, no_sanitize("undefined", "float-cast-overflow"))) TTo
Converted(TFrom value)
{
  return static_cast<TTo>(value); // NOLINT(bugprone-signed-char-misuse)
}

SUITE_ON_EACH_EXECUTOR(Casting);

TEST_P(Casting, GivesWhatTheCompilersCastGivesForAnyValue)
{
  for (const PixelType from : PixelTypes)
  {
    Samples       samples = Random(from, 3001, Spread::Wild);
    const Samples edges =
      Around(from, { -0x1p63, -0x1p31, -129, -1, 0, 256, 65536, 0x1p31, 0x1p32, 0x1p63, 0x1p64 }, 3);
    samples.bytes.insert(samples.bytes.end(), edges.bytes.begin(), edges.bytes.end());
    for (const PixelType to : PixelTypes)
    {
      Samples expected(to, samples.Count());
      Dispatch(from, to, [&](auto in, auto out) {
        const auto * values = reinterpret_cast<const decltype(in) *>(samples.bytes.data());
        std::transform(values,
                       values + samples.Count(),
                       reinterpret_cast<decltype(out) *>(expected.bytes.data()),
                       Converted<decltype(out), decltype(in)>);
      });
      const auto cast = [](Pixels & pixels, const Output & output) { cudaintensity::Cast(pixels, output); };
      EXPECT_TRUE(Same(Mapped(cast, samples, to, Places().back()), expected)) << Case(from, "to", NameOf(to));
    }
  }
}

TEST_P(Casting, ARampSaturatesInEveryPairOfTypes)
{
  const Ramp ramp{ 2.5, -7.25, -Inf, Inf, 3, 120, 11, 22 };
  for (const PixelType from : PixelTypes)
  {
    const Samples samples = Around(from, { 3, 50, 110, 120 }, 4);
    for (const PixelType to : PixelTypes)
    {
      const Samples expected = ReferenceMap(samples, to, [](Number value) {
        return value < 3 ? 11 : value > 120 ? 22 : static_cast<double>(value) * 2.5 - 7.25;
      });
      const auto    rescale = [&](Pixels & pixels, const Output & output) { Rescale(pixels, ramp, output); };
      EXPECT_TRUE(Same(Mapped(rescale, samples, to, Places().back()), expected)) << Case(from, "to", NameOf(to));
    }
  }
}

} // namespace

} // namespace cudaintensity::test
