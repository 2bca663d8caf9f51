#include "recipes/Correction.h"

#include "cudaintensity/Intensity.h"
#include "recipes/Held.h"
#include "recipes/Maps.h"
#include "recipes/ThresholdPlan.h"

namespace cudaintensity::recipes
{

namespace
{

BiasEstimate
CorrectForeground(Pixels &                      pixels,
                  const BiasSettings &          settings,
                  const Output &                output,
                  const std::optional<Output> & field)
{
  const View &  image = pixels.GetView();
  ThresholdPlan plan(image.type, {});
  plan.Run(OnePiece(pixels));
  const Extrema & extrema = plan.GetExtrema();
  if (!(extrema.minimum < extrema.maximum && extrema.maximum > 0)) // There is no foreground to find, or none to fit.
  {
    return CorrectBias(pixels, settings, output, field);
  }
  const Held foreground(image, PixelType::UInt8, pixels.GetDevice());
  Segment(pixels, plan.Choose().thresholds, {}, foreground.GetOutput());
  Pixels masked(image, Mask{ foreground.GetView() }, pixels.GetOptions());
  return CorrectBias(masked, settings, output, field);
}

} // namespace

BiasEstimate
Correct(Pixels & pixels, const Correction & correction, const Output & output, const std::optional<Output> & field)
{
  Check(correction.settings, pixels.GetView().axes.size());
  try
  {
    return correction.findsMask ? CorrectForeground(pixels, correction.settings, output, field)
                                : CorrectBias(pixels, correction.settings, output, field);
  }
  catch (const NothingToFit &)
  {
    if (!correction.inBatch)
    {
      throw;
    }
  }
  const auto everywhere = [](Output to) {
    to.keep = Keep::All;
    return to;
  };
  Cast(pixels, everywhere(output));
  if (field)
  {
    Threshold(pixels, { 0, 0, 1, 1, 1 }, everywhere(*field));
  }
  return {};
}

} // namespace cudaintensity::recipes
