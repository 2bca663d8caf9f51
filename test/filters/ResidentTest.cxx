// Images that stay on the GPU.

#include "Images.h"
#include "SimulatedDevice.h"

#include "itkAbsImageFilter.h"
#include "itkImageRegionIterator.h"

namespace cudaintensity::test
{
namespace
{

using Resident = itk::CudaResidentImage<float, 3>;
using ResidentBytes = itk::CudaResidentImage<std::uint8_t, 3>;
using ResidentLog = itk::CudaLogImageFilter<Resident, Resident>;
using ResidentOtsu = itk::CudaOtsuThresholdImageFilter<Resident, ResidentBytes>;

constexpr Floats::IndexType First{ { -2, -2, -2 } };

Number
MaximumOf(const Resident * image)
{
  return ExtremaOf(On<itk::CudaMinimumMaximumImageFilter<Resident>>(image))[1];
}

SUITE_ON_EACH_EXECUTOR(ResidentImage);
SUITE_ON_EACH_DEVICE(ResidentOnDevice);

TEST_P(ResidentImage, ConvertsBothWaysWithItsGeometry)
{
  const auto resident = Resident::FromImage(Scan());
  EXPECT_EQ(resident->IsOnDevice(), TestedExecution() == Execution::Gpu);
  EXPECT_TRUE(*resident->ToImage() == *Scan());
}

TEST_P(ResidentImage, EveryFilterTakesAndProducesIt)
{
  const auto    log = On<ResidentLog>(Resident::FromImage(Scan()));
  const Samples logs = HostLog(PixelsOf(Scan()));
  const auto    plain = MakeImage<Floats>(logs, Scan()->GetBufferedRegion().GetSize());
  EXPECT_TRUE(Same(OutputOf(On<ResidentOtsu>(log->GetOutput())), ItkOtsu(logs)));
  ExpectSameHistogram(On<itk::CudaImageToHistogramFilter<Resident>>(log->GetOutput()), On<ToHistogram::Twin>(plain));
  EXPECT_EQ(MaximumOf(log->GetOutput()), ExtremaOf(On<MinMax::Twin>(plain))[1]);
}

TEST_P(ResidentImage, CanBeAMaskAndBeStreamed)
{
  const auto mask = Updated(On<Otsu::Twin>(Scan(2)));
  const auto twin = On<Otsu::Twin>(Scan());
  const auto ours = On<ResidentOtsu>(Resident::FromImage(Scan()));
  twin->SetMaskImage(mask->GetOutput());
  ours->SetMaskImage(ResidentBytes::FromImage(mask->GetOutput()));
  ours->SetNumberOfStreamDivisions(5);
  EXPECT_TRUE(Same(OutputOf(ours), OutputOf(twin)));
}

TEST_P(ResidentImage, CpuFiltersReadItDirectlyOrThroughACopy)
{
  const auto up = On<itk::CudaCopyImageFilter<Floats, Resident>>(Scan());
  const auto log = On<ResidentLog>(up->GetOutput());
  const auto down = On<itk::CudaCopyImageFilter<Resident, Floats>>(log->GetOutput());
  log->InPlaceOn();
  const Samples logs = HostLog(PixelsOf(Scan()));
  EXPECT_TRUE(Same(OutputOf(On<Otsu::Twin>(down->GetOutput())), ItkOtsu(logs)));
  EXPECT_TRUE(Same(OutputOf(On<itk::AbsImageFilter<Resident, Floats>>(log->GetOutput())), logs));
}

TEST_P(ResidentImage, EveryWayOfWritingIsSeenByTheNextFilter)
{
  const auto image = Resident::FromImage(Scan());
  image->SetPixel(First, 1e6);
  EXPECT_EQ(MaximumOf(image), 1e6);
  image->FillBuffer(2);
  EXPECT_EQ(MaximumOf(image), 2);
  (*image)[First] = 3;
  EXPECT_EQ(MaximumOf(image), 3);

  // An iterator outlives the updates in between.
  itk::ImageRegionIterator<Resident> iterator(image, image->GetBufferedRegion());
  for (const float value : { 4.F, 5.F })
  {
    iterator.Set(value);
    EXPECT_EQ(MaximumOf(image), value);
    EXPECT_EQ(image->GetPixel(First), value);
  }
}

TEST_P(ResidentImage, OneThatWasNeverAllocatedIsRefused)
{
  const auto image = Resident::New();
  image->SetRegions(itk::MakeSize(4, 4, 4));
  EXPECT_TRUE(Refuses(On<ResidentLog>(image), { "Allocate" }));
}

TEST_P(ResidentImage, AGraftSharesItsPixels)
{
  const auto image = Resident::FromImage(Scan());
  const auto grafted = Resident::New();
  grafted->Graft(image);
  grafted->SetPixel(First, 1e6);
  EXPECT_EQ(MaximumOf(image), 1e6);
  EXPECT_TRUE(
    Throws<itk::ExceptionObject>([&] { static_cast<itk::DataObject &>(*grafted).Graft(Scan()); }, { "graft" }));
}

TEST_P(ResidentImage, AnOutputThatWasReadOnTheHostShowsTheNextUpdate)
{
  const auto input = Resident::FromImage(Row<Floats>({ 1 }));
  const auto log = Updated(On<ResidentLog>(input));
  EXPECT_EQ(log->GetOutput()->GetPixel(First), 0);
  EXPECT_EQ(*log->GetOutput()->GetBufferPointer(), 0);
  input->FillBuffer(0);
  input->Modified();
  EXPECT_EQ(Updated(log)->GetOutput()->GetPixel(First), -Inf);
}

TEST_P(ResidentOnDevice, UpdatesMoveNoPixels)
{
  const auto log = On<ResidentLog>(Resident::FromImage(Scan()));
  const auto otsu = On<ResidentOtsu>(log->GetOutput());
  for (const unsigned int bins : { 100, 200, 256 })
  {
    otsu->SetNumberOfHistogramBins(bins);
    log->Modified();
    otsu->Update();
  }
  EXPECT_EQ(TransfersSoFar(), Transfers(1, 0));
  EXPECT_TRUE(Same(PixelsOf(otsu->GetOutput()->ToImage()), ItkOtsu(HostLog(PixelsOf(Scan())))));
  EXPECT_TRUE(otsu->GetOutput()->IsOnDevice());
}

TEST_P(ResidentOnDevice, PixelsSetOnTheHostMoveOnceUnlessAPointerIsOut)
{
  const auto image = Row<Resident>({ 1, 2 });
  EXPECT_EQ(MaximumOf(image) + MaximumOf(image), 4);
  EXPECT_EQ(TransfersSoFar().first, 2U);
  image->MoveToDevice();
  image->SetPixel(First, 5);
  ResetTransferCounters();
  EXPECT_EQ(MaximumOf(image) + MaximumOf(image), 10);
  EXPECT_EQ(TransfersSoFar().first, 1U);
}

TEST_P(ResidentOnDevice, AWrappedPointerIsUsedInPlaceAndItsOwnerKept)
{
  const auto image = Resident::New();
  image->SetRegions(itk::MakeSize(3, 1, 1));
  auto       owner = std::make_shared<Buffer>(Of(PixelType::Float32, { 1, 2, 3 }), Place{ true });
  const auto observer = std::weak_ptr(owner);
  const auto output = owner->AsOutput();
  image->WrapDevicePointer(static_cast<float *>(output.data), owner);
  owner.reset();
  EXPECT_EQ(MaximumOf(image), 3);
  EXPECT_EQ(image->GetPixel({}), 1);

  const Samples theirs = Of(PixelType::Float32, { 9, 8, 7 });
  Pixels        write(theirs.AsView(), {}, TestedOptions());
  Copy(write, output);
  EXPECT_EQ(image->GetPixel({}), 9);
  image->SetPixel({}, 4);
  EXPECT_TRUE(Same(observer.lock()->Read(), Of(PixelType::Float32, { 4, 8, 7 })));
  image->Initialize();
  EXPECT_TRUE(observer.expired());
}

TEST_P(ResidentOnDevice, AWrappedBufferAndAHostPointerSeeEachOthersChanges)
{
  const Buffer buffer(Of(PixelType::Float32, { 1, 2 }), { true });
  const auto   ownerWrites = [&](const Numbers & values) {
    const Samples frame = Of(PixelType::Float32, values);
    Pixels        pixels(frame.AsView(), {}, TestedOptions());
    Copy(pixels, buffer.AsOutput());
  };
  const auto image = Resident::New();
  image->SetRegions(itk::MakeSize(2, 1, 1));
  image->WrapDevicePointer(static_cast<float *>(buffer.AsOutput().data));
  float * host = image->GetBufferPointer();

  ownerWrites({ 3, 4 });
  EXPECT_EQ(MaximumOf(image), 4);
  ownerWrites({ 5, 6 });
  image->Modified();
  EXPECT_EQ(host[1], 6);
  host[0] = 7;
  EXPECT_EQ(MaximumOf(image), 7);
  EXPECT_TRUE(Same(buffer.Read(), Of(PixelType::Float32, { 7, 6 })));
  ownerWrites({ 8, 9 });
  image->MoveToDevice();
  EXPECT_TRUE(Same(buffer.Read(), Of(PixelType::Float32, { 8, 9 })));
}

TEST_P(ResidentOnDevice, AHostPointerCannotBeWrapped)
{
  float pixel = 0;
  EXPECT_TRUE(Throws<itk::ExceptionObject>([&] { Resident::New()->WrapDevicePointer(&pixel); }, { "GPU memory" }));
}

TEST_P(ResidentOnDevice, LivesOnTheHostWhenItDoesNotFit)
{
  SetGpuMemoryLimit(1 << 20);
  const auto image = Scan(1, { { 128, 128, 20 } });
  const auto log = Updated(On<ResidentLog>(Resident::FromImage(image)));
  EXPECT_FALSE(log->GetOutput()->IsOnDevice());
  EXPECT_EQ(log->GetLastExecution(), Execution::Gpu);
  EXPECT_TRUE(Same(OutputOf(log), HostLog(PixelsOf(image))));
}

SUITE_ON(ResidentStream, Executor::Simulated);

TEST_P(ResidentStream, WorkQueuedOnAWrappedStreamIsAwaited)
{
  const Buffer buffer(Of(PixelType::Float32, { 1, 2, 3 }), { true });
  auto *       pixels = static_cast<float *>(buffer.AsOutput().data);
  Stream       stream = Simulator().CreateStream();
  const auto   image = Resident::New();
  image->SetRegions(itk::MakeSize(3, 1, 1));
  image->WrapDevicePointer(pixels, {}, stream);
  Simulator().Queue(stream, [pixels] { pixels[1] = 50; });
  EXPECT_EQ(MaximumOf(image), 50);
}

} // namespace
} // namespace cudaintensity::test
