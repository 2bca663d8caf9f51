// Our search for several thresholds, against ITK's trial of every combination.

#include "Comparisons.h"
#include "ItkHistogram.h"

#include "cudaintensity/MultiOtsu.h"

#include <cmath>
#include <random>

namespace cudaintensity::test
{
namespace
{

using CountRule = std::function<std::uint64_t(std::size_t bin, std::size_t bins, std::mt19937_64 &)>;

testing::AssertionResult
AgreesWithItk(Range range, const Counts & counts, std::size_t thresholds, bool midpoints = false)
{
  const auto ours = MultiOtsu({ { MakeEdges(range, counts.size()) }, counts }, thresholds, midpoints);
  const auto itks = ItkMultiOtsu(range, counts, thresholds, midpoints);
  if (ours == itks)
  {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << testing::PrintToString(ours) << " is not ITK's " << testing::PrintToString(itks)
                                     << " over " << ToString(range.lower) << " to " << ToString(range.upper) << " of "
                                     << testing::PrintToString(counts);
}

/** Tries histograms of a kind with 1 to 5 thresholds, on as many bins as ITK can search quickly. */
void
ExpectAgreement(const CountRule & rule, bool mirrored = false)
{
  const std::array<Range, 5> ranges{ { { -0.5, 255.5 }, { 0, 1 }, { -896, 1167.16 }, { -3, 3 }, { 30000, 30100 } } };
  const std::array<std::size_t, 5> mostBins{ 300, 100, 40, 24, 18 };
  std::mt19937_64                  random(3);
  for (std::size_t trial = 0; trial < 600; ++trial)
  {
    const std::size_t thresholds = 1 + trial % 5;
    Counts            counts(thresholds + 1 + random() % mostBins.at(thresholds - 1));
    for (std::size_t bin = 0; bin < counts.size(); ++bin)
    {
      const std::size_t opposite = counts.size() - 1 - bin;
      counts[bin] = mirrored && opposite < bin ? counts[opposite] : rule(bin, counts.size(), random);
    }
    if (*std::max_element(counts.begin(), counts.end()) > 0)
    {
      ASSERT_TRUE(AgreesWithItk(ranges.at(random() % ranges.size()), counts, thresholds, trial % 7 == 0));
    }
  }
}

TEST(MultiOtsuSearch, AgreesWithItkOnRandomCounts)
{
  ExpectAgreement([](std::size_t, std::size_t, auto & random) { return random() % 100000; });
}

TEST(MultiOtsuSearch, AgreesWithItkWhenManyBinsAreEmpty)
{
  ExpectAgreement([](std::size_t, std::size_t, auto & random) { return random() % 3 == 0 ? random() % 5000 : 0; });
}

TEST(MultiOtsuSearch, AgreesWithItkOnFewerValuesThanClasses)
{
  ExpectAgreement(
    [](std::size_t, std::size_t bins, auto & random) { return random() % bins < 2 ? 1 + random() % 999 : 0; });
}

TEST(MultiOtsuSearch, AgreesWithItkOnTheTiesOfAFlatHistogram)
{
  ExpectAgreement([](std::size_t, std::size_t bins, auto &) { return 1 + bins % 7; });
}

TEST(MultiOtsuSearch, AgreesWithItkOnTheTiesOfASymmetricHistogram)
{
  ExpectAgreement([](std::size_t, std::size_t, auto & random) { return random() % 4; }, true);
}

TEST(MultiOtsuSearch, AgreesWithItkWhenOneBinDwarfsTheRest)
{
  ExpectAgreement([](std::size_t bin, std::size_t, auto & random) { return bin == 1 ? 50000000000 : random() % 3; });
}

TEST(MultiOtsuSearch, AgreesWithItkOnThreeThresholdsIn256Bins)
{
  Counts counts(256);
  for (std::size_t bin = 0; bin < counts.size(); ++bin)
  {
    counts[bin] = static_cast<std::uint64_t>(9000 * std::pow(std::sin(static_cast<double>(bin) / 19), 8));
  }
  EXPECT_TRUE(AgreesWithItk({ 0, 1000 }, counts, 3));
}

TEST(MultiOtsuSearch, SeparatesMoreClustersThanItkCouldSearchFor)
{
  Counts counts(256);
  for (std::size_t cluster = 0; cluster < 8; ++cluster)
  {
    std::fill_n(&counts[cluster * 32 + 10], 5, 1000 + cluster * 37);
  }
  const std::vector<double> thresholds = MultiOtsu({ { MakeEdges({ 0, 256 }, 256) }, counts }, 7);
  ASSERT_EQ(thresholds.size(), 7U);
  for (std::size_t i = 0; i < thresholds.size(); ++i)
  {
    EXPECT_GE(thresholds[i], i * 32 + 15);
    EXPECT_LE(thresholds[i], i * 32 + 42);
  }
}

TEST(MultiOtsuSearch, NeedsMoreBinsThanThresholds)
{
  EXPECT_TRUE(Throws<InvalidArgument>([] { MultiOtsu({ { MakeEdges({ 0, 1 }, 3) }, { 1, 1, 1 } }, 3); }, { "bins" }));
}

} // namespace
} // namespace cudaintensity::test
