#include "cudaintensity/Maps.h"
#include "passes/Binding.h"
#include "passes/Numbers.h"

namespace cudaintensity
{

void
Map(Pixels & pixels, const PixelMap & map, const Output & output)
{
  Executor &    executor = pixels.GetExecutor();
  const Binding binding(executor, map.signature, map.gpu != nullptr);
  CheckResult(map.result, output);

  const std::uint64_t outside = BitsOf(output.outside, output.type);
  const auto          body = [&](Chunk chunk) {
    chunk.outside = outside;
    (executor.RunsKernels() ? map.gpu : map.host)(binding.Complete(chunk));
  };
  Pass       pass{ "map", body, &output };
  const bool keepsAll = !executor.GetOperands().mask || output.keep == Keep::All;
  if (map.twoValues && (keepsAll || (*map.twoValues)[0] == outside || (*map.twoValues)[1] == outside))
  {
    pass.twoValues = map.twoValues;
  }
  executor.Run(pass);
}

void
Copy(Pixels & pixels, const Output & output)
{
  CheckRule(pixels.GetExecutor(), { { SizeOf(output.type), output.type } }, true);
  pixels.GetExecutor().Copy(output);
}

void
Transfer(const View & from, const Output & to, unsigned int workUnits)
{
  const int device = std::max(from.location.device, to.location.device);
  Pixels    pixels(
    from, {}, { device == Location::Host ? Execution::Host : Execution::Gpu, {}, workUnits, false, {}, device });
  Copy(pixels, to);
}

} // namespace cudaintensity
