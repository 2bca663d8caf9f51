#include "Reference.h"

#include <cmath>

namespace cudaintensity::test
{
namespace
{

bool
Selected(const std::optional<Selection> & selection, std::size_t i)
{
  return !selection || (selection->value ? selection->mask[i] == *selection->value : selection->mask[i] != 0);
}

std::optional<std::size_t>
BinOf(Number value, const Edges & edges)
{
  if (edges.firstInteger)
  {
    const Number bin = value - *edges.firstInteger;
    return bin >= 0 && bin < edges.Bins() ? std::optional(static_cast<std::size_t>(bin)) : std::nullopt;
  }
  const auto v = static_cast<double>(value);
  if (v >= edges.values.front() && v <= edges.last)
  {
    return std::upper_bound(edges.values.begin(), edges.values.end() - 1, v) - edges.values.begin() - 1;
  }
  return {};
}

Samples
OnHost(void (*operation)(Pixels &, const Output &), const Samples & samples, PixelType type)
{
  Samples results(type, samples.Count());
  Pixels  pixels(samples.AsView(), {}, { Execution::Host });
  operation(pixels, results.AsOutput());
  return results;
}

} // namespace

std::vector<Extrema>
ReferenceExtrema(const Samples & samples, Infinities infinities, const std::optional<Selection> & selection)
{
  std::vector<Extrema> extrema(samples.components);
  const std::size_t    count = samples.Count();
  for (unsigned int c = 0; c < samples.components; ++c)
  {
    Number minimum = Inf;
    Number maximum = -Inf;
    for (std::size_t i = 0; i < count; ++i)
    {
      const Number value = samples[i * samples.components + c];
      if (Selected(selection, i) && !std::isnan(value) && (infinities == Infinities::Keep || !std::isinf(value)))
      {
        minimum = value < minimum ? value : minimum;
        maximum = value > maximum ? value : maximum;
      }
    }
    extrema[c] = { minimum, maximum };
  }
  return extrema;
}

Counts
ReferenceCounts(const Samples & samples, const std::vector<Edges> & edges, const std::optional<Selection> & selection)
{
  std::size_t bins = 1;
  for (const Edges & component : edges)
  {
    bins *= component.Bins();
  }
  Counts            counts(bins);
  const std::size_t count = samples.Count();
  for (std::size_t i = 0; i < count; ++i)
  {
    std::size_t joint = 0;
    bool        counted = Selected(selection, i);
    for (std::size_t c = edges.size(); counted && c-- > 0;)
    {
      const std::optional<std::size_t> bin = BinOf(samples[i * edges.size() + c], edges[c]);
      counted = bin.has_value();
      joint = joint * edges[c].Bins() + bin.value_or(0);
    }
    if (counted)
    {
      ++counts[joint];
    }
  }
  return counts;
}

Samples
ReferenceMap(const Samples &                       samples,
             PixelType                             type,
             const std::function<Number(Number)> & rule,
             const std::optional<Selection> &      selection)
{
  const std::size_t count = samples.Count();
  Samples           results(type, count);
  for (std::size_t i = 0; i < count; ++i)
  {
    if (!selection || selection->mask[i] != 0)
    {
      results.Set(i, rule(samples[i]));
    }
  }
  return results;
}

Samples
ReferenceThreshold(const Samples &                  samples,
                   PixelType                        type,
                   const Interval &                 interval,
                   const std::optional<Selection> & selection)
{
  const auto rule = [&interval](Number value) {
    if (std::isnan(value))
    {
      return interval.nan;
    }
    return interval.lower <= value && value <= interval.upper ? interval.inside : interval.outside;
  };
  return ReferenceMap(samples, type, rule, selection);
}

Samples
ReferenceLabels(const Samples &                  samples,
                PixelType                        type,
                const Steps &                    steps,
                const std::optional<Selection> & selection)
{
  const auto rule = [&steps](Number value) {
    const auto & all = steps.thresholds;
    const auto   exceeded = std::lower_bound(all.begin(), all.end(), static_cast<double>(value)) - all.begin();
    return std::isnan(value) ? steps.nan : steps.labels.at(exceeded);
  };
  return ReferenceMap(samples, type, rule, selection);
}

Samples
ReferenceLog(const Samples & samples, PixelType type)
{
  return ReferenceMap(samples, type, [type](Number value) -> Number {
    return IsInteger(type) && value == 0 ? 0 : std::log(static_cast<double>(value));
  });
}

Samples
HostLog(const Samples & samples, PixelType type)
{
  return OnHost(Log, samples, type);
}

Samples
HostExp(const Samples & samples, PixelType type)
{
  return OnHost(Exp, samples, type);
}

} // namespace cudaintensity::test
