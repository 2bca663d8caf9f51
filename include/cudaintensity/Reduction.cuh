#ifndef cudaintensity_Reduction_cuh
#define cudaintensity_Reduction_cuh

#include "cudaintensity/detail/Arguments.h"
#include "cudaintensity/detail/ReduceRule.h"
#include "cudaintensity/detail/Vectorized.h"
#ifdef __CUDACC__
#  include "cudaintensity/detail/ReduceKernel.cuh"
#endif

#include <algorithm>
#include <numeric>

namespace cudaintensity
{

namespace detail
{

/** Accumulates the pixels from `first` up to `end` with a rule that has Gauge. The main loop has no branch, so that it
 * vectorizes: it only notes that a block has pixels to spill, and a second loop finds them. */
template <typename TRule, typename TSelects, typename... TColumns>
typename TRule::Accumulator
AccumulateGaugedOnHost(std::size_t    first,
                       std::size_t    end,
                       const TRule    rule,
                       Totals         totals,
                       const TSelects selects,
                       const TColumns... columns)
{
  constexpr unsigned int samples = 256;
  constexpr std::size_t  block = 1024;

  unsigned int gauges[samples]{};
  const auto   sampled = static_cast<unsigned int>(std::min<std::size_t>(samples, end - first));
  for (unsigned int sample = 0; sample < sampled; ++sample)
  {
    const std::size_t i = first + SamplePlace(sample, static_cast<unsigned int>(end - first));
    gauges[sample] = selects(i) ? rule.Gauge(columns[i]...) : 0;
  }
  const auto greatestUpTo = [&](unsigned int top) {
    return std::accumulate(gauges, gauges + sampled, 0U, [top](unsigned int found, unsigned int gauge) {
      return std::max(found, gauge <= top ? gauge : 0);
    });
  };
  const auto countUpTo = [&](unsigned int top) {
    return static_cast<unsigned int>(
      std::count_if(gauges, gauges + sampled, [top](unsigned int gauge) { return gauge > 0 && gauge <= top; }));
  };
  auto accumulator = rule.Start(ChooseGauge(TRule::Reach, greatestUpTo, countUpTo));
  for (; first < end; first += block)
  {
    const std::size_t last = std::min(first + block, end);
    unsigned int      spills = 0;
    for (std::size_t i = first; i < last; ++i)
    {
      spills += rule(accumulator, selects(i), columns[i]...);
    }
    for (std::size_t i = first; spills > 0; ++i)
    {
      if (auto unused = accumulator; rule(unused, selects(i), columns[i]...))
      {
        rule.Spill(totals, columns[i]...);
        --spills;
      }
    }
  }
  return accumulator;
}

/** Accumulates up to AccumulatorCapacity pixels, and flushes them. */
template <typename TRule, typename TSelects, typename... TColumns>
void
AccumulateOnHost(std::size_t    first,
                 std::size_t    end,
                 const TRule    rule,
                 Totals         totals,
                 std::size_t    groups,
                 const TSelects selects,
                 const TColumns... columns)
{
  if constexpr (IsGrouped<TRule>)
  {
    Runs<TRule> runs{ totals, groups };
    for (std::size_t i = first; i < end; ++i)
    {
      if (selects(i))
      {
        runs.Take(rule, columns[i]...);
      }
    }
    runs.Flush(rule);
  }
  else if constexpr (IsGauged<TRule>)
  {
    rule.Flush(AccumulateGaugedOnHost(first, end, rule, totals, selects, columns...), totals);
  }
  else
  {
    typename TRule::Accumulator accumulator{};
    for (std::size_t i = first; i < end; ++i)
    {
      rule(accumulator, selects(i), columns[i]...);
    }
    rule.Flush(accumulator, totals);
  }
}

template <typename TRule, typename... TColumns>
void
ReduceOnHost(const Chunk & chunk, const TRule & rule, Totals totals, std::size_t groups, TColumns... columns)
{
  const auto reduce = [&](auto selects) {
    for (std::size_t first = 0; first < chunk.count; first += AccumulatorCapacity)
    {
      const std::size_t end = std::min(first + AccumulatorCapacity, chunk.count);
      Vectorized([&] { AccumulateOnHost(first, end, rule, totals, groups, selects, columns...); });
    }
  };
  chunk.mask.bytes == nullptr ? reduce([](std::size_t) { return true; })
                              : reduce([mask = chunk.mask](std::size_t i) { return mask.Selects(mask.bytes[i]); });
}

/** As MakeReduction. `feed(chunk, totals, use)` must call `use(totals, columns...)`, and may do so several times. */
template <typename TRule, typename TFeed>
Reduction
MakeFedReduction(Signature signature, const TRule & rule, std::size_t groups, const TFeed & feed)
{
  static_assert(std::is_trivially_copyable_v<TRule>, "the rule is copied to the GPU byte for byte");
  static_assert(!IsGrouped<TRule> || !IsGauged<TRule>, "a rule cannot have both GroupOf and Gauge");
  Reduction reduction{ std::move(signature), TRule::Words, TRule::Raised, groups };
  reduction.host = [=](const Chunk & chunk, Totals all) {
    feed(chunk, all, [&](Totals totals, auto... columns) { ReduceOnHost(chunk, rule, totals, groups, columns...); });
  };
#ifdef __CUDACC__
  reduction.gpu = [=](const Chunk & chunk, Totals all) {
    feed(chunk, all, [&](Totals totals, auto... columns) { ReduceOnDevice(chunk, rule, totals, groups, columns...); });
  };
#endif
  return reduction;
}

} // namespace detail

/** Compiles a rule that accumulates pixels, for both executors. Any compiler but nvcc gives the host executor alone.
 *
 * The rule is copied to the GPU byte for byte. Its functions are const or static, and marked CUDAINTENSITY_RULE:
 *
 * | member | meaning |
 * | --- | --- |
 * | `Accumulator` | a small struct, whose default value is the identity |
 * | `operator()(Accumulator &, bool selected, arguments...)` | takes a pixel in, if it is selected |
 * | `static Merge(Accumulator, Accumulator)` | joins two; the order must not matter |
 * | `Flush(Accumulator, Totals)` | writes one to the Totals |
 * | `Words`, `Raised` | constants, as in Reduction |
 * | `Overflows` | if true, an accumulator is flushed before it holds more than 2^20 pixels |
 * | `GroupOf(arguments...)` | optional: the pixel's group. One that is not below `groups` drops it |
 *
 * A rule of one pixel, with no groups, may suit its accumulator to the pixels. `Gauge(pixel)` gives a pixel's size, or
 * 0 if any accumulator will do. `Start(gauge)` makes an accumulator for pixels from `Reach` below that gauge up to it,
 * and a sample chooses the gauge. `operator()` returns true for a pixel that does not fit, which then goes to
 * `Spill(Totals, pixel)`.
 * \tparam TInputs A pixel type, or a list of Inputs.
 * \param rule As above.
 * \param groups The number of groups.
 * \param table The entries, if the rule takes a Table. */
template <typename TInputs, typename TRule, typename... TEntry>
Reduction
MakeReduction(const TRule & rule, std::size_t groups = 1, std::vector<TEntry>... table)
{
  using Arguments = detail::Arguments<TInputs>;
  const auto feed = [](const Chunk & chunk, Totals totals, const auto & use) {
    Arguments::WithColumns(chunk, [&](auto... columns) { use(totals, columns...); });
  };
  return detail::MakeFedReduction(Arguments::Declare(std::move(table)...), rule, groups, feed);
}

} // namespace cudaintensity

#endif
