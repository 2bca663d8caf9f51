#ifndef cudaintensity_Geometry_h
#define cudaintensity_Geometry_h

#include <string>
#include <vector>

namespace cudaintensity
{

/** An image's grid, as ITK describes it, in 2 to 4 dimensions. */
struct Geometry
{
  /** In pixels; the first axis varies fastest. */
  std::vector<std::size_t> size;
  /** For each axis. */
  std::vector<double> spacing;
  /** The centre of the first pixel. */
  std::vector<double> origin;
  /** Square and row-major: column `a` is the direction of axis `a`. */
  std::vector<double> direction;
  /** The unit of `spacing`, for the scale bar, such as "mm", "µm" or "px". */
  std::string unit = "mm";
};

} // namespace cudaintensity

#endif
