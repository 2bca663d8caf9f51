#include "cudaintensity/Statistics.h"

#include "operations/intensity/Digits.h"

#include <cmath>

namespace cudaintensity
{

namespace
{

/** An integer of any size, as digits of Digits::Bits from the least. Each may be large or negative until Carry. */
using Big = std::vector<std::int64_t>;

constexpr std::int64_t Base = std::int64_t{ 1 } << Digits::Bits;

/** Leaves the number's magnitude, in digits from 0 up to Base. Returns whether it was negative. */
bool
Carry(Big & number)
{
  std::int64_t carry = 0;
  for (std::int64_t & digit : number)
  {
    carry += digit;
    digit = carry & (Base - 1);
    carry >>= Digits::Bits;
  }
  if (carry < 0) // The digits are its complement.
  {
    std::transform(number.begin(), number.end(), number.begin(), std::negate<>());
    number.push_back(1);
    Carry(number);
    number.pop_back();
  }
  return carry < 0;
}

/** Adds `sign` times the product of two carried numbers. */
void
AddProduct(Big & total, const Big & a, const Big & b, int sign)
{
  for (std::size_t i = 0; i < a.size(); ++i)
  {
    for (std::size_t j = 0; j < b.size() && a[i] != 0; ++j)
    {
      total[i + j] += sign * a[i] * b[j];
    }
  }
}

/** A carried number, times 2 to the `exponent`. */
Number
Round(const Big & number, int exponent)
{
  const auto top = static_cast<int>(
    number.rend() - std::find_if(number.rbegin(), number.rend(), [](auto digit) { return digit != 0; }));
  const int last = std::max(top - 4, 0);
  Number    leading = 0;
  for (int i = top; i-- > last;)
  {
    leading = leading * Base + static_cast<Number>(number[i]);
  }
  return std::ldexp(leading, last * Digits::Bits + exponent);
}

} // namespace

void
Sums::Merge(const Sums & other)
{
  extrema.Merge(other.extrema);
  selected += other.selected;
  count += other.count;
  digits.resize(std::max(digits.size(), other.digits.size()));
  std::transform(other.digits.begin(), other.digits.end(), digits.begin(), digits.begin(), std::plus<>());
}

Statistics
Summarize(const Sums & sums)
{
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  if (sums.count == 0)
  {
    return { 0, { nan, nan }, 0, 0, nan, nan, nan };
  }
  const auto [least, greatest] = sums.extrema;
  if (std::isinf(least) || std::isinf(greatest))
  {
    const double sum = std::isnan(least + greatest) ? nan : static_cast<double>(least + greatest); // Never -NaN.
    return { sums.count, sums.extrema, sum, HUGE_VAL, sum, nan, nan };
  }

  Big digits = sums.digits;
  digits.resize(Digits::Count);
  Big        sum(digits.begin(), digits.begin() + Digits::OfSum);
  Big        squares(digits.begin() + Digits::OfSum, digits.end());
  Big        count{ static_cast<std::int64_t>(sums.count), 0, 0 };
  const bool negative = Carry(sum);
  Carry(squares);
  Carry(count);

  // Far from zero these two nearly cancel, so they are subtracted before anything is rounded.
  Big spread(squares.size() + count.size());
  AddProduct(spread, count, squares, 1);
  AddProduct(spread, sum, sum, -1);
  Carry(spread);

  const auto   n = static_cast<Number>(sums.count);
  const Number total = (negative ? -1 : 1) * Round(sum, -Digits::Bias);
  const Number variance = sums.count > 1 ? Round(spread, -2 * Digits::Bias) / (n * (n - 1)) : nan;
  return { sums.count,
           sums.extrema,
           static_cast<double>(total),
           static_cast<double>(Round(squares, -2 * Digits::Bias)),
           static_cast<double>(total / n),
           static_cast<double>(variance),
           static_cast<double>(std::sqrt(variance)) };
}

void
CheckSelected(std::uint64_t selected, const std::string & wanted)
{
  if (selected == 0)
  {
    throw InvalidArgument("there are no " + wanted + ", because the image is empty or its mask selects no pixel");
  }
}

} // namespace cudaintensity
