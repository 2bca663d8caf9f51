#ifndef cudaintensity_detail_ReduceRule_h
#define cudaintensity_detail_ReduceRule_h

#include "cudaintensity/Reduce.h"
#include "cudaintensity/detail/Sampling.h"

namespace cudaintensity::detail
{

/** The most pixels that go into one accumulator, over all those merged into it, before it is flushed. */
constexpr unsigned int AccumulatorCapacity = 1 << 20;

/** Whether a rule has `GroupOf`. */
template <typename TRule, typename = void>
constexpr bool IsGrouped = false;
template <typename TRule>
inline constexpr bool IsGrouped<TRule, std::void_t<decltype(&TRule::GroupOf)>> = true;

/** Whether a rule has `Gauge`, `Start` and `Spill`. */
template <typename TRule, typename = void>
constexpr bool IsGauged = false;
template <typename TRule>
inline constexpr bool IsGauged<TRule, std::void_t<decltype(&TRule::Gauge)>> = true;

/** The gauge whose window, from `reach` below it, holds the most of a sample. So a few huge no-data values do not draw
 * the window away from the other pixels. `greatestUpTo(top)` and `countUpTo(top)` cover the gauges from 1 to `top`. */
#ifdef __CUDACC__
#  pragma nv_exec_check_disable // Each executor passes functions that only it can run.
#endif
template <typename TGreatest, typename TCount>
CUDAINTENSITY_RULE unsigned int
ChooseGauge(unsigned int reach, const TGreatest & greatestUpTo, const TCount & countUpTo)
{
  unsigned int best = 0;
  unsigned int most = 0;
  for (unsigned int top = ~0U, left = countUpTo(top); left > most;)
  {
    const unsigned int gauge = greatestUpTo(top);
    top = gauge > reach ? gauge - reach - 1 : 0;
    const unsigned int below = countUpTo(top);
    best = left - below > most ? gauge : best;
    most = left - below > most ? left - below : most;
    left = below;
  }
  return best;
}

/** Accumulates runs of pixels that are in one group, and flushes each when the next begins. */
template <typename TRule>
struct Runs
{
  Totals                      totals;
  std::size_t                 groups;
  std::size_t                 group = 0;
  typename TRule::Accumulator accumulator{};

  template <typename... TArguments>
  CUDAINTENSITY_RULE void
  Take(const TRule & rule, const TArguments &... arguments)
  {
    const std::size_t next = rule.GroupOf(arguments...);
    if (next >= groups)
    {
      return;
    }
    if (next != group)
    {
      Flush(rule);
      group = next;
    }
    rule(accumulator, true, arguments...);
  }

  CUDAINTENSITY_RULE void
  Flush(const TRule & rule)
  {
    rule.Flush(accumulator, Totals{ totals.words + group * TRule::Words });
    accumulator = {};
  }
};

} // namespace cudaintensity::detail

#endif
