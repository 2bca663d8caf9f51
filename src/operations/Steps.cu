#include "cudaintensity/PixelMap.cuh"
#include "operations/Numbers.h"
#include "runtime/Sweeper.h"

#include <numeric>
#include <set>

/** \file
 * Thresholds and labels are both step functions. Results are written as bit patterns, so that one kernel serves all the
 * output types of a width. */

namespace cudaintensity
{
namespace
{

/** A function that takes `levels[i + 1]` from `cuts[i]` up. */
template <typename T, typename TBits>
struct Staircase
{
  std::vector<T>     cuts{};
  std::vector<TBits> levels;

  /** Steps must come in order. One that no value reaches is left out, as is one that the next overtakes. */
  void
  Add(std::optional<T> cut, TBits level)
  {
    if (cut && !cuts.empty() && *cut == cuts.back())
    {
      levels.back() = level;
    }
    else if (cut)
    {
      cuts.push_back(*cut);
      levels.push_back(level);
    }
  }
};

template <typename T, typename TBits>
CUDAINTENSITY_RULE TBits
UnlessNaN(T value, TBits level, [[maybe_unused]] TBits nan)
{
  if constexpr (std::is_floating_point_v<T>)
  {
    return std::isnan(value) ? nan : level;
  }
  return level;
}

/** An interval, held in registers. */
template <typename T, typename TBits>
struct TwoSteps
{
  T     low;
  T     high;
  TBits below;
  TBits between;
  TBits above;
  TBits nan;

  CUDAINTENSITY_RULE TBits
  operator()(T value) const
  {
    const TBits level = value >= low ? between : below;
    return UnlessNaN(value, value >= high ? above : level, nan);
  }
};

/** A binary search in which every thread takes the same number of steps. */
template <typename T, typename TBits>
struct ManySteps
{
  const T *     cuts;
  const TBits * levels;
  unsigned int  count;
  TBits         nan;

  CUDAINTENSITY_RULE TBits
  operator()(T value) const
  {
    unsigned int first = 0;
#ifdef __CUDA_ARCH__
#  pragma unroll 1
#endif
    for (unsigned int left = count; left > 1; left -= left / 2)
    {
      first += value >= cuts[first + left / 2] ? left / 2 : 0;
    }
    return UnlessNaN(value, levels[first + (value >= cuts[first])], nan);
  }
};

template <typename T, typename TBits>
void
Climb(Pixels & pixels, Staircase<T, TBits> stairs, TBits nan, const Output & output)
{
  auto & [cuts, levels] = stairs;
  if (cuts.size() <= 2)
  {
    cuts.resize(2, Greatest<T>);
    levels.resize(3, TBits{ levels.back() });
    const TwoSteps<T, TBits> rule{ cuts[0], cuts[1], levels[0], levels[1], levels[2], nan };
    PixelMap                 map = MakePixelMap<T, TBits>(rule);
    if constexpr (sizeof(TBits) == 1)
    {
      const std::set<TBits> values{ levels[0], levels[1], levels[2], std::is_integral_v<T> ? levels[0] : nan };
      map.twoValues =
        values.size() <= 2 ? std::optional(std::array{ *values.begin(), *values.rbegin() }) : std::nullopt;
    }
    Map(pixels, map, output);
    return;
  }
  const auto                sharedCuts = pixels.GetSweeper().Share(cuts.data(), cuts.size() * sizeof(T));
  const auto                sharedLevels = pixels.GetSweeper().Share(levels.data(), levels.size() * sizeof(TBits));
  const ManySteps<T, TBits> rule{ static_cast<const T *>(sharedCuts.get()),
                                  static_cast<const TBits *>(sharedLevels.get()),
                                  static_cast<unsigned int>(cuts.size()),
                                  nan };
  Map(pixels, MakePixelMap<T, TBits>(rule), output);
}

/** Maps pixels to `levels`. `cut(zero, i)` is the least value of zero's type that takes `levels[i + 1]`. */
template <typename TCut>
void
MapSteps(Pixels & pixels, const TCut & cut, const std::vector<Number> & levels, Number nan, const Output & output)
{
  const auto bitsOf = [&](Number level) {
    return Dispatch(output.type, [level](auto out) -> std::uint64_t {
      return BitCast<Unsigned<sizeof(out)>>(Saturate<decltype(out)>(level));
    });
  };
  const auto climb = [&](auto in, auto bits) {
    using Bits = decltype(bits);
    Staircase<decltype(in), Bits> stairs{ {}, { static_cast<Bits>(bitsOf(levels[0])) } };
    for (std::size_t i = 1; i < levels.size(); ++i)
    {
      stairs.Add(cut(in, i - 1), static_cast<Bits>(bitsOf(levels[i])));
    }
    Climb(pixels, std::move(stairs), static_cast<Bits>(bitsOf(nan)), output);
  };
  Dispatch(pixels.GetView().type,
           [&](auto in) { Dispatch(output.type, [&](auto out) { climb(in, Unsigned<sizeof(out)>{}); }); });
}

} // namespace

void
Threshold(Pixels & pixels, const Interval & interval, const Output & output)
{
  const auto cut = [&interval](auto zero, std::size_t i) {
    return i == 0 ? AtLeast<decltype(zero)>(interval.lower) : Above<decltype(zero)>(interval.upper);
  };
  std::vector<Number> levels{ interval.outside, interval.inside, interval.outside };
  levels.resize(interval.lower <= interval.upper ? 3 : 1);
  MapSteps(pixels, cut, levels, interval.nan, output);
}

void
Label(Pixels & pixels, const Steps & steps, const Output & output)
{
  if (steps.labels.size() != steps.thresholds.size() + 1 ||
      !std::is_sorted(steps.thresholds.begin(), steps.thresholds.end()))
  {
    throw InvalidArgument("thresholds must be in increasing order, with one more label than there are thresholds");
  }
  const auto cut = [&steps](auto zero, std::size_t i) { return AboveAsDouble<decltype(zero)>(steps.thresholds[i]); };
  MapSteps(pixels, cut, steps.labels, steps.nan, output);
}

void
Classify(Pixels & pixels, const std::vector<Number> & thresholds, const Output & output)
{
  if (!std::is_sorted(thresholds.begin(), thresholds.end()))
  {
    throw InvalidArgument("thresholds must be in increasing order");
  }
  std::vector<Number> labels(thresholds.size() + 1);
  std::iota(labels.begin(), labels.end(), 0);
  MapSteps(pixels, [&](auto zero, std::size_t i) { return Above<decltype(zero)>(thresholds[i]); }, labels, 0, output);
}

} // namespace cudaintensity
