// Memory, devices, threads and processes.

#include "Images.h"
#include "SimulatedDevice.h"

#include <dlfcn.h>
#include <future>
#include <malloc.h>
#include <sys/wait.h>

namespace cudaintensity::test
{
namespace
{

const Floats::SizeType Large{ { 128, 128, 40 } };

/** The host executor's answer, which other tests hold against ITK's on images that ITK can do quickly. */
Samples
HostOtsu(const Floats * image)
{
  const auto otsu = On<Otsu>(image);
  otsu->SetExecution(Execution::Host);
  return OutputOf(otsu);
}

SUITE_ON_EACH_DEVICE(Faults);
SUITE_ON(SimulatedFaults, Executor::Simulated);
SUITE_ON_EACH_EXECUTOR(Endurance);
SUITE_ON(Context, Executor::Gpu);
SUITE_ON(Huge, Executor::Gpu);

TEST_P(Faults, AnImageLargerThanTheLimitGoesInChunks)
{
  const auto image = Scan(1, Large);
  SetGpuMemoryLimit(1 << 20);
  const auto  otsu = On<Otsu>(image);
  std::size_t most = 0;
  otsu->AddObserver(itk::ProgressEvent(),
                    [&](const itk::EventObject &) { most = std::max(most, GetGpuMemoryUsage().inUse); });
  EXPECT_TRUE(Same(OutputOf(otsu), HostOtsu(image)));
  EXPECT_EQ(otsu->GetLastExecution(), Execution::Gpu);
  EXPECT_GT(most, 0U);
  EXPECT_LE(most, 1U << 20);
}

TEST_P(Faults, WithNoRoomGpuSaysWhatToDoAndAutoUsesTheHost)
{
  const auto image = Scan(1, { { 128, 128, 128 } });
  const auto otsu = On<Otsu>(image);
  SetGpuMemoryLimit(100);
  EXPECT_TRUE(Refuses(otsu, { "out of GPU memory", "Raise the limit" }));
  otsu->SetExecution(Execution::Auto);
  EXPECT_TRUE(Same(OutputOf(otsu), HostOtsu(image)));
  EXPECT_EQ(otsu->GetLastExecution(), Execution::Host);
  SetGpuMemoryLimit(0);
  otsu->Modified();
  EXPECT_EQ(Updated(otsu)->GetLastExecution(), Execution::Gpu);
}

TEST_P(Faults, AutoKeepsASmallImageOnTheHost)
{
  const auto otsu = On<Otsu>(Scan());
  otsu->SetExecution(Execution::Auto);
  EXPECT_EQ(Updated(otsu)->GetLastExecution(), Execution::Host);
}

TEST_P(Faults, ReleasingGivesBackEverything)
{
  Updated(On<Otsu>(Scan()));
  EXPECT_GT(GetGpuMemoryUsage().pinned, 0U);
  ReleaseGpuMemory();
  EXPECT_EQ(GetGpuMemoryUsage().pinned + GetGpuMemoryUsage().reserved, 0U);
  EXPECT_TRUE(Same(OutputOf(On<Otsu>(Scan())), ItkOtsu(PixelsOf(Scan()))));
}

TEST_P(Faults, ABadDeviceNumberIsNamedAndLosesNoInput)
{
  const auto log = On<LogFilter>(Scan());
  log->InPlaceOn();
  SetDevice(99);
  EXPECT_TRUE(Refuses(log, { "device 99", "SetDevice" }));
  SetDevice(0);
  EXPECT_TRUE(Same(OutputOf(log), HostLog(PixelsOf(Scan()))));
}

TEST_P(Faults, AForkedChildIsToldWhyAndCanUseTheHost)
{
  const auto    image = Scan(1, Large);
  const Samples expected = HostOtsu(image);
  const auto    otsu = Updated(On<Otsu>(image));
  const pid_t   child = fork();
  if (child == 0)
  {
    otsu->Modified();
    const bool refused = Refuses(otsu, { "fork", "spawn" });
    otsu->SetExecution(Execution::Auto);
    _exit(refused && Same(OutputOf(otsu), expected) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  otsu->Modified();
  EXPECT_TRUE(Same(OutputOf(otsu), expected));
}

TEST_P(Faults, AProcessThatStillHoldsAResidentImageExitsCleanly)
{
  UseFreshProcesses();
  const auto run = [] {
    static const auto image = itk::CudaResidentImage<float, 3>::FromImage(Scan());
    std::exit(image->IsOnDevice() ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST(Setting, AMisspeltExecutorIsNamed)
{
  const std::string before = NameOf(DefaultExecution());
  setenv("ITK_CUDA_EXECUTION", "fast", 1);
  EXPECT_TRUE(Refuses(On<Otsu>(Scan()), { "fast", "gpu" }));
  setenv("ITK_CUDA_EXECUTION", before.c_str(), 1);
}

TEST(Setting, WithNoUsableGpuAskingForOneSaysWhatToDo)
{
  UseFreshProcesses();
  const auto run = [] {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    const auto otsu = On<Otsu>(Scan());
    otsu->SetExecution(Execution::Gpu);
    return Refuses(otsu, { "ITK_CUDA_EXECUTION=host" }) ? 0 : 1;
  };
  // No filter may outlive this: it would keep ITK's pool of threads starting while ITK's globals are destroyed.
  EXPECT_EXIT(std::exit(run()), testing::ExitedWithCode(0), "");
}

TEST_P(SimulatedFaults, AFullDeviceIsUsedInChunks)
{
  const auto image = Scan(1, Large);
  Simulator().SetCapacity(300000);
  EXPECT_TRUE(Same(OutputOf(On<Otsu>(image)), HostOtsu(image)));
}

TEST_P(SimulatedFaults, AFailureOfAnyTransferLeavesNothingBehind)
{
  const auto    image = Scan(1, Large);
  const Samples expected = HostOtsu(MakeImage<Floats>(HostLog(PixelsOf(image)), Large));
  for (std::size_t copies = 0; copies < 8; ++copies)
  {
    const auto log = On<LogFilter>(image);
    const auto otsu = On<Otsu>(log->GetOutput());
    log->SetReleaseDataFlag(copies % 2 == 0);
    Simulator().FailAfter(copies);
    EXPECT_TRUE(Refuses(otsu, { "simulated fault" }));
    EXPECT_EQ(GetGpuMemoryUsage().inUse, 0U);
    EXPECT_TRUE(Same(OutputOf(otsu), expected)) << copies;
  }
}

TEST_P(SimulatedFaults, PipelinesThatRunAtOnceHaveAStreamEach)
{
  const auto inner = On<Otsu>(Scan());
  const auto outer = On<Otsu>(Scan());
  outer->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject &) { inner->Update(); });
  outer->Update();
  EXPECT_EQ(Simulator().StreamsCreated(), 2U);
}

TEST_P(Endurance, EightThreadsRunTheirOwnPipelines)
{
  std::vector<std::future<int>> wrongs;
  for (int thread = 1; thread <= 8; ++thread)
  {
    wrongs.push_back(std::async(std::launch::async, [thread] {
      const Floats::SizeType size{ { 100, 100, 4UL * thread } };
      const auto             image = Scan(thread, size);
      const Samples          expected = HostOtsu(MakeImage<Floats>(HostLog(PixelsOf(image)), size));
      int                    wrong = 0;
      for (int round = 0; round < 10; ++round)
      {
        const auto log = On<LogFilter>(image);
        log->SetReleaseDataFlag(round % 2 == 0);
        wrong += OutputOf(On<Otsu>(log->GetOutput())).bytes != expected.bytes;
      }
      return wrong;
    }));
  }
  for (std::future<int> & wrong : wrongs)
  {
    EXPECT_EQ(wrong.get(), 0);
  }
}

TEST_P(Endurance, TenThousandUpdatesLeaveMemoryFlat)
{
  const auto log = On<LogFilter>(Scan(1, { { 16, 16, 4 } }));
  const auto otsu = On<Otsu>(log->GetOutput());
  const auto bytesAfter = [&](int updates) {
    for (int update = 0; update < updates; ++update)
    {
      log->SetReleaseDataFlag(update % 2 == 0);
      log->Modified();
      otsu->Update();
    }
    return std::pair(mallinfo2().uordblks, GetGpuMemoryUsage().reserved + GetGpuMemoryUsage().pinned);
  };
  const auto [hostBefore, gpuBefore] = bytesAfter(100);
  const auto [hostAfter, gpuAfter] = bytesAfter(10000);
  EXPECT_LT(hostAfter, hostBefore + 100000);
  EXPECT_EQ(gpuAfter, gpuBefore);
}

TEST_P(Context, AThreadThatHadNoCurrentDeviceIsLeftWithNone)
{
  const auto current = reinterpret_cast<int (*)(void **)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent"));
  int        untouched = 0;
  void *     context = &untouched;
  std::thread([&] {
    Updated(On<Otsu>(Scan()));
    current(&context);
  }).join();
  EXPECT_EQ(context, nullptr);
}

TEST_P(Huge, CountsAndIndicesPass32Bits)
{
  constexpr std::uint64_t count = 65536ULL * 65537;
  const auto              image = Bytes::New();
  image->SetRegions(itk::MakeSize(65536, 65537, 1));
  image->Allocate();
  std::memset(image->GetBufferPointer(), 7, count);
  EXPECT_EQ(CountsOf(On<itk::CudaImageToHistogramFilter<Bytes>>(image))[7], 4295032832U);

  image->GetBufferPointer()[count - 1] = 200;
  using Resident = itk::CudaResidentImage<std::uint8_t, 3>;
  const auto otsu = Updated(On<itk::CudaOtsuThresholdImageFilter<Resident, Bytes>>(Resident::FromImage(image)));
  const auto counts = CountsOf(On<itk::CudaImageToHistogramFilter<Bytes>>(otsu->GetOutput()));
  EXPECT_EQ(counts[255], count - 1);
  EXPECT_EQ(otsu->GetOutput()->GetBufferPointer()[count - 1], 0);
}

} // namespace
} // namespace cudaintensity::test
