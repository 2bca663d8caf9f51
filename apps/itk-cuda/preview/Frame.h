#ifndef cudaintensity_preview_Frame_h
#define cudaintensity_preview_Frame_h

#include "Preview.h"

namespace cudaintensity::preview
{

using Vector = std::array<double, 3>;

/** An image's first volume in space. A 2-D image is one slice, as thick as its finer spacing. */
struct Frame
{
  /** Throws unless `geometry` is consistent, and has pixels. */
  explicit Frame(const Geometry & geometry);

  std::array<std::size_t, 3> size{ 1, 1, 1 };
  Vector                     spacing{};
  Vector                     origin{};
  /** The direction of each of the image's axes. */
  std::array<Vector, 3> axes{ { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } };
};

} // namespace cudaintensity::preview

#endif
