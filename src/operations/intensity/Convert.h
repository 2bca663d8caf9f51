#ifndef cudaintensity_Convert_h
#define cudaintensity_Convert_h

#include "passes/Numbers.h"

namespace cudaintensity
{

/** Truncates as x86-64's conversion to a signed `TInteger` does: NaN, and whatever does not fit, give the least. */
template <typename TInteger, typename TReal>
CUDAINTENSITY_RULE TInteger
TruncateAsX86(TReal value)
{
  constexpr auto least = static_cast<TReal>(Least<TInteger>);
  return static_cast<TInteger>(std::fabs(value) < -least ? value : least);
}

/** `static_cast`, defined for every value as the code that compilers make of it for x86-64. That converts a float to
 * the narrowest of int32 and int64 that holds the type, and keeps the low bits. */
template <typename TTo, typename TFrom>
CUDAINTENSITY_RULE TTo
Convert(TFrom value)
{
  if constexpr (std::is_integral_v<TFrom> || std::is_floating_point_v<TTo>)
  {
    return static_cast<TTo>(value); // NOLINT(bugprone-signed-char-misuse)
  }
  else if constexpr (std::is_same_v<TTo, std::uint64_t>)
  {
    constexpr auto half = static_cast<TFrom>(0x1p63);
    const bool     high = value >= half;
    return static_cast<TTo>(TruncateAsX86<std::int64_t>(high ? value - half : value)) ^ static_cast<TTo>(high) << 63;
  }
  else
  {
    using Wide = std::conditional_t<(sizeof(TTo) < 4 || std::is_same_v<TTo, std::int32_t>), std::int32_t, std::int64_t>;
    return static_cast<TTo>(TruncateAsX86<Wide>(value));
  }
}

} // namespace cudaintensity

#endif
