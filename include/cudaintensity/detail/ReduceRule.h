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
