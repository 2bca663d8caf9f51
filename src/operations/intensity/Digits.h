#ifndef cudaintensity_Digits_h
#define cudaintensity_Digits_h

#include "cudaintensity/Types.h"

namespace cudaintensity
{

/** The layout of Sums::digits. Each sum is a fixed-point number that spans every double, or every square of one. A
 * digit stands for 24 bits but is stored in 64, so 2^39 values can be added to it with no carry. */
struct Digits
{
  static constexpr int Bits = 24;
  /** The sum's unit is 2 to the minus this, which is the least double. That of the squares is its square. */
  static constexpr int Bias = 1074;
  /** The digits of the sum, which come first, and of the squares. */
  static constexpr int OfSum = 96;
  static constexpr int OfSquares = 2 * OfSum;
  static constexpr int Count = OfSum + OfSquares;
};

} // namespace cudaintensity

#endif
