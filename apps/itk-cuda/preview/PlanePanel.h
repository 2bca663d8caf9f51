#ifndef cudaintensity_preview_PlanePanel_h
#define cudaintensity_preview_PlanePanel_h

#include "Canvas.h"
#include "Preview.h"

namespace cudaintensity::preview
{

/** Draws the planes of one image, all in one grey window. */
class PlanePanel
{
public:
  /** `slices` must outlive the panel. */
  explicit PlanePanel(const Slices & slices);

  /** Fills `box` with a plane in grey. Each label is tinted and outlined in its colour. */
  void
  Draw(Canvas & canvas, const Box & box, std::size_t plane, const Segmentation & segmentation) const;

  /** Whether any plane shows a NaN. */
  [[nodiscard]] bool
  HasNan() const
  {
    return m_HasNan;
  }

private:
  const Slices &                   m_Slices;
  std::vector<std::vector<Colour>> m_Greys;
  bool                             m_HasNan = false;
};

/** Draws a bar of a round length, at most `room`, and that length to its right. `scale` is in points for each unit. */
void
DrawScaleBar(Canvas & canvas, Point start, double room, double scale, const std::string & unit);

} // namespace cudaintensity::preview

#endif
