#include "passes/Executor.h"

#include "runtime/Gpu.h"
#include "runtime/Layout.h"

#include <algorithm>


namespace cudaintensity
{
namespace
{

/** From this many pixels up, a running GPU beats the host's threads in spite of the transfers. */
constexpr std::size_t BreakEvenPixels = std::size_t{ 1 } << 21;

/** Starting CUDA takes a third of a second, and on smaller images than this the host is nearly as fast. */
constexpr std::size_t StartUpPixels = std::size_t{ 1 } << 25;

bool
RepaysGpu(std::size_t pixels, Affinity affinity, int device)
{
  if (affinity != Affinity::BySize)
  {
    return affinity == Affinity::Gpu;
  }
  return pixels >= StartUpPixels || (pixels >= BreakEvenPixels && IsOpen(device));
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
  std::shared_ptr<Gpu> gpu =
    RepaysGpu(operands.inputs[0].Count(), options.affinity, device) ? TryGetGpu(device) : nullptr;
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
