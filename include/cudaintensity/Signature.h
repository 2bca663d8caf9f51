#ifndef cudaintensity_Signature_h
#define cudaintensity_Signature_h

#include "cudaintensity/Box.h"

#include <memory>
#include <optional>
#include <vector>

namespace cudaintensity
{

/** The most images that one pass can read, besides a mask. */
constexpr std::size_t MostInputs = 4;

/** Lists the arguments of a rule: a pixel of each input, and then, if it wants them, an Index and a Table. */
template <typename... TArguments>
struct Inputs
{};

/** Constants that a rule looks up. The pass puts them in the executor's memory. */
template <typename T>
struct Table
{
  /** The first entry. */
  const T * entries;
  /** The number of entries. */
  std::size_t size;

  /** One entry. */
  CUDAINTENSITY_RULE const T &
  operator[](std::size_t i) const
  {
    return entries[i];
  }
};

/** A pixel, as a rule declares it. */
struct PixelFormat
{
  /** Its size. */
  std::size_t bytes = 0;
  /** The type of its components. Of a struct, only the size is known. */
  std::optional<PixelType> type{};
};

/** The format of a scalar or a struct. */
template <typename T>
constexpr PixelFormat
FormatOf()
{
  if constexpr (std::is_arithmetic_v<T>)
  {
    return { sizeof(T), PixelTypeOf<T>() };
  }
  else
  {
    return { sizeof(T) };
  }
}

/** What a compiled rule needs. A pass refuses pixels that do not match it. */
struct Signature
{
  /** For each input. */
  std::vector<PixelFormat> inputs{};
  /** Whether it takes an Index. */
  bool positioned = false;
  /** The entries of its Table, or null. */
  std::shared_ptr<const void> table{};
  /** Their size. */
  std::size_t tableBytes = 0;
};

} // namespace cudaintensity

#endif
