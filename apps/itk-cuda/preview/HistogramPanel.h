#ifndef cudaintensity_preview_HistogramPanel_h
#define cudaintensity_preview_HistogramPanel_h

#include "Canvas.h"
#include "Palette.h"
#include "Ticks.h"
#include "cudaintensity/Histogram.h"

namespace cudaintensity::preview
{

/** The room that a histogram's labels need around its axes. */
constexpr double LeftOfAxes = 42;
constexpr double BelowAxes = 28;

/** The histogram of one component, and how to annotate it. */
struct HistogramPanel
{
  const Edges &  edges;
  const Counts & counts;
  /** The name of the horizontal axis. */
  std::string quantity = "intensity";
  /** Vertical lines, labelled above the axes. */
  std::vector<Tick> marks{};
  /** The bars' colour before the first mark, after it, and so on. The last colour takes the rest. */
  std::vector<Colour> colours{ Neutral };
  /** Whether to leave out a few far outliers that would squeeze everything else into a corner. The axis says so. */
  bool zoom = false;
};

/** Draws the bars with `box` as their axes. Counts are on a logarithmic scale if the peak would dwarf the rest. */
void
Draw(Canvas & canvas, const Box & box, const HistogramPanel & panel);

} // namespace cudaintensity::preview

#endif
