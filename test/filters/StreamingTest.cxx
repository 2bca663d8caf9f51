// Pieces, requests, progress and abort.

#include "Images.h"

#include "itkImageFileReader.h"
#include "itkImageFileWriter.h"
#include "itkMetaImageIO.h"
#include "itkPipelineMonitorImageFilter.h"
#include "itkStreamingImageFilter.h"

#include <filesystem>

namespace cudaintensity::test
{
namespace
{

/** An image behind a streaming reader, and the requests that reach it. */
template <typename TImage>
struct Monitored
{
  explicit Monitored(const itk::SmartPointer<TImage> & image)
    : reader(On<Reader<TImage>>(image))
    , monitor(On<itk::PipelineMonitorImageFilter<TImage>>(reader->GetOutput()))
  {
    monitor->ClearPipelineOnGenerateOutputInformationOff();
  }

  [[nodiscard]] TImage *
  Output() const
  {
    return monitor->GetOutput();
  }

  /** The depth of each region that was read. */
  [[nodiscard]] std::vector<std::size_t>
  Depths() const
  {
    std::vector<std::size_t> depths;
    for (const Region & region : monitor->GetUpdatedBufferedRegions())
    {
      depths.push_back(region.GetSize(2));
    }
    return depths;
  }

  typename Reader<TImage>::Pointer                          reader;
  typename itk::PipelineMonitorImageFilter<TImage>::Pointer monitor;
};

using Depths = std::vector<std::size_t>;

template <typename TImage>
auto
InPieces(TImage * image, unsigned int pieces)
{
  auto streamer = On<itk::StreamingImageFilter<TImage, TImage>>(image);
  streamer->SetNumberOfStreamDivisions(pieces);
  return streamer;
}

template <typename TFilter, typename TImage>
typename TFilter::Pointer
Divided(const Monitored<TImage> & source, unsigned int divisions)
{
  auto filter = On<TFilter>(source.Output());
  filter->SetNumberOfStreamDivisions(divisions);
  return filter;
}

SUITE_ON_EACH_EXECUTOR(Streaming);

TEST_P(Streaming, LogReadsJustThePiecesAskedOfIt)
{
  const Monitored source(Scan());
  const auto      log = On<LogFilter>(source.Output());
  EXPECT_TRUE(Same(OutputOf(InPieces(log->GetOutput(), 4)), HostLog(PixelsOf(Scan()))));
  EXPECT_EQ(source.Depths(), Depths(4, 6));
}

TEST_P(Streaming, MinimumMaximumReadsEachPieceOnce)
{
  const Monitored source(Scan());
  EXPECT_TRUE(Same(ExtremaOf(Divided<MinMax>(source, 3)), ExtremaOf(On<MinMax::Twin>(Scan()))));
  EXPECT_EQ(source.Depths(), Depths(3, 8));
}

TEST_P(Streaming, AHistogramTakesTwoPassesForAnAutomaticRangeAndOneForAGivenRange)
{
  for (const std::optional<Range> range : { std::optional<Range>(), std::optional(Range{ 3, 700 }) })
  {
    const Monitored source(Scan());
    ExpectSameHistogram(WithBins(Divided<ToHistogram>(source, 4), 50, range),
                        WithBins(On<ToHistogram::Twin>(Scan()), 50, range));
    EXPECT_EQ(source.Depths(), Depths(range ? 4 : 8, 6));
  }
}

TEST_P(Streaming, NarrowPixelsNeedOnePassEvenForAnAutomaticRange)
{
  using Filter = itk::CudaImageToHistogramFilter<Bytes>;
  const auto      image = MakeImage<Bytes>(Random(PixelType::UInt8, 240, Spread::ScanLike), { { 5, 2, 24 } });
  const Monitored source(image);
  ExpectSameHistogram(WithBins(Divided<Filter>(source, 4), 9), WithBins(On<Filter::Twin>(image), 9));
  EXPECT_EQ(source.Depths(), Depths(4, 6));
}

TEST_P(Streaming, OtsuWithOneDivisionReadsTheWholeInputOnceAsItkDoes)
{
  const Monitored source(Scan());
  const auto      otsu = On<Otsu>(source.Output());
  EXPECT_TRUE(Same(OutputOf(InPieces(otsu->GetOutput(), 4)), ItkOtsu(PixelsOf(Scan()))));
  EXPECT_EQ(source.Depths(), Depths{ 24 });
}

TEST_P(Streaming, OtsuWithDivisionsNeverReadsTheWholeInputAndChoosesOnce)
{
  for (const unsigned int pulled : { 1, 2, 4 })
  {
    const Monitored source(Scan());
    const auto      otsu = Divided<Otsu>(source, 4);
    EXPECT_TRUE(Same(OutputOf(InPieces(otsu->GetOutput(), pulled)), ItkOtsu(PixelsOf(Scan()))));
    EXPECT_EQ(source.Depths(), Depths(12, 6)) << "extrema, counts and output, pulled in " << pulled;
  }
}

TEST_P(Streaming, AMaskIsStreamedWithItsImage)
{
  const auto mask =
    MakeImage<Bytes>(RandomMask(PixelType::UInt8, PixelsOf(Scan()).Count()), Scan()->GetBufferedRegion().GetSize());
  const Monitored source(Scan());
  const Monitored maskSource(mask);
  const auto      ours = Divided<Otsu>(source, 3);
  const auto      twin = On<Otsu::Twin>(Scan());
  ours->SetMaskImage(maskSource.Output());
  twin->SetMaskImage(mask);
  EXPECT_TRUE(Same(OutputOf(InPieces(ours->GetOutput(), 3)), OutputOf(twin)));
  EXPECT_EQ(maskSource.Depths(), Depths(9, 8));
}

TEST_P(Streaming, MultiOtsuGivesItksLabelsForAnyDivisions)
{
  using Filter = itk::CudaOtsuMultipleThresholdsImageFilter<Floats, Bytes>;
  const auto twin = On<Filter::Twin>(Scan());
  twin->SetNumberOfThresholds(2);
  for (const unsigned int divisions : { 2, 7, 100 })
  {
    const Monitored source(Scan());
    const auto      ours = Divided<Filter>(source, divisions);
    ours->SetNumberOfThresholds(2);
    EXPECT_TRUE(Same(OutputOf(InPieces(ours->GetOutput(), 5)), OutputOf(twin)));
  }
}

TEST_P(Streaming, RegionsUpdatedOneByOneShareAThresholdUntilSomethingChanges)
{
  const auto      image = Scan();
  const Monitored source(image);
  const auto      otsu = Divided<Otsu>(source, 4);
  const auto      runsForSlice = [&](int slice) {
    const int before = source.reader->runs;
    otsu->GetOutput()->SetRequestedRegion(Region({ { -2, -2, slice } }, { { 37, 29, 1 } }));
    otsu->Update();
    return source.reader->runs - before;
  };
  EXPECT_EQ(runsForSlice(0), 9);
  EXPECT_EQ(runsForSlice(1), 1);
  EXPECT_EQ(runsForSlice(2), 1);
  image->GetBufferPointer()[5] = 1e5;
  image->Modified();
  EXPECT_EQ(runsForSlice(3), 9);
  EXPECT_EQ(otsu->GetThreshold(), Updated(On<Otsu::Twin>(image))->GetThreshold());
  otsu->SetNumberOfHistogramBins(17);
  EXPECT_EQ(runsForSlice(4), 9);
}

TEST_P(Streaming, AFileGoesThroughLogAndOtsuToAFile)
{
  const std::filesystem::path folder = testing::TempDir() + "streaming" + std::to_string(getpid());
  std::filesystem::create_directories(folder);
  const auto write = [&](auto * image, const char * name, unsigned int pieces) {
    const auto writer = On<itk::ImageFileWriter<std::decay_t<decltype(*image)>>>(image);
    writer->SetImageIO(itk::MetaImageIO::New());
    writer->SetFileName(folder / name);
    writer->SetNumberOfStreamDivisions(pieces);
    writer->Update();
  };
  const auto read = [&](auto reader, const char * name) {
    reader->SetImageIO(itk::MetaImageIO::New());
    reader->SetFileName(folder / name);
    return reader;
  };
  write(Scan().GetPointer(), "in.mha", 1);
  const auto reader = read(itk::ImageFileReader<Floats>::New(), "in.mha");
  const auto log = On<LogFilter>(reader->GetOutput());
  const auto otsu = On<Otsu>(log->GetOutput());
  log->ReleaseDataFlagOn();
  otsu->SetNumberOfStreamDivisions(4);
  write(otsu->GetOutput(), "out.mha", 6);
  EXPECT_LE(reader->GetOutput()->GetBufferedRegion().GetSize(2), 6U);
  EXPECT_TRUE(Same(OutputOf(read(itk::ImageFileReader<Bytes>::New(), "out.mha")), ItkOtsu(HostLog(PixelsOf(Scan())))));
  std::filesystem::remove_all(folder);
}

TEST_P(Streaming, ProgressRisesThroughEveryPassToOne)
{
  const Monitored    source(Scan());
  const auto         otsu = Divided<Otsu>(source, 4);
  std::vector<float> progress;
  otsu->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject &) { progress.push_back(otsu->GetProgress()); });
  otsu->Update();
  EXPECT_GE(progress.size(), 12U);
  EXPECT_TRUE(std::is_sorted(progress.begin(), progress.end()));
  EXPECT_EQ(progress.back(), 1);
}

/** Aborts `filter` once its progress passes `at`, and leaves it ready to run again. */
void
ExpectAbort(itk::ProcessObject * filter, float at)
{
  bool aborted = false;
  filter->AddObserver(itk::AbortEvent(), [&](const itk::EventObject &) { aborted = true; });
  filter->AddObserver(itk::ProgressEvent(),
                      [=](const itk::EventObject &) { filter->SetAbortGenerateData(filter->GetProgress() > at); });
  EXPECT_TRUE(Throws<itk::ProcessAborted>([filter] { filter->Update(); })) << "at " << at;
  EXPECT_TRUE(aborted);
  filter->RemoveAllObservers();
}

TEST_P(Streaming, AnyPassCanBeAbortedAndTheNextUpdateIsRight)
{
  for (const float at : { 0.1F, 0.55F, 0.8F })
  {
    const Monitored source(Scan());
    const auto      otsu = Divided<Otsu>(source, 4);
    ExpectAbort(otsu, at);
    EXPECT_TRUE(Same(OutputOf(otsu), ItkOtsu(PixelsOf(Scan()))));
    const auto histogram = Divided<ToHistogram>(source, 4);
    ExpectAbort(histogram, at);
    ExpectSameHistogram(histogram, On<ToHistogram::Twin>(Scan()));
    const auto minMax = Divided<MinMax>(source, 4);
    ExpectAbort(minMax, at);
    EXPECT_TRUE(Same(ExtremaOf(minMax), ExtremaOf(On<MinMax::Twin>(Scan()))));
  }
}

TEST_P(Streaming, AnAbortedInPlaceLogGivesUpItsOverwrittenInput)
{
  const Monitored source(Scan());
  const auto      log = On<LogFilter>(source.reader->GetOutput());
  log->InPlaceOn();
  ExpectAbort(log, 0);
  EXPECT_TRUE(Same(OutputOf(log), HostLog(PixelsOf(Scan()))));
}

TEST_P(Streaming, AnUpstreamFailureInAnyPieceIsFollowedByARightUpdate)
{
  for (int failingRun = 1; failingRun <= 12; ++failingRun)
  {
    const Monitored source(Scan());
    source.reader->failingRun = failingRun;
    const auto otsu = Divided<Otsu>(source, 4);
    EXPECT_TRUE(Refuses(otsu, { "disk" }));
    EXPECT_TRUE(Same(OutputOf(otsu), ItkOtsu(PixelsOf(Scan())))) << failingRun;

    const auto reader = On<Reader<Floats>>(Scan());
    const auto histogram = On<ToHistogram>(reader->GetOutput());
    reader->failingRun = 1 + failingRun % 8;
    reader->ReleaseDataFlagOn();
    histogram->SetNumberOfStreamDivisions(4);
    EXPECT_TRUE(Refuses(histogram, { "disk" }));
    EXPECT_TRUE(reader->GetReleaseDataFlag());
    ExpectSameHistogram(histogram, On<ToHistogram::Twin>(Scan()));
  }
}

TEST_P(Streaming, AGraftedBufferIsStillTheOutputAfterAFailure)
{
  const auto reader = On<Reader<Floats>>(Scan());
  const auto log = On<LogFilter>(reader->GetOutput());
  const auto mine = Scan(2);
  reader->failingRun = 1;
  log->GraftOutput(mine);
  EXPECT_TRUE(Refuses(log, { "disk" }));
  log->Update();
  EXPECT_TRUE(Same(PixelsOf(mine), HostLog(PixelsOf(Scan()))));
}

TEST_P(Streaming, AFailureInTheFirstPieceOfALaterUpdateLeavesNoPieceThatLooksCurrent)
{
  const auto reader = On<Reader<Floats>>(Scan());
  const auto histogram = On<ToHistogram>(reader->GetOutput());
  histogram->SetNumberOfStreamDivisions(4);
  histogram->Update();
  reader->failingRun = reader->runs + 1;
  EXPECT_TRUE(Refuses(histogram, { "disk" }));
  ExpectSameHistogram(histogram, On<ToHistogram::Twin>(Scan()));
}

} // namespace
} // namespace cudaintensity::test
