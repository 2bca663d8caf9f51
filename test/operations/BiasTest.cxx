// N4 in the core: against a known field, and against itself. test/filters/CorrectionTest.cxx compares it with ITK.

#include "Operations.h"
#include "Phantom.h"

#include "cudaintensity/Bias.h"

#include <cmath>

namespace cudaintensity::test
{
namespace
{

struct Corrected
{
  Samples      pixels;
  Samples      field;
  BiasEstimate estimate;
};

BiasSettings
Briefly(std::vector<unsigned int> iterations = { 3, 3 })
{
  return { std::move(iterations), 1e-6 };
}

Corrected
Correct(const Phantom &      phantom,
        const BiasSettings & settings = Briefly(),
        const Options &      options = TestedOptions(),
        Place                place = {},
        PixelType            type = PixelType::Float32)
{
  const Buffer image(phantom.pixels, place);
  const Buffer mask(phantom.mask, place);
  const Buffer output(type, phantom.pixels.Count(), place);
  const Buffer field(PixelType::Float32, phantom.pixels.Count(), place);
  Pixels       pixels(phantom.Shaped(image.AsView()), Mask{ phantom.Shaped(mask.AsView()) }, options);
  BiasEstimate estimate = CorrectBias(pixels, settings, output.AsOutput(), field.AsOutput());
  return { output.Read(), field.Read(), std::move(estimate) };
}

void
ExpectSameBits(const Corrected & actual, const Corrected & expected)
{
  EXPECT_TRUE(Same(actual.pixels, expected.pixels));
  EXPECT_TRUE(Same(actual.field, expected.field));
  EXPECT_EQ(actual.estimate.iterations, expected.estimate.iterations);
  EXPECT_EQ(actual.estimate.measure, expected.estimate.measure);
  EXPECT_EQ(actual.estimate.lattice, expected.estimate.lattice);
}

constexpr auto OneThread = [] { return Options{ Execution::Host, {}, 1 }; };

SUITE_ON_EACH_EXECUTOR(Bias);
SUITE_ON_EACH_DEVICE(BiasOnDevice);

TEST_P(Bias, RecoversAKnownField)
{
  const Phantom   phantom({ 96, 80 });
  const Corrected corrected = Correct(phantom, { { 50, 50 }, 1e-5 });
  EXPECT_GT(phantom.FieldError(Repeated(PixelType::Float32, 1, phantom.pixels.Count())), 0.07);
  EXPECT_LT(phantom.FieldError(corrected.field), 0.01);
  for (std::size_t i = 0; i < phantom.pixels.Count(); ++i)
  {
    ASSERT_EQ(corrected.pixels[i], static_cast<float>(phantom.pixels[i]) / static_cast<float>(corrected.field[i])) << i;
  }
}

TEST_P(Bias, NeitherThreadsNorTheExecutorChangeABit)
{
  const std::vector<std::vector<std::size_t>> shapes{ { 211, 190 }, { 37, 29, 24 },   { 9, 70, 5 },    { 3, 300 },
                                                      { 300, 2 },   { 12, 9, 10, 7 }, { 33, 5, 40, 2 } };
  for (std::size_t seed = 0; seed < shapes.size(); ++seed)
  {
    const Phantom phantom(shapes[seed], seed);
    BiasSettings  settings = Briefly({ 2, 2 });
    settings.splineOrder = std::array{ 3, 3, 1, 7, 2, 3, 4 }[seed];
    settings.controlPoints.fill(settings.splineOrder + 1 + seed % 3);
    settings.bins = seed == 2 ? 5000 : 200; // More than a GPU counts in shared memory.
    const Corrected expected = Correct(phantom, settings, OneThread());
    for (Place place : Places())
    {
      SCOPED_TRACE(Case(phantom.pixels.type, "seed", seed, place));
      place.offset = seed;
      ExpectSameBits(Correct(phantom, settings, TestedOptions(), place), expected);
    }
  }
}

TEST_P(Bias, EveryPixelTypeGivesTheSameFieldAndIntegersSaturate)
{
  Phantom whole({ 40, 30 });
  for (std::size_t i = 0; i < whole.pixels.Count(); ++i)
  {
    whole.pixels.Set(i, i < 40 ? 127 : std::floor(whole.pixels[i]));
  }
  const Corrected expected = Correct(whole);
  for (const PixelType type : PixelTypes)
  {
    SCOPED_TRACE(NameOf(type));
    Phantom typed = whole;
    typed.pixels = Samples(type, whole.pixels.Count());
    for (std::size_t i = 0; i < whole.pixels.Count(); ++i)
    {
      typed.pixels.Set(i, whole.pixels[i]);
    }
    const Corrected corrected = Correct(typed, Briefly(), TestedOptions(), {}, type);
    EXPECT_TRUE(Same(corrected.field, expected.field));
    for (std::size_t i = 0; i < whole.pixels.Count(); ++i)
    {
      ASSERT_EQ(corrected.pixels[i],
                Cast(type, static_cast<double>(typed.pixels[i]) / static_cast<double>(corrected.field[i])));
    }
  }
  EXPECT_GT(expected.pixels[0], 128);
}

TEST_P(Bias, PixelsWithNoFiniteLogarithmAreLeftOutOfTheFitAndStillDivided)
{
  Phantom           spoilt({ 40, 30 });
  const Numbers     bad{ NaN, Inf, -Inf, 0, -1000 };
  const std::size_t first = 15 * 40 + 10;
  for (std::size_t i = 0; i < bad.size(); ++i)
  {
    spoilt.pixels.Set(first + i, bad[i]);
  }
  const Corrected corrected = Correct(spoilt);
  for (std::size_t i = 0; i < bad.size(); ++i)
  {
    spoilt.mask.Set(first + i, 0);
    EXPECT_TRUE(
      Same({ corrected.pixels[first + i] }, Numbers{ Cast(PixelType::Float32, bad[i] / corrected.field[first + i]) }));
  }
  ExpectSameBits(corrected, Correct(spoilt));
}

// In ITK, the rounding of the range decides whether the brightest pixels are counted, and the first may set no minimum.
TEST_P(Bias, NeitherTheUnitNorTheFirstPixelChangesTheFieldOfAClippedImage)
{
  Phantom clipped({ 40, 30 });
  clipped.mask.Set(0, 1);
  clipped.pixels.Set(0, 20);
  for (std::size_t i = 0; i < clipped.pixels.Count(); ++i)
  {
    clipped.pixels.Set(i, std::min<Number>(clipped.pixels[i], 85));
  }
  BiasSettings settings = Briefly();
  settings.threshold = 0;
  const Samples expected = Correct(clipped, settings).field;
  for (int unit = 2; unit < 40; ++unit)
  {
    Phantom other = clipped;
    for (std::size_t i = 0, last = other.mask.Count() - 1; i <= last; ++i)
    {
      other.pixels.Set(last - i, clipped.pixels[i] * unit);
      other.mask.Set(last - i, clipped.mask[i]);
    }
    Samples      field = Correct(other, settings).field;
    auto * const values = reinterpret_cast<float *>(field.bytes.data());
    std::reverse(values, values + field.Count());
    EXPECT_LT(clipped.Difference(field, expected), 1e-4) << unit;
  }
}

TEST_P(Bias, AConstantImageOrASinglePixelIsLeftAsItIs)
{
  Phantom constant({ 20, 10 });
  constant.pixels = Repeated(PixelType::Float32, 7, 200);
  Phantom single({ 20, 10 });
  single.mask = Samples(PixelType::UInt8, 200);
  single.mask.Set(105, 1);
  for (const Phantom & phantom : { constant, single, Phantom({ 1, 1, 1 }) })
  {
    const Corrected corrected = Correct(phantom, {});
    EXPECT_TRUE(Same(corrected.pixels, phantom.pixels));
    EXPECT_EQ(corrected.estimate.iterations, std::vector(4, 1U));
    EXPECT_EQ(corrected.estimate.measure, 0);
  }
}

TEST_P(Bias, AnAxisOfOnePixelChangesNothing)
{
  Phantom         phantom({ 40, 30 });
  const Corrected expected = Correct(phantom);
  for (const std::vector<std::size_t> & size :
       { std::vector<std::size_t>{ 40, 30, 1 }, { 40, 1, 30 }, { 1, 40, 1, 30 } })
  {
    phantom.size = size;
    EXPECT_LT(phantom.Difference(Correct(phantom).pixels, expected.pixels), 1e-3);
  }
}

TEST_P(Bias, RefiningKeepsTheFieldForEveryOrder)
{
  const Phantom phantom({ 23, 19, 17 });
  for (unsigned int order = 1; order <= MaximumSplineOrder; ++order)
  {
    BiasSettings settings = Briefly({ 1 });
    settings.splineOrder = order;
    settings.controlPoints = { order + 1, order + 2, order + 1 };
    settings.refinements = { 2, 1, 0 };
    const Corrected coarse = Correct(phantom, settings);
    settings.iterations = { 1, 0, 0 };
    const Corrected fine = Correct(phantom, settings);
    EXPECT_LT(phantom.Difference(fine.field, coarse.field), 1e-6) << order;
    EXPECT_EQ(fine.estimate.lattice.size(), (order + 4) * (order + 4) * (order + 1));
  }
}

TEST_P(Bias, BadSettingsAndEmptyMasksAreRefusedByName)
{
  Phantom    phantom({ 20, 10 });
  const auto refuses = [&](auto BiasSettings::* setting, const auto & value, const std::string & word) {
    BiasSettings settings;
    settings.*setting = value;
    return Throws<InvalidArgument>([&] { Correct(phantom, settings); }, { word });
  };
  EXPECT_TRUE(refuses(&BiasSettings::iterations, std::vector<unsigned int>{}, "levels"));
  EXPECT_TRUE(refuses(&BiasSettings::iterations, std::vector(32, 1U), "control points"));
  EXPECT_TRUE(refuses(&BiasSettings::controlPoints, std::array{ 4U, 3U, 4U, 4U }, "at least 4 control points"));
  EXPECT_TRUE(refuses(&BiasSettings::splineOrder, 0U, "spline order"));
  EXPECT_TRUE(refuses(&BiasSettings::splineOrder, 8U, "spline order"));
  EXPECT_TRUE(refuses(&BiasSettings::bins, 1U, "bins"));
  EXPECT_TRUE(refuses(&BiasSettings::width, 0.0, "width"));
  EXPECT_TRUE(refuses(&BiasSettings::noise, NAN, "noise"));
  EXPECT_TRUE(refuses(&BiasSettings::threshold, NAN, "threshold"));
  EXPECT_TRUE(Throws<InvalidArgument>([] { Correct(Phantom({ 20 })); }, { "dimensions" }));
  EXPECT_TRUE(Throws<NothingToFit>([] { Correct(Phantom({ 20, 0 })); }, { "empty" }));
  phantom.mask = Samples(PixelType::UInt8, 200);
  EXPECT_TRUE(Throws<NothingToFit>([&] { Correct(phantom); }, { "mask is empty" }));
}

TEST_P(Bias, ProgressRisesToOneAndCanStopIt)
{
  const Phantom       phantom({ 20, 10 });
  std::vector<double> fractions;
  Options             options = TestedOptions();
  options.progress = [&](double fraction) { fractions.push_back(fraction); };
  Correct(phantom, Briefly(), options);
  EXPECT_EQ(fractions.size(), 7U);
  EXPECT_TRUE(std::is_sorted(fractions.begin(), fractions.end()));
  EXPECT_EQ(fractions.back(), 1);
  options.progress = [](double) { throw std::domain_error("stop"); };
  EXPECT_TRUE(Throws<std::domain_error>([&] { Correct(phantom, Briefly(), options); }));
}

TEST_P(BiasOnDevice, WithNoRoomAutoUsesTheHostAndGpuSaysSo)
{
  const Phantom phantom({ 90, 80, 70 });
  SetGpuMemoryLimit(std::size_t{ 5 } << 20);
  const Corrected corrected = Correct(phantom, Briefly({ 1 }), { Execution::Auto, Affinity::Gpu });
  EXPECT_EQ(corrected.estimate.execution, Execution::Host);
  EXPECT_TRUE(Throws<Error>([&] { Correct(phantom, Briefly({ 1 })); }, { "GPU memory" }));
  SetGpuMemoryLimit(phantom.pixels.Count() * 7 * sizeof(float) + (std::size_t{ 2 } << 20));
  ExpectSameBits(Correct(phantom, Briefly({ 1 })), corrected);
}

} // namespace
} // namespace cudaintensity::test
