#include "cudaintensity/Intensity.h"
#include "cudaintensity/PixelMap.cuh"
#include "operations/Search.h"
#include "passes/Numbers.h"

namespace cudaintensity
{

namespace
{

/** A Leg, with its start in the pixels' own type. */
template <typename T>
struct alignas(16) TypedLeg
{
  double from;
  double slope;
  double to;
  T      cut;
};

template <typename T>
struct LegRule
{
  CUDAINTENSITY_RULE T
  operator()(T value, Table<TypedLeg<T>> legs) const
  {
    const TypedLeg<T> & leg = LastAtOrBelow(legs, value);
    const double        distance = static_cast<double>(value) - leg.from;
    const bool          infinite = std::is_floating_point_v<T> && (value == Least<T> || value == Greatest<T>);
    return Saturate<T>(leg.to + (infinite ? 0 : distance) * leg.slope);
  }
};

template <typename T>
PixelMap
MakeLegs(const std::vector<Leg> & legs)
{
  std::vector<TypedLeg<T>> table;
  for (const Leg & leg : legs)
  {
    if (const std::optional<T> cut = table.empty() ? Least<T> : AtLeastAsDouble<T>(leg.start))
    {
      table.push_back({ leg.from, leg.slope, leg.to, *cut });
    }
  }
  return MakePixelMap<Inputs<T, Table<TypedLeg<T>>>, T>(LegRule<T>{}, std::move(table));
}

} // namespace

void
Interpolate(Pixels & pixels, const std::vector<Leg> & legs, const Output & output)
{
  const auto falls = [](const Leg & leg, const Leg & next) { return !(leg.start <= next.start); };
  if (legs.empty() || std::adjacent_find(legs.begin() + 1, legs.end(), falls) != legs.end())
  {
    throw InvalidArgument("a piecewise linear function needs at least one leg, and its legs in order");
  }
  Map(pixels, Dispatch(pixels.GetView().type, [&](auto zero) { return MakeLegs<decltype(zero)>(legs); }), output);
}

} // namespace cudaintensity
