#ifndef cudaintensity_Ranks_cuh
#define cudaintensity_Ranks_cuh

#include "cudaintensity/Labels.h"
#include "passes/Sort.cuh"

namespace cudaintensity
{

/** Gives each object a key that is 0 if it is dropped, and otherwise the greater the earlier it comes. */
struct MakeKeys
{
  const std::uint64_t * sizes;
  bool                  bySize;
  std::uint64_t         minimumSize;
  Pairs                 pairs;

  CUDAINTENSITY_RULE void
  operator()(std::size_t object) const
  {
    pairs.keys[object] = sizes[object] < minimumSize ? 0 : bySize ? sizes[object] + 1 : 1;
    pairs.values[object] = object;
  }
};

/** Finds how many of the sorted keys are not 0. */
struct CountKept
{
  const std::uint64_t * keys;
  std::size_t           count;
  std::size_t *         kept;

  CUDAINTENSITY_RULE void
  operator()(std::size_t place) const
  {
    if ((place == 0 || keys[place - 1] != 0) && (place == count || keys[place] == 0))
    {
      *kept = place;
    }
  }
};

struct Ranks
{
  /** All the objects, in the executor's memory. Those that are kept come first, in their new order. */
  const std::uint64_t * order;
  std::size_t           kept;
};

/** Applies a Ranking to sizes in the executor's memory, of which none is above `largest`. */
template <typename TLoops>
Ranks
RankSizes(TLoops &              loops,
          const std::uint64_t * sizes,
          std::size_t           count,
          std::uint64_t         largest,
          const Ranking &       ranking)
{
  Pairs        pairs{ loops.template Take<std::uint64_t>(count), loops.template Take<std::uint64_t>(count) };
  auto * const kept = loops.template Take<std::size_t>(1);
  ForEach(loops, count, MakeKeys{ sizes, ranking.bySize, ranking.minimumSize, pairs });
  pairs = SortDescending(loops, pairs, count, ranking.bySize ? largest + 1 : 1);
  ForEach(loops, count + 1, CountKept{ pairs.keys, count, kept });
  return { pairs.values, std::min<std::size_t>(*loops.Read(kept, 1), ranking.most.value_or(count)) };
}

} // namespace cudaintensity

#endif
