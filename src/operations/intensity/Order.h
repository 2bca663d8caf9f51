#ifndef cudaintensity_Order_h
#define cudaintensity_Order_h

#include "cudaintensity/Extrema.h"
#include "cudaintensity/Reduce.h"
#include "passes/Numbers.h"

namespace cudaintensity
{

/** Unsigned integers that are ordered as the values of `T` are. */
template <typename T>
struct Key
{
  using Bits = Unsigned<sizeof(T)>;
  static constexpr Bits Sign = std::is_signed_v<T> ? Bits{ 1 } << (8 * sizeof(T) - 1) : 0;

  CUDAINTENSITY_RULE static Bits
  Of(T value)
  {
    const auto bits = BitCast<Bits>(value);
    if constexpr (std::is_floating_point_v<T>) // A negative float's bits grow as it falls, so all of them are flipped.
    {
      return bits ^ (static_cast<Bits>(BitCast<std::make_signed_t<Bits>>(value) >> (8 * sizeof(T) - 1)) | Sign);
    }
    else
    {
      return static_cast<Bits>(bits ^ Sign);
    }
  }

  CUDAINTENSITY_RULE static T
  Value(std::uint64_t key)
  {
    return BitCast<T>(static_cast<Bits>(std::is_floating_point_v<T> && (key & Sign) == 0 ? ~key : key ^ Sign));
  }
};

/** `selected`, unless the value is NaN or its magnitude is above `limit`. */
template <typename T>
CUDAINTENSITY_RULE bool
IsCounted(bool selected, [[maybe_unused]] T value, [[maybe_unused]] T limit)
{
  if constexpr (std::is_floating_point_v<T>)
  {
    selected &= std::fabs(value) <= limit;
  }
  return selected;
}

/** The `limit` of IsCounted that keeps or skips infinities. */
template <typename T>
T
LimitFor(Infinities infinities)
{
  return infinities == Infinities::Keep ? Greatest<T> : std::numeric_limits<T>::max();
}

/** The part of an accumulator that finds extrema. It takes the first two words of the totals, merged by maximum. */
template <typename T>
struct Bounds
{
#ifdef __CUDA_ARCH__
  /** A whole register. */
  using Held = decltype(+T{});

  __device__ static Held
  Hold(T value)
  {
    return value;
  }

  __device__ static std::uint64_t
  KeyOf(Held held)
  {
    return Key<T>::Of(static_cast<T>(held));
  }
#else
  /** For floats, a signed key: the host's compiler vectorizes the minimum of integers alone. */
  using Held = std::conditional_t<std::is_integral_v<T>, T, std::make_signed_t<Unsigned<sizeof(T)>>>;

  static Held
  Hold(T value)
  {
    return static_cast<Held>(std::is_integral_v<T> ? BitCast<Unsigned<sizeof(T)>>(value)
                                                   : Key<T>::Of(value) ^ Key<T>::Sign);
  }

  static std::uint64_t
  KeyOf(Held held)
  {
    return Key<Held>::Of(held);
  }
#endif

  Held least = Greatest<Held>;
  Held greatest = Least<Held>;

  /** A selected value must not be NaN. */
  CUDAINTENSITY_RULE void
  Take(T value, bool selected)
  {
    const Held held = Hold(value);
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<T, float>) // Merge skips NaN, so one choice serves both bounds.
    {
      return Merge({ selected ? held : NAN, selected ? held : NAN });
    }
    Merge({ selected ? held : Greatest<Held>, selected ? held : Least<Held> });
#else // With a condition here, the compiler would not see a plain minimum and maximum.
    const auto kept = static_cast<Held>(-static_cast<Held>(selected));
    Merge({ static_cast<Held>((held & kept) | (Greatest<Held> & ~kept)),
            static_cast<Held>((held & kept) | (Least<Held> & ~kept)) });
#endif
  }

  CUDAINTENSITY_RULE void
  Merge(const Bounds & other)
  {
    if constexpr (std::is_same_v<Held, float>) // One instruction each on a GPU, where a comparison takes two.
    {
      least = fminf(least, other.least);
      greatest = fmaxf(greatest, other.greatest);
    }
    else
    {
      least = other.least < least ? other.least : least;
      greatest = other.greatest > greatest ? other.greatest : greatest;
    }
  }

  /** The least key is inverted, so that both words only grow. */
  CUDAINTENSITY_RULE void
  Flush(Totals totals) const
  {
    if (least <= greatest)
    {
      totals.Raise(0, ~KeyOf(least));
      totals.Raise(1, KeyOf(greatest));
    }
  }

  /** What was flushed. -0 is reported as 0. */
  static Extrema
  Read(const std::uint64_t * words)
  {
    return ~words[0] > words[1] ? Extrema{}
                                : Extrema{ Number(Key<T>::Value(~words[0])) + 0, Number(Key<T>::Value(words[1])) + 0 };
  }
};

} // namespace cudaintensity

#endif
