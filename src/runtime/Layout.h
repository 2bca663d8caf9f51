#ifndef cudaintensity_Layout_h
#define cudaintensity_Layout_h

#include "cudaintensity/View.h"

namespace cudaintensity
{

/** The same pixels in the same order, with the fewest axes, and at least one. */
View
Simplify(View view);

/** The components of a view's pixels, as pixels of their own along a new first axis. */
View
AsScalars(View view);

/** Whether a simplified view's pixels are adjacent and aligned, so that they can be read where they are. */
bool
IsDense(const View & view);

/** Copies `count` pixels of a simplified view, from the one numbered `first`, to adjacent memory. */
CUDAINTENSITY_EXPORT void
GatherOnHost(const View & view, std::size_t first, std::size_t count, void * to);

/** The distance in bytes from a view's first pixel to the start of a row, which is a run along the first axis. */
CUDAINTENSITY_RULE std::ptrdiff_t
                   RowOffset(const Axis * axes, std::size_t dimensions, std::size_t row)
                   {
                     std::ptrdiff_t offset = 0;
                     for (std::size_t d = 1; d < dimensions; ++d)
                     {
                       offset += static_cast<std::ptrdiff_t>(row % axes[d].size) * axes[d].stride;
                       row /= axes[d].size;
                     }
                     return offset;
                   }

} // namespace cudaintensity

#endif
