#include "cudaintensity/PixelMap.cuh"
#include "operations/Search.h"
#include "passes/Numbers.h"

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
    const TBits result = value >= high ? above : level;
    return IsNaN(value) ? nan : result;
  }
};

/** A value at which a staircase changes, and its level from there up. */
template <typename T, typename TBits>
struct Step
{
  T     cut;
  TBits level;
};

/** Any number of steps, in a table. The first has no cut: it is the level below them all. */
template <typename T, typename TBits>
struct ManySteps
{
  TBits nan;

  CUDAINTENSITY_RULE TBits
  operator()(T value, Table<Step<T, TBits>> steps) const
  {
    return IsNaN(value) ? nan : LastAtOrBelow(steps, value).level;
  }
};

/** Runs a map whose results are bit patterns, which suit any output of their width. */
void
MapBits(Pixels & pixels, PixelMap map, const Output & output)
{
  map.result.type.reset();
  Map(pixels, map, output);
}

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
    MapBits(pixels, std::move(map), output);
    return;
  }
  std::vector<Step<T, TBits>> steps{ { Least<T>, levels[0] } };
  for (std::size_t i = 0; i < cuts.size(); ++i)
  {
    steps.push_back({ cuts[i], levels[i + 1] });
  }
  MapBits(pixels,
          MakePixelMap<Inputs<T, Table<Step<T, TBits>>>, TBits>(ManySteps<T, TBits>{ nan }, std::move(steps)),
          output);
}

/** Maps pixels to `levels`. `cut(zero, i)` is the least value of zero's type that takes `levels[i + 1]`. */
template <typename TCut>
void
MapSteps(Pixels & pixels, const TCut & cut, const std::vector<Number> & levels, Number nan, const Output & output)
{
  const auto bitsOf = [&](Number level) { return BitsOf(level, output.type); };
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
