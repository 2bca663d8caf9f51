// The rules of docs/thresholds.md, for every method and multi-Otsu, on seeded random images.

#include "Operations.h"

#include "recipes/Maps.h"
#include "recipes/ThresholdPlan.h"

#include <cfloat>
#include <numeric>
#include <random>

namespace cudaintensity::test
{
namespace
{

using recipes::Request;
using recipes::ThresholdPlan;

/** A mixture of two or three noisy classes, with the darkest the largest. With `whole`, its values are integers. */
Numbers
Mixture(std::uint64_t seed, Number top, bool whole, std::size_t count = 6000)
{
  std::mt19937_64                        random(seed);
  std::uniform_real_distribution<double> unit(0, 1);
  std::normal_distribution<double>       noise;
  const std::array<double, 3>            means{ 0.15, 0.45 + 0.1 * unit(random), 0.75 + 0.05 * unit(random) };
  const double                           dark = 0.4 + 0.4 * unit(random);
  const double                           middle = seed % 2 == 0 ? 0 : 0.3;

  Numbers values(count);
  for (Number & value : values)
  {
    const double mean = means.at(unit(random) < dark ? 0 : unit(random) < middle ? 1 : 2);
    value = top * std::clamp(mean + 0.04 * noise(random), 0.0, 1.0);
    value = whole ? std::round(value) : static_cast<float>(value);
  }
  return values;
}

Numbers
Noise(bool whole)
{
  std::mt19937_64                  random(5);
  std::normal_distribution<double> noise(100, 5);
  Numbers                          values(6000);
  std::generate(values.begin(), values.end(), [&] { return whole ? std::round(noise(random)) : noise(random); });
  return values;
}

Numbers
Times(Numbers values, Number factor)
{
  std::transform(values.begin(), values.end(), values.begin(), [factor](Number value) { return value * factor; });
  return values;
}

Numbers
With(Numbers values, const Numbers & more)
{
  values.insert(values.end(), more.begin(), more.end());
  return values;
}

/** The twelve methods, and multi-Otsu. */
std::vector<Request>
EveryRequest()
{
  std::vector<Request> requests{ { "otsu", {}, {}, 2 }, { "otsu", {}, {}, 4 } };
  for (const std::string & method : MethodNames())
  {
    requests.push_back({ method });
  }
  return requests;
}

std::string
NameOf(const Request & request)
{
  return request.classes ? std::to_string(*request.classes) + " classes" : request.method;
}

struct Result
{
  recipes::Choice           choice;
  std::vector<std::uint8_t> labels;
  unsigned int              passes = 0;

  [[nodiscard]] std::ptrdiff_t
  Foreground() const
  {
    return std::count_if(labels.begin(), labels.end(), [](std::uint8_t label) { return label != 0; });
  }

  /** The pixels of `other` that are labelled otherwise here. */
  [[nodiscard]] std::size_t
  Differences(const Result & other) const
  {
    return std::inner_product(
      other.labels.begin(), other.labels.end(), labels.begin(), std::size_t{}, std::plus<>(), std::not_equal_to<>());
  }
};

Result
Segment(PixelType type, const Numbers & values, const Request & request)
{
  Bound         bound(Of(type, values), Places().back());
  Result        result;
  ThresholdPlan plan(type, request);
  plan.Run([&](const std::function<void(Pixels &)> & visit) {
    ++result.passes;
    visit(bound.GetPixels());
  });
  result.choice = plan.Choose();
  const auto segment = [&](Pixels & pixels, const Output & output) {
    recipes::Segment(pixels, result.choice.thresholds, { request.classes.has_value() }, output);
  };
  result.labels = Mapped(segment, bound.GetPixels(), PixelType::UInt8).bytes;
  return result;
}

/** Runs `check` for every request, on a few images of each kind: bytes, 12 and 16 bits, and continuous values. */
void
ForEachImage(const std::function<void(const Numbers &, Number top, bool whole, const Request &)> & check)
{
  std::uint64_t seed = 0;
  for (const auto & [top, whole] :
       { std::pair(40, true), { 127, true }, { 4095, true }, { 30000, true }, { 900, false }, { 3, false } })
  {
    const Numbers values = Mixture(++seed, top, whole);
    for (const Request & request : EveryRequest())
    {
      SCOPED_TRACE(NameOf(request) + ", up to " + std::to_string(top));
      check(values, top, whole, request);
    }
  }
}

SUITE_ON(Defaults, Executor::Host, Executor::Gpu);

TEST_P(Defaults, APowerOfTwoChangesNoPixelAndScalesTheThreshold)
{
  ForEachImage([](const Numbers & values, Number, bool, const Request & request) {
    for (const auto & [type, exponent] : { std::pair(PixelType::Float32, -100),
                                           { PixelType::Float32, 110 },
                                           { PixelType::Float64, -1000 },
                                           { PixelType::Float64, 1009 } })
    {
      const Result plain = Segment(type, values, request);
      const Result scaled = Segment(type, Times(values, std::ldexp(1.0L, exponent)), request);
      EXPECT_EQ(scaled.labels, plain.labels) << exponent;
      EXPECT_TRUE(Same(scaled.choice.thresholds, Times(plain.choice.thresholds, std::ldexp(1.0L, exponent))));
    }
  });
}

TEST_P(Defaults, AnyOtherFactorChangesFewPixels)
{
  ForEachImage([](const Numbers & values, Number, bool, const Request & request) {
    const Result plain = Segment(PixelType::Float32, values, request);
    for (const Number factor : { 1.0L / 4095, 1e-11L, 257.0L, 3.7e20L })
    {
      EXPECT_LE(Segment(PixelType::Float32, Times(values, factor), request).Differences(plain), values.size() / 100)
        << ToString(factor);
    }
  });
}

TEST_P(Defaults, EveryTypeThatHoldsTheValuesGivesTheSameMask)
{
  ForEachImage([](const Numbers & values, Number top, bool whole, const Request & request) {
    const Result expected = Segment(PixelType::Float64, values, request);
    for (const PixelType type : PixelTypes)
    {
      if (whole ? Highest(type) >= top : type == PixelType::Float32)
      {
        const Result found = Segment(type, values, request);
        EXPECT_EQ(found.labels, expected.labels) << Case(type);
        EXPECT_TRUE(!whole || Same(found.choice.thresholds, expected.choice.thresholds)) << Case(type);
        EXPECT_EQ(found.passes, PassesForHistogram(type, 1)) << Case(type);
      }
    }
  });
}

TEST_P(Defaults, NoBinIsNarrowerThanTheStepBetweenValues)
{
  const Numbers levels = Mixture(7, 60, true);
  for (const Request & request : EveryRequest())
  {
    const Result expected = Segment(PixelType::UInt8, levels, request);
    EXPECT_EQ(Segment(PixelType::UInt8, Times(levels, 3), request).labels, expected.labels) << NameOf(request);
    EXPECT_EQ(Segment(PixelType::UInt16, Times(levels, 257), request).labels, expected.labels) << NameOf(request);
    EXPECT_EQ(Segment(PixelType::Int64, Times(levels, 1e9), request).labels, expected.labels) << NameOf(request);
    EXPECT_EQ(Segment(PixelType::Float32, Times(levels, 0.1L), request).labels, expected.labels) << NameOf(request);
    const Result stray = Segment(PixelType::UInt16, With(Times(levels, 16), { 151 }), request);
    EXPECT_LE(stray.Differences(expected), levels.size() / 100) << NameOf(request);
  }
}

TEST_P(Defaults, FarOutliersAreSetAsideAndChangeNoOtherPixel)
{
  ForEachImage([](const Numbers & values, Number top, bool, const Request & request) {
    const Result expected = Segment(PixelType::Float32, values, request);
    for (const Numbers & outliers : { Numbers{ 1e6L + 1 / 16.0L },
                                      { 1e30L },
                                      { -FLT_MAX },
                                      { FLT_MAX, -FLT_MAX, 1e20L, -50 * top, 9 * top + 0.001L } })
    {
      const Result found = Segment(PixelType::Float32, With(values, outliers), request);
      EXPECT_EQ(found.Differences(expected), 0) << ToString(outliers[0]);
      EXPECT_EQ(found.choice.outliers, outliers.size()) << ToString(outliers[0]);
    }
  });
}

TEST_P(Defaults, AHotPixelIn16BitsTakesNoFurtherPass)
{
  const Numbers values = Mixture(2, 500, true);
  for (const Request & request : EveryRequest())
  {
    const Result found = Segment(PixelType::UInt16, With(values, { 65535 }), request);
    EXPECT_EQ(found.Differences(Segment(PixelType::UInt16, values, request)), 0) << NameOf(request);
    EXPECT_EQ(found.choice.outliers, 1) << NameOf(request);
    EXPECT_EQ(found.passes, 1) << NameOf(request);
  }
}

TEST_P(Defaults, ScatteredOutliersWithNoGapBetweenThemAreSetAside)
{
  const Numbers values = Mixture(2, 1000, false, 100000);
  Numbers       scattered;
  for (int i = 1; i <= 60; ++i)
  {
    scattered.push_back(1000 * i + 500);
  }
  const Result found = Segment(PixelType::Float32, With(values, scattered), {});
  EXPECT_EQ(found.Differences(Segment(PixelType::Float32, values, {})), 0);
  EXPECT_GE(found.choice.outliers, 55);
}

TEST_P(Defaults, ThreeBrightPixelsOnNoiseAreTheForeground)
{
  for (const PixelType type : { PixelType::UInt16, PixelType::Float32 })
  {
    for (const std::string & method : MethodNames())
    {
      const Numbers image = With(Noise(IsInteger(type)), { 900, 1000, 1100 });
      const Result  found = Segment(type, image, { method });
      EXPECT_EQ(found.Foreground(), 3) << Case(type, method);
      EXPECT_EQ(found.choice.outliers, 0) << Case(type, method);

      const Result withHot = Segment(type, With(image, { Highest(type) }), { method });
      EXPECT_EQ(withHot.Foreground(), 4) << Case(type, method);
      EXPECT_EQ(withHot.choice.outliers, 1) << Case(type, method);
    }
    const Result classes = Segment(type, With(Noise(IsInteger(type)), { 900, 1000, 1100 }), { "otsu", {}, {}, 3 });
    EXPECT_EQ(std::count(classes.labels.begin(), classes.labels.end(), 2), 3);
  }
}

TEST_P(Defaults, AFillValueOnNoiseIsNeverAClass)
{
  const Result found = Segment(PixelType::Float32, With(Noise(false), { -FLT_MAX }), {});
  EXPECT_EQ(found.Differences(Segment(PixelType::Float32, Noise(false), {})), 0);
  EXPECT_EQ(found.choice.outliers, 1);
}

TEST_P(Defaults, ASparseForegroundThatFadesIntoTheNoiseIsKept)
{
  Numbers image = Noise(true);
  image = With(With(image, image), { 130, 150, 190, 260, 380, 600, 1000, 1700, 2900, 5000 });
  const Result found = Segment(PixelType::UInt16, image, { "isodata" });
  EXPECT_EQ(found.choice.outliers, 0);
}

TEST_P(Defaults, ASmallSpotOnABlankImageIsCutPartWayUp)
{
  for (const Number variance : { 0.5L, 1.0L, 4.0L })
  {
    Numbers spot;
    for (int i = 0; i < 500 * 500; ++i)
    {
      const int x = i % 500 - 250;
      const int y = i / 500 - 250;
      spot.push_back(std::exp(-(x * x + y * y) / (2 * variance)));
    }
    for (const PixelType type : { PixelType::Float32, PixelType::Float64 })
    {
      EXPECT_EQ(Segment(type, spot, {}).labels, Segment(type, spot, { "otsu", 256 }).labels) << Case(type, variance);
      EXPECT_EQ(Segment(type, With(spot, { 1e30L }), {}).Differences(Segment(type, spot, {})), 0)
        << Case(type, variance);
    }
  }
}

TEST_P(Defaults, TwoValuesHaveOneSplitAndOneValueHasNoForeground)
{
  for (const PixelType type : PixelTypes)
  {
    for (const Request & request : EveryRequest())
    {
      SCOPED_TRACE(Case(type, NameOf(request)));
      for (const auto & [low, high] : { std::pair<Number, Number>(1, 2),
                                        { Lowest(type), Highest(type) },
                                        { Step(type, Highest(type), -1), Highest(type) },
                                        { 0, Step(type, 0, 1) } })
      {
        for (const std::size_t highs : { 1, 127, 999 })
        {
          EXPECT_EQ(Segment(type, With(Numbers(1000 - highs, low), Numbers(highs, high)), request).Foreground(), highs);
        }
        EXPECT_EQ(Segment(type, Numbers(50, high), request).Foreground(), 0);
      }
    }
  }
}

TEST_P(Defaults, AnyBitsGiveAThresholdThatSplitsThem)
{
  for (const PixelType type : PixelTypes)
  {
    for (const Request & request : { Request{}, Request{ "li" }, Request{ "otsu", {}, {}, 5 } })
    {
      Bound         bound(Random(type, 5003, Spread::Wild), Places().back());
      ThresholdPlan plan(type, request);
      plan.Run(bound.GetPieces());
      const Number threshold = plan.Choose().thresholds.at(0);
      EXPECT_TRUE(threshold >= plan.GetExtrema().minimum && threshold < plan.GetExtrema().maximum) << Case(type);
      EXPECT_TRUE(plan.Separability() > 0 && plan.Separability() <= 1) << Case(type);
    }
  }
}

TEST_P(Defaults, PartsThatAreMeasuredApartGiveTheSameChoice)
{
  ForEachImage([](const Numbers & clean, Number, bool, const Request & request) {
    const Numbers values = With(With({ 1e30L, NaN }, clean), { -1e9L, Inf });
    ThresholdPlan plan(PixelType::Float32, request);
    while (!plan.Done())
    {
      recipes::Measurement all;
      for (const auto & [begin, end] : { std::pair(0, 1), { 1, 2 }, { 2, 2 }, { 2, 4000 }, { 4000, values.size() } })
      {
        all.Merge(
          plan.Measure(Bound(Of(PixelType::Float32, { values.begin() + begin, values.begin() + end })).GetPieces()));
      }
      plan.Take(all);
    }
    EXPECT_EQ(plan.Counted(), clean.size() + 2);
    EXPECT_TRUE(Same(plan.Choose().thresholds, Segment(PixelType::Float32, values, request).choice.thresholds));
  });
}

TEST_P(Defaults, ARangeIsTheSameAsLeavingOutTheOtherPixels)
{
  for (const PixelType type : { PixelType::Int16, PixelType::Float32 })
  {
    const Numbers values = Mixture(3, 900, IsInteger(type));
    const Result  found = Segment(type, With(values, Numbers(3000, -3024)), { "yen", {}, Range{ -1000.5, 20000 } });
    EXPECT_TRUE(Same(found.choice.thresholds, Segment(type, values, { "yen" }).choice.thresholds));
    EXPECT_EQ(found.passes, PassesForHistogram(type, 1));
  }
}

TEST_P(Defaults, OtsusThresholdOfOrdinaryFloatsIsItks)
{
  for (std::uint64_t seed = 1; seed <= 20; ++seed)
  {
    const Numbers values =
      With(Mixture(seed, 0.37L * seed * seed, false, 20000), Times(Noise(false), 0.002L * seed * seed));
    EXPECT_TRUE(Same(Segment(PixelType::Float32, values, {}).choice.thresholds,
                     Segment(PixelType::Float32, values, { "otsu", 256 }).choice.thresholds));
  }
}

} // namespace
} // namespace cudaintensity::test
