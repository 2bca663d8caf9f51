// Statistics and the intensity filters, beside their twins.

#include "Images.h"

#include "itkSmoothingRecursiveGaussianImageFilter.h"
#include "itkStreamingImageFilter.h"

#include <random>

namespace cudaintensity::test
{

namespace
{

using Shorts = itk::Image<std::int16_t, 3>;
using Stats = itk::CudaStatisticsImageFilter<Floats>;
using Rescaler = itk::CudaRescaleIntensityImageFilter<Floats, Bytes>;
using Masker = itk::CudaMaskImageFilter<Floats, Bytes>;
using Matcher = itk::CudaHistogramMatchingImageFilter<Floats, Floats>;

constexpr Floats::SizeType Extents{ { 23, 19, 11 } };

template <typename TImage>
typename TImage::Pointer
RandomImage(std::uint64_t seed, const Floats::SizeType & size = Extents)
{
  const Spread spread = std::array{ Spread::ScanLike, Spread::Uniform, Spread::FewValued }.at(seed % 3);
  return MakeImage<TImage>(Random(TypeOf<TImage>, size.CalculateProductOfElements(), spread, seed), size);
}

/** Sets up our filter and its twin alike, expects the same pixels, and returns the two. */
template <typename TFilter, typename TSetUp>
auto
Compared(const TSetUp & setUp)
{
  const typename TFilter::Twin::Pointer ours = TFilter::New().GetPointer();
  const auto                            twin = TFilter::Twin::New();
  setUp(*ours);
  setUp(*twin);
  EXPECT_TRUE(Same(OutputOf(ours), OutputOf(twin)));
  return std::pair(ours, twin);
}

/** The filter's output, requested in five pieces. */
template <typename TPointer>
Samples
StreamedOutputOf(const TPointer & filter)
{
  using Image = std::remove_pointer_t<decltype(filter->GetOutput())>;
  const auto streamer = On<itk::StreamingImageFilter<Image, Image>>(filter->GetOutput());
  streamer->SetNumberOfStreamDivisions(5);
  return OutputOf(streamer);
}

template <typename TPointer>
Numbers
StatisticsOf(const TPointer & filter)
{
  filter->Update();
  return { filter->GetMinimum(), filter->GetMaximum(),  filter->GetSum(),  filter->GetSumOfSquares(),
           filter->GetMean(),    filter->GetVariance(), filter->GetSigma() };
}

template <typename THistogram>
void
ExpectSameBins(const THistogram * ours, const THistogram * twin)
{
  ASSERT_EQ(ours->GetMins(), twin->GetMins());
  EXPECT_EQ(ours->GetMaxs(), twin->GetMaxs());
  for (unsigned int bin = 0; bin < twin->Size(); ++bin)
  {
    EXPECT_EQ(ours->GetFrequency(bin), twin->GetFrequency(bin)) << bin;
  }
}

SUITE_ON_EACH_EXECUTOR(Intensity);

TEST_P(Intensity, StatisticsAreItksToRoundingAndTheSameBitsWhenStreamed)
{
  for (std::uint64_t seed = 0; seed < 6; ++seed)
  {
    const auto    image = RandomImage<Floats>(seed);
    const Numbers found = StatisticsOf(On<Stats>(image));
    const Numbers expected = StatisticsOf(On<Stats::Twin>(image));
    for (std::size_t i = 0; i < found.size(); ++i)
    {
      EXPECT_NEAR(found[i], expected[i], 1e-12 * std::abs(expected[i])) << i;
    }
    const auto reader = On<Reader<Floats>>(image);
    const auto streamed = On<Stats>(reader->GetOutput());
    streamed->SetNumberOfStreamDivisions(4);
    EXPECT_TRUE(Same(StatisticsOf(streamed), found));
    EXPECT_EQ(reader->runs, 4);
  }
  EXPECT_TRUE(Same(StatisticsOf(On<Stats>(Row<Floats>({ NaN, 2, 4, 6 }))), { 2, 6, 12, 56, 4, 4, 2 }));
  EXPECT_TRUE(Refuses(On<Stats>(Row<Floats>({})), { "empty" }));
}

template <typename TInput, typename TOutput>
void
CompareLinearFilters(std::uint64_t seed)
{
  using In = typename TInput::PixelType;
  using Out = typename TOutput::PixelType;
  std::mt19937_64 random(seed);
  const auto      image = RandomImage<TInput>(seed);
  const auto      low = static_cast<Out>(random() % 100);
  const auto      high = static_cast<Out>(100 + random() % 156);
  const auto [ours, twin] = Compared<itk::CudaRescaleIntensityImageFilter<TInput, TOutput>>([&](auto & filter) {
    filter.SetInput(image);
    if (seed > 0)
    {
      filter.SetOutputMinimum(low);
      filter.SetOutputMaximum(high);
    }
  });
  EXPECT_EQ(ours->GetScale(), twin->GetScale());
  EXPECT_EQ(ours->GetShift(), twin->GetShift());
  EXPECT_EQ(ours->GetInputMinimum(), twin->GetInputMinimum());
  EXPECT_EQ(ours->GetInputMaximum(), twin->GetInputMaximum());

  const std::pair<In, In> window =
    std::minmax(image->GetBufferPointer()[random() % 999], image->GetBufferPointer()[random() % 999]);
  Compared<itk::CudaIntensityWindowingImageFilter<TInput, TOutput>>([&](auto & filter) {
    filter.SetInput(image);
    filter.SetWindowMinimum(window.first);
    filter.SetWindowMaximum(window.second);
    filter.SetOutputMinimum(seed % 2 == 0 ? low : high);
    filter.SetOutputMaximum(seed % 2 == 0 ? high : low);
  });
  Compared<itk::CudaCastImageFilter<TInput, TOutput>>([&](auto & filter) { filter.SetInput(image); });
}

TEST_P(Intensity, RescalingWindowingAndCastingAreItksBitForBit)
{
  for (std::uint64_t seed = 0; seed < 12; ++seed)
  {
    SCOPED_TRACE(seed);
    CompareLinearFilters<Floats, Bytes>(seed);
    CompareLinearFilters<Shorts, Floats>(seed);
  }
  for (const Numbers & values : { Numbers{ 0, 0 }, Numbers{ 7, 7 }, Numbers{ -3, NaN, 9 } })
  {
    Compared<Rescaler>([&](auto & filter) { filter.SetInput(Row<Floats>(values)); });
  }
}

TEST_P(Intensity, RescalingUsesTheWholeImagesRangeForAnyPiece)
{
  const auto image = Scan();
  for (const unsigned int divisions : { 1, 4 })
  {
    const auto reader = On<Reader<Floats>>(image);
    const auto rescaler = On<Rescaler>(reader->GetOutput());
    rescaler->SetNumberOfStreamDivisions(divisions);
    EXPECT_TRUE(Same(StreamedOutputOf(rescaler), OutputOf(On<Rescaler::Twin>(image))));
    EXPECT_EQ(reader->runs, divisions == 1 ? 1 : 9);
  }
}

TEST_P(Intensity, RescalingInPlaceWritesTheInputsOwnBuffer)
{
  std::vector<float> mine{ 1, 2, 5 };
  const auto         image = Row<Floats>({ 0, 0, 0 });
  image->GetPixelContainer()->SetImportPointer(mine.data(), mine.size());
  const auto rescaler = On<itk::CudaRescaleIntensityImageFilter<Floats>>(image);
  rescaler->SetOutputMinimum(0);
  rescaler->SetOutputMaximum(1);
  rescaler->InPlaceOn();
  rescaler->Update();
  EXPECT_EQ(mine, (std::vector<float>{ 0, 0.25, 1 }));
}

TEST_P(Intensity, RescalingIsRightWhereItkIsNot)
{
  EXPECT_TRUE(
    Same(OutputOf(On<Rescaler>(Row<Floats>({ -Inf, 1, 2, 4, Inf }))), Of(PixelType::UInt8, { 0, 0, 85, 255, 255 })));
  EXPECT_TRUE(Same(OutputOf(On<Rescaler>(Row<Floats>({ 0, 0x1p-40, 0x3p-40 }))), Of(PixelType::UInt8, { 0, 85, 255 })));
  const auto backwards = On<Rescaler>(Scan());
  backwards->SetOutputMinimum(9);
  backwards->SetOutputMaximum(3);
  EXPECT_TRUE(Refuses(backwards, { "OutputMinimum, 9", "OutputMaximum, 3" }));
  EXPECT_TRUE(
    Refuses(On<itk::CudaRescaleIntensityImageFilter<Floats, itk::Image<double, 3>>>(Scan()), { "set OutputMinimum" }));
}

TEST_P(Intensity, MaskingHonoursEverySetterAndStreams)
{
  const auto image = RandomImage<Floats>(1);
  const auto mask = MakeImage<Bytes>(RandomMask(PixelType::UInt8, Extents.CalculateProductOfElements()), Extents);
  for (const int value : { 0, 7, 8 })
  {
    const auto setUp = [&](auto & filter) {
      filter.SetInput(image);
      filter.SetMaskImage(mask);
      filter.SetMaskingValue(value);
      filter.SetOutsideValue(-1.5F * static_cast<float>(value));
    };
    const auto [ours, twin] = Compared<Masker>(setUp);
    const auto streamed = Masker::New();
    setUp(*streamed);
    EXPECT_TRUE(Same(StreamedOutputOf(streamed), OutputOf(twin)));
  }
  Compared<itk::CudaMaskImageFilter<Shorts, Floats, Floats>>([](auto & filter) {
    filter.SetInput(Row<Shorts>({ -1, 2, 3, 4 }));
    filter.SetMaskImage(Row<Floats>({ 0.25, 0, NaN, -0.0 }));
  });
  Compared<Masker>([&](auto & filter) { filter.SetConstant1(5), filter.SetMaskImage(mask); });
  Compared<Masker>([&](auto & filter) { filter.SetInput(image), filter.SetConstant2(1); });
  Compared<Masker>(
    [&](auto & filter) { filter.SetInput(RandomImage<Floats>(1)), filter.SetMaskImage(mask), filter.InPlaceOn(); });

  const auto tooSmall = On<Masker>(Scan());
  tooSmall->SetMaskImage(mask);
  EXPECT_TRUE(Refuses(tooSmall, { "mask", "[23, 19, 11]", "[37, 29, 24]" }));
}

template <typename TImage>
void
CompareMatching(const typename TImage::Pointer & source, const typename TImage::Pointer & reference, std::uint64_t seed)
{
  using Filter = itk::CudaHistogramMatchingImageFilter<TImage, TImage>;
  const auto setUp = [&](auto & filter) {
    filter.SetSourceImage(source);
    filter.SetNumberOfHistogramLevels(std::array{ 256, 1, 37, 1024, 2 }.at(seed % 5));
    filter.SetNumberOfMatchPoints(std::array{ 1, 7, 0, 100 }.at(seed % 4));
    filter.SetThresholdAtMeanIntensity(seed % 7 < 4);
  };
  const auto pair = Compared<Filter>([&](auto & filter) { setUp(filter), filter.SetReferenceImage(reference); });
  ExpectSameBins(pair.first->GetSourceHistogram(), pair.second->GetSourceHistogram());
  ExpectSameBins(pair.first->GetReferenceHistogram(), pair.second->GetReferenceHistogram());
  ExpectSameBins(pair.first->GetOutputHistogram(), pair.second->GetOutputHistogram());
  Compared<Filter>([&](auto & filter) {
    setUp(filter);
    filter.SetReferenceHistogram(pair.second->GetReferenceHistogram());
    filter.GenerateReferenceHistogramFromImageOff();
  });
}

TEST_P(Intensity, MatchingGivesItksPixelsAndHistograms)
{
  constexpr Floats::SizeType other{ { 17, 13, 9 } };
  using Integers = itk::Image<std::int32_t, 3>;
  for (std::uint64_t seed = 0; seed < 14; ++seed)
  {
    SCOPED_TRACE(seed);
    CompareMatching<Floats>(RandomImage<Floats>(seed), RandomImage<Floats>(seed + 100, other), seed);
    CompareMatching<Bytes>(RandomImage<Bytes>(seed), RandomImage<Bytes>(seed + 100, other), seed);
    CompareMatching<Integers>(RandomImage<Integers>(seed), Row<Integers>({ -9, -8, -8, -7, -3, -3, -2 }), seed);
    CompareMatching<Floats>(Row<Floats>({ 16e6, 16e6 + 1, 16e6 + 4, 16e6 + 4, 16e6 + 9 }), Row<Floats>({ 3, 3 }), seed);
    CompareMatching<Floats>(Row<Floats>({ 3, 3 }), Scan(1, other), seed);
  }
}

TEST_P(Intensity, MatchingStreamsBothImages)
{
  const auto source = On<Reader<Floats>>(Scan(1));
  const auto reference = On<Reader<Floats>>(Scan(2, Extents));
  const auto ours = On<Matcher>(source->GetOutput());
  const auto twin = On<Matcher::Twin>(Scan(1));
  ours->SetReferenceImage(reference->GetOutput());
  twin->SetReferenceImage(Scan(2, Extents));
  ours->SetNumberOfStreamDivisions(4);
  EXPECT_TRUE(Same(StreamedOutputOf(ours), OutputOf(twin)));
  EXPECT_EQ(reference->runs, 8);
  EXPECT_EQ(source->runs, 13);
}

TEST_P(Intensity, MatchingSkipsWhatIsNotFiniteAndNamesWhatItRefuses)
{
  const auto matcher = [](const Numbers & source, const Numbers & reference) {
    auto filter = On<Matcher>(Row<Floats>(source));
    filter->SetReferenceImage(Row<Floats>(reference));
    return filter;
  };
  EXPECT_TRUE(Same(OutputOf(matcher({ -Inf, 0, NaN, 4, Inf }, { 10, NaN, 30 })),
                   Of(PixelType::Float32, { 10, 10, NaN, 30, 30 })));
  EXPECT_TRUE(Refuses(matcher({ NaN }, { 1 }), { "source", "finite" }));
  EXPECT_TRUE(Refuses(matcher({ 1 }, { Inf }), { "reference", "finite" }));
  EXPECT_TRUE(Refuses(matcher({ 1 }, {}), { "reference", "empty" }));
  const auto noBins = matcher({ 1 }, { 1 });
  noBins->SetNumberOfHistogramLevels(0);
  EXPECT_TRUE(Refuses(noBins, { "NumberOfHistogramLevels" }));
}

TEST_P(Intensity, ItksCompositeFiltersRunOnResidentImages)
{
  using Resident = itk::CudaResidentImage<float, 3>;
  const auto smoothed = Updated(On<itk::SmoothingRecursiveGaussianImageFilter<Resident>>(Resident::FromImage(Scan())));
  EXPECT_TRUE(Same(PixelsOf(smoothed->GetOutput()->ToImage()),
                   OutputOf(On<itk::SmoothingRecursiveGaussianImageFilter<Floats>>(Scan()))));
}

} // namespace

} // namespace cudaintensity::test
