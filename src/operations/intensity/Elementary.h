#ifndef cudaintensity_Elementary_h
#define cudaintensity_Elementary_h

#include "passes/Numbers.h"

/** \file
 * log and exp, to under 1 ulp. CUDA's and the C library's differ in the last bit, so both executors run these. Every
 * fused operation is explicit, the compilers are told to fuse no others, and there are no branches, so the results are
 * the same everywhere and host loops vectorize. */

namespace cudaintensity
{

/** `c0 + x * (c1 + x * (...))`. */
template <typename T, typename... TRest>
CUDAINTENSITY_RULE T
Polynomial([[maybe_unused]] T x, T c0, TRest... rest)
{
  if constexpr (sizeof...(rest) == 0)
  {
    return c0;
  }
  else
  {
    return std::fma(Polynomial<T>(x, rest...), x, c0);
  }
}

/** ln 2 in two parts. The first is short, so that its product with an exponent is exact. */
constexpr double Ln2High = 0x1.62e42fefa38p-1;
constexpr double Ln2Low = 0x1.ef35793c7673p-45;

/** A positive `x` as `(1 + fraction) * 2^exponent`, with `1 + fraction` from `least` to twice that. */
template <typename T>
struct Reduced
{
  T fraction;
  T exponent;

  CUDAINTENSITY_RULE
  Reduced(T x, T least)
  {
    using Bits = Unsigned<sizeof(T)>;
    constexpr int  digits = std::numeric_limits<T>::digits - 1;
    constexpr Bits one = Bits{ 1 } << digits;

    const bool subnormal = x < BitCast<T>(one);
    const auto bits = BitCast<Bits>(x * (subnormal ? static_cast<T>(one) : 1));
    const Bits scale = (bits - BitCast<Bits>(least)) & ~(one - 1);
    const auto top = static_cast<std::int32_t>(scale >> (8 * sizeof(T) - 32));
    fraction = BitCast<T>(bits - scale) - 1;
    exponent = static_cast<T>((top >> digits % 32) - (subnormal ? digits : 0));
  }
};

/** `logarithm`, unless `x` is zero, negative, infinite or NaN. */
template <typename T>
CUDAINTENSITY_RULE T
UnlessSpecial(T x, T logarithm)
{
  const T notPositive = x == 0 ? Least<T> : static_cast<T>(NAN);
  const T positive = x < Greatest<T> ? logarithm : Greatest<T>;
  return x > 0 ? positive : notPositive;
}

/** log(1 + f) = f - f^2/2 + f^3 P(f), with P fitted over [-1/3, 1/3]. */
CUDAINTENSITY_RULE float
Logarithm(float x)
{
  const auto [f, exponent] = Reduced<float>(x, 2.0F / 3);
  const float tail = Polynomial(f,
                                -0.5F,
                                0x1.555506p-2F,
                                -0x1.fffefp-3F,
                                0x1.99d028p-3F,
                                -0x1.559dccp-3F,
                                0x1.1ed716p-3F,
                                -0x1.f3113ap-4F,
                                0x1.1e66c4p-3F,
                                -0x1.080594p-3F);
  return UnlessSpecial(x, std::fma(exponent, static_cast<float>(Ln2High), std::fma(tail * f, f, f)));
}

/** With s = f / (2 + f), log(1 + f) = 2 atanh(s) = f - s (f - 2s^2/3 - 2s^4/5 - ...). */
CUDAINTENSITY_RULE double
Logarithm(double x)
{
  const auto [f, exponent] = Reduced<double>(x, 0x1.6a09e667f3bcdp-1);
  const double s = f / (2 + f);
  const double z = s * s;
  const double series =
    Polynomial(z, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21, 2. / 23);
  const double whole = exponent * Ln2High;
  const double sum = whole + f;
  const double lost = std::fma(exponent, Ln2Low, (whole - sum) + f);
  return UnlessSpecial(x, sum + std::fma(-s, std::fma(-z, series, f), lost));
}

/** exp(x) = 2^k exp(r), with r = x - k ln 2 no larger than half of ln 2, and Taylor's series for exp(r). */
CUDAINTENSITY_RULE double
Exponential(double x)
{
  const double above = x > -750 ? x : -750;
  const double bounded = above < 750 ? above : 750;
  const double k = std::nearbyint(bounded * 0x1.71547652b82fep0);
  const double high = std::fma(-k, Ln2High, bounded);
  const double r = std::fma(-k, Ln2Low, high);
  const double series = Polynomial(r,
                                   1. / 2,
                                   1. / 6,
                                   1. / 24,
                                   1. / 120,
                                   1. / 720,
                                   1. / 5040,
                                   1. / 40320,
                                   1. / 362880,
                                   1. / 3628800,
                                   1. / 39916800,
                                   1. / 479001600,
                                   1. / 6227020800);
  const double sum = 1 + high;
  const double lost = std::fma(-k, Ln2Low, (1 - sum) + high);
  const double mantissa = sum + std::fma(r * r, series, lost);

  // 2^k may be beyond a double's range when the result is not, so it is applied in halves.
  const auto   power = [](int exponent) { return BitCast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52); };
  const int    half = static_cast<int>(k) / 2;
  const double result = mantissa * power(half) * power(static_cast<int>(k) - half);
  return std::isnan(x) ? static_cast<double>(NAN) : result;
}

/** The same in float, to about 1 ulp, for `x` from -87 to 87. Any other is taken as the nearer of those. */
CUDAINTENSITY_RULE float
ModerateExponential(float x)
{
  const float above = x > -87 ? x : -87;
  const float bounded = above < 87 ? above : 87;
  const float k = std::nearbyint(bounded * 0x1.715476p0F);
  const float r = std::fma(-k, -0x1.05c61p-29F, std::fma(-k, 0x1.62e43p-1F, bounded));
  const float series = Polynomial(r, 1.F / 2, 1.F / 6, 1.F / 24, 1.F / 120, 1.F / 720, 1.F / 5040);
  return (1 + std::fma(r * r, series, r)) * BitCast<float>((static_cast<int>(k) + 127) << 23);
}

} // namespace cudaintensity

#endif
