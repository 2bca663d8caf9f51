#ifndef cudaintensity_test_vtk_Grids_h
#define cudaintensity_test_vtk_Grids_h

#include "preview/Preview.h"

namespace cudaintensity::test
{

/** Unit spacing at the origin, along the physical axes. */
inline Geometry
Grid(const std::vector<std::size_t> & size)
{
  const std::size_t dimension = size.size();
  Geometry          geometry{
    size, std::vector<double>(dimension, 1), std::vector<double>(dimension), std::vector<double>(dimension * dimension)
  };
  for (std::size_t axis = 0; axis < dimension; ++axis)
  {
    geometry.direction[axis * (dimension + 1)] = 1;
  }
  return geometry;
}

template <typename T>
View
ViewOf(const std::vector<T> & pixels)
{
  return DenseView(pixels.data(), PixelTypeOf<T>(), pixels.size());
}

} // namespace cudaintensity::test

#endif
