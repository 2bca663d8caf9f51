#include "passes/Executor.h"

#include "runtime/Gpu.h"
#include "runtime/Layout.h"
#include "runtime/Threads.h"

#include <algorithm>


namespace cudaintensity
{
namespace
{

/** From this many pixels up, a running GPU beats the host's threads in spite of the transfers. */
constexpr std::size_t BreakEvenPixels = std::size_t{ 1 } << 21;

/** Starting CUDA takes a third of a second, and on smaller images than this the host is nearly as fast. */
constexpr std::size_t StartUpPixels = std::size_t{ 1 } << 25;

/** The same two sizes, for hundreds of passes. The second is for each of the host's threads. */
constexpr std::size_t IterativeBreakEvenPixels = std::size_t{ 1 } << 16;
constexpr std::size_t IterativeStartUpPixels = std::size_t{ 1 } << 20;

bool
RepaysGpu(std::size_t pixels, const Options & options, int device)
{
  const auto reaches = [=](std::size_t breakEven, std::size_t startUp) {
    return pixels >= startUp || (pixels >= breakEven && IsOpen(device));
  };
  switch (options.affinity)
  {
    case Affinity::BySize:
      return reaches(BreakEvenPixels, StartUpPixels);
    case Affinity::Iterative:
      return reaches(IterativeBreakEvenPixels, IterativeStartUpPixels * ThreadsFor(options.workUnits));
    default:
      return options.affinity == Affinity::Gpu;
  }
}

/** Null for the host. */
std::shared_ptr<Gpu>
ChooseGpu(const Operands & operands, const Options & options)
{
  if (options.execution == Execution::Host)
  {
    return nullptr;
  }
  for (const View & input : operands.inputs)
  {
    if (input.location.OnDevice())
    {
      return GetGpu(input.location.device);
    }
  }
  if (operands.mask && operands.mask->location.OnDevice())
  {
    return GetGpu(operands.mask->location.device);
  }
  const int device = options.device ? *options.device : GetDevice();
  if (options.execution == Execution::Gpu)
  {
    return GetGpu(device);
  }
  std::shared_ptr<Gpu> gpu = RepaysGpu(operands.inputs[0].Count(), options, device) ? TryGetGpu(device) : nullptr;
  return gpu && gpu->WhyNotReady().empty() ? gpu : nullptr;
}

} // namespace

std::vector<View>
Executor::SimplifiedViews() const
{
  std::vector<View> views(m_Operands.inputs.size());
  std::transform(m_Operands.inputs.begin(), m_Operands.inputs.end(), views.begin(), Simplify);
  if (m_Operands.mask)
  {
    views.push_back(Simplify(*m_Operands.mask));
  }
  return views;
}

std::unique_ptr<Executor>
ChooseExecutor(Operands operands, Options options)
{
  if (std::shared_ptr<Gpu> gpu = ChooseGpu(operands, options))
  {
    return MakeGpuExecutor(std::move(gpu), std::move(operands), std::move(options));
  }
  return MakeHostExecutor(std::move(operands), std::move(options));
}

} // namespace cudaintensity
