#include "cudaintensity/PixelMap.cuh"
#include "operations/intensity/Elementary.h"

#include <cfloat>

namespace cudaintensity
{
namespace
{

/** A float result needs no more than float arithmetic: rounding an integer to float moves its log by 0.03 ulp. */
template <typename TOutput>
struct LogRule
{
  template <typename TInput>
  CUDAINTENSITY_RULE TOutput
  operator()(TInput value) const
  {
    using Real = std::conditional_t<std::is_same_v<TInput, double>, double, TOutput>;
    return static_cast<TOutput>(Logarithm(static_cast<Real>(value)));
  }
};

/** Where the truncation of `std::log` steps up. An error of 1 ulp would be a wrong integer there, so an integer
 * result is looked up, not computed. */
Steps
FindLogSteps()
{
  const auto levelAt = [](std::uint64_t bits) { return std::trunc(std::log(BitCast<double>(bits))); };
  const auto last = BitCast<std::uint64_t>(DBL_MAX);
  Steps      steps{ { 0 }, { 0 } };
  for (std::uint64_t first = 1; first <= last;)
  {
    const double level = levelAt(first);
    for (std::uint64_t stride = std::uint64_t{ 1 } << 54; stride > 0; stride /= 2)
    {
      first += first + stride <= last && levelAt(first + stride) == level ? stride : 0;
    }
    steps.labels.push_back(level);
    steps.thresholds.push_back(BitCast<double>(first++));
  }
  steps.labels.push_back(Greatest<Number>);
  return steps;
}

} // namespace

void
Log(Pixels & pixels, const Output & output)
{
  if (IsInteger(output.type))
  {
    static const Steps steps = FindLogSteps();
    Label(pixels, steps, output);
    return;
  }
  const PixelMap map = Dispatch(pixels.GetView().type, [&](auto in) {
    return output.type == PixelType::Float32 ? MakePixelMap<decltype(in), float>(LogRule<float>{})
                                             : MakePixelMap<decltype(in), double>(LogRule<double>{});
  });
  Map(pixels, map, output);
}

} // namespace cudaintensity
