#include "Rules.h"

// [map]
#include "cudaintensity/PixelMap.cuh"

struct WindowRule
{
  float lower;
  float upper;

  CUDAINTENSITY_RULE unsigned char
  operator()(float value) const
  {
    const float level = 255 * (value - lower) / (upper - lower);
    return level > 0 ? static_cast<unsigned char>(level < 255 ? level : 255) : 0;
  }
};

cudaintensity::PixelMap
Window(float lower, float upper)
{
  return cudaintensity::MakePixelMap<float, unsigned char>(WindowRule{ lower, upper });
}
// [map]

// [bins]
#include "cudaintensity/BinCounter.cuh"

#include <cmath>

struct OctaveRule
{
  CUDAINTENSITY_RULE int
  operator()(float value) const
  {
    return value >= 1 ? std::ilogb(value) : -1; // Any result that is no bin drops the pixel.
  }
};

cudaintensity::BinCounter
Octaves()
{
  return cudaintensity::MakeBinCounter<float>(32, OctaveRule{});
}
// [bins]
