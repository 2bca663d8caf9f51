#ifndef cudaintensity_preview_PlanePanel_h
#define cudaintensity_preview_PlanePanel_h

#include "Canvas.h"
#include "Preview.h"

namespace cudaintensity::preview
{

/** The values to show as black and white. They leave out 0.5% at each end, so that a hot pixel dims nothing. */
Extrema
WindowOf(const Slices & slices);

/** The colour of a value that is `level` of the way through a window, from 0 to 1. */
using Shade = Colour (*)(double level);

/** From black to white. */
Colour
Grey(double level);

/** From blue through white to orange. */
Colour
BlueToOrange(double level);

/** Draws the planes of one image, all in one window. */
class PlanePanel
{
public:
  /** `slices` must outlive the panel. */
  PlanePanel(const Slices & slices, const Extrema & window, Shade shade = Grey);

  /** Fills `box` with a plane. Each label is tinted and outlined in its colour. */
  void
  Draw(Canvas & canvas, const Box & box, std::size_t plane, const Segmentation & segmentation = {}) const;

  /** Whether any plane shows a NaN. */
  [[nodiscard]] bool
  HasNan() const
  {
    return m_HasNan;
  }

private:
  const Slices &                   m_Slices;
  std::vector<std::vector<Colour>> m_Shades;
  bool                             m_HasNan = false;
};

/** Draws a bar of a round length, at most `room`, and that length to its right. `scale` is in points for each unit. */
void
DrawScaleBar(Canvas & canvas, Point start, double room, double scale, const std::string & unit);

/** Fills `box` with a window's colours from left to right, and labels its ends and its middle below. */
void
DrawShadeBar(Canvas & canvas, const Box & box, const Extrema & window, Shade shade);

} // namespace cudaintensity::preview

#endif
