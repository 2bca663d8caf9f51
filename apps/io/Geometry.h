#ifndef cudaintensity_io_Geometry_h
#define cudaintensity_io_Geometry_h

#include "io/Image.h"

namespace cudaintensity::io
{

/** A grid with a spacing of 1, at the origin, along the axes. */
Geometry
DefaultGeometry(std::vector<std::size_t> size);

/** Drops the last axes, or adds axes of size 1. */
Geometry
WithDimension(const Geometry & geometry, std::size_t dimension);

/** The number of axes up to the last that is longer than 1, and at least 2. */
std::size_t
UsedDimension(const Geometry & geometry);

/** Such as "128 x 128 x 62", without the unused axes. */
std::string
SizeText(const Geometry & geometry);

/** The length of a unit in millimetres, if it is a metric one. MRC's ångströms are left out, because ITK ignores them.
 */
std::optional<double>
Millimetres(const std::string & unit);

/** Which of `parts` differ between two grids of one size by more than files round, as in "origin and direction". Empty
 * if none does. */
std::string
Differences(const Geometry & first, const Geometry & second, Parts parts = {});

} // namespace cudaintensity::io

#endif
