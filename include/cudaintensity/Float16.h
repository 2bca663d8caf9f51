#ifndef cudaintensity_Float16_h
#define cudaintensity_Float16_h

#include "cudaintensity/Pixels.h"

namespace cudaintensity
{

/** The 16-bit floating-point formats of array libraries, which ITK has no type for. */
enum class Float16 : std::uint8_t
{
  /** NumPy's float16. */
  Ieee,
  /** bfloat16. */
  Brain
};

/** Converts pixels that are viewed as UInt16 to Float32, exactly. One pass. */
CUDAINTENSITY_EXPORT void
Widen(Pixels & pixels, Float16 format, const Output & output);

} // namespace cudaintensity

#endif
