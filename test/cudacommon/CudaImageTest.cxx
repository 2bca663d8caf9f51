// ITKCudaCommon's itk::CudaImage is read and written where its pixels are.

#include "../filters/Images.h"

#include "itkCudaImage.h"

#include <cuda_runtime_api.h>

namespace cudaintensity::test
{
namespace
{

using CudaFloats = itk::CudaImage<float, 3>;
using CudaBytes = itk::CudaImage<std::uint8_t, 3>;
using CudaLog = itk::CudaLogImageFilter<CudaFloats, CudaFloats>;

/** Before version 2.0, ITKCudaCommon gives a pointer to the pointer. */
template <typename TPointer>
void *
GpuPixelsOf(const TPointer & image)
{
  void * given = image->GetCudaDataManager()->GetGPUBufferPointer();
  return DeviceOf(given) == Location::Host ? *static_cast<void **>(given) : given;
}

/** As an RTK filter leaves its output: on the GPU alone. */
CudaFloats::Pointer
ScanOnDevice()
{
  const auto    image = MakeImage<CudaFloats>(PixelsOf(Scan(2)), Scan()->GetBufferedRegion().GetSize());
  const Samples pixels = PixelsOf(Scan());
  cudaMemcpy(GpuPixelsOf(image), pixels.bytes.data(), pixels.bytes.size(), cudaMemcpyDefault);
  return image;
}

SUITE_ON(CudaImage, Executor::Gpu);

TEST_P(CudaImage, AChainMovesNoPixels)
{
  const auto log = On<CudaLog>(ScanOnDevice());
  const auto otsu = Updated(On<itk::CudaOtsuThresholdImageFilter<CudaFloats, CudaBytes>>(log->GetOutput()));
  EXPECT_EQ(TransfersSoFar(), Transfers(0, 0));
  EXPECT_TRUE(otsu->GetOutput()->GetCudaDataManager()->IsCPUBufferDirty());
  EXPECT_TRUE(Same(OutputOf(otsu), ItkOtsu(HostLog(PixelsOf(Scan())))));
}

TEST_P(CudaImage, InPlaceWritesTheSameDeviceBuffer)
{
  const auto   image = ScanOnDevice();
  const void * buffer = GpuPixelsOf(image);
  const auto   log = On<CudaLog>(image);
  log->InPlaceOn();
  EXPECT_EQ(GpuPixelsOf(Updated(log)->GetOutput()), buffer);
  EXPECT_TRUE(Same(OutputOf(log), HostLog(PixelsOf(Scan()))));
}

TEST_P(CudaImage, AHostWriteThatItDidNotNoticeIsSeen)
{
  const auto image = ScanOnDevice();
  image->GetPixel({}) = 1e6;
  ASSERT_FALSE(image->GetCudaDataManager()->IsGPUBufferDirty());
  EXPECT_EQ(ExtremaOf(On<itk::CudaMinimumMaximumImageFilter<CudaFloats>>(image))[1], 1e6);
  EXPECT_FALSE(image->GetCudaDataManager()->IsCPUBufferDirty());
}

TEST_P(CudaImage, TheHostExecutorReadsAndWritesIt)
{
  const auto log = On<CudaLog>(ScanOnDevice());
  log->SetExecution(Execution::Host);
  EXPECT_TRUE(Same(OutputOf(log), HostLog(PixelsOf(Scan()))));
}

TEST_P(CudaImage, WorkOnTheDefaultStreamIsAwaited)
{
  const auto image = CudaBytes::New();
  image->SetRegions(itk::MakeSize(1024, 1024, 256));
  image->Allocate();
  void * pixels = GpuPixelsOf(image);
  for (int value = 1; value <= 200; ++value)
  {
    cudaMemsetAsync(pixels, value, image->GetBufferedRegion().GetNumberOfPixels());
  }
  EXPECT_TRUE(Same(ExtremaOf(On<itk::CudaMinimumMaximumImageFilter<CudaBytes>>(image)), { 200, 200 }));
}

} // namespace
} // namespace cudaintensity::test
