#include "cudaintensity/Edges.h"

#include "passes/Numbers.h"

#include <cfloat>

namespace cudaintensity
{
namespace
{

/** ITK's formula, with the interval and its multiples in `TReal`. True if the edges are finite and increasing. */
template <typename TReal>
bool
Split(Range range, std::vector<double> & values)
{
  const auto  bins = static_cast<int>(values.size() - 1);
  const TReal interval = (static_cast<TReal>(range.upper) - static_cast<TReal>(range.lower)) / static_cast<TReal>(bins);
  for (int bin = 0; bin < bins; ++bin)
  {
    values[bin] = static_cast<double>(range.lower + static_cast<TReal>(bin) * interval);
  }
  values.back() = range.upper;
  return std::isfinite(interval) &&
         std::adjacent_find(values.begin(), values.end(), std::not_fn(std::less<>())) == values.end();
}

/** The greatest double that `itk::Math::AlmostEquals` takes for `upper`: within 4 ulps, or a tenth of epsilon. */
double
AlmostEqualReach(double upper)
{
  constexpr double absolute = 0.1 * DBL_EPSILON;
  double           byUlps = upper;
  for (int step = 0; step < 4; ++step)
  {
    byUlps = std::nextafter(byUlps, DBL_MAX);
  }
  const double byDifference = upper + absolute;
  return std::max(byUlps, byDifference - upper <= absolute ? byDifference : Before(byDifference));
}

/** `greatest - least`, rounded as C++ subtracts two pixels, but without overflow. */
double
Span(const Extrema & extrema, PixelType type)
{
  if (type == PixelType::Float32)
  {
    if (const float span = static_cast<float>(extrema.maximum) - static_cast<float>(extrema.minimum);
        std::isfinite(span))
    {
      return span;
    }
  }
  return IsInteger(type) ? static_cast<double>(extrema.maximum - extrema.minimum)
                         : static_cast<double>(extrema.maximum) - static_cast<double>(extrema.minimum);
}

} // namespace

std::size_t
CheckBins(const std::vector<std::size_t> & bins, const std::string & argument)
{
  if (bins.empty() || std::count(bins.begin(), bins.end(), 0) > 0)
  {
    throw InvalidArgument(argument + " must be at least 1");
  }
  Number product = 1;
  for (const std::size_t size : bins)
  {
    product *= size;
  }
  if (product > MaximumBins)
  {
    throw InvalidArgument(argument + " asks for " + ToString(product) + " bins, and the limit is " +
                          std::to_string(MaximumBins));
  }
  return static_cast<std::size_t>(product);
}

Range
CheckRange(Range range)
{
  if (!(std::isfinite(range.lower) && std::isfinite(range.upper) && range.lower < range.upper))
  {
    throw InvalidArgument("a range must be finite, with its lower bound below its upper bound, not from " +
                          ToString(range.lower) + " to " + ToString(range.upper));
  }
  return range;
}

Range
TypeRange(PixelType type)
{
  return Dispatch(type, [](auto zero) {
    using Limits = std::numeric_limits<decltype(zero)>;
    return Range{ static_cast<double>(Limits::lowest()) - 0.5, static_cast<double>(Limits::max()) + 0.5 };
  });
}

Range
AutomaticRange(const Extrema & extrema, std::size_t bins, double marginalScale, PixelType spanType)
{
  if (!(marginalScale > 0))
  {
    throw InvalidArgument("MarginalScale must be above 0, not " + ToString(marginalScale));
  }
  if (extrema.Empty())
  {
    return {};
  }
  const auto   upper = static_cast<double>(extrema.maximum);
  const double margin = Span(extrema, spanType) / static_cast<double>(bins) / marginalScale;
  return { static_cast<double>(extrema.minimum), DBL_MAX - upper > margin ? upper + margin : upper };
}

Edges
MakeEdges(Range range, std::size_t bins)
{
  Edges edges{ std::vector<double>(CheckBins({ bins }, "bins") + 1, range.lower), AlmostEqualReach(range.upper) };
  if (range.lower != range.upper && !Split<float>(CheckRange(range), edges.values))
  {
    edges.refined = true;
    if (!Split<double>(range, edges.values))
    {
      Split<Number>(range, edges.values);
    }
  }
  return edges;
}

Edges
MakeIntegerEdges(Number first, Number last, Number unit)
{
  const std::size_t bins = CheckBins({ Saturate<std::size_t>((last - first) / unit + 1) }, "bins");
  Edges             edges{ std::vector<double>(bins + 1), static_cast<double>(last + unit / 2), first / unit, unit };
  const auto        origin = static_cast<double>(first / unit);
  const auto        width = static_cast<double>(unit);
  for (int bin = 0; bin <= static_cast<int>(bins); ++bin)
  {
    edges.values[bin] = (origin + (bin - 0.5)) * width;
  }
  return edges;
}

} // namespace cudaintensity
