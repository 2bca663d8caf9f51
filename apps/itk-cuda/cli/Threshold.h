#ifndef cudaintensity_Threshold_h
#define cudaintensity_Threshold_h

#include "Work.h"
#include "recipes/Maps.h"
#include "recipes/ThresholdPlan.h"

/** \file
 * What `threshold` does alike with and without other steps. */

namespace cudaintensity::command
{

inline recipes::Marking
MarkingOf(const Arguments & arguments)
{
  return { arguments.request.classes.has_value(), arguments.invert, UINT8_MAX };
}

std::uint64_t
CountNonZero(const std::byte * values, std::size_t count);

/** Runs the plan over the current frame's `pieces`, unless nothing depends on it, and gives each method's thresholds.
 * `type` is that of the pieces. */
Frame
Choose(const Work & work, recipes::ThresholdPlan & plan, const Pieces & pieces, PixelType type);

/** Draws a frame's picture. With no `result`, it shows what the thresholds give. */
void
Draw(const Work &            work,
     const preview::Slices & slices,
     const Histogram &       histogram,
     const Frame &           frame,
     const preview::Slices * result = nullptr);

/** Takes the next pixels of the result: those for the output, and the same as bytes that are 0 in the background. */
using ResultWriter = std::function<void(const std::byte * pixels, const std::byte * mask, std::size_t count)>;

/** Runs every frame with the steps of `Arguments::steps`, and writes any table. `type` is the output's. */
void
RunWithSteps(const Work & work, PixelType type, std::size_t writerMemory, const ResultWriter & write);

} // namespace cudaintensity::command

#endif
