#include "recipes/Maps.h"

#include "cudaintensity/Histogram.h"

namespace cudaintensity::recipes
{

void
Segment(Pixels & pixels, const std::vector<Number> & thresholds, const Marking & marking, const Output & output)
{
  if (marking.labels || thresholds.empty())
  {
    Classify(pixels, thresholds, output);
    return;
  }
  Interval interval;
  interval.upper = thresholds[0];
  interval.inside = marking.invert ? marking.foreground : 0;
  interval.outside = marking.invert ? 0 : marking.foreground;
  Threshold(pixels, interval, output);
}

std::uint64_t
CountBetween(Pixels & pixels, double lowest, double highest)
{
  return CountBins(OnePiece(pixels), pixels.GetView().type, { Edges{ { lowest, highest }, highest } })[0];
}

void
ToLuminance(Pixels & pixels, const Output & output)
{
  const View & view = pixels.GetView();
  Dispatch(view.type, [&](auto zero) {
    using T = decltype(zero);
    const auto convert = [components = view.components](const Chunk & chunk) {
      for (std::size_t i = 0; i < chunk.count; ++i)
      {
        static_cast<T *>(chunk.output)[i] = Luminance(static_cast<const T *>(chunk.inputs[0]) + i * components);
      }
    };
    Map(pixels, { { { { view.PixelBytes(), view.type } } }, FormatOf<T>(), convert }, output);
  });
}

} // namespace cudaintensity::recipes
