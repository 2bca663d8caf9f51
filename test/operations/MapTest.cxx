// The per-pixel rules, between every pair of pixel types.

#include "Operations.h"

#include <cmath>

namespace cudaintensity::test
{
namespace
{

SUITE_ON_EACH_EXECUTOR(Maps);

constexpr std::array<PixelType, 2> RealTypes{ PixelType::Float32, PixelType::Float64 };

/** All values of a narrow type; of a wide one, any bits, ordinary values, and the places where log and exp turn. */
Samples
Arguments(PixelType type)
{
  if (SizeOf(type) <= 2)
  {
    return EveryValue(type);
  }
  Samples all = Around(type, { 0, 1, M_SQRT1_2, M_SQRT2, 2, 0x1p-126, 0x1p-1022, 0x1p24, 0x1p53, HUGE_VAL }, 300);
  Samples small = Random(type, 20000, Spread::Uniform);
  for (std::size_t i = 0; i < small.Size(); ++i)
  {
    small.Set(i,
              IsInteger(type) ? static_cast<Number>(i) - 800 : std::ldexp(small[i] - 1000, -static_cast<int>(i % 16)));
  }
  const std::vector<double> expLimits{ 88.72283905206835, -87.33654475,  -103.9720771,
                                       709.782712893384,  -708.39641853, -745.1332191019412 };
  for (const Samples & more : { small, Random(type, 20000, Spread::Wild), Around(type, expLimits, 50) })
  {
    all.bytes.insert(all.bytes.end(), more.bytes.begin(), more.bytes.end());
  }
  return all;
}

Number
ExpInDouble(Number value)
{
  return std::exp(static_cast<double>(value));
}

TEST_P(Maps, LogIsWithinOneUlpOfItksAndTheSameOnEveryExecutor)
{
  for (const PixelType type : PixelTypes)
  {
    const Samples arguments = Arguments(type);
    for (const PixelType real : RealTypes)
    {
      const Samples logs = Mapped(Log, arguments, real);
      EXPECT_TRUE(WithinOneUlp(logs, ReferenceLog(arguments, real))) << Case(type, "to", NameOf(real));
      EXPECT_TRUE(Same(logs, HostLog(arguments, real))) << Case(type, "to", NameOf(real));
    }
  }
}

TEST_P(Maps, ExpIsWithinOneUlpOfItksAndTheSameOnEveryExecutor)
{
  for (const PixelType type : PixelTypes)
  {
    const Samples arguments = Arguments(type);
    for (const PixelType real : RealTypes)
    {
      const Samples powers = Mapped(Exp, arguments, real);
      EXPECT_TRUE(WithinOneUlp(powers, ReferenceMap(arguments, real, ExpInDouble))) << Case(type, "to", NameOf(real));
      EXPECT_TRUE(Same(powers, HostExp(arguments, real))) << Case(type, "to", NameOf(real));
    }
  }
}

TEST_P(Maps, LogOfAHugeSweepOfFloatsIsWithinOneUlp)
{
  const std::uint32_t step = GetParam() == Executor::Gpu ? 251 : 2039;
  Samples             floats(PixelType::UInt32, 0x7F800000 / step);
  for (std::size_t i = 0; i < floats.Size(); ++i)
  {
    floats.Set(i, i * step);
  }
  floats.type = PixelType::Float32;
  const Samples logs = Mapped(Log, floats, floats.type);
  EXPECT_TRUE(WithinOneUlp(logs, ReferenceLog(floats, floats.type)));
  EXPECT_TRUE(Same(logs, HostLog(floats)));
}

TEST_P(Maps, LogOfOneAndExpOfZeroAreExact)
{
  for (const PixelType real : RealTypes)
  {
    EXPECT_TRUE(Same(Mapped(Log, Of(real, { 1, 0, -0.0, -1, Inf, -Inf, NaN }), real),
                     Of(real, { 0, -Inf, -Inf, NaN, Inf, NaN, NaN })));
    EXPECT_TRUE(
      Same(Mapped(Exp, Of(real, { 0, -Inf, Inf, NaN, 1e30, -1e30 }), real), Of(real, { 1, 0, Inf, NaN, Inf, 0 })));
  }
}

TEST_P(Maps, LogOfAPixelDoesNotDependOnTheSizeOfItsImage)
{
  for (const PixelType type : { PixelType::UInt8, PixelType::Int8, PixelType::UInt16, PixelType::Int16 })
  {
    const Samples few = Random(type, 100, Spread::Uniform);
    const View    many{ few.bytes.data(), type, 1, { few.AsView().axes[0], { 12000, 0 } } };
    const Samples logs = HostLog(few);
    const View    manyLogs{ logs.bytes.data(), logs.type, 1, { logs.AsView().axes[0], { 12000, 0 } } };
    EXPECT_TRUE(Same(Mapped(Log, Gather(many), logs.type, Places().back()), Gather(manyLogs))) << Case(type);
  }
}

TEST_P(Maps, LogToAnIntegerIsExactAroundEveryPowerOfE)
{
  for (const PixelType type : PixelTypes)
  {
    const int           reach = type == PixelType::Float64 ? 745 : IsInteger(type) ? 45 : 104;
    std::vector<double> powers;
    for (int k = IsInteger(type) ? 0 : -reach; k <= reach; ++k)
    {
      powers.push_back(std::exp(k));
      // Up to |k| doubles have a logarithm that rounds to k, so the step is that far from e^k.
      const double halfUlp = std::abs(std::nextafter(k, 0.0) - k) / 2;
      powers.push_back(static_cast<double>(std::exp(k - std::copysign(static_cast<Number>(halfUlp), k))));
    }
    const Samples arguments = Around(type, powers, IsInteger(type) && SizeOf(type) == 8 ? 2100 : 20);
    EXPECT_TRUE(Same(Mapped(Log, arguments, PixelType::Int16), ReferenceLog(arguments, PixelType::Int16)))
      << Case(type);
  }
}

TEST_P(Maps, LogToAnyIntegerTypeTruncatesAndSaturates)
{
  for (const PixelType type : PixelTypes)
  {
    const Samples arguments = Random(type, 3001, Spread::Wild);
    for (const PixelType integer : PixelTypes)
    {
      if (IsInteger(integer))
      {
        EXPECT_TRUE(Same(Mapped(Log, arguments, integer), ReferenceLog(arguments, integer)))
          << Case(type, "to", NameOf(integer));
      }
    }
  }
}

TEST_P(Maps, ExpToAnyIntegerTypeTruncatesAndSaturates)
{
  for (const PixelType type : PixelTypes)
  {
    const Samples arguments =
      Of(type, { -Inf, -3, 0, 0.5, 1, 2.25, 4, 5, 6, 10, 11, 12, 21, 22, 23, 45, 100, Inf, NaN });
    for (const PixelType integer : PixelTypes)
    {
      if (IsInteger(integer))
      {
        EXPECT_TRUE(Same(Mapped(Exp, arguments, integer), ReferenceMap(arguments, integer, ExpInDouble)))
          << Case(type, "to", NameOf(integer));
      }
    }
  }
}

TEST_P(Maps, ThresholdAndLabelWriteAnyValueOfAnyType)
{
  for (const PixelType type : PixelTypes)
  {
    const Samples samples = Random(type, 3001, Spread::Wild);
    for (const PixelType to : PixelTypes)
    {
      const Interval interval{ 1, Cast(type, Highest(type) / 2), Highest(to), Lowest(to), 5 };
      const Steps    steps{ { 0.5, static_cast<double>(interval.upper) }, { Highest(to), 1, Lowest(to) }, 5 };
      for (const Place place : Places())
      {
        SCOPED_TRACE(Case(type, "to", NameOf(to), place));
        EXPECT_TRUE(
          Same(Mapped(Thresholding(interval), samples, to, place), ReferenceThreshold(samples, to, interval)));
        EXPECT_TRUE(Same(Mapped(Labelling(steps), samples, to, place), ReferenceLabels(samples, to, steps)));
      }
    }
  }
}

TEST_P(Maps, AThresholdWithTwoResultsIsRightInEveryOutputTypeAndSize)
{
  for (const PixelType to : PixelTypes)
  {
    for (const std::size_t count : { 1, 7, 8, 9, 63, 65, 1000, 300007 })
    {
      const Samples  samples = Random(PixelType::Int16, count, Spread::Uniform);
      const Interval interval{ -Inf, 100, Highest(to), 0, 0 };
      EXPECT_TRUE(
        Same(Mapped(Thresholding(interval), samples, to, { false, 1 }), ReferenceThreshold(samples, to, interval)))
        << Case(to, count);
    }
  }
}

TEST_P(Maps, AnIntervalsBoundsNeedNotBeValuesOfThePixelType)
{
  for (const PixelType type : PixelTypes)
  {
    const Number  low = Lowest(type);
    const Number  high = Highest(type);
    const Samples samples = Around(type, { -HUGE_VAL, -2.5, 0, 0.1, 2.5, 0x1p24, 0x1p53, HUGE_VAL }, 3);
    for (const auto & [lower, upper] : std::vector<std::pair<Number, Number>>{ { -Inf, Inf },
                                                                               { -2.5, 2.5 },
                                                                               { 0.1L, 0.9L },
                                                                               { -Inf, 0.1L },
                                                                               { 0, 0 },
                                                                               { low, low },
                                                                               { high, high },
                                                                               { -Inf, -Inf },
                                                                               { high * 2, Inf },
                                                                               { -Inf, low * 2 - 1 },
                                                                               { 0x1p24L + 1, 0x1p53L + 1 } })
    {
      const Interval interval{ lower, upper };
      EXPECT_TRUE(Same(Mapped(Thresholding(interval), samples, PixelType::UInt8),
                       ReferenceThreshold(samples, PixelType::UInt8, interval)))
        << Case(type, lower, upper);
    }
  }
}

TEST_P(Maps, LabelsChangeJustAboveEachThreshold)
{
  std::vector<std::vector<double>> sets{ {}, { 0 }, { -0.1, 0.1, 0.1, 7 }, { -1e300, 0x1p24 + 1, 0x1p60, 1e300 }, {} };
  for (int i = -150; i < 150; ++i)
  {
    sets.back().push_back(i * 1.7);
  }
  for (const PixelType type : PixelTypes)
  {
    for (const std::vector<double> & thresholds : sets)
    {
      Steps steps{ thresholds, {}, 999 };
      for (std::size_t i = 0; i <= thresholds.size(); ++i)
      {
        steps.labels.push_back(i + 1);
      }
      std::vector<double> centres = thresholds;
      centres.insert(centres.end(), { -HUGE_VAL, 0x1p60 + 128, std::nan(""), HUGE_VAL });
      const Samples samples = Around(type, centres, 140);
      EXPECT_TRUE(
        Same(Mapped(Labelling(steps), samples, PixelType::UInt16), ReferenceLabels(samples, PixelType::UInt16, steps)))
        << Case(type, thresholds.size(), "thresholds");
    }
  }
}

TEST_P(Maps, CopyKeepsEveryBit)
{
  for (const PixelType type : PixelTypes)
  {
    const Samples samples = Random(type, 10007, Spread::Wild);
    for (const Place from : Places())
    {
      for (const Place to : Places())
      {
        EXPECT_TRUE(Mapped(Copy, Bound(samples, from).GetPixels(), type, { to.onDevice, 3 }).bytes == samples.bytes)
          << Case(type, from, to);
      }
    }
  }
}

TEST_P(Maps, TheOutputMayBeTheInput)
{
  const Samples samples = Random(PixelType::Float32, 1500007, Spread::Uniform);
  const Samples expected = HostLog(samples);
  for (const Place place : Places())
  {
    const Buffer buffer(samples, place);
    Pixels       pixels(buffer.AsView(), {}, TestedOptions());
    Log(pixels, buffer.AsOutput());
    EXPECT_TRUE(Same(buffer.Read(), expected)) << place;
  }
}

SUITE_ON_EACH_EXECUTOR(LargeMask);

TEST_P(LargeMask, IsTheSameWhetherOrNotItCanTravelAsBits)
{
  const Samples   samples = Random(PixelType::Int16, 600003, Spread::Uniform);
  const Selection selection{ RandomMask(PixelType::UInt8, samples.Count()) };
  for (const Interval & interval : { Interval{ -99, 9999, 255, 0, 0 }, Interval{ -99, 9999, 3, 8, 8 } })
  {
    for (const std::optional<Selection> & mask : { std::optional<Selection>(), std::optional(selection) })
    {
      Bound bound(samples, {}, mask);
      EXPECT_TRUE(Same(Mapped(Thresholding(interval), bound.GetPixels(), PixelType::UInt8, { false, 3 }),
                       ReferenceThreshold(samples, PixelType::UInt8, interval, mask)));
    }
  }
}

TEST_P(LargeMask, WhoseTasksFollowTheOutputsPagesIsWhole)
{
  const Samples samples = Random(PixelType::UInt8, (9 << 20) + 5, Spread::Uniform);
  Samples       expected = samples;
  std::transform(
    samples.bytes.begin(), samples.bytes.end(), expected.bytes.begin(), [](int value) { return value <= 99; });
  Options options = TestedOptions();
  options.workUnits = 2;
  Pixels pixels(samples.AsView(), {}, options);
  EXPECT_EQ(Mapped(Thresholding({ 0, 99 }), pixels, PixelType::UInt8, { false, 77 }).bytes, expected.bytes);
}

} // namespace
} // namespace cudaintensity::test
