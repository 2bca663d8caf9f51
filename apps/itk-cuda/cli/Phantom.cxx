#include "Phantom.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace cudaintensity::command
{
namespace
{

/** In millimetres. */
struct Point
{
  float x;
  float y;
  float z;
};

/** Where in the head the cube's centre is: the planes through it cut the ventricles, and miss the midline. */
constexpr Point Centre{ 7, 0, 14 };

constexpr float Air = 0;
constexpr float Bone = 90;
constexpr float Fluid = 170;
constexpr float Muscle = 520;
constexpr float GreyMatter = 640;
constexpr float WhiteMatter = 900;
constexpr float Fat = 1100;
constexpr float Noise = 38;

/** Roughly how far inside an ellipsoid a point is; negative outside. */
float
Depth(Point point, Point centre, Point radii)
{
  const float x = (point.x - centre.x) / radii.x;
  const float y = (point.y - centre.y) / radii.y;
  const float z = (point.z - centre.z) / radii.z;
  return (1 - std::sqrt(x * x + y * y + z * z)) * std::min({ radii.x, radii.y, radii.z });
}

/** The union of two shapes, with the crease between them filled. */
float
Blend(float first, float second, float width)
{
  const float overlap = std::max(width - std::abs(first - second), 0.0F);
  return std::max(first, second) + overlap * overlap / (4 * width);
}

/** Covers `value` with `tissue` where `depth` is positive, with a soft edge. */
void
Paint(float & value, float depth, float tissue)
{
  value += (tissue - value) * std::clamp(depth / 1.2F + 0.5F, 0.0F, 1.0F);
}

/** Roughly the distance to the nearest fold of the cortex. The folds are a warped gyroid. */
float
FromFold(Point p)
{
  const float x = p.x / 6.5F + std::sin(p.y / 13 + 1);
  const float y = p.y / 6.5F + std::sin(p.z / 11 + 2);
  const float z = p.z / 6.5F + std::sin(p.x / 12);
  return 5 * std::abs(std::sin(x) * std::cos(y) + std::sin(y) * std::cos(z) + std::sin(z) * std::cos(x));
}

float
Brain(Point point, float depth)
{
  const Point side{ std::abs(point.x), point.y, point.z };
  // The hemispheres are joined only around the ventricles.
  const float fissure = side.x + std::max(Depth(point, { 0, 4, 14 }, { 30, 44, 30 }), 0.0F);
  const float fromSurface = std::min({ depth - 1, fissure, FromFold(point) + std::max(depth - 14, 0.0F) / 2 });

  float value = Fluid;
  Paint(value, fromSurface - 0.6F, GreyMatter);
  Paint(value, fromSurface - 3.4F, WhiteMatter);
  Paint(value, Depth(side, { 22, -4, 2 }, { 7, 16, 10 }), (GreyMatter + WhiteMatter) / 2);
  const Point bent{ side.x - point.y * point.y / 110, point.y, point.z + point.y * point.y / 90 };
  Paint(value, Depth(bent, { 5, 2, 22 }, { 6, 36, 9 }), Fluid);
  return value;
}

float
Tissue(Point point)
{
  const Point side{ std::abs(point.x), point.y, point.z };
  const float cranium = Depth(point, { 0, 4, 26 }, { 76, 96, 76 });
  float       head = Blend(cranium, Depth(point, { 0, -36, -42 }, { 56, 54, 62 }), 22); // The face.
  head = Blend(head, Depth({ point.x, point.y, std::max(point.z, -60.0F) }, { 0, 20, -60 }, { 50, 50, 70 }), 14);
  head =
    Blend(head, Depth({ point.x, point.y - point.z / 2, point.z }, { 0, -77, -22 }, { 14, 14, 24 }), 5); // The nose.
  head = Blend(head, Depth(side, { 72, 10, -14 }, { 7, 14, 24 }), 4);                                    // The ears.
  if (head < -1)
  {
    return Air;
  }

  float value = Air;
  Paint(value, head, Fat);
  Paint(value, head - 3, Muscle);
  const float skull = std::min(cranium - 5, point.z + 26 + point.y / 3);
  const float spine = std::min(15 - std::hypot(point.x / 2, point.y - 18 + point.z / 12), -point.z);
  Paint(value, std::max(skull, spine), Bone);
  Paint(value, spine - 4, Fluid);
  if (skull > 4)
  {
    Paint(value, skull - 5, Brain(point, skull - 5));
  }
  Paint(value, spine - 8, WhiteMatter);
  const float eye = Depth(side, { 29, -66, -16 }, { 12, 12, 12 });
  Paint(value, std::min(eye + 3, head), Fat);
  Paint(value, eye, Fluid);
  Paint(value, Depth(side, { 7, -58, -34 }, { 5, 22, 7 }), Air); // The nasal passages.
  Paint(value, Depth({ point.x, point.y - point.z / 8, point.z }, { 0, -10, -84 }, { 12, 8, 44 }), Air); // The throat.
  Paint(value, Depth(point, { 0, -46, -70 }, { 20, 22, 13 }), GreyMatter);                               // The tongue.
  return value;
}

} // namespace

void
DrawPhantomSlice(std::size_t size, std::size_t slice, std::int16_t * pixels)
{
  const auto position = [size](std::size_t index) {
    return static_cast<float>(((static_cast<double>(index) + 0.5) / static_cast<double>(size) - 0.5) *
                              PhantomMillimetres);
  };
  std::mt19937                    random(slice);
  std::normal_distribution<float> noise(0, Noise);
  for (std::size_t row = 0; row < size; ++row)
  {
    for (std::size_t column = 0; column < size; ++column)
    {
      // An MRI is the magnitude of a complex signal with noise in both parts.
      const float real =
        Tissue({ position(column) + Centre.x, position(row) + Centre.y, position(slice) + Centre.z }) + noise(random);
      const float imaginary = noise(random);
      *pixels++ = static_cast<std::int16_t>(std::sqrt(real * real + imaginary * imaginary));
    }
  }
}

} // namespace cudaintensity::command
