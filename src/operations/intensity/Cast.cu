#include "cudaintensity/Intensity.h"
#include "cudaintensity/PixelMap.cuh"
#include "operations/intensity/Convert.h"

namespace cudaintensity
{

namespace
{

template <typename TOutput>
struct CastRule
{
  template <typename TInput>
  CUDAINTENSITY_RULE TOutput
  operator()(TInput value) const
  {
    return Convert<TOutput>(value);
  }
};

} // namespace

void
Cast(Pixels & pixels, const Output & output)
{
  const auto make = [](auto in, auto out) {
    return MakePixelMap<decltype(in), decltype(out)>(CastRule<decltype(out)>{});
  };
  Map(pixels, Dispatch(pixels.GetView().type, output.type, make), output);
}

} // namespace cudaintensity
