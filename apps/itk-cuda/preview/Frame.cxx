#include "Frame.h"

#include <cmath>

namespace cudaintensity::preview
{

Frame::Frame(const Geometry & geometry)
{
  const std::size_t dimension = geometry.size.size();
  if (dimension < 2 || geometry.spacing.size() != dimension || geometry.origin.size() != dimension ||
      geometry.direction.size() != dimension * dimension)
  {
    throw InvalidArgument("an image needs at least two axes, each with a spacing, an origin and a direction");
  }
  for (std::size_t a = 0; a < std::min<std::size_t>(dimension, 3); ++a)
  {
    if (geometry.size[a] == 0 || !std::isnormal(geometry.spacing[a]))
    {
      throw InvalidArgument("the image has no extent along axis " + std::to_string(a) + ": its size is " +
                            std::to_string(geometry.size[a]) + " and its spacing " + ToString(geometry.spacing[a]));
    }
    size[a] = geometry.size[a];
    spacing[a] = std::abs(geometry.spacing[a]);
    origin[a] = geometry.origin[a];
    for (std::size_t row = 0; row < std::min<std::size_t>(dimension, 3); ++row)
    {
      axes[a][row] = geometry.direction[row * dimension + a] * std::copysign(1.0, geometry.spacing[a]);
    }
  }
  if (dimension == 2)
  {
    spacing[2] = std::min(spacing[0], spacing[1]);
  }
}

} // namespace cudaintensity::preview
