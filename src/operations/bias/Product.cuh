#ifndef cudaintensity_bias_Product_cuh
#define cudaintensity_bias_Product_cuh

#include "operations/bias/Plan.h"
#include "passes/Loops.cuh"

#include <cmath>

namespace cudaintensity::bias
{

/** The loop body of a Step. Each result is summed by one thread, in the order of its row's terms, and handed to
 * `store(index, value)`. The host may read ItemWidth values past the end of the input, and ignores them. */
template <typename TStore>
struct Product
{
  Extents               result;
  std::uint32_t         inputs;
  const std::uint32_t * starts;
  const Term *          terms;
  const float *         input;
  TStore                store;

  /** Whether an item is adjacent results of one matrix row. If there are too few of those, it is any 32 results. */
  [[nodiscard]] CUDAINTENSITY_RULE bool
  IsWide() const
  {
    return result.inner >= ItemWidth / 4;
  }

  [[nodiscard]] std::size_t
  Items() const
  {
    return IsWide() ? PartsOf(result.inner, ItemWidth) * result.along * result.outer
                    : PartsOf(result.Count(), ItemWidth);
  }

  template <unsigned int N>
  CUDAINTENSITY_RULE void
  Run(std::uint32_t item, Columns<N> columns) const
  {
    if (IsWide())
    {
      const std::uint32_t strips = (result.inner + ItemWidth - 1) / ItemWidth;
      Sum<N>(item / strips, item % strips * ItemWidth + columns.first);
      return;
    }
    for (std::uint32_t i = 0, index = item * ItemWidth + columns.first; i < N && index < result.Count(); ++i, ++index)
    {
      result.inner == 1 ? Sum<1>(index, 0) : Sum<1>(index / result.inner, index % result.inner);
    }
  }

  /** `N` results from `column` on, in the line that is numbered `line` along the two slower axes. */
  template <unsigned int N>
  CUDAINTENSITY_RULE void
  Sum(std::uint32_t line, std::uint32_t column) const
  {
    if (column >= result.inner)
    {
      return;
    }
    const std::uint32_t row = line % result.along;
    const std::uint32_t first = line / result.along * inputs * result.inner + column;
    float               sums[N]{};
    CUDAINTENSITY_UNROLL_ON_GPU(16)
    for (std::uint32_t number = starts[row], end = starts[row + 1]; number < end; ++number)
    {
      const Term    term = terms[number];
      const float * values = input + (first + term.column * result.inner);
      for (unsigned int i = 0; i < N; ++i)
      {
        sums[i] = std::fma(term.weight, values[i], sums[i]);
      }
    }
    ForFirst<N>(result.inner - column,
                [&, to = std::size_t{ line } * result.inner + column](std::size_t i) { store(to + i, sums[i]); });
  }
};

/** Keeps a step's results. */
struct Keep
{
  float * to;

  CUDAINTENSITY_RULE void
  operator()(std::size_t index, float value) const
  {
    to[index] = value;
  }
};

/** Moves each control point by its pull over its weight, and keeps the move. As in ITK, one with next to no weight
 * stays. */
struct Move
{
  float *       lattice;
  float *       moves;
  const float * weights;

  CUDAINTENSITY_RULE void
  operator()(std::size_t point, float pull) const
  {
    constexpr float negligible = 0.1F * 0x1p-23F;
    const float     move = weights[point] > negligible ? pull / weights[point] : 0;
    moves[point] = std::isfinite(move) ? move : 0;
    lattice[point] += moves[point];
  }
};

} // namespace cudaintensity::bias

#endif
