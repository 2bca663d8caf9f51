#include "cudaintensity/Extrema.h"
#include "cudaintensity/Reduction.cuh"
#include "operations/intensity/Order.h"

namespace cudaintensity
{
namespace
{

/** The bits of the greatest power of two that divides a value, or 0 for 0. They are ordered as those powers are. */
template <typename T>
CUDAINTENSITY_RULE Unsigned<sizeof(T)>
LowestBit(T value)
{
  using Bits = Unsigned<sizeof(T)>;
  if constexpr (std::is_integral_v<T>)
  {
    return static_cast<Bits>(static_cast<Bits>(value) & (0 - static_cast<Bits>(value)));
  }
  else
  {
    // Subtract the value without its lowest bit. A power of two has no bit in its fraction, and is its own answer.
    constexpr Bits fraction = (Bits{ 1 } << (std::numeric_limits<T>::digits - 1)) - 1;
    const T        magnitude = std::fabs(value);
    const auto     bits = BitCast<Bits>(magnitude);
    return BitCast<Bits>(magnitude - BitCast<T>((bits & fraction) == 0 ? 0 : bits & (bits - 1)));
  }
}

/** Finds the extrema of the values whose magnitude is at most `limit`, which leaves out NaN. */
template <typename T>
struct ExtremaRule
{
  using Accumulator = Bounds<T>;
  static constexpr unsigned int Words = 2;
  static constexpr unsigned int Raised = 2;
  static constexpr bool         Overflows = false;

  T limit;

  CUDAINTENSITY_RULE void
  operator()(Accumulator & bounds, bool selected, T value) const
  {
    bounds.Take(value, IsCounted(selected, value, limit));
  }

  CUDAINTENSITY_RULE static Accumulator
  Merge(Accumulator a, const Accumulator & b)
  {
    a.Merge(b);
    return a;
  }

  CUDAINTENSITY_RULE void
  Flush(const Accumulator & bounds, Totals totals) const
  {
    bounds.Flush(totals);
  }
};

/** Makes a Survey of the values from `lowest` to `highest`. */
template <typename T>
struct SurveyRule
{
  using Bits = Unsigned<sizeof(T)>;
  struct Accumulator
  {
    Bounds<T> bounds;
    /** The least LowestBit, less 1, so that the 0 of a zero pixel wraps round to the top. */
    Bits finest = Greatest<Bits>;
  };
  static constexpr unsigned int Words = 3;
  static constexpr unsigned int Raised = 3;
  static constexpr bool         Overflows = false;

  T lowest;
  T highest;

  CUDAINTENSITY_RULE void
  operator()(Accumulator & found, bool selected, T value) const
  {
    selected &= (value >= lowest) & (value <= highest);
    found.bounds.Take(value, selected);
    const auto bit = static_cast<Bits>((LowestBit(value) & static_cast<Bits>(-static_cast<Bits>(selected))) - 1);
    found.finest = bit < found.finest ? bit : found.finest;
  }

  CUDAINTENSITY_RULE static Accumulator
  Merge(Accumulator a, const Accumulator & b)
  {
    a.bounds.Merge(b.bounds);
    a.finest = b.finest < a.finest ? b.finest : a.finest;
    return a;
  }

  CUDAINTENSITY_RULE void
  Flush(const Accumulator & found, Totals totals) const
  {
    found.bounds.Flush(totals);
    totals.Raise(2, static_cast<Bits>(~found.finest));
  }

  static Survey
  Read(const std::uint64_t * words)
  {
    Survey survey{ Bounds<T>::Read(words) };
    if (const auto bit = static_cast<Bits>(~words[2] + 1); bit != 0)
    {
      survey.unit = BitCast<std::conditional_t<std::is_integral_v<T>, Bits, T>>(bit);
    }
    return survey;
  }
};

/** One component of some pixels. */
template <typename T>
struct Strided
{
  const T *    values;
  unsigned int stride;

  CUDAINTENSITY_RULE T
  operator[](std::size_t i) const
  {
    return values[i * stride];
  }
};

/** Applies `rule` to each component in turn, as a group of its own. */
template <typename T>
Reduction
ForEachComponent(const ExtremaRule<T> & rule, unsigned int components)
{
  const auto feed = [components](const Chunk & chunk, Totals totals, const auto & use) {
    for (unsigned int c = 0; c < components; ++c)
    {
      use(Totals{ totals.words + c * ExtremaRule<T>::Words },
          Strided<T>{ static_cast<const T *>(chunk.inputs[0]) + c, components });
    }
  };
  return detail::MakeFedReduction({ { { sizeof(T) * components, PixelTypeOf<T>() } } }, rule, components, feed);
}

} // namespace

std::vector<Extrema>
FindExtrema(const Pieces & pieces, unsigned int components, Infinities infinities)
{
  std::vector<Extrema> extrema(components);
  pieces([&](Pixels & pixels) {
    Dispatch(pixels.GetView().type, [&](auto zero) {
      using T = decltype(zero);
      const ExtremaRule<T> rule{ LimitFor<T>(infinities) };
      const auto           words =
        Reduce(OnePiece(pixels), components == 1 ? MakeReduction<T>(rule) : ForEachComponent(rule, components));
      for (unsigned int c = 0; c < components; ++c)
      {
        extrema[c].Merge(Bounds<T>::Read(&words[c * ExtremaRule<T>::Words]));
      }
    });
  });
  return extrema;
}

Survey
SurveyPixels(const Pieces & pieces, const Extrema & window)
{
  Survey survey;
  pieces([&](Pixels & pixels) {
    Dispatch(pixels.GetView().type, [&](auto zero) {
      using T = decltype(zero);
      using Limits = std::numeric_limits<T>;
      const std::optional<T> lowest = AtLeast<T>(std::max<Number>(window.minimum, Limits::lowest()));
      const std::optional<T> highest = AtMost<T>(std::min<Number>(window.maximum, Limits::max()));
      const auto             rule = lowest && highest ? SurveyRule<T>{ *lowest, *highest } : SurveyRule<T>{ 1, 0 };
      survey.Merge(SurveyRule<T>::Read(Reduce(OnePiece(pixels), MakeReduction<T>(rule)).data()));
    });
  });
  return survey;
}

Extrema
MinimumMaximum(const Pieces & pieces)
{
  std::size_t  count = 0;
  const Pieces counted = [&](const std::function<void(Pixels &)> & visit) {
    pieces([&](Pixels & pixels) {
      count += pixels.GetView().Count();
      visit(pixels);
    });
  };
  const Extrema extrema = FindExtrema(counted, 1, Infinities::Keep)[0];
  if (count == 0)
  {
    throw InvalidArgument("the image is empty, so it has no minimum or maximum");
  }
  constexpr Number nan = std::numeric_limits<Number>::quiet_NaN();
  return extrema.Empty() ? Extrema{ nan, nan } : extrema;
}

} // namespace cudaintensity
