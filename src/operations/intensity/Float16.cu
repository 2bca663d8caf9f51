#include "cudaintensity/Float16.h"
#include "cudaintensity/PixelMap.cuh"
#include "passes/Numbers.h"

namespace cudaintensity
{
namespace
{

struct WidenRule
{
  Float16 format;

  CUDAINTENSITY_RULE float
  operator()(std::uint32_t bits) const
  {
    if (format == Float16::Brain)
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
Widen(Pixels & pixels, Float16 format, const Output & output)
{
  Map(pixels, MakePixelMap<std::uint16_t, float>(WidenRule{ format }), output);
}

} // namespace cudaintensity
