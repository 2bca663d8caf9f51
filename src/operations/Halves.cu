#include "cudaintensity/Halves.h"
#include "cudaintensity/PixelMap.cuh"
#include "operations/Numbers.h"

namespace cudaintensity
{
namespace
{

struct WidenRule
{
  Half format;

  CUDAINTENSITY_RULE float
  operator()(std::uint32_t bits) const
  {
    if (format == Half::BFloat16)
    {
      return BitCast<float>(bits << 16);
    }
    // In a float's fields, the value is right but for the exponent's bias, even if it is subnormal.
    const std::uint32_t fields = (bits & 0x8000) << 16 | (bits & 0x7FFF) << 13;
    const bool          finite = (bits & 0x7C00) != 0x7C00;
    return finite ? BitCast<float>(fields) * 0x1p112F : BitCast<float>(fields | 0x7F800000);
  }
};

} // namespace

void
Widen(Pixels & pixels, Half format, const Output & output)
{
  Map(pixels, MakePixelMap<std::uint16_t, float>(WidenRule{ format }), output);
}

} // namespace cudaintensity
