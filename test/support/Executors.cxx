#include "Executors.h"

#include "SimulatedDevice.h"

#include <cstdlib>

namespace cudaintensity::test
{
namespace
{

constexpr const char * Variable = "ITK_CUDA_EXECUTION";

const Execution                  g_Requested = DefaultExecution();
Executor                         g_Executor = Executor::Host;
std::shared_ptr<SimulatedDevice> g_Simulator;

} // namespace

std::ostream &
operator<<(std::ostream & stream, Executor executor)
{
  return stream << std::array{ "Host", "Simulated", "Gpu" }.at(static_cast<std::size_t>(executor));
}

void
ExecutorTest::SetUp()
{
  g_Executor = GetParam();
  if (g_Executor == Executor::Simulated)
  {
    g_Simulator = std::make_shared<SimulatedDevice>();
    InstallDevice(g_Simulator);
  }
  if (g_Executor == Executor::Gpu && !WhyNoGpu().empty())
  {
    ASSERT_NE(g_Requested, Execution::Gpu) << WhyNoGpu();
    GTEST_SKIP() << WhyNoGpu();
  }
  setenv(Variable, NameOf(TestedExecution()), 1);
  ResetTransferCounters();
}

void
ExecutorTest::TearDown()
{
  EXPECT_EQ(GetGpuMemoryUsage().inUse, 0U);
  EXPECT_TRUE(!g_Simulator || g_Simulator->Left());
  if (g_Simulator)
  {
    ReleaseGpuMemory(); // Lent memory is taken back lazily, and the simulator is about to go.
  }
  setenv(Variable, NameOf(g_Requested), 1);
  InstallDevice(nullptr);
  SetDevice(0);
  SetGpuMemoryLimit(0);
  LimitSharedMemory(0);
  g_Simulator.reset();
  g_Executor = Executor::Host;
}

Execution
TestedExecution()
{
  return g_Executor == Executor::Host ? Execution::Host : Execution::Gpu;
}

Options
TestedOptions()
{
  return { TestedExecution() };
}

std::vector<Place>
Places()
{
  return g_Executor == Executor::Host ? std::vector<Place>{ { false } } : std::vector<Place>{ { false }, { true } };
}

SimulatedDevice &
Simulator()
{
  return *g_Simulator;
}

} // namespace cudaintensity::test
