#include "cudaintensity/Intensity.h"
#include "cudaintensity/PixelMap.cuh"
#include "operations/intensity/Convert.h"

namespace cudaintensity
{

namespace
{

/** A Ramp, with its bounds in the pixels' and the results' own types. */
template <typename TInput, typename TOutput>
struct RampRule
{
  double  scale;
  double  shift;
  TOutput least;
  TOutput greatest;
  TOutput nan;
  TInput  lower;
  TInput  upper;
  TOutput below;
  TOutput above;

  CUDAINTENSITY_RULE TOutput
  operator()(TInput value) const
  {
    const double real = static_cast<double>(value) * scale + shift;
    TOutput      result = Saturate<TOutput>(real);
    result = result > greatest ? greatest : result;
    result = result < least ? least : result;
    if constexpr (std::is_integral_v<TOutput>)
    {
      result = std::isnan(real) ? nan : result;
    }
    result = value > upper ? above : result;
    return value < lower ? below : result;
  }
};

template <typename TInput, typename TOutput>
PixelMap
MakeRamp(const Ramp & ramp)
{
  const std::optional<TInput> lower = AtLeast<TInput>(ramp.lower);
  const std::optional<TInput> upper = AtMost<TInput>(ramp.upper);
  if (!lower || !upper || !(ramp.least <= ramp.greatest))
  {
    throw InvalidArgument("a bound of the window or of the results is NaN, out of order, or beyond the pixel type");
  }
  const auto least = Saturate<TOutput>(ramp.least);
  const auto greatest = Saturate<TOutput>(ramp.greatest);
  return MakePixelMap<TInput, TOutput>(
    RampRule<TInput, TOutput>{ ramp.scale,
                               ramp.shift,
                               least,
                               greatest,
                               std::clamp(Convert<TOutput>(std::nan("")), least, greatest),
                               *lower,
                               *upper,
                               Saturate<TOutput>(ramp.below),
                               Saturate<TOutput>(ramp.above) });
}

} // namespace

void
Rescale(Pixels & pixels, const Ramp & ramp, const Output & output)
{
  const auto make = [&](auto in, auto out) { return MakeRamp<decltype(in), decltype(out)>(ramp); };
  Map(pixels, Dispatch(pixels.GetView().type, output.type, make), output);
}

} // namespace cudaintensity
