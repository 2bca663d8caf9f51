#include "cudaintensity/Reduction.cuh"
#include "cudaintensity/Statistics.h"
#include "operations/intensity/Digits.h"
#include "operations/intensity/Order.h"

/** \file
 * Exact sums at the speed of memory. A pixel is split into a few integers, its parts. The parts, and their
 * products in pairs, are summed in 64-bit integers, which neither round nor depend on order. */

namespace cudaintensity
{

namespace
{

/** The words of the totals. Two for the extrema come first. */
constexpr unsigned int SelectedWord = 2;
constexpr unsigned int CountWord = 3;
constexpr unsigned int SumWord = 4;
constexpr unsigned int SquaresWord = SumWord + Digits::OfSum;

/** Adds `value` times 2 to the `place` to the digits that start at `word`. */
CUDAINTENSITY_RULE void
AddAt(Totals totals, unsigned int word, std::int64_t value, int place)
{
  constexpr std::uint64_t digitMask = (1 << Digits::Bits) - 1;
  std::uint64_t           magnitude = value < 0 ? 0 - static_cast<std::uint64_t>(value) : value;
  word += place / Digits::Bits;
  for (int shift = place % Digits::Bits; magnitude != 0; shift = 0, ++word)
  {
    const std::uint64_t digit = magnitude << shift & digitMask;
    totals.Add(word, value < 0 ? 0 - digit : digit);
    magnitude >>= Digits::Bits - shift;
  }
}

/** What is common to integers and floats: the sums of `VParts` parts, each worth 2^`VStep` times the one before, and of
 * their products. Each term is below 2^43 in magnitude, so those of 2^20 pixels fit. */
template <typename T, int VParts, int VStep>
struct PartSums
{
  /** A product of two wide parts is summed as two halves, which are also 2^`VStep` apart. */
  static constexpr int Halves = 2 * VStep > 43 ? 2 : 1;

  struct Accumulator
  {
    Bounds<T>     bounds;
    std::uint32_t selected = 0;
    std::uint32_t count = 0;
    /** The first part's unit is 2 to this. */
    int          unit = 0;
    std::int64_t sums[VParts]{};
    /** Of each pair of parts `i >= j`, at `i * (i + 1) / 2 + j`. */
    std::int64_t products[VParts * (VParts + 1) / 2][Halves]{};

    CUDAINTENSITY_RULE void
    Note(T value, bool isSelected, bool isCounted)
    {
      bounds.Take(value, isCounted);
      selected += isSelected;
      count += isCounted;
    }
  };
  static constexpr unsigned int Words = SumWord + Digits::Count;
  static constexpr unsigned int Raised = 2;
  static constexpr bool         Overflows = true;

  /** Unrolled by recursion, because the host's compiler vectorizes only innermost loops. */
  template <int VI = 0, int VJ = 0, typename TVisit>
  CUDAINTENSITY_RULE static void
  ForEachPair(const TVisit & visit)
  {
    if constexpr (VI < VParts)
    {
      visit(VI, VJ, VI * (VI + 1) / 2 + VJ);
      ForEachPair<VI + (VJ == VI), VJ == VI ? 0 : VJ + 1>(visit);
    }
  }

  /** Both accumulators must come from the same gauge. */
  CUDAINTENSITY_RULE static Accumulator
  Merge(Accumulator a, const Accumulator & b)
  {
    a.bounds.Merge(b.bounds);
    a.selected += b.selected;
    a.count += b.count;
    ForEachPair([&](int i, int j, int pair) {
      a.sums[i] += j == 0 ? b.sums[i] : 0;
      for (int half = 0; half < Halves; ++half)
      {
        a.products[pair][half] += b.products[pair][half];
      }
    });
    return a;
  }

  CUDAINTENSITY_RULE void
  Flush(const Accumulator & found, Totals totals) const
  {
    found.bounds.Flush(totals);
    totals.Add(SelectedWord, found.selected);
    totals.Add(CountWord, found.count);
    const int place = found.unit + Digits::Bias;
    ForEachPair([&](int i, int j, int pair) {
      if (j == 0)
      {
        AddAt(totals, SumWord, found.sums[i], place + i * VStep);
      }
      for (int half = 0; half < Halves; ++half) // A product of two different parts occurs twice in the square.
      {
        AddAt(totals, SquaresWord, found.products[pair][half], 2 * place + (i + j + half) * VStep + (i != j));
      }
    });
  }
};

template <typename T>
constexpr int IntegerParts = (sizeof(T) + 1) / 2;

/** An integer's parts are its runs of 16 bits. The last has the sign. */
template <typename T>
struct IntegerSums : PartSums<T, IntegerParts<T>, 16>
{
  CUDAINTENSITY_RULE void
  operator()(typename IntegerSums::Accumulator & found, bool selected, T value) const
  {
    const auto   kept = static_cast<T>(value & -static_cast<T>(selected));
    std::int32_t parts[IntegerParts<T>];
    for (int i = 0; i < IntegerParts<T>; ++i)
    {
      parts[i] = static_cast<std::int32_t>(i + 1 < IntegerParts<T> ? kept >> 16 * i & 0xFFFF : kept >> 16 * i);
    }
    found.Note(value, selected, selected);
    this->ForEachPair([&](int i, int j, int pair) {
      found.sums[i] += j == 0 ? parts[i] : 0;
      found.products[pair][0] += std::int64_t{ parts[i] } * parts[j];
    });
  }
};

/** Adding this to a double of under 2^51 rounds it to an integer, and leaves that integer in the sum's low bits. */
constexpr double Rounder = 0x1.8p52;

/** The integer that adding `rounder`, which is Rounder times a power of two, has left in `sum`. */
CUDAINTENSITY_RULE std::int64_t
IntegerIn(double sum, double rounder = Rounder)
{
  return BitCast<std::int64_t>(sum) - BitCast<std::int64_t>(rounder);
}

/** A float is one part of 43 bits, and a double two. They are multiplied as doubles, which a data-centre GPU and the
 * host's vector units both do faster than wide integers.
 *
 * The parts hold a value exactly only within a window of magnitudes: 20 powers of two for float, and 33 for double. A
 * sample of the pixels places the window. Those outside it are spilt: added straight to the digits. */
template <typename T>
struct FloatSums : PartSums<T, sizeof(T) / 4, 43>
{
  static constexpr int    Parts = sizeof(T) / 4;
  static constexpr double Step = 0x1p43;
  /** The window's top is 2 to this, in units. A high part has a bit to spare, because it may be rounded up. */
  static constexpr int Top = 42 * Parts + 1;
  static constexpr int Fraction = std::numeric_limits<T>::digits - 1;
  static constexpr int ExponentBias = std::numeric_limits<T>::max_exponent - 1;
  /** The exponent of an infinity or a NaN, as it is stored. */
  static constexpr unsigned int NotFinite = 2 * ExponentBias + 1;
  /** How many gauges below its own a window holds. */
  static constexpr unsigned int Reach = Top - Fraction - 2;
  using Bits = Unsigned<sizeof(T)>;
  using Accumulator = typename FloatSums::PartSums::Accumulator;

  /** The largest magnitude that counts: infinity, or to skip infinities the type's maximum. */
  T limit;

  CUDAINTENSITY_RULE static T
  PowerOfTwo(int exponent)
  {
    return BitCast<T>(static_cast<Bits>(exponent + ExponentBias) << Fraction);
  }

  CUDAINTENSITY_RULE static unsigned int
  StoredExponent(T value)
  {
    return static_cast<unsigned int>(BitCast<Bits>(value) >> Fraction) & NotFinite;
  }

  CUDAINTENSITY_RULE unsigned int
  Gauge(T value) const
  {
    return StoredExponent(value) == NotFinite ? 0 : StoredExponent(value);
  }

  /** Puts the window's top at 2 to 4 times a magnitude of this gauge, clamped so that the scale factors stay normal. */
  CUDAINTENSITY_RULE Accumulator
  Start(unsigned int gauge) const
  {
    constexpr int lowest = -ExponentBias;
    constexpr int highest = ExponentBias - Top;
    const int     unit = static_cast<int>(gauge) - ExponentBias + 2 - Top;
    Accumulator   found;
    found.unit = unit < lowest ? lowest : unit > highest ? highest : unit;
    return found;
  }

  CUDAINTENSITY_RULE bool
  operator()(Accumulator & found, bool selected, T value) const
  {
    const T    magnitude = std::fabs(value);
    const bool fits = (magnitude >= PowerOfTwo(found.unit + Fraction)) & (magnitude < PowerOfTwo(found.unit + Top));
    double     parts[Parts]{ (selected & fits ? value : 0) * PowerOfTwo(-found.unit) };
    if constexpr (Parts == 2)
    {
      parts[1] = std::fma(parts[0], 1 / Step, Rounder) - Rounder;
      parts[0] = std::fma(parts[1], -Step, parts[0]);
    }
    found.Note(value, selected, IsCounted(selected, value, limit));
    this->ForEachPair([&](int i, int j, int pair) {
      found.sums[i] += j == 0 ? IntegerIn(parts[i] + Rounder) : 0;
      // The first fma rounds the product to a multiple of Step. The second gives exactly what that left out.
      const double high = std::fma(parts[i], parts[j], Rounder * Step);
      found.products[pair][1] += IntegerIn(high, Rounder * Step);
      found.products[pair][0] += IntegerIn(std::fma(parts[i], parts[j], (Rounder * Step + Rounder) - high));
    });
    return selected & !fits & (magnitude > 0);
  }

  CUDAINTENSITY_RULE static void
  Spill(Totals totals, T value)
  {
    const unsigned int stored = StoredExponent(value);
    if (stored == NotFinite)
    {
      return;
    }
    constexpr Bits one = Bits{ 1 } << Fraction;
    const auto     whole = static_cast<std::int64_t>((BitCast<Bits>(value) & (one - 1)) | (stored > 0 ? one : 0));
    const int      place = static_cast<int>(stored > 0 ? stored : 1) - ExponentBias - Fraction + Digits::Bias;
    AddAt(totals, SumWord, value < 0 ? -whole : whole, place);

    constexpr int      half = 27; // A double's square needs three products.
    const std::int64_t low = whole & ((1 << half) - 1);
    const std::int64_t high = whole >> half;
    AddAt(totals, SquaresWord, low * low, 2 * place);
    if constexpr (Fraction >= half)
    {
      AddAt(totals, SquaresWord, low * high, 2 * place + half + 1);
      AddAt(totals, SquaresWord, high * high, 2 * place + 2 * half);
    }
  }
};

template <typename T>
Reduction
SumsOf([[maybe_unused]] Infinities infinities)
{
  if constexpr (std::is_integral_v<T>)
  {
    return MakeReduction<T>(IntegerSums<T>{});
  }
  else
  {
    return MakeReduction<T>(FloatSums<T>{ {}, LimitFor<T>(infinities) });
  }
}

} // namespace

Sums
AddUp(const Pieces & pieces, Infinities infinities)
{
  Sums sums;
  pieces([&](Pixels & pixels) {
    Dispatch(pixels.GetView().type, [&](auto zero) {
      using T = decltype(zero);
      const std::vector<std::uint64_t> words = Reduce(OnePiece(pixels), SumsOf<T>(infinities));
      sums.Merge({ Bounds<T>::Read(words.data()),
                   words[SelectedWord],
                   words[CountWord],
                   { words.begin() + SumWord, words.end() } });
    });
  });
  return sums;
}

} // namespace cudaintensity
