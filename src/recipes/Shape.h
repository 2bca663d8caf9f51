#ifndef cudaintensity_recipes_Shape_h
#define cudaintensity_recipes_Shape_h

#include "recipes/Tally.h"

namespace cudaintensity::recipes
{

/** How strongly a histogram shows that its image has more in it than a background, from least to most. */
enum class Shape : std::uint8_t
{
  /** All but a few pixels have one value, as far as Otsu's method can see. */
  Flat,
  /** Log-concave, as Gaussian, Poisson, Rayleigh, exponential and uniform noise are. It may be clipped. */
  Noise,
  /** One mode with a long tail: skewed noise, or a faint foreground. */
  LongTailed,
  /** Several modes, or a shoulder: a scene of low contrast, or only uneven lighting or a border. */
  Uneven,
  /** Otsu's classes are well apart, and neither is small. */
  TwoClasses
};

/** `tally` must not be empty. */
Shape
ShapeOf(const Tally & tally);

/** How many counts from `first` on can be passed before their sum is above `allowance`. That must happen. */
template <typename TIterator>
std::size_t
CountsWithin(TIterator first, std::uint64_t allowance)
{
  std::size_t passed = 0;
  for (; *first <= allowance; ++passed)
  {
    allowance -= *first++;
  }
  return passed;
}

} // namespace cudaintensity::recipes

#endif
