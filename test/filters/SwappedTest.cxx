// A filter that a factory swapped in returns wherever its twin does, and with the twin's result where ours has none.

#include "Images.h"
#include "SimulatedDevice.h"

#include "itkCudaIntensityFactory.h"

namespace cudaintensity::test
{
namespace
{

using MultiOtsuTwin = itk::OtsuMultipleThresholdsImageFilter<Floats, Bytes>;

/** What `run` returns while ITK's `New()` gives our filters. */
template <typename TRun>
auto
WhileSwapped(const TRun & run)
{
  itk::CudaIntensityFactory::RegisterOneFactory();
  const std::shared_ptr<void> undo(nullptr, [](void *) { itk::CudaIntensityFactory::UnRegisterFactories(); });
  return run();
}

/** Whether `run` returns the same with our filters as with ITK's. */
template <typename TRun>
testing::AssertionResult
IsAsInItk(const TRun & run)
{
  return Same(WhileSwapped(run), run());
}

Floats::Pointer
AllNaN()
{
  return Row<Floats>(Numbers(50, NAN));
}

SUITE_ON_EACH_EXECUTOR(Swapped);
SUITE_ON(SwappedOnFaults, Executor::Simulated);

TEST_P(Swapped, EqualBoundsWorkInTheNamedFilterToo)
{
  for (const auto & image : { Row<Floats>({ 0, 0, 0 }), Row<Floats>({ -1, 0, 0, 2 }) })
  {
    ExpectSameHistogram(WithBins(On<ToHistogram>(image), 8, Range{ 0, 0 }),
                        WithBins(On<ToHistogram::Twin>(image), 8, Range{ 0, 0 }));
  }
}

TEST_P(Swapped, AHistogramWithOddSettingsIsItks)
{
  const auto count = [](std::optional<Range> range, double marginalScale) {
    const auto filter = WithBins(On<ToHistogram::Twin>(Scan()), 8, range);
    filter->SetMarginalScale(marginalScale);
    filter->SetNumberOfWorkUnits(1); // With such edges, ITK's counts depend on the order in which its threads end.
    return CountsOf(filter);
  };
  for (const Range range : { Range{ 0, 0 }, { 500, 5 }, { 0, HUGE_VAL } })
  {
    EXPECT_TRUE(IsAsInItk([&] { return count(range, 100); }));
  }
  EXPECT_TRUE(IsAsInItk([&] { return count({}, -1); }));
}

TEST_P(Swapped, AnImageOfNaNGetsItksResults)
{
  EXPECT_TRUE(IsAsInItk([] { return OutputOf(On<MultiOtsuTwin>(AllNaN())); }));
  EXPECT_TRUE(IsAsInItk([] { return CountsOf(WithBins(On<ToHistogram::Twin>(AllNaN()), 8)); }));

  // ITK's own refusal stays.
  EXPECT_TRUE(Refuses(WhileSwapped([] { return On<Otsu::Twin>(AllNaN()); }), { "Lower threshold" }));
}

TEST_P(Swapped, AMethodThatFailsWithoutTheNaNGetsItksOwnHistogram)
{
  using Intermodes = itk::IntermodesThresholdImageFilter<Floats, Bytes>;
  EXPECT_TRUE(IsAsInItk([] { return OutputOf(On<Intermodes>(Row<Floats>({ NAN, NAN, 39, 89, 91, 57, 56, 71 }))); }));
}

TEST_P(Swapped, AnInputThatWasHandedOverOnTheGpuStillReachesTheTwin)
{
  const auto run = [] {
    const auto log = On<LogFilter::Twin>(Row<Floats>(Numbers(50, -1)));
    const auto otsu = On<MultiOtsuTwin>(log->GetOutput());
    const auto last = On<itk::BinaryThresholdImageFilter<Bytes, Bytes>>(otsu->GetOutput());
    log->ReleaseDataFlagOn();
    otsu->ReleaseDataFlagOn();
    last->SetUpperThreshold(0);
    return OutputOf(last);
  };
  EXPECT_TRUE(IsAsInItk(run));
}

TEST_P(Swapped, ARefusalInPlaceOrAfterAReleasedChainStillReachesTheTwin)
{
  using Doubles = itk::Image<double, 3>;
  EXPECT_TRUE(IsAsInItk([] {
    const auto window = On<itk::IntensityWindowingImageFilter<Floats>>(Scan());
    window->InPlaceOn();
    window->SetWindowMaximum(NAN);
    return OutputOf(window);
  }));
  EXPECT_TRUE(IsAsInItk([] {
    const auto image = Row<Doubles>({ 1, 2, 4 });
    const auto cast = On<itk::CastImageFilter<Doubles, Doubles>>(image);
    image->ReleaseDataFlagOn(); // So the cast cannot run again.
    cast->ReleaseDataFlagOn();
    return OutputOf(On<itk::RescaleIntensityImageFilter<Doubles>>(cast->GetOutput()));
  }));
}

TEST_P(Swapped, TheTwinOfAStreamedFilterGetsTheWholeOfItsInputs)
{
  using Matcher = itk::HistogramMatchingImageFilter<Floats, Floats>;
  const auto nothing = MakeImage<Floats>(Repeated(PixelType::Float32, NaN, 8), { { 2, 2, 2 } }); // Ours refuses it.
  const auto source = On<Reader<Floats>>(nothing);
  const auto reference = On<Reader<Floats>>(Scan());
  const auto ours = WhileSwapped([&] { return On<Matcher>(source->GetOutput()); });
  const auto twin = On<Matcher>(nothing);
  ours->SetReferenceImage(reference->GetOutput());
  twin->SetReferenceImage(Scan());
  dynamic_cast<itk::CudaTwoStepFilterBase &>(*ours).SetNumberOfStreamDivisions(2);
  EXPECT_TRUE(Same(OutputOf(ours), OutputOf(twin)));
  EXPECT_EQ(ours->GetReferenceHistogram()->GetTotalFrequency(), twin->GetReferenceHistogram()->GetTotalFrequency());
}

TEST_P(Swapped, AnEmptyImageHasItksExtrema)
{
  EXPECT_TRUE(IsAsInItk([] { return ExtremaOf(On<MinMax::Twin>(Row<Floats>({}))); }));
}

TEST_P(Swapped, WhatWouldCrashTheTwinStillThrows)
{
  const auto otsu = WhileSwapped([] { return On<Otsu::Twin>(Scan()); });
  otsu->SetNumberOfHistogramBins(0);
  EXPECT_TRUE(Refuses(otsu, { "NumberOfHistogramBins" }));
  EXPECT_TRUE(Refuses(WhileSwapped([] { return WithBins(On<ToHistogram::Twin>(Scan()), 0); }), { "HistogramSize" }));

  const auto unallocated = Floats::New();
  unallocated->SetRegions(itk::MakeSize(4, 4, 4));
  EXPECT_TRUE(Refuses(WhileSwapped([&] { return On<MinMax::Twin>(unallocated); }), { "Allocate" }));
}

TEST_P(Swapped, EachRegionSeesPixelsThatWereEditedWithNoModified)
{
  const auto run = [] {
    const auto image = Scan();
    const auto otsu = On<Otsu::Twin>(image);
    Numbers    thresholds;
    for (const itk::IndexValueType slice : { 0, 1 })
    {
      otsu->UpdateOutputInformation();
      otsu->GetOutput()->SetRequestedRegion({ { { -2, -2, slice } }, { { 37, 29, 1 } } });
      thresholds.push_back(Updated(otsu)->GetThreshold());
      std::for_each_n(
        image->GetBufferPointer(), image->GetPixelContainer()->Size(), [](float & pixel) { pixel += 1000; });
    }
    return thresholds;
  };
  EXPECT_TRUE(IsAsInItk(run));
  EXPECT_GT(run()[1], run()[0] + 900);
}

TEST_P(SwappedOnFaults, AFaultOfTheGpuUnderAutoLeavesTheWorkToTheTwin)
{
  const auto image = Scan(1, { { 128, 128, 128 } });
  const auto otsu = WhileSwapped([&] { return On<Otsu::Twin>(image); });
  auto &     ours = dynamic_cast<itk::CudaFilterBase &>(*otsu);
  Simulator().FailAfter(1);
  EXPECT_TRUE(Refuses(otsu, { "simulated fault" }));
  ours.SetExecution(Execution::Auto);
  Simulator().FailAfter(1);
  EXPECT_TRUE(Same(OutputOf(otsu), OutputOf(On<Otsu::Twin>(image))));
  EXPECT_EQ(ours.GetLastExecution(), Execution::Host);

  const auto log = WhileSwapped([&] { return On<LogFilter::Twin>(image); });
  dynamic_cast<itk::CudaFilterBase &>(*log).SetExecution(Execution::Auto);
  Simulator().FailAfter(1);
  EXPECT_TRUE(Same(OutputOf(log), OutputOf(On<LogFilter::Twin>(image))));
}

} // namespace
} // namespace cudaintensity::test
