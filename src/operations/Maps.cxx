#include "cudaintensity/Maps.h"

#include "runtime/Sweeper.h"

namespace cudaintensity
{

void
Map(Pixels & pixels, const PixelMap & map, const Output & output)
{
  Sweeper & sweeper = pixels.GetSweeper();
  CheckRule(sweeper, map.inputBytes, map.gpu != nullptr);
  if (map.outputBytes != SizeOf(output.type))
  {
    throw InvalidArgument(std::string("the functor's results do not fit an output of ") + NameOf(output.type));
  }
  Pass pass{ "map", sweeper.RunsKernels() ? map.gpu : map.host, &output };
  pass.twoValues = map.twoValues;
  sweeper.Run(pass);
}

void
Copy(Pixels & pixels, const Output & output)
{
  CheckRule(pixels.GetSweeper(), SizeOf(output.type), true);
  pixels.GetSweeper().Copy(output);
}

} // namespace cudaintensity
