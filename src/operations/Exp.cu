#include "cudaintensity/PixelMap.cuh"
#include "operations/Elementary.h"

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
  const PixelMap map = Dispatch(pixels.GetView().type, [&](auto in) {
    return Dispatch(output.type,
                    [](auto out) { return MakePixelMap<decltype(in), decltype(out)>(ExpRule<decltype(out)>{}); });
  });
  Map(pixels, map, output);
}
// [operation]

} // namespace cudaintensity
