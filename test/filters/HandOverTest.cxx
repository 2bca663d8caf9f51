// Adjacent filters share a device buffer, and no way of touching the image between them meets a stale pixel.

#include "Images.h"

#include "itkAbsImageFilter.h"
#include "itkChangeInformationImageFilter.h"
#include "itkImageRegionIterator.h"

namespace cudaintensity::test
{
namespace
{

constexpr Floats::IndexType Somewhere{ { 3, 4, 5 } };

/** An edit that moves Otsu's threshold, so that missing it shows. */
void
Spike(Floats * image)
{
  image->SetPixel(Somewhere, 500);
}

Samples
SpikedLog()
{
  const auto log = Updated(On<LogFilter>(Scan()));
  Spike(log->GetOutput());
  return PixelsOf(log->GetOutput());
}

struct Chain
{
  Floats::Pointer    image = Scan();
  Samples            logs = HostLog(PixelsOf(image));
  LogFilter::Pointer log = On<LogFilter>(image);
  Otsu::Pointer      otsu = On<Otsu>(log->GetOutput());
};

SUITE_ON_EACH_DEVICE(HandOver);

TEST_P(HandOver, LogThenOtsuUploadsOnceAndLeavesBothImagesOnTheHost)
{
  const Chain chain;
  EXPECT_TRUE(Same(OutputOf(chain.otsu), ItkOtsu(chain.logs)));
  EXPECT_EQ(TransfersSoFar(), Transfers(1, 2));
  EXPECT_TRUE(Same(PixelsOf(chain.log->GetOutput()), chain.logs));
}

TEST_P(HandOver, AnImageThatWillBeReleasedIsNeverDownloaded)
{
  const Chain chain;
  chain.log->ReleaseDataFlagOn();
  EXPECT_TRUE(Same(OutputOf(chain.otsu), ItkOtsu(chain.logs)));
  EXPECT_EQ(TransfersSoFar(), Transfers(1, 1));
  EXPECT_TRUE(chain.log->GetOutput()->GetDataReleased());
  EXPECT_TRUE(Same(OutputOf(chain.log), chain.logs));
}

TEST_P(HandOver, ALongChainIntoASinkDownloadsNothing)
{
  const Chain chain;
  const auto  second = On<LogFilter>(chain.log->GetOutput());
  chain.log->ReleaseDataFlagOn();
  second->ReleaseDataFlagOn();
  second->InPlaceOn();
  const Extrema expected = ReferenceExtrema(HostLog(chain.logs), Infinities::Keep)[0];
  EXPECT_TRUE(Same(ExtremaOf(On<MinMax>(second->GetOutput())), { expected.minimum, expected.maximum }));
  EXPECT_EQ(TransfersSoFar(), Transfers(1, 0));
}

TEST_P(HandOver, AnInPlaceConsumerGetsABufferOfItsOwnWhenTheInputHasNone)
{
  const Chain chain;
  const auto  second = On<LogFilter>(chain.log->GetOutput());
  second->InPlaceOn();
  for (const bool release : { true, false })
  {
    chain.log->SetReleaseDataFlag(release);
    chain.log->Modified();
    EXPECT_TRUE(Same(OutputOf(second), HostLog(chain.logs)));
  }
}

TEST_P(HandOver, EachStreamedPieceIsHandedOver)
{
  const Chain chain;
  chain.log->ReleaseDataFlagOn();
  chain.otsu->SetNumberOfStreamDivisions(4);
  EXPECT_TRUE(Same(OutputOf(chain.otsu), ItkOtsu(chain.logs)));
  EXPECT_EQ(TransfersSoFar(), Transfers(12, 4));
}

TEST_P(HandOver, EditsBetweenUpdatesAreSeen)
{
  const std::vector<std::function<void(Floats *)>> edits{
    Spike,
    [](Floats * image) { image->GetPixel(Somewhere) = 700; },
    [](Floats * image) { image->FillBuffer(3); },
    [](Floats * image) { itk::ImageRegionIterator<Floats>(image, image->GetBufferedRegion()).Set(900); }
  };
  for (const auto & edit : edits)
  {
    const Chain chain;
    chain.otsu->Update();
    edit(chain.log->GetOutput());
    chain.otsu->Modified();
    EXPECT_TRUE(Same(OutputOf(chain.otsu), ItkOtsu(PixelsOf(chain.log->GetOutput()))));
    EXPECT_FALSE(Same(PixelsOf(chain.otsu->GetOutput()), ItkOtsu(chain.logs)));
  }
}

TEST_P(HandOver, GraftedAndDisconnectedImagesHoldTheirCurrentPixels)
{
  const Chain chain;
  chain.otsu->Update();
  const Floats::Pointer disconnected = chain.log->GetOutput();
  const auto            grafted = Floats::New();
  grafted->Graft(disconnected);
  disconnected->DisconnectPipeline();
  Spike(grafted);
  EXPECT_TRUE(Same(OutputOf(On<Otsu>(disconnected)), ItkOtsu(SpikedLog())));
  EXPECT_TRUE(Same(OutputOf(On<Otsu>(grafted)), ItkOtsu(SpikedLog())));
}

TEST_P(HandOver, ABufferGraftedOntoTheProducerIsFilledEvenIfItIsToBeReleased)
{
  const Chain chain;
  const auto  mine = Scan(2);
  chain.log->GraftOutput(mine);
  chain.log->ReleaseDataFlagOn();
  chain.otsu->Update();
  EXPECT_TRUE(Same(PixelsOf(mine), chain.logs));
}

TEST_P(HandOver, CpuFiltersInBetweenSeeAndChangeRealPixels)
{
  const auto image = Row<Floats>({ 0.01, 0.02, 1, 1.1, 90, 100 });
  const auto log = On<LogFilter>(image);
  log->ReleaseDataFlagOn();
  const auto relabel = On<itk::ChangeInformationImageFilter<Floats>>(log->GetOutput());
  const auto magnitude = On<itk::AbsImageFilter<Floats, Floats>>(relabel->GetOutput());
  magnitude->InPlaceOn();
  EXPECT_TRUE(Same(OutputOf(On<Otsu>(magnitude->GetOutput())), Of(PixelType::UInt8, { 0, 0, 255, 255, 0, 0 })));
}

TEST_P(HandOver, ObserversThatEditPixelsAreSeen)
{
  for (int observed = 0; observed < 3; ++observed)
  {
    const Chain chain;
    Floats *    between = chain.log->GetOutput();
    const auto  edit = [between](const itk::EventObject &) {
      if (between->GetBufferPointer() != nullptr)
      {
        Spike(between);
      }
    };
    chain.log->ReleaseDataFlagOn();
    observed == 0   ? chain.log->AddObserver(itk::EndEvent(), edit)
    : observed == 1 ? chain.otsu->AddObserver(itk::StartEvent(), edit)
                    : between->AddObserver(itk::AnyEvent(), edit);
    EXPECT_TRUE(Same(OutputOf(chain.otsu), ItkOtsu(SpikedLog()))) << observed;
  }
}

class SpikingLog : public LogFilter
{
public:
  using Pointer = itk::SmartPointer<SpikingLog>;
  itkFactorylessNewMacro(SpikingLog);

private:
  void
  AfterThreadedGenerateData() override
  {
    Spike(this->GetOutput());
  }
};

class SpikingOtsu : public Otsu
{
public:
  using Pointer = itk::SmartPointer<SpikingOtsu>;
  itkFactorylessNewMacro(SpikingOtsu);

private:
  void
  GenerateData() override
  {
    Spike(const_cast<Floats *>(this->GetInput()));
    Otsu::GenerateData();
  }
};

TEST_P(HandOver, AUsersSubclassOnEitherSideWorksOnHostPixels)
{
  const auto producer = On<SpikingLog>(Scan());
  producer->ReleaseDataFlagOn();
  EXPECT_TRUE(Same(OutputOf(On<Otsu>(producer->GetOutput())), ItkOtsu(SpikedLog())));
  const Chain chain;
  chain.log->ReleaseDataFlagOn();
  EXPECT_TRUE(Same(OutputOf(On<SpikingOtsu>(chain.log->GetOutput())), ItkOtsu(SpikedLog())));
}

TEST_P(HandOver, TwoConsumersBothGetThePixels)
{
  for (const bool release : { false, true })
  {
    const Chain chain;
    chain.log->SetReleaseDataFlag(release);
    EXPECT_TRUE(Same(OutputOf(chain.otsu), ItkOtsu(chain.logs)));
    EXPECT_TRUE(Same(OutputOf(On<Otsu::Twin>(chain.log->GetOutput())), ItkOtsu(chain.logs)));
  }
}

TEST_P(HandOver, ABranchCanFeedTheMaskOrAThreshold)
{
  using Binary = itk::CudaBinaryThresholdImageFilter<Floats, Bytes>;
  for (const unsigned int divisions : { 1, 3 })
  {
    const Chain chain;
    const auto  logs = MakeImage<Floats>(chain.logs, chain.image->GetBufferedRegion().GetSize());
    const auto  itkMask = On<Otsu::Twin>(logs);
    const auto  twin = On<Otsu::Twin>(logs);
    const auto  mask = On<Otsu>(chain.log->GetOutput());
    twin->SetMaskImage(itkMask->GetOutput());
    chain.otsu->SetMaskImage(mask->GetOutput());
    chain.otsu->SetNumberOfStreamDivisions(divisions);
    chain.log->ReleaseDataFlagOn();
    EXPECT_TRUE(Same(OutputOf(chain.otsu), OutputOf(twin)));

    const auto minMax = On<MinMax>(chain.log->GetOutput());
    const auto brightest = On<Binary>(chain.log->GetOutput());
    const auto expected = On<Binary::Twin>(logs);
    brightest->SetLowerThresholdInput(minMax->GetMaximumOutput());
    expected->SetLowerThreshold(Updated(On<MinMax::Twin>(logs))->GetMaximum());
    EXPECT_TRUE(Same(OutputOf(brightest), OutputOf(expected)));
  }
}

TEST_P(HandOver, AConsumerThatFailsLeavesNoImageWithoutItsPixels)
{
  const Chain chain;
  chain.log->ReleaseDataFlagOn();
  chain.otsu->SetNumberOfHistogramBins(0);
  EXPECT_TRUE(Refuses(chain.otsu, { "NumberOfHistogramBins" }));
  EXPECT_TRUE(Same(OutputOf(chain.log), chain.logs));
  chain.otsu->SetNumberOfHistogramBins(256);
  EXPECT_TRUE(Same(OutputOf(chain.otsu), ItkOtsu(chain.logs)));
}

TEST_P(HandOver, AnImageThatDoesNotFitGoesThroughTheHost)
{
  const auto image = Scan(1, { { 128, 128, 20 } });
  const auto log = On<LogFilter>(image);
  log->ReleaseDataFlagOn();
  SetGpuMemoryLimit(1 << 20);
  EXPECT_TRUE(Same(OutputOf(On<Otsu>(log->GetOutput())), ItkOtsu(HostLog(PixelsOf(image)))));
  EXPECT_EQ(TransfersSoFar().second, 2U);
}

} // namespace
} // namespace cudaintensity::test
