#ifndef cudaintensity_Numbers_h
#define cudaintensity_Numbers_h

#include "cudaintensity/Types.h"

#include <cmath>
#include <cstring>
#include <optional>

/** \file
 * Bounds are carried into the pixel's own type once, exactly, so that rules compare pixels without converting them. */

namespace cudaintensity
{

template <std::size_t VBytes>
using Unsigned = std::conditional_t<
  VBytes == 1,
  std::uint8_t,
  std::conditional_t<VBytes == 2, std::uint16_t, std::conditional_t<VBytes == 4, std::uint32_t, std::uint64_t>>>;

/** Calls `function` with a zero of the unsigned type that is as large as `type`. It serves code that only moves and
 * compares bits, which is then compiled four times and not ten. */
template <typename TFunction>
auto
DispatchBySize(PixelType type, const TFunction & function)
{
  return Dispatch(type, [&](auto zero) { return function(Unsigned<sizeof(zero)>{}); });
}

template <typename TTo, typename TFrom>
CUDAINTENSITY_RULE TTo
BitCast(TFrom from)
{
  static_assert(sizeof(TTo) == sizeof(TFrom));
  TTo to;
  memcpy(&to, &from, sizeof(to));
  return to;
}

/** The least and the greatest values of a type, infinities included. */
template <typename T>
constexpr T Least = std::is_integral_v<T> ? std::numeric_limits<T>::lowest() : -std::numeric_limits<T>::infinity();
template <typename T>
constexpr T Greatest = std::is_integral_v<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::infinity();

template <typename T>
CUDAINTENSITY_RULE bool
IsNaN([[maybe_unused]] T value)
{
  if constexpr (std::is_floating_point_v<T>)
  {
    return std::isnan(value);
  }
  return false;
}

/** A cast that is defined for every value: to an integer it truncates, saturates, and takes NaN as 0. */
template <typename T, typename TReal>
CUDAINTENSITY_RULE T
Saturate(TReal value)
{
  if constexpr (std::is_integral_v<T> && sizeof(T) <= 4 &&
                std::is_same_v<TReal, double>) // With no branch, it vectorizes.
  {
    const double raised = value > Least<T> ? value : Least<T>;
    const double bounded = raised < Greatest<T> ? raised : Greatest<T>;
    return static_cast<T>(std::isnan(value) ? 0 : bounded);
  }
  else if constexpr (std::is_integral_v<T>)
  {
    if (!(value > static_cast<TReal>(Least<T>)))
    {
      return value < 0 ? Least<T> : T{};
    }
    return value < static_cast<TReal>(Greatest<T>) ? static_cast<T>(value) : Greatest<T>;
  }
  else
  {
    return static_cast<T>(value);
  }
}

/** The bits of `value` as a pixel of `type`, after Saturate. */
inline std::uint64_t
BitsOf(Number value, PixelType type)
{
  return Dispatch(type, [value](auto zero) -> std::uint64_t {
    return BitCast<Unsigned<sizeof(zero)>>(Saturate<decltype(zero)>(value));
  });
}

/** The next `T` above `value`, if there is one. */
template <typename T>
std::optional<T>
After(T value)
{
  if (value == Greatest<T>)
  {
    return std::nullopt;
  }
  if constexpr (std::is_integral_v<T>)
  {
    return static_cast<T>(value + 1);
  }
  else
  {
    const auto bits = BitCast<Unsigned<sizeof(T)>>(value + T{}); // The sum turns -0 into 0.
    return BitCast<T>(value < 0 ? bits - 1 : bits + 1);
  }
}

/** The next `T` below `value`, which must not be the least integer. */
template <typename T>
T
Before(T value)
{
  if constexpr (std::is_integral_v<T>)
  {
    return static_cast<T>(value - 1);
  }
  else
  {
    const auto bits = BitCast<Unsigned<sizeof(T)>>(T{} - value); // The difference is never -0.
    return value == Least<T> ? value : -BitCast<T>(value > 0 ? bits - 1 : bits + 1);
  }
}

/** The least `T` that is at least `bound`, if there is one. `TReal` must hold every `T`. */
template <typename T, typename TReal>
std::optional<T>
AtLeast(TReal bound)
{
  const T near = Saturate<T>(bound);
  if (static_cast<TReal>(near) >= bound)
  {
    return near;
  }
  return std::isnan(bound) ? std::nullopt : After(near);
}

/** The greatest `T` that is at most `bound`, if there is one. */
template <typename T>
std::optional<T>
AtMost(Number bound)
{
  const T near = Saturate<T>(bound);
  if (static_cast<Number>(near) <= bound)
  {
    return near;
  }
  return std::isnan(bound) || near == Least<T> ? std::nullopt : std::optional(Before(near));
}

/** The least `T` that is above `bound`, if there is one. */
template <typename T>
std::optional<T>
Above(Number bound)
{
  const std::optional<T> value = AtLeast<T>(bound);
  return value && static_cast<Number>(*value) == bound ? After(*value) : value;
}

/** The least `T` that converts to a double of at least `bound`. A 64-bit integer may round up to it. */
template <typename T>
std::optional<T>
AtLeastAsDouble(double bound)
{
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8)
  {
    const std::optional<T> value = AtLeast<T>(Number{ Before(bound) } / 2 + Number{ bound } / 2);
    return value && static_cast<double>(*value) < bound ? After(*value) : value;
  }
  else
  {
    return AtLeast<T>(bound);
  }
}

/** The least `T` that converts to a double above `bound`. */
template <typename T>
std::optional<T>
AboveAsDouble(double bound)
{
  const std::optional<double> next = std::isnan(bound) ? std::nullopt : After(bound);
  return next ? AtLeastAsDouble<T>(*next) : std::nullopt;
}

} // namespace cudaintensity

#endif
