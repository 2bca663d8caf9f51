// From extrema to a range, and from a range to edges.

#include "ItkHistogram.h"
#include "Operations.h"

#include <cmath>
#include <random>

namespace cudaintensity::test
{
namespace
{

bool
FiniteAndIncreasing(const std::vector<double> & edges)
{
  return std::isfinite(edges.front()) && std::isfinite(edges.back()) &&
         std::adjacent_find(edges.begin(), edges.end(), std::not_fn(std::less<>())) == edges.end();
}

TEST(EdgeTable, IsItksWhereverItksIsUsableAndIncreasesElsewhere)
{
  std::mt19937                           random(1);
  std::uniform_real_distribution<double> exponent(-12, 12);
  int                                    usable = 0;
  for (int trial = 0; trial < 2000; ++trial)
  {
    const double      lower = trial % 5 == 0 ? 0 : (trial % 2 == 0 ? 1 : -1) * std::pow(10, exponent(random) / 2);
    const Range       range{ lower, lower + std::pow(10, exponent(random) / 2) + std::abs(lower) * 1e-10 };
    const std::size_t bins = 1 + random() % 1000;
    const Edges       edges = MakeEdges(range, bins);
    SCOPED_TRACE(Case(PixelType::Float64, ToString(range.lower), ToString(range.upper), bins));
    ASSERT_EQ(edges.Bins(), bins);
    ASSERT_TRUE(FiniteAndIncreasing(edges.values));
    if (ItkCanSplit(range, bins))
    {
      ++usable;
      ASSERT_EQ(edges.values, ItkEdges(range, bins));
    }
  }
  EXPECT_GT(usable, 1000);
  EXPECT_LT(usable, 1950);
}

TEST(EdgeTable, SpansAllOfFloatOrDouble)
{
  for (const PixelType type : { PixelType::Float32, PixelType::Float64 })
  {
    const Edges edges = MakeEdges(AutomaticRange({ Lowest(type), Highest(type) }, 256), 256);
    EXPECT_TRUE(FiniteAndIncreasing(edges.values)) << Case(type);
    EXPECT_EQ(edges.values.front(), Lowest(type));
    EXPECT_GE(edges.last, Highest(type));
  }
}

TEST(EdgeTable, ForIntegersLiesHalfwayBetweenThem)
{
  EXPECT_EQ(MakeIntegerEdges(-1, 1).values, (std::vector<double>{ -1.5, -0.5, 0.5, 1.5 }));
  EXPECT_EQ(MakeIntegerEdges(7, 7).values, (std::vector<double>{ 6.5, 7.5 }));
}

TEST(BinRange, AutomaticGainsAMarginAbove)
{
  const Range range = AutomaticRange({ -10, 30 }, 8, 4);
  EXPECT_EQ(range.lower, -10);
  EXPECT_EQ(range.upper, 31.25);
}

TEST(BinRange, OfNoValuesIsZeroToOne)
{
  const Range range = AutomaticRange({}, 256);
  EXPECT_EQ(range.lower, 0);
  EXPECT_EQ(range.upper, 1);
}

TEST(BinRange, OfATypeReachesHalfPastItsLimits)
{
  EXPECT_EQ(TypeRange(PixelType::Int8).lower, -128.5);
  EXPECT_EQ(TypeRange(PixelType::UInt16).upper, 65535.5);
}

TEST(BinRange, ThatIsNotFiniteAndIncreasingIsRefusedWithBothValues)
{
  EXPECT_TRUE(Throws<InvalidArgument>([] { CheckRange({ 7.5, 3.25 }); }, { "7.5", "3.25" }));
  EXPECT_TRUE(Throws<InvalidArgument>([] { CheckRange({ 41, 41 }); }, { "41" }));
  EXPECT_TRUE(Throws<InvalidArgument>([] { CheckRange({ 41, HUGE_VAL }); }, { "41", "inf" }));
  EXPECT_TRUE(Throws<InvalidArgument>([] { CheckRange({ std::nan(""), 41 }); }, { "41", "nan" }));
}

TEST(BinCount, MustBeFromOneToTheLimit)
{
  EXPECT_EQ(CheckBins({ 256, 256, 256 }, "Size"), MaximumBins);
  EXPECT_TRUE(Throws<InvalidArgument>([] { CheckBins({ 4, 0 }, "Size"); }, { "Size" }));
  EXPECT_TRUE(Throws<InvalidArgument>([] { CheckBins({ MaximumBins + 1 }, "Size"); }, { "Size" }));
}

TEST(BinCount, WhoseProductWrapsAroundIsRefused)
{
  EXPECT_TRUE(Throws<InvalidArgument>([] { CheckBins({ 3, 0xAAAAAAAAAAAAAAAB }, "Size"); }, { "Size" }));
}

} // namespace
} // namespace cudaintensity::test
