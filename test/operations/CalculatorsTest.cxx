// The core's twelve calculators, beside ITK's and by their definitions.

#include "Comparisons.h"

#include "cudaintensity/MultiOtsu.h"
#include "detail/itkCudaThresholdSelection.h"

#include <random>

namespace cudaintensity::test
{
namespace
{

/** Thrown where ITK's calculator would hang, or read outside its histogram. */
struct Undefined
{};

/** ITK's calculators are templates, so they call these in place of the histogram's own members. */
class GuardedHistogram : public itk::CudaDetail::ItkHistogram
{
public:
  using Pointer = itk::SmartPointer<GuardedHistogram>;
  using ConstPointer = itk::SmartPointer<const GuardedHistogram>;
  itkFactorylessNewMacro(GuardedHistogram);

  bool
  GetIndex(const MeasurementVectorType & value, IndexType & index) const // NOLINT(bugprone-virtual-near-miss)
  {
    if (++m_Lookups > 10 * Size() + 10)
    {
      throw Undefined{};
    }
    return Histogram::GetIndex(value, index);
  }

  [[nodiscard]] double
  GetMeasurement(InstanceIdentifier bin, unsigned int dimension) const
  {
    return bin < Size() ? Histogram::GetMeasurement(bin, dimension) : throw Undefined{};
  }

private:
  mutable std::size_t m_Lookups = 0;
};

/** ITK's threshold, or NaN if its calculator throws. */
template <template <typename, typename> class TCalculator>
double
ByItk(const Histogram & histogram)
{
  const auto converted = GuardedHistogram::New();
  itk::CudaDetail::Fill(*converted, histogram);
  const auto calculator = TCalculator<GuardedHistogram, double>::New();
  if constexpr (std::is_same_v<TCalculator<GuardedHistogram, double>,
                               itk::IntermodesThresholdCalculator<GuardedHistogram, double>>)
  {
    calculator->SetMaximumSmoothingIterations(CalculatorSettings{}.smoothingIterations);
  }
  calculator->SetInput(converted);
  try
  {
    calculator->Update();
    return calculator->GetThreshold();
  }
  catch (const itk::ExceptionObject &)
  {
    return std::nan("");
  }
}

/** In the order of Method. */
constexpr std::array ItkCalculators{
  ByItk<itk::HuangThresholdCalculator>,        ByItk<itk::IntermodesThresholdCalculator>,
  ByItk<itk::IsoDataThresholdCalculator>,      ByItk<itk::KittlerIllingworthThresholdCalculator>,
  ByItk<itk::LiThresholdCalculator>,           ByItk<itk::MaximumEntropyThresholdCalculator>,
  ByItk<itk::MomentsThresholdCalculator>,      ByItk<itk::OtsuThresholdCalculator>,
  ByItk<itk::RenyiEntropyThresholdCalculator>, ByItk<itk::ShanbhagThresholdCalculator>,
  ByItk<itk::TriangleThresholdCalculator>,     ByItk<itk::YenThresholdCalculator>
};

Histogram
Over(Range range, const Counts & counts)
{
  return { { MakeEdges(range, counts.size()) }, counts, { { range.lower, range.upper } } };
}

/** Our threshold, or NaN if the method finds none. */
Number
Ours(Method method, const Histogram & histogram)
{
  try
  {
    return ItkThreshold(method, histogram, PixelType::Float64);
  }
  catch (const InvalidArgument &)
  {
    return NaN;
  }
}

/** The counts of 900,000 pixels of N(300, 30) and 100,000 of N(900, 100), from 150 to 1,350. */
Counts
TwoTissues(std::size_t bins = 256)
{
  Counts counts(bins);
  for (std::size_t bin = 0; bin < bins; ++bin)
  {
    const double width = 1200 / static_cast<double>(bins);
    const auto   density = [x = 150 + (static_cast<double>(bin) + 0.5) * width](double mean, double deviation) {
      return std::exp(-std::pow((x - mean) / deviation, 2) / 2) / deviation / std::sqrt(2 * M_PI);
    };
    counts[bin] = 1 + static_cast<std::uint64_t>(width * (9e5 * density(300, 30) + 1e5 * density(900, 100)));
  }
  return counts;
}

/** The share of the pixels in the bins whose centres are above a threshold. */
double
Foreground(const Histogram & histogram, Number threshold)
{
  double above = 0;
  double all = 0;
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin)
  {
    all += static_cast<double>(histogram.counts[bin]);
    above += histogram.edges[0].Centre(bin) > threshold ? static_cast<double>(histogram.counts[bin]) : 0;
  }
  return above / all;
}

/** Counts of one of six kinds: rough, sparse, flat, tiny, two hills, and a spike. A quarter of them are symmetric. */
Counts
RandomCounts(std::mt19937_64 & random)
{
  Counts            counts(2 + random() % (random() % 2 == 0 ? 12 : 255));
  const auto        kind = random() % 6;
  const bool        mirrored = random() % 4 == 0;
  const std::size_t first = random() % counts.size();
  const std::size_t second = random() % counts.size();
  const auto        hill = [&](std::size_t bin, std::size_t top) {
    const double distance = (static_cast<double>(bin) - static_cast<double>(top)) / static_cast<double>(counts.size());
    return static_cast<std::uint64_t>(5000 * std::exp(-100 * distance * distance));
  };
  for (std::size_t bin = 0; bin < counts.size(); ++bin)
  {
    const std::array<std::uint64_t, 6> kinds{ random() % 100000,
                                              random() % 4 == 0 ? random() % 5000 : 0,
                                              7,
                                              random() % 3,
                                              hill(bin, first) + hill(bin, second) / 3 + random() % 20,
                                              bin == first ? 4000000 : random() % 50 };
    const std::size_t                  opposite = counts.size() - 1 - bin;
    counts[bin] = mirrored && opposite < bin ? counts[opposite] : kinds.at(kind);
  }
  return counts;
}

class Calculator : public testing::TestWithParam<std::string>
{
protected:
  Method method = MethodNamed(GetParam());
};
INSTANTIATE_TEST_SUITE_P(, Calculator, testing::ValuesIn(MethodNames()), [](const auto & info) { return info.param; });

TEST_P(Calculator, EqualsItksOnRandomHistograms)
{
  constexpr int              trials = 600;
  const std::array<Range, 5> ranges{
    { { 0, 300.57 }, { -896, 1167.16 }, { -4000, -3 }, { 30000, 30900 }, { 0, 65535 } }
  };
  std::mt19937_64 random(12);
  int             compared = 0;
  itk::Object::GlobalWarningDisplayOff();
  for (int trial = 0; trial < trials; ++trial)
  {
    // An automatic range has pixels in both end bins. The other kind is that of 8-bit pixels, a bin for each value.
    Counts     counts = RandomCounts(random);
    const bool automatic = trial % 3 != 0;
    counts[automatic ? 0 : counts.size() / 2] += counts[automatic ? 0 : counts.size() / 2] == 0;
    counts[automatic ? counts.size() - 1 : counts.size() / 2 - 1] |= 1;
    const Range range = automatic ? ranges.at(random() % 5) : Range{ -0.5, static_cast<double>(counts.size()) - 0.5 };
    const Histogram histogram = Over(range, counts);
    const Number    ours = Ours(method, histogram);
    try
    {
      const double itks = ItkCalculators.at(static_cast<std::size_t>(method))(histogram);
      const bool   small = range.upper - range.lower < 13 && (method == Method::Huang || method == Method::Li);
      if (!small && !(method == Method::Huang && std::isnan(itks))) // ITK's Huang may round a mean out of its range.
      {
        ASSERT_TRUE(Same(Numbers{ ours }, Numbers{ itks })) << range.lower << " " << testing::PrintToString(counts);
        ++compared;
      }
    }
    catch (const Undefined &)
    {
      ASSERT_TRUE(ours >= range.lower && ours < range.upper) << testing::PrintToString(counts);
    }
  }
  itk::Object::GlobalWarningDisplayOn();
  EXPECT_GT(compared, trials / 2);
}

TEST_P(Calculator, ByItsDefinitionLeavesPixelsInBothClasses)
{
  std::mt19937_64 random(13);
  for (int trial = 0; trial < 300; ++trial)
  {
    Counts counts = RandomCounts(random);
    ++counts.front();
    ++counts.back();
    counts.insert(counts.begin(), 0);
    counts.push_back(0);
    try
    {
      const std::size_t split = SplitBins(method, counts, static_cast<double>(trial % 7) * 40 - 80);
      ASSERT_TRUE(split >= 1 && split + 2 < counts.size()) << testing::PrintToString(counts);
    }
    catch (const InvalidArgument & error)
    {
      ASSERT_TRUE(Mentions(error.what(), { "intermodes", "two modes" }));
    }
  }
}

TEST_P(Calculator, DoesNotDependOnHowSmallThePixelsAre)
{
  const Histogram usual = Over({ 150, 1350 }, TwoTissues());
  const double    expected = Foreground(usual, Ours(method, usual));
  for (const double scale : { 1e-2, 3e-3, 1.0 / 1350, 1.0 / 4095, 1e-6, 1e-9, 1e-11, 1e-30 })
  {
    const Histogram small = Over({ 150 * scale, 1350 * scale }, TwoTissues());
    EXPECT_NEAR(Foreground(small, Ours(method, small)), expected, 0.002) << scale;
  }
}

TEST_P(Calculator, GivesTheSameThresholdPast2To31Pixels)
{
  const Histogram few = Over({ 150, 1350 }, TwoTissues());
  Histogram       many = few;
  for (std::uint64_t & count : many.counts)
  {
    count <<= 23;
  }
  EXPECT_EQ(ItkThreshold(method, many, PixelType::Float64), ItkThreshold(method, few, PixelType::Float64));
}

TEST_P(Calculator, RefusesAnEmptyHistogram)
{
  EXPECT_TRUE(Throws<InvalidArgument>([this] { SplitBins(method, Counts(5)); }, { "empty" }));
  EXPECT_TRUE(Throws<InvalidArgument>([this] { ItkThreshold(method, Over({}, Counts(5)), PixelType::Int16); }));
}

/** The calculators call their Interrupt once in a million steps, so the calls measure their work without a clock. */
TEST_P(Calculator, TakesLinearTimeAndCanBeInterrupted)
{
  const bool      quadratic = method == Method::Huang || method == Method::Intermodes;
  Counts          counts = TwoTissues(quadratic ? 4000 : 200000);
  std::mt19937_64 random(14);
  std::for_each(counts.begin(), counts.end(), [&](std::uint64_t & count) { count += random() % 5; });
  const Histogram histogram = Over({ 150, 1350 }, counts);
  const auto      run = [&](const Interrupt & interrupt) {
    ItkThreshold(method, histogram, PixelType::Float64, { false, 1000000 }, interrupt);
  };
  if (quadratic)
  {
    EXPECT_TRUE(Throws<std::logic_error>([&] { run([] { throw std::logic_error("stop"); }); }));
    return;
  }
  int millions = 0;
  run([&] { ++millions; });
  EXPECT_LE(millions, 20);
}

TEST(MultiOtsuSearch, SettlesForTheOptimumWhereItksTiesAreCountless)
{
  Counts counts(256);
  for (std::size_t bin = 0; bin < counts.size(); ++bin)
  {
    counts[bin] = 1 + static_cast<std::uint64_t>(15000 * std::exp(-std::pow((static_cast<double>(bin) - 131) / 38, 2)));
  }
  const Histogram histogram = Over({ 1e5 - 5, 1e5 + 5 }, counts);
  int             millions = 0;

  const std::vector<double>      thresholds = MultiOtsu(histogram, 15, false, [&] { ++millions; });
  const std::vector<std::size_t> optimum = SplitBinsIntoClasses(counts, 16);
  for (std::size_t i = 0; i < 15; ++i)
  {
    EXPECT_EQ(thresholds.at(i), histogram.edges[0].values[optimum.at(i) + 1]);
  }
  EXPECT_LE(millions, 20);
}

TEST(MultiOtsuSearch, DoesNotDependOnHowSmallThePixelsAre)
{
  const Histogram usual = Over({ 150, 1350 }, TwoTissues());
  const Histogram small = Over({ std::ldexp(150, -40), std::ldexp(1350, -40) }, TwoTissues());
  for (const std::size_t thresholds : { 2, 4, 15 })
  {
    std::vector<double> found = MultiOtsu(small, thresholds);
    std::transform(found.begin(), found.end(), found.begin(), [](double value) { return std::ldexp(value, 40); });
    EXPECT_EQ(found, MultiOtsu(usual, thresholds));
  }
}

} // namespace
} // namespace cudaintensity::test
