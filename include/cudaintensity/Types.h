#ifndef cudaintensity_Types_h
#define cudaintensity_Types_h

#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>

#define CUDAINTENSITY_EXPORT __attribute__((visibility("default")))

/** Marks a per-pixel rule, which both executors run. */
#ifdef __CUDACC__
#  define CUDAINTENSITY_RULE __host__ __device__ inline
#else
#  define CUDAINTENSITY_RULE inline
#endif

/** The operations and their runtime. Nothing here depends on ITK, and only the `.cuh` headers use CUDA's. */
namespace cudaintensity
{

/** A failure. The message names the cause and, where there is one, the remedy. */
class CUDAINTENSITY_EXPORT Error : public std::runtime_error
{
public:
  using std::runtime_error::runtime_error;
};

/** A failure that the caller's arguments or pixels caused. */
class CUDAINTENSITY_EXPORT InvalidArgument : public Error
{
public:
  using Error::Error;
};

/** Holds any value of any pixel type exactly. */
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64, "long double must hold a 64-bit integer");

/** The type of one component of a pixel. */
enum class PixelType : std::uint8_t
{
  UInt8,
  Int8,
  UInt16,
  Int16,
  UInt32,
  Int32,
  UInt64,
  Int64,
  Float32,
  Float64
};

/** The PixelType that stores a `T`. `bool` is stored as UInt8. */
template <typename T>
constexpr PixelType
PixelTypeOf()
{
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "pixels must be 8- to 64-bit integers, float or double");
  if constexpr (std::is_floating_point_v<T>)
  {
    return sizeof(T) == 4 ? PixelType::Float32 : PixelType::Float64;
  }
  else
  {
    constexpr int log2Size = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
    return static_cast<PixelType>(2 * log2Size + std::is_signed_v<T>);
  }
}

/** Calls `function` with a zero of the C++ type that `type` names. Rules may call it too. */
#ifdef __CUDACC__
#  pragma nv_exec_check_disable
#endif
template <typename TFunction>
CUDAINTENSITY_RULE auto
Dispatch(PixelType type, TFunction && function)
{
  switch (type)
  {
    case PixelType::UInt8:
      return function(std::uint8_t{});
    case PixelType::Int8:
      return function(std::int8_t{});
    case PixelType::UInt16:
      return function(std::uint16_t{});
    case PixelType::Int16:
      return function(std::int16_t{});
    case PixelType::UInt32:
      return function(std::uint32_t{});
    case PixelType::Int32:
      return function(std::int32_t{});
    case PixelType::UInt64:
      return function(std::uint64_t{});
    case PixelType::Int64:
      return function(std::int64_t{});
    case PixelType::Float32:
      return function(float{});
    case PixelType::Float64:
      break;
  }
  return function(double{});
}

/** Calls `function` with a zero of each of two types. */
template <typename TFunction>
auto
Dispatch(PixelType first, PixelType second, TFunction && function)
{
  return Dispatch(first, [&](auto one) { return Dispatch(second, [&](auto other) { return function(one, other); }); });
}

/** Bytes in one component. */
inline std::size_t
SizeOf(PixelType type)
{
  return Dispatch(type, [](auto zero) { return sizeof(zero); });
}

/** False for Float32 and Float64. */
constexpr bool
IsInteger(PixelType type)
{
  return type < PixelType::Float32;
}

/** NumPy's name for the type, such as "uint8". */
CUDAINTENSITY_EXPORT const char *
NameOf(PixelType type);

/** The shortest text that reads back as `value`. */
CUDAINTENSITY_EXPORT std::string
                     ToString(Number value);

} // namespace cudaintensity

#endif
