// Other libraries use the GPU too. The Python tests do the same to a real one, with CuPy.

#include "Images.h"
#include "SimulatedDevice.h"

#include <thread>

namespace cudaintensity::test
{
namespace
{

SUITE_ON(SharedSimulator, Executor::Simulated);
SUITE_ON_EACH_DEVICE(SharedGpu);

constexpr std::size_t Mebibyte = std::size_t{ 1 } << 20;

/** What the pool may keep. */
std::size_t
Allowance()
{
  return std::min(2048 * Mebibyte, GetDeviceProperties().memory / 16);
}

/** An image with ITKCudaCommon's interface as it was before version 2.0. */
class OldCudaImage : public Floats
{
public:
  using Superclass = Floats;
  using Pointer = itk::SmartPointer<OldCudaImage>;
  itkFactorylessNewMacro(OldCudaImage);

  struct Manager
  {
    void * pixels = nullptr;

    void *
    GetGPUBufferPointer()
    {
      return static_cast<void *>(&pixels);
    }

    static bool
    IsCPUBufferDirty()
    {
      return true;
    }

    static bool
    IsGPUBufferDirty()
    {
      return false;
    }
  };

  Manager *
  GetCudaDataManager() const
  {
    return &m_Manager;
  }

private:
  mutable Manager m_Manager;
};

TEST_P(SharedSimulator, AutoUsesTheHostWhileTheGpuIsFullOrBrokenAndSaysWhy)
{
  using Trouble = SimulatedDevice::Trouble;
  const auto otsu = On<Otsu>(Scan(1, { { 128, 128, 128 } }));
  otsu->SetExecution(Execution::Auto);
  for (const auto & [trouble, cause] : { std::pair(Trouble::NoRoomForStreams, "stream"),
                                         { Trouble::Full, "the GPU is full" },
                                         { Trouble::LastingError, "lasting error" } })
  {
    Simulator().SetTrouble(trouble);
    otsu->Modified();
    EXPECT_EQ(Updated(otsu)->GetLastExecution(), Execution::Host);
    EXPECT_NE(WhyNoGpu().find(cause), std::string::npos) << WhyNoGpu();
  }
  Simulator().SetTrouble(Trouble::None);
  otsu->Modified();
  EXPECT_EQ(Updated(otsu)->GetLastExecution(), Execution::Gpu);
  EXPECT_EQ(WhyNoGpu(), "");
}

TEST_P(SharedSimulator, FreeingLentMemoryWaitsForNothingAndItsBorrowerCanFinish)
{
  bool finished = false;
  {
    const std::shared_ptr<void> memory = Lend(Allocate(0, Mebibyte));
    *static_cast<char *>(memory.get()) = 7;
    Simulator().Queue(&finished, [&, byte = static_cast<char *>(memory.get())] { finished = *byte == 7; });
  }
  EXPECT_FALSE(finished);
  EXPECT_EQ(GetGpuMemoryUsage().inUse, 0U);

  // It is taken back when it is needed.
  Simulator().SetCapacity(Mebibyte);
  EXPECT_NE(Allocate(0, Mebibyte), nullptr);
  EXPECT_TRUE(finished);
}

TEST_P(SharedGpu, ThePoolKeepsLittleBetweenCalls)
{
  const std::shared_ptr<void> held = Allocate(0, 2 * Allowance());
  Allocate(0, 3 * Allowance());
  EXPECT_LE(GetGpuMemoryUsage().reserved, 3 * Allowance() + 32 * Mebibyte);

  // Lent memory goes back by itself, a moment later.
  Lend(Allocate(0, 3 * Allowance()));
  for (int wait = 0; wait < 20000 && GetGpuMemoryUsage().reserved > 3 * Allowance() + 32 * Mebibyte; ++wait)
  {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_LE(GetGpuMemoryUsage().reserved, 3 * Allowance() + 32 * Mebibyte);
  ReleaseGpuMemory();
}

TEST_P(SharedGpu, AnOldCudaImagesPointerToItsPointerIsFollowed)
{
  const auto resident = itk::CudaResidentImage<float, 3>::FromImage(Row<Floats>({ 7, 8, 9 }));
  const auto image = OldCudaImage::New();
  image->SetRegions(itk::MakeSize(3, 1, 1));
  image->GetCudaDataManager()->pixels = resident->GetDevicePointer();
  EXPECT_TRUE(Same(ExtremaOf(On<itk::CudaMinimumMaximumImageFilter<OldCudaImage>>(image)), { 7, 9 }));
}

TEST(NoPool, PlainAllocationGivesTheSameResults)
{
  UseFreshProcesses();
  const auto run = [] {
    ForgoMemoryPools();
    const auto otsu = On<Otsu>(Scan());
    otsu->SetExecution(Execution::Gpu);
    const bool same = Same(OutputOf(otsu), ItkOtsu(PixelsOf(Scan())));
    return same && GetGpuMemoryUsage().reserved == 0 ? 0 : 1;
  };
  if (!testing::internal::InDeathTestChild() && !WhyNoGpu().empty())
  {
    ASSERT_NE(DefaultExecution(), Execution::Gpu) << WhyNoGpu();
    GTEST_SKIP() << WhyNoGpu();
  }
  EXPECT_EXIT(std::exit(run()), testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace cudaintensity::test
