#ifndef cudaintensity_Halves_h
#define cudaintensity_Halves_h

#include "cudaintensity/Pixels.h"

namespace cudaintensity
{

/** The 16-bit floating-point formats of array libraries, which ITK has no type for. */
enum class Half : std::uint8_t
{
  Float16,
  BFloat16
};

/** Converts pixels that are viewed as UInt16 to Float32, exactly. One pass. */
CUDAINTENSITY_EXPORT void
Widen(Pixels & pixels, Half format, const Output & output);

} // namespace cudaintensity

#endif
