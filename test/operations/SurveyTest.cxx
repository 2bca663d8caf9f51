// The extrema and the unit of the pixels in a window, and counting by that unit.

#include "Operations.h"

#include <cfloat>
#include <cmath>

namespace cudaintensity::test
{
namespace
{

Survey
ReferenceSurvey(const Samples & samples, const Extrema & window, const std::optional<Selection> & selection)
{
  Survey survey;
  for (std::size_t i = 0; i < samples.Size(); ++i)
  {
    const Number value = samples[i];
    if (std::isfinite(value) && value >= window.minimum && value <= window.maximum &&
        (!selection || selection->mask[i] != 0))
    {
      int        exponent = 0;
      const auto digits = static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), 64));
      survey.Merge({ { value, value }, digits == 0 ? Inf : std::ldexp(1.0L, exponent - 64 + __builtin_ctzll(digits)) });
    }
  }
  return survey;
}

void
ExpectSurvey(const Samples & samples, const Extrema & window, const std::optional<Selection> & selection = {})
{
  const Survey expected = ReferenceSurvey(samples, window, selection);
  for (const Place & place : Places())
  {
    const Survey found = SurveyPixels(Bound(samples, place, selection).GetPieces(), window);
    EXPECT_TRUE(Same(Numbers{ found.extrema.minimum, found.extrema.maximum, found.unit },
                     Numbers{ expected.extrema.minimum, expected.extrema.maximum, expected.unit }));
  }
}

SUITE_ON_EACH_EXECUTOR(Surveys);

TEST_P(Surveys, MatchTheReferenceInAnyWindowAndUnderAMask)
{
  for (const PixelType type : PixelTypes)
  {
    for (const Spread spread : { Spread::FewValued, Spread::ScanLike, Spread::Wild })
    {
      SCOPED_TRACE(Case(type, "spread", static_cast<int>(spread)));
      const Samples samples = Random(type, 40009, spread);
      ExpectSurvey(samples, { -Inf, Inf });
      ExpectSurvey(samples, { -20.5, 99.5 }, Selection{ RandomMask(PixelType::UInt8, samples.Count()) });
      ExpectSurvey(samples, { 1e30L, DBL_MAX });
    }
  }
}

TEST_P(Surveys, FindTheUnitOfOneValueAmongZeros)
{
  for (const PixelType type : PixelTypes)
  {
    for (const Number value : { 0.0L, 1.0L, 96.0L, -0.375L, Lowest(type), Highest(type), Step(type, 0, 2) })
    {
      SCOPED_TRACE(Case(type, ToString(value)));
      Samples samples(type, 40009);
      samples.Set(20001, value);
      ExpectSurvey(samples, { -Inf, Inf });
    }
  }
}

TEST_P(Surveys, EachMultipleOfAUnitIsCountedInItsOwnBin)
{
  const std::vector<std::tuple<PixelType, Number, Number>> cases{ { PixelType::Float32, -700, 0.125 },
                                                                  { PixelType::Float32, (1 << 24) - 1000, 1 },
                                                                  { PixelType::Float32, -500, std::ldexp(1.0L, 118) },
                                                                  { PixelType::Float32, -3, FLT_TRUE_MIN },
                                                                  { PixelType::Float64, 9007199254739000, 0.5 },
                                                                  { PixelType::Float64, -3, DBL_TRUE_MIN },
                                                                  { PixelType::Int32, -999, 1 << 20 },
                                                                  { PixelType::Int16, -300, 16 },
                                                                  { PixelType::UInt64, 1ULL << 62, 2 } };
  for (const auto & [type, first, unit] : cases)
  {
    Samples samples(type, 30011);
    Counts  expected(1000);
    for (std::size_t i = 0; i < samples.Count(); ++i)
    {
      const std::size_t bin = i * i % 1000;
      samples.Set(i, (first + bin) * unit);
      ++expected[bin];
    }
    const Edges edges = MakeIntegerEdges(first * unit, (first + 999) * unit, unit);
    EXPECT_TRUE(Same(CountBins(Bound(samples, Places().back()).GetPieces(), type, { edges }), expected))
      << Case(type, ToString(unit));
  }
}

} // namespace
} // namespace cudaintensity::test
