#ifndef cudaintensity_test_Executors_h
#define cudaintensity_test_Executors_h

#include "Buffer.h"

#include "cudaintensity/Pixels.h"

#include <gtest/gtest.h>

namespace cudaintensity::test
{

class SimulatedDevice;

enum class Executor : std::uint8_t
{
  Host,
  /** The GPU executor's transfers, chunks and residency, over a SimulatedDevice. */
  Simulated,
  /** Skips where there is no GPU, or fails if ITK_CUDA_EXECUTION is "gpu". */
  Gpu
};

std::ostream &
operator<<(std::ostream & stream, Executor executor);

/** Runs a test on one executor, which is the default of new filters meanwhile. Afterwards it checks that no device
 * memory is held, and restores every setting. */
class ExecutorTest : public testing::TestWithParam<Executor>
{
protected:
  void
  SetUp() override;

  void
  TearDown() override;
};

/** What the running test must ask for: Host or Gpu. */
Execution
TestedExecution();

/** Default options, with TestedExecution(). */
Options
TestedOptions();

/** Host memory, and device memory if the running test has any. */
std::vector<Place>
Places();

/** The device of a test that runs on Executor::Simulated. */
SimulatedDevice &
Simulator();

/** The threads, streams and events of a fresh process, for EXPECT_EXIT: the test binary is started again. */
inline void
UseFreshProcesses()
{
  GTEST_FLAG_SET(death_test_style, "threadsafe");
}

} // namespace cudaintensity::test

/** Declares a suite whose TEST_Ps run on each of the given executors. */
#define SUITE_ON(suite, ...)                                                                                           \
  using suite = ExecutorTest;                                                                                          \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(__VA_ARGS__), testing::PrintToStringParamName())

#define SUITE_ON_EACH_DEVICE(suite) SUITE_ON(suite, Executor::Simulated, Executor::Gpu)
#define SUITE_ON_EACH_EXECUTOR(suite) SUITE_ON(suite, Executor::Host, Executor::Simulated, Executor::Gpu)

#endif
