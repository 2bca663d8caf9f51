// The counting kernels: bin look-up, every way of holding the counters, and counts that overflow narrow ones.

#include "ItkHistogram.h"
#include "Operations.h"

#include "runtime/Device.h"

#include <cmath>
#include <random>

namespace cudaintensity::test
{
namespace
{

SUITE_ON_EACH_EXECUTOR(Count);

/** Only kernels depend on shared memory. */
SUITE_ON(SmallSharedMemory, Executor::Gpu);

std::vector<Edges>
EdgesFor(const Samples & samples, std::size_t bins)
{
  return AutomaticEdges(bins)(ReferenceExtrema(samples, Infinities::Skip));
}

/** 16-bit pixels: in each quarter of the type's range, an even value and its odd neighbour fill most of the image. */
Samples
Crowded(PixelType type, std::size_t count)
{
  Samples samples = Random(type, count, Spread::Uniform);
  for (std::size_t i = 0; i < count; ++i)
  {
    const std::size_t quarter = i * 4 / count;
    if (i % 16 != 0)
    {
      samples.Set(i, Lowest(type) + 16384 * quarter + 5460 * quarter + (i % 3 == 0 ? 3 : 2));
    }
  }
  return samples;
}

void
ExpectJointCounts(PixelType type, const std::vector<std::size_t> & bins, Spread spread)
{
  const Samples      samples = Random(type, 20011, spread, 1, bins.size());
  const Selection    selection{ RandomMask(PixelType::UInt8, samples.Count()) };
  const auto         extrema = ReferenceExtrema(samples, Infinities::Skip);
  std::vector<Edges> edges;
  for (std::size_t c = 0; c < bins.size(); ++c)
  {
    // A tenth of each component's range is left out, so that samples are dropped.
    const Number lower = extrema[c].minimum * 0.9L + extrema[c].maximum * 0.1L;
    edges.push_back(
      MakeEdges(AutomaticRange({ std::min(lower, extrema[c].maximum), extrema[c].maximum }, bins[c]), bins[c]));
  }
  SCOPED_TRACE(Case(type, bins.size(), "components, spread", static_cast<int>(spread)));
  ExpectCounts(samples, edges);
  ExpectCounts(samples, edges, selection);
  const Place place{ Places().back().onDevice, 1 };
  EXPECT_TRUE(Same(FindExtrema(Bound(samples, place).GetPieces(), bins.size(), Infinities::Skip), extrema));
  EXPECT_TRUE(Same(FindExtrema(Bound(samples, place, selection).GetPieces(), bins.size(), Infinities::Keep),
                   ReferenceExtrema(samples, Infinities::Keep, selection)));
}

TEST_P(Count, ValuesOnAndNextToEdgesFallInItksBins)
{
  std::mt19937                           random(2);
  std::uniform_real_distribution<double> unit(0, 1);
  for (const PixelType type : PixelTypes)
  {
    const double digits = IsInteger(type) ? std::log10(static_cast<double>(Highest(type))) : 30;
    for (int trial = 0; trial < 60;)
    {
      const double scale = std::pow(10, digits * (IsInteger(type) ? unit(random) : 2 * unit(random) - 1));
      const double start = scale * (unit(random) - (Lowest(type) < 0 ? 0.7 : 0.1));
      const double lower = trial % 3 == 0 ? std::floor(start) : start;
      const double upper = lower + scale * std::pow(10, -4 * unit(random) * unit(random));
      const Range  range{ lower, trial % 3 == 0 ? std::ceil(upper) : upper };
      const auto   bins = static_cast<std::size_t>(std::pow(3000, unit(random)));
      if (ItkCanSplit(range, bins))
      {
        ++trial;
        const Samples samples = Around(type, ItkEdges(range, bins), 6);
        EXPECT_TRUE(Same(CountBins(Bound(samples).GetPieces(), type, { MakeEdges(range, bins) }),
                         ItkCounts(samples, range, bins)))
          << Case(type, ToString(range.lower), ToString(range.upper), bins);
      }
    }
  }
}

TEST_P(Count, ValuesAlmostEqualToAnUpperBoundOfZeroAreCountedAsInItk)
{
  for (const PixelType type : { PixelType::Float32, PixelType::Float64 })
  {
    const Samples samples = Around(type, { 0, 1e-30, 0.1 * 0x1p-52, 1e-16, 1e-8 }, 6);
    EXPECT_TRUE(
      Same(CountBins(Bound(samples).GetPieces(), type, { MakeEdges({ -1, 0 }, 4) }), ItkCounts(samples, { -1, 0 }, 4)));
  }
}

TEST_P(Count, RangesThatFloat32CannotSplitStillFollowTheirEdges)
{
  const std::vector<std::pair<PixelType, Range>> cases{ { PixelType::Float64, { 1, 1 + 1e-9 } },
                                                        { PixelType::Float64, { 1, 1 + 1e-14 } },
                                                        { PixelType::Float64, { -1.7e308, 1.7e308 } },
                                                        { PixelType::Float64, { 0, 1e-310 } },
                                                        { PixelType::Float32, { -3.4e38, 3.4e38 } },
                                                        { PixelType::Float32, { -1e300, 1e300 } },
                                                        { PixelType::Float32, { 0, 1e-42 } },
                                                        { PixelType::Float32, { 1, 1 + 1e-6 } },
                                                        { PixelType::Int32, { -1e300, 1e300 } },
                                                        { PixelType::UInt32, { 5e9, 6e9 } },
                                                        { PixelType::UInt32, { -9, -5 } },
                                                        { PixelType::Int64, { 0x1p62, 0x1p62 + 0x1p20 } },
                                                        { PixelType::Int64, { -0x1p63, 0x1p63 } },
                                                        { PixelType::UInt64, { 0x1p64 - 0x1p16, 0x1p64 } } };
  for (const auto & [type, range] : cases)
  {
    SCOPED_TRACE(Case(type, range.lower, range.upper));
    const Edges edges = MakeEdges(range, 301);
    ExpectCounts(Around(type, edges.values, 3), { edges });
    ExpectCounts(Random(type, 3000, Spread::Wild), { edges });
  }
}

TEST_P(Count, WideIntegersAreBinnedAsTheDoublesThatTheyRoundTo)
{
  for (const PixelType type : { PixelType::Int64, PixelType::UInt64 })
  {
    const Range   range{ 0x1p60, 0x1p62 };
    const Samples samples = Around(type, ItkEdges(range, 7), 3000);
    EXPECT_TRUE(
      Same(CountBins(Bound(samples).GetPieces(), type, { MakeEdges(range, 7) }), ItkCounts(samples, range, 7)));
  }
}

TEST_P(Count, OneBinForEachIntegerHoldsWhereDoublesCannotTellThemApart)
{
  for (const PixelType type : PixelTypes)
  {
    for (const Number first : { Lowest(type), Highest(type) - 99, Cast(type, -50) })
    {
      if (IsInteger(type))
      {
        Samples samples = Random(type, 4000, Spread::Wild);
        for (std::size_t i = 0; i < 3000; ++i)
        {
          samples.Set(i, first + (static_cast<Number>(i * i % 113) - 5));
        }
        SCOPED_TRACE(Case(type, "from", ToString(first)));
        ExpectCounts(samples, { MakeIntegerEdges(first, first + 99) });
      }
    }
  }
}

TEST_P(Count, AnyNumberOfBinsGivesTheReferenceCounts)
{
  for (const PixelType type : PixelTypes)
  {
    std::size_t turn = static_cast<std::size_t>(type);
    for (const std::size_t bins : { 1, 2, 3, 31, 255, 256, 257, 1000, 4096, 12289, 30000, 57000, 65536, 65537, 250000 })
    {
      const Spread  spread = Spreads.at(++turn % Spreads.size());
      const Samples samples = Random(type, 40009, spread, bins);
      SCOPED_TRACE(Case(type, bins, "bins, spread", static_cast<int>(spread)));
      ExpectCounts(samples,
                   EdgesFor(samples, bins),
                   turn % 2 == 0 ? std::optional(Selection{ RandomMask(PixelType::UInt8, 40009) }) : std::nullopt);
    }
  }
}

TEST_P(Count, TheHugestHistogramGivesTheReferenceCounts)
{
  const Samples floats = Random(PixelType::Float32, 100003, Spread::Uniform);
  ExpectCounts(floats, EdgesFor(floats, MaximumBins));
  const Samples colours = Random(PixelType::UInt8, 100003, Spread::ScanLike, 1, 3);
  ExpectCounts(colours, std::vector(3, MakeEdges(TypeRange(PixelType::UInt8), 256)));
}

TEST_P(Count, HugeCrowdsOfEqualPixelsOverflowNoSixteenBitCounter)
{
  // A GPU shares the pixels among a hundred or more blocks, and each block must see over 65,535 of one value.
  const std::size_t count = GetParam() == Executor::Gpu ? 100000007 : 1000003;
  for (const PixelType type : { PixelType::UInt16, PixelType::Int16 })
  {
    const Samples samples = Crowded(type, count);
    const Edges   edges = MakeIntegerEdges(Lowest(type), Highest(type));
    const Counts  expected = ReferenceCounts(samples, { edges });
    Bound         bound(samples, Places().back());
    EXPECT_TRUE(Same(CountBins(bound.GetPieces(), type, { edges }), expected)) << Case(type);
    const auto rule = [&edges](const std::vector<Extrema> &) { return std::vector{ edges }; };
    EXPECT_TRUE(Same(ComputeHistogram(bound.GetPieces(), type, 1, rule).counts, expected)) << Case(type);
  }
}

TEST_P(Count, HugeRunsOfOneValueOverflowNoCounterAtAnyNumberOfBins)
{
  const std::size_t count = GetParam() == Executor::Gpu ? 40000003 : 300007;
  for (const PixelType type : { PixelType::UInt16, PixelType::Float32 })
  {
    for (const std::size_t value : { 0, 20001, 40000, 65535 })
    {
      Bound bound(Repeated(type, value, count), Places().back());
      for (const std::size_t bins : { 256, 32768, 65536 })
      {
        Counts expected(bins);
        expected[value * bins / 65536] = count;
        EXPECT_TRUE(Same(CountBins(bound.GetPieces(), type, { MakeEdges({ 0, 65536 }, bins) }), expected))
          << Case(type, value, "in", bins, "bins");
      }
    }
  }
}

TEST_P(Count, JointHistogramsOfAnyTypeGiveTheReferenceCounts)
{
  for (const PixelType type : PixelTypes)
  {
    ExpectJointCounts(type, { 7, 9 }, Spread::Wild);
    ExpectJointCounts(type, { 256, 256 }, Spread::FewValued);
    ExpectJointCounts(type, { 16, 31, 8 }, Spread::ScanLike);
    ExpectJointCounts(type, { 64, 64, 65 }, Spread::Uniform);
    ExpectJointCounts(type, { 3, 1, 4, 5 }, Spread::Constant);
    ExpectJointCounts(type, { 2, 3, 2, 1, 2, 2, 3 }, Spread::Uniform);
  }
}

TEST_P(Count, APixelMayHaveDozensOfComponents)
{
  std::vector<std::size_t> bins(40, 1);
  bins[0] = bins[17] = bins[39] = 5;
  ExpectJointCounts(PixelType::Float32, bins, Spread::Uniform);
}

TEST_P(Count, HugeJointImagesAreCutIntoChunksBetweenPixels)
{
  const Samples samples = Random(PixelType::Float32, 900001, Spread::Uniform, 1, 3);
  ExpectCounts(samples, EdgesFor(samples, 10));
}

TEST_P(SmallSharedMemory, GivesTheSameCounts)
{
  for (const std::size_t limit : { 1024, 16 * 1024, 48 * 1024, 64 * 1024, 99 * 1024, 163 * 1024 })
  {
    LimitSharedMemory(limit);
    for (const PixelType type : PixelTypes)
    {
      const Samples   samples = Random(type, 50021, limit % 3 == 0 ? Spread::ScanLike : Spread::Uniform);
      const Selection selection{ RandomMask(PixelType::UInt8, samples.Count()) };
      SCOPED_TRACE(Case(type, limit, "bytes"));
      Answers(samples).Check(samples.AsView(), {}, {});
      for (const std::size_t bins : { limit / 12, limit / 8, limit / 4 - 1, limit / 4, limit / 2, limit })
      {
        SCOPED_TRACE(bins);
        ExpectCounts(samples, EdgesFor(samples, bins), bins % 2 == 0 ? std::nullopt : std::optional(selection));
      }
    }
    ExpectJointCounts(PixelType::UInt8, { 32, 32, 16 }, Spread::Uniform);
  }
}

TEST_P(SmallSharedMemory, HugeCrowdsOfEqualPixelsOverflowNoCounter)
{
  const Samples samples = Crowded(PixelType::Int16, 100000007);
  const Edges   edges = MakeIntegerEdges(-32768, 32767);
  const Counts  expected = ReferenceCounts(samples, { edges });
  Bound         bound(samples, { true });
  for (const std::size_t limit : { 16 * 1024, 48 * 1024, 64 * 1024, 99 * 1024, 163 * 1024 })
  {
    LimitSharedMemory(limit);
    EXPECT_TRUE(Same(CountBins(bound.GetPieces(), samples.type, { edges }), expected)) << limit;
  }
}

} // namespace
} // namespace cudaintensity::test
