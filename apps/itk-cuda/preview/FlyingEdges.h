#ifndef cudaintensity_preview_FlyingEdges_h
#define cudaintensity_preview_FlyingEdges_h

#include "cudaintensity/Types.h"

#include <array>
#include <functional>

namespace cudaintensity::preview
{

/** Three corners, anticlockwise from outside. */
using Triangle = std::array<std::array<double, 3>, 3>;

/** The VTK module's one function. Visits each triangle between the zeros and ones of a block, in index coordinates. */
extern "C" CUDAINTENSITY_EXPORT void
CudaIntensityContour(const std::uint8_t *                          block,
                     const std::array<int, 3> &                    size,
                     const std::function<void(const Triangle &)> & visit);

} // namespace cudaintensity::preview

#endif
