#ifndef cudaintensity_test_Rules_h
#define cudaintensity_test_Rules_h

#include "cudaintensity/Maps.h"
#include "cudaintensity/Reduce.h"
#include "cudaintensity/Tiles.h"

/** \file
 * A rule of each kind, as a user would write one. */

namespace cudaintensity::test
{

/** Of a float, an int16 and a uint8: the first plus the product of the others, as a double. */
PixelMap
MultiplyAdd();

/** The entry of `table` for a uint8, plus the pixel's index as the decimal digits zzyyxx, as an int32. */
PixelMap
LookUpAndPlace(const std::vector<std::int32_t> & table);

/** Of a uint16 and its uint8 label: for each label, the greatest value, the count and the sum. */
Reduction
ByLabel(std::size_t labels);

/** The same of a uint16, for each of the items along the third axis. */
Reduction
BySlice(std::size_t slices);

/** The sum of an int16's neighbours at plus and minus `radius`, and itself, as an int32. */
Stencil
Corners(const Index & radius);

/** The running sum of int16 along an axis, as an int32. */
Stencil
RunningSum(unsigned int axis);

/** Reverses the order of `count` int16 by way of scratch memory, as int32. */
WholeImage
Reversal(std::size_t count);

} // namespace cudaintensity::test

#endif
