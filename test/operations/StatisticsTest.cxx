// Exact sums, and percentiles by counting.

#include "Operations.h"

#include "cudaintensity/Percentiles.h"
#include "cudaintensity/Statistics.h"

#include <cmath>

namespace cudaintensity::test
{

namespace
{

/** The selected values that are not NaN, in order. */
Numbers
Sorted(const Samples & samples, const std::optional<Selection> & selection = {})
{
  Numbers values;
  for (std::size_t i = 0; i < samples.Count(); ++i)
  {
    if (!std::isnan(samples[i]) && (!selection || selection->mask[i] != 0))
    {
      values.push_back(samples[i]);
    }
  }
  std::sort(values.begin(), values.end());
  return values;
}

Numbers
AllOf(const Statistics & found)
{
  return { Number(found.count),   found.extrema.minimum,
           found.extrema.maximum, found.sum,
           found.sumOfSquares,    found.mean,
           found.variance,        found.sigma };
}

Statistics
StatisticsOf(const Samples & samples, Place place = Places().back(), const std::optional<Selection> & selection = {})
{
  return Summarize(AddUp(Bound(samples, place, selection).GetPieces()));
}

/** Uneven pieces, on the host and on the executor under test in turn. */
Pieces
Scattered(const Samples & samples)
{
  return [&samples](const std::function<void(Pixels &)> & visit) {
    for (std::size_t first = 0, count = 1; first < samples.Count(); first += count, count = 3 * count + 1)
    {
      const View view =
        DenseView(&samples.bytes[first * SizeOf(samples.type)], samples.type, std::min(count, samples.Count() - first));
      Pixels pixels(view, {}, { count % 2 == 0 ? Execution::Host : TestedExecution() });
      visit(pixels);
    }
  };
}

SUITE_ON_EACH_EXECUTOR(Summing);

TEST_P(Summing, AgreesWithTwoPassesInLongDouble)
{
  for (const PixelType type : PixelTypes)
  {
    for (const Spread spread : { Spread::Constant, Spread::Uniform, Spread::FewValued, Spread::ScanLike })
    {
      const Samples samples = Random(type, 40013, spread);
      for (const auto & selection :
           { std::optional<Selection>(), std::optional(Selection{ RandomMask(PixelType::UInt8, samples.Count()) }) })
      {
        SCOPED_TRACE(Case(type, "spread", static_cast<int>(spread), selection.has_value()));
        const Numbers values = Sorted(samples, selection);
        const auto    count = static_cast<Number>(values.size());
        Number        offsets = 0;
        Number        deviations = 0;
        Number        squares = 0;
        std::for_each(values.begin(), values.end(), [&](Number value) { offsets += value - values[0]; });
        for (const Number value : values)
        {
          deviations += std::pow(value - values[0] - offsets / count, 2);
          squares += value * value;
        }
        const Statistics found = StatisticsOf(samples, { Places().back().onDevice, 1 }, selection);
        const auto       scale = static_cast<double>(std::max(-values.front(), values.back()));
        EXPECT_EQ(found.count, values.size());
        EXPECT_TRUE(Same({ found.extrema }, { Extrema{ values.front(), values.back() } }));
        EXPECT_NEAR(found.mean, values[0] + offsets / count, 1e-14 * scale);
        EXPECT_NEAR(found.sumOfSquares, squares, 1e-14 * found.sumOfSquares);
        EXPECT_NEAR(found.variance, deviations / (count - 1), 1e-14 * found.variance);
        EXPECT_DOUBLE_EQ(found.sigma, std::sqrt(found.variance));
      }
    }
  }
}

TEST_P(Summing, NoPieceOrExecutorChangesABit)
{
  for (const PixelType type : PixelTypes)
  {
    for (const Spread spread : { Spread::ScanLike, Spread::Wild })
    {
      const Samples samples = Random(type, 100003, spread);
      const auto    finite = [](const Pieces & pieces) { return AllOf(Summarize(AddUp(pieces, Infinities::Skip))); };
      EXPECT_TRUE(Same(finite(Scattered(samples)), finite(Bound(samples, Places().back()).GetPieces()))) << Case(type);
    }
  }
}

TEST_P(Summing, LosesNothingToValuesOfEveryMagnitudeThatCancel)
{
  for (const PixelType type : { PixelType::Float32, PixelType::Float64 })
  {
    const Samples wild = Random(type, 30000, Spread::Wild);
    const Number  least = Step(type, 0, 1);
    Numbers       values{ least };
    for (std::size_t i = 0; i < 2 * wild.Count(); ++i)
    {
      const Number value = wild[i % wild.Count()];
      values.push_back(!std::isfinite(value) ? 0 : i < wild.Count() ? value : -value);
    }
    EXPECT_EQ(StatisticsOf(Of(type, values)).sum, least) << Case(type);
  }
}

TEST_P(Summing, IsExactAtEveryScaleAndOnEitherSideOfTheSampledWindow)
{
  for (const PixelType type : { PixelType::Float32, PixelType::Float64 })
  {
    const int reach = type == PixelType::Float32 ? 126 : 500;
    for (int exponent = -reach; exponent <= reach; exponent += reach / 21)
    {
      // All mantissa bits are set in the common value. The two rare ones cancel, but their squares do not.
      const Number common = Step(type, std::ldexp(Number{ 1 }, exponent), -1);
      for (const int away : { -40, -33, -19, -18, 1, 2, 3 })
      {
        const Number rare = Cast(type, std::min(std::ldexp(common, away), Highest(type)));
        Samples      samples = Repeated(type, common, 4098);
        samples.Set(1001, rare);
        samples.Set(3003, -rare);
        const Statistics found = StatisticsOf(samples);
        EXPECT_EQ(found.sum, static_cast<double>(4096 * common)) << Case(type, exponent, away);
        EXPECT_DOUBLE_EQ(found.sumOfSquares, 4096 * common * common + 2 * rare * rare) << Case(type, exponent, away);
      }
    }
  }
}

TEST_P(Summing, NoDataValuesLeaveTheOtherPixelsExact)
{
  for (const std::size_t every : { 2, 50, 5000 })
  {
    Samples samples = Repeated(PixelType::Float32, 0.1, 100000);
    for (std::size_t i = 0; i < samples.Count(); i += every)
    {
      samples.Set(i, i / every % 2 == 0 ? 3e38 : -3e38);
    }
    const std::size_t others = samples.Count() - samples.Count() / every;
    EXPECT_EQ(StatisticsOf(samples).sum, samples[1] * others) << every;
  }
}

TEST_P(Summing, TheVarianceStaysRightFarFromZero)
{
  const std::vector<std::pair<PixelType, Number>> cases{ { PixelType::Float32, 16e6 },
                                                         { PixelType::Float64, -9e15 },
                                                         { PixelType::Int64, -9e18 },
                                                         { PixelType::UInt64, 18e18 } };
  for (const auto & [type, offset] : cases)
  {
    EXPECT_EQ(StatisticsOf(Of(type, { offset - 1, offset, offset + 1 })).variance, 1) << Case(type);
  }
  const Statistics constant = StatisticsOf(Repeated(PixelType::Float64, 0.1, 7777));
  EXPECT_TRUE(Same(Numbers{ constant.mean, constant.sigma }, Numbers{ 0.1, 0 }));
}

TEST_P(Summing, HugeImagesOverflowNoAccumulator)
{
  // On a GPU, this takes more than one wave of blocks.
  const std::size_t rows = GetParam() == Executor::Gpu ? 300 : 3;
  Samples           row = Repeated(PixelType::Float32, Step(PixelType::Float32, 4, -1), 1 << 20);
  for (std::size_t i = 0; i < row.Count(); i += 2)
  {
    row.Set(i, -row[i]);
  }
  View view = row.AsView();
  view.axes.push_back({ rows, 0 });
  const Location location{ GetParam() == Executor::Host ? Location::Host : GetDevice() };
  const auto     memory = Allocate(location.device, view.Count() * sizeof(float));
  Pixels         repeated(view, {}, TestedOptions());
  Copy(repeated, { memory.get(), row.type, location });
  Pixels           pixels(DenseLike(view, memory.get(), row.type, location), {}, TestedOptions());
  const Statistics found = Summarize(AddUp(OnePiece(pixels)));
  EXPECT_TRUE(Same(Numbers{ Number(found.count), found.sum, found.sumOfSquares },
                   Numbers{ Number(view.Count()), 0, static_cast<double>(row[0] * row[0] * view.Count()) }));
}

TEST_P(Summing, SkipsNaNAndKeepsInfinities)
{
  const auto of = [](const Numbers & values) { return AllOf(StatisticsOf(Of(PixelType::Float32, values))); };
  EXPECT_TRUE(Same(of({ NaN, 1, 3, NaN }), { 2, 1, 3, 4, 10, 2, 2, std::sqrt(2.0) }));
  EXPECT_TRUE(Same(of({ -5 }), { 1, -5, -5, -5, 25, -5, NaN, NaN }));
  EXPECT_TRUE(Same(of({ NaN }), { 0, NaN, NaN, 0, 0, NaN, NaN, NaN }));
  EXPECT_TRUE(Same(of({ 1, -Inf }), { 2, -Inf, 1, -Inf, Inf, -Inf, NaN, NaN }));
  EXPECT_TRUE(Same(of({ Inf, -Inf }), { 2, -Inf, Inf, NaN, Inf, NaN, NaN, NaN }));
  EXPECT_EQ(AddUp(Bound(Of(PixelType::Float64, { NaN, Inf })).GetPieces(), Infinities::Skip).selected, 2U);
}

Numbers
PercentilesOf(const Pieces & pieces, PixelType type, const std::vector<double> & percents, std::size_t pixels)
{
  PercentilePlan plan(type, percents, pixels);
  plan.Run(pieces);
  const std::vector<double> values = plan.Values();
  return { values.begin(), values.end() };
}

SUITE_ON_EACH_EXECUTOR(Percentiles);

TEST_P(Percentiles, AreTheSortedValuesForEveryTypeAndAnyNumberOfThem)
{
  for (const PixelType type : PixelTypes)
  {
    for (const Spread spread : Spreads)
    {
      // With 64 k + 1 values, every 64th of the way is a rank.
      Samples   samples = Random(type, spread == Spread::ScanLike ? 99000 : 3000, spread);
      Selection selection{ RandomMask(PixelType::UInt8, samples.Count()) };
      for (std::size_t i = 0, over = (Sorted(samples, selection).size() - 1) % 64; over > 0; ++i)
      {
        over -= selection.mask[i] != 0 && !std::isnan(samples[i]);
        selection.mask.Set(i, 0);
      }
      const Numbers sorted = Sorted(samples, selection);
      for (const std::size_t stride : { 100, 62, 1 })
      {
        std::vector<double> percents;
        Numbers             expected;
        for (std::size_t part = stride > 1; part <= 64; part += stride)
        {
          percents.insert(percents.begin(), 100 * static_cast<double>(part) / 64);
          expected.insert(expected.begin(), static_cast<double>(sorted[(sorted.size() - 1) / 64 * part]));
        }
        Bound bound(samples, Places().back(), selection);
        EXPECT_TRUE(Same(PercentilesOf(bound.GetPieces(), type, percents, samples.Count()), expected))
          << Case(type, "spread", static_cast<int>(spread), "stride", stride);
      }
    }
  }
}

TEST_P(Percentiles, InterpolateBetweenNeighboursEvenIfTheirDifferenceOverflows)
{
  const auto of = [](const Numbers & values, const std::vector<double> & percents) {
    return PercentilesOf(
      Bound(Of(PixelType::Float64, values)).GetPieces(), PixelType::Float64, percents, values.size());
  };
  EXPECT_TRUE(Same(of({ 8, NaN, -8, -NaN }, { 0, 25, 75, 100 }), { -8, -4, 4, 8 }));
  EXPECT_TRUE(Same(of({ -Inf, 1, Inf, Inf, 2 }, { 0, 10, 25, 60, 90, 100 }), { -Inf, -Inf, 1, Inf, Inf, Inf }));
  EXPECT_TRUE(Same(of({ Lowest(PixelType::Float64), Highest(PixelType::Float64) }, { 50 }), { 0 }));
  EXPECT_TRUE(Same(of({ NaN }, { 50 }), { NaN }));
  EXPECT_TRUE(Same(of({}, { 50 }), { NaN }));
  EXPECT_TRUE(of({ 1 }, {}).empty());
}

TEST_P(Percentiles, StreamInTheStatedPasses)
{
  for (const auto & [type, expected] :
       { std::pair(PixelType::Int16, 1), { PixelType::Float32, 3 }, { PixelType::Int64, 6 } })
  {
    const Samples samples = Random(type, 70001, Spread::Uniform);
    int           passes = 0;
    const Pieces  counted = [&](const auto & visit) { ++passes, Scattered(samples)(visit); };
    const Numbers sorted = Sorted(samples);
    EXPECT_TRUE(Same(PercentilesOf(counted, type, { 25, 50 }, samples.Count()),
                     { static_cast<double>(sorted[17500]), static_cast<double>(sorted[35000]) }));
    EXPECT_EQ(passes, expected);
  }
}

TEST_P(Percentiles, RefuseABadPercentAndPixelsThatChange)
{
  for (const double percent : { -0.5, 100.5, std::nan("") })
  {
    EXPECT_TRUE(Throws<InvalidArgument>([&] { PercentilePlan(PixelType::UInt8, { 5, percent }, 1); },
                                        { "0 to 100", ToString(percent) }));
  }
  EXPECT_TRUE(
    Throws<InvalidArgument>([] { PercentilePlan::Check(std::vector<double>(MaximumPercentiles + 1)); }, { "65536" }));
  Number       value = 1;
  const Pieces changing = [&](const auto & visit) {
    visit(Bound(Of(PixelType::Float32, { value *= 1000 })).GetPixels());
  };
  EXPECT_TRUE(Throws<Error>([&] { PercentilesOf(changing, PixelType::Float32, { 50 }, 1); }, { "changed" }));
}

} // namespace

} // namespace cudaintensity::test
