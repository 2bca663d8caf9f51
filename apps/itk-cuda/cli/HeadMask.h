#ifndef cudaintensity_HeadMask_h
#define cudaintensity_HeadMask_h

#include "Report.h"
#include "itkImage.h"

namespace cudaintensity::command
{

using Volume = itk::Image<std::int16_t, 3>;
using MaskVolume = itk::Image<std::uint8_t, 3>;

/** Times the whole job with ITK's filters and with ours: cast, blur, threshold, close, fill the holes, keep the largest
 * object, and measure it. */
Comparison::WholeJob
CompareHeadMasks(const Volume * phantom, Execution execution);

} // namespace cudaintensity::command

#endif
