#ifndef cudaintensity_AnyPixels_h
#define cudaintensity_AnyPixels_h

#include "operations/intensity/Convert.h"

/** \file
 * Pixels whose type a loop finds out as it runs. One kernel then serves every type, at the cost of a branch that all
 * threads take alike. */

namespace cudaintensity
{

struct AnyInput
{
  const void * data;
  PixelType    type;

  /** Calls `use` with a pointer of the pixels' type. */
  template <typename TUse>
  CUDAINTENSITY_RULE void
  With(const TUse & use) const
  {
    Dispatch(type, [&](auto zero) { use(static_cast<const decltype(zero) *>(data)); });
  }
};

struct AnyOutput
{
  void *    data;
  PixelType type;

  /** Calls `use` with a function `store(offset, value)`, which converts as a cast does on x86-64. */
  template <typename TUse>
  CUDAINTENSITY_RULE void
  With(const TUse & use) const
  {
    Dispatch(type, [&](auto zero) {
      using T = decltype(zero);
      use([pixels = static_cast<T *>(data)](std::ptrdiff_t offset, auto value) { pixels[offset] = Convert<T>(value); });
    });
  }
};

} // namespace cudaintensity

#endif
