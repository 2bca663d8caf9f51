#include "cudaintensity/PixelMap.cuh"
#include "operations/intensity/Elementary.h"

namespace cudaintensity
{
namespace
{

// [rule]
template <typename TOutput>
struct ExpRule
{
  CUDAINTENSITY_RULE TOutput
  operator()(double value) const
  {
    return Saturate<TOutput>(Exponential(value));
  }
};
// [rule]

} // namespace

// [operation]
void
Exp(Pixels & pixels, const Output & output)
{
  const auto make = [](auto in, auto out) {
    return MakePixelMap<decltype(in), decltype(out)>(ExpRule<decltype(out)>{});
  };
  Map(pixels, Dispatch(pixels.GetView().type, output.type, make), output);
}
// [operation]

} // namespace cudaintensity
