#include "runtime/Gpu.h"
#include "runtime/Sweeper.h"

namespace cudaintensity
{
namespace
{

/** From this many pixels up, a running GPU beats the host's threads in spite of the transfers. */
constexpr std::size_t BreakEvenPixels = std::size_t{ 1 } << 21;

/** Starting CUDA takes a third of a second, and on smaller images than this the host is nearly as fast. */
constexpr std::size_t StartUpPixels = std::size_t{ 1 } << 25;

bool
RepaysGpu(std::size_t pixels, Affinity affinity)
{
  if (affinity != Affinity::BySize)
  {
    return affinity == Affinity::Gpu;
  }
  return pixels >= StartUpPixels || (pixels >= BreakEvenPixels && IsOpen(GetDevice()));
}

/** Null for the host. */
std::shared_ptr<Gpu>
ChooseGpu(const Operands & operands, const Options & options)
{
  if (options.execution == Execution::Host)
  {
    return nullptr;
  }
  if (operands.input.location.OnDevice())
  {
    return GetGpu(operands.input.location.device);
  }
  if (operands.mask && operands.mask->location.OnDevice())
  {
    return GetGpu(operands.mask->location.device);
  }
  if (options.execution == Execution::Gpu)
  {
    return GetGpu(GetDevice());
  }
  std::shared_ptr<Gpu> gpu = RepaysGpu(operands.input.Count(), options.affinity) ? TryGetGpu(GetDevice()) : nullptr;
  return gpu && gpu->WhyNotReady().empty() ? gpu : nullptr;
}

} // namespace

void
CheckRule(const Sweeper & sweeper, std::size_t pixelBytes, bool hasKernel)
{
  if (pixelBytes != sweeper.Input().PixelBytes())
  {
    throw InvalidArgument("the operation takes pixels of " + std::to_string(pixelBytes) + " bytes, but these have " +
                          std::to_string(sweeper.Input().PixelBytes()));
  }
  if (sweeper.RunsKernels() && !hasKernel)
  {
    throw Error("the functor has no kernel: compile it with nvcc, or use the host executor");
  }
}

std::unique_ptr<Sweeper>
ChooseSweeper(Operands operands, Options options)
{
  if (std::shared_ptr<Gpu> gpu = ChooseGpu(operands, options))
  {
    return MakeGpuSweeper(std::move(gpu), std::move(operands), std::move(options));
  }
  return MakeHostSweeper(std::move(operands), std::move(options));
}

} // namespace cudaintensity
