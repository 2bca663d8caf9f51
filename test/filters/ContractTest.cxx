// Stated results: where we keep ITK's conventions, where we correct it, and inputs that have broken other libraries.

#include "Images.h"

namespace cudaintensity::test
{
namespace
{

template <typename TPixel>
using Volume = itk::Image<TPixel, 3>;

template <typename TPixel>
Counts
Binned(const Numbers & values, std::size_t bins, std::optional<Range> range = {})
{
  return CountsOf(
    WithBins(On<itk::CudaImageToHistogramFilter<Volume<TPixel>>>(Row<Volume<TPixel>>(values)), bins, range));
}

template <typename TPixel>
auto
OtsuOn(const Numbers & values)
{
  return On<itk::CudaOtsuThresholdImageFilter<Volume<TPixel>, Bytes>>(Row<Volume<TPixel>>(values));
}

template <typename TInput, typename TOutput>
testing::AssertionResult
LogIs(const Numbers & values, const Numbers & expected)
{
  const auto filter = On<itk::CudaLogImageFilter<Volume<TInput>, Volume<TOutput>>>(Row<Volume<TInput>>(values));
  return Same(OutputOf(filter), Of(PixelTypeOf<TOutput>(), expected));
}

template <typename TPointer>
testing::AssertionResult
MaskIs(const TPointer & filter, const Numbers & expected)
{
  return Same(OutputOf(filter), Of(PixelType::UInt8, expected));
}

SUITE_ON_EACH_EXECUTOR(Contract);

TEST_P(Contract, AConstantImageFillsTheLastBin)
{
  EXPECT_EQ(Binned<float>({ 5, 5, 5 }, 3), (Counts{ 0, 0, 3 }));
  EXPECT_EQ(Updated(OtsuOn<float>({ 5, 5, 5 }))->GetThreshold(), 5);
  EXPECT_EQ(Updated(OtsuOn<short>({ 5, 5, 5 }))->GetThreshold(), 5);
  EXPECT_EQ(Updated(OtsuOn<std::uint8_t>({ 5, 5, 5 }))->GetThreshold(), 0);
}

TEST_P(Contract, TheLastBinTakesTheUpperBoundAndWhatAlmostEqualsIt)
{
  const Number justAbove = Step(PixelType::Float64, 4, 4);
  EXPECT_EQ(Binned<double>({ -1e-9, 0, 2, 4, justAbove, Step(PixelType::Float64, 4, 5) }, 2, Range{ 0, 4 }),
            (Counts{ 1, 3 }));
}

TEST_P(Contract, LogCastsAsItkDoesAndSaturatesWhereItkIsUndefined)
{
  EXPECT_TRUE((LogIs<float, float>({ 0, 1, -1 }, { -Inf, 0, NaN })));
  EXPECT_TRUE((LogIs<std::uint8_t, std::uint8_t>({ 0, 1, 3, 255 }, { 0, 0, 1, 5 })));
  EXPECT_TRUE((LogIs<float, short>({ 0, -1, NaN, Inf, 0.01 }, { 0, 0, 0, 32767, -4 })));
}

TEST_P(Contract, ExpUndoesLog)
{
  const auto log = On<LogFilter>(Row<Floats>({ 0, 1, 2, Inf }));
  EXPECT_TRUE(Same(OutputOf(On<itk::CudaExpImageFilter<Floats, Floats>>(log->GetOutput())),
                   Of(PixelType::Float32, { 0, 1, 2, Inf })));
}

TEST_P(Contract, NaNIsInNoBinAndOutside)
{
  EXPECT_EQ(Binned<float>({ 0, 1, NaN, NaN, 10 }, 3), (Counts{ 2, 0, 1 }));
  const auto otsu = OtsuOn<float>({ 0, 1, NaN, NaN, 10 });
  otsu->SetOutsideValue(7);
  EXPECT_TRUE(MaskIs(otsu, { 255, 255, 7, 7, 7 }));
}

TEST_P(Contract, ExtremaSkipNaNAndKeepInfinities)
{
  EXPECT_TRUE(Same(ExtremaOf(On<MinMax>(Row<Floats>({ NaN, 1, 2, 3 }))), { 1, 3 }));
  EXPECT_TRUE(Same(ExtremaOf(On<MinMax>(Row<Floats>({ NaN, NaN }))), { NaN, NaN }));
  EXPECT_TRUE(Same(ExtremaOf(On<MinMax>(Row<Floats>({ Inf, Inf }))), { Inf, Inf }));
}

TEST_P(Contract, InfinitiesDoNotSetTheRange)
{
  EXPECT_EQ(Binned<float>({ -Inf, 0, 1, 10, Inf }, 2), (Counts{ 2, 1 }));
  EXPECT_TRUE(MaskIs(OtsuOn<float>({ -Inf, 0, 1, 10, Inf }), { 255, 255, 255, 0, 0 }));
}

TEST_P(Contract, RangesThatFloat32CannotSplitAreSplitInDouble)
{
  EXPECT_EQ(Binned<double>({ 1, 1 + 1.5e-9, 1 + 3e-9 }, 3), (Counts{ 1, 1, 1 }));
  EXPECT_EQ(Binned<double>({ 1e300, 2e300, 3e300 }, 3), (Counts{ 1, 1, 1 }));
  EXPECT_TRUE(MaskIs(OtsuOn<double>({ 1, 1 + 1e-9, 1 + 8e-9, 1 + 9e-9 }), { 255, 255, 0, 0 }));
  EXPECT_TRUE(MaskIs(OtsuOn<double>({ 1e300, 2e300, 8e300, 9e300 }), { 255, 255, 0, 0 }));
}

TEST_P(Contract, TruncationNeverSwallowsTheMaximum)
{
  EXPECT_EQ(Updated(OtsuOn<short>({ -2, -2, -2, -1, -1, -1 }))->GetThreshold(), -2);
  EXPECT_EQ(Updated(OtsuOn<std::int8_t>({ -2, -2, -2, -1, -1, -1 }))->GetThreshold(), -2);
  EXPECT_EQ(Updated(OtsuOn<short>({ -9, -9, -1, -1 }))->GetThreshold(), -8);
}

TEST_P(Contract, TooFewBinsAreRefusedByName)
{
  EXPECT_TRUE(Refuses(WithBins(On<ToHistogram>(Scan()), 0), { "HistogramSize" }));
  for (const unsigned int bins : { 0, 1 })
  {
    const auto otsu = On<Otsu>(Scan());
    otsu->SetNumberOfHistogramBins(bins);
    EXPECT_TRUE(Refuses(otsu, { "NumberOfHistogramBins" }));
  }
  const auto multi = On<itk::CudaOtsuMultipleThresholdsImageFilter<Floats, Bytes>>(Scan());
  multi->SetNumberOfHistogramBins(3);
  multi->SetNumberOfThresholds(3);
  EXPECT_TRUE(Refuses(multi, { "NumberOfHistogramBins", "NumberOfThresholds" }));
}

TEST_P(Contract, ABadRangeIsRefusedWithBothValues)
{
  EXPECT_TRUE(Refuses(WithBins(On<ToHistogram>(Scan()), 4, Range{ 7.5, 2.25 }), { "7.5", "2.25" }));
  EXPECT_TRUE(Refuses(WithBins(On<ToHistogram>(Scan()), 4, Range{ 7.5, HUGE_VAL }), { "7.5", "inf" }));
}

TEST_P(Contract, AnEmptyImageHasAHistogramButNoExtremaOrThreshold)
{
  const auto automatic = WithBins(On<ToHistogram>(Row<Floats>({})), 2);
  EXPECT_EQ(CountsOf(automatic), (Counts{ 0, 0 }));
  EXPECT_EQ(automatic->GetOutput()->GetMaxs()[0], (std::vector{ 0.5, 1.0 }));
  EXPECT_EQ(Updated(WithBins(automatic, 2, Range{ 2, 6 }))->GetOutput()->GetMaxs()[0], (std::vector{ 4.0, 6.0 }));
  EXPECT_TRUE(Refuses(On<MinMax>(Row<Floats>({})), { "empty" }));
  EXPECT_TRUE(Refuses(OtsuOn<float>({}), { "empty" }));
}

TEST_P(Contract, AThresholdOfNoPixelNamesTheCause)
{
  EXPECT_TRUE(Refuses(OtsuOn<float>({ NaN, NaN, Inf }), { "NaN" }));
  const auto otsu = OtsuOn<float>({ 1, 2, 3 });
  otsu->SetMaskImage(Row<Bytes>({ 1, 1, 0 }));
  EXPECT_TRUE(Refuses(otsu, { "MaskValue", "255" }));
  otsu->SetMaskImage(Row<Bytes>({ 0, 0, 0 }));
  EXPECT_TRUE(MaskIs(otsu, { 0, 0, 0 }));
  otsu->MaskOutputOff();
  EXPECT_TRUE(Refuses(otsu, { "MaskValue" }));
}

TEST_P(Contract, AMaskThatIsTooSmallAndAnImageWithNoBufferAreRefused)
{
  const auto otsu = OtsuOn<float>({ 1, 2, 3 });
  otsu->SetMaskImage(Row<Bytes>({ 255, 255 }));
  EXPECT_TRUE(Refuses(otsu, { "mask", "size" }));
  const auto unallocated = Floats::New();
  unallocated->SetRegions(itk::MakeSize(4, 4, 4));
  EXPECT_TRUE(Refuses(On<Otsu>(unallocated), { "Allocate" }));
}

TEST_P(Contract, BinningDoesNotDependOnThePixelTypesArithmetic)
{
  EXPECT_EQ(Binned<float>({ 2.2, 6.1, 7.1, 2.9, 3.5, 0.3, 2.9, 2.1, 6.1, 999.5 }, 6, Range{ 0, 12 }),
            (Counts{ 1, 5, 0, 3, 0, 0 }));
  EXPECT_EQ(Binned<int>({ 2, 6, 7, 2, 3, 0, 2, 2, 6, 999 }, 7, Range{ 0, 12 }), (Counts{ 1, 5, 0, 2, 1, 0, 0 }));
  Counts spanning(100);
  spanning[0] = spanning[50] = spanning[99] = 1;
  EXPECT_EQ(Binned<short>({ -32768, 0, 32766 }, 100, Range{ -32768, 32767 }), spanning);
}

TEST_P(Contract, EveryValueGetsABinOfItsOwn)
{
  const auto bytes = MakeImage<Bytes>(EveryValue(PixelType::UInt8), { { 256, 1, 1 } });
  EXPECT_EQ(CountsOf(On<itk::CudaImageToHistogramFilter<Bytes>>(bytes)), Counts(256, 1));
  const auto shorts = MakeImage<Volume<short>>(EveryValue(PixelType::Int16), { { 256, 256, 1 } });
  const auto filter = On<itk::CudaImageToHistogramFilter<Volume<short>>>(shorts);
  EXPECT_TRUE(Same(CountsOf(WithBins(filter, 65536, Range{ -32768, 32768 })), Counts(65536, 1)));
}

TEST_P(Contract, OneFaintPixelIsFound)
{
  EXPECT_TRUE(MaskIs(OtsuOn<float>({ 0, 0, 0, 0, 0.003, 0, 0, 0, 0 }), { 255, 255, 255, 255, 0, 255, 255, 255, 255 }));
}

TEST_P(Contract, AReplacedFunctorRunsOnTheCpuOrIsRefused)
{
  const auto log = On<LogFilter>(Row<Floats>({ 1, 2 }));
  static_cast<LogFilter::Twin &>(*log).SetFunctor([](float value) { return -value; });
  log->SetExecution(Execution::Gpu);
  EXPECT_TRUE(Refuses(log, { "SetFunctor" }));
  log->SetExecution(Execution::Auto);
  EXPECT_TRUE(Same(OutputOf(log), Of(PixelType::Float32, { -1, -2 })));
  EXPECT_EQ(log->GetLastExecution(), Execution::Host);
}

TEST_P(Contract, PrintingShowsTheExecutorAndTheThreshold)
{
  std::ostringstream text;
  Updated(OtsuOn<short>({ 1234, 1234, 1234 }))->Print(text);
  EXPECT_TRUE(Mentions(text.str(), { std::string("LastExecution: ") + NameOf(TestedExecution()), "1234" }));
}

} // namespace
} // namespace cudaintensity::test
