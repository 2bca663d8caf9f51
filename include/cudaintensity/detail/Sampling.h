#ifndef cudaintensity_detail_Sampling_h
#define cudaintensity_detail_Sampling_h

#include "cudaintensity/Types.h"

namespace cudaintensity::detail
{

/** The pixel, of `count`, that is the `sample`th of a sample. It takes golden-ratio steps: a regular step can be a
 * multiple of the row length, and then sees only one column. */
CUDAINTENSITY_RULE unsigned int
SamplePlace(unsigned int sample, unsigned int count)
{
  const unsigned int fraction = sample * 0x9E3779B9U;
  return static_cast<unsigned int>(std::uint64_t{ count } * fraction >> 32);
}

} // namespace cudaintensity::detail

#endif
