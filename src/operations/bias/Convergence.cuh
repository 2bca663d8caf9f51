#ifndef cudaintensity_bias_Convergence_cuh
#define cudaintensity_bias_Convergence_cuh

#include "passes/Loops.cuh"
#include "passes/Numbers.h"

/** \file
 * ITK's convergence measure: the coefficient of variation of the ratios between two successive fields.
 *
 * ITK finds it by Welford's recurrence in float. Once a step would move the running mean by less than half a unit in
 * its last place, the mean freezes, and the measure then overstates the true one, often twofold. N4's usual threshold
 * is tuned to that, so the recurrence is followed here, rounding included. It is made parallel by cutting the ratios
 * into runs:
 *
 * 1. Each run is summarized.
 * 2. The host follows the mean alone, and skips every run whose extrema show that it cannot move the mean: nearly all.
 * 3. Each run does the whole recurrence, from its exact first mean and an estimate of its first sum of squares. Only
 * that sum's power of two affects how the terms are rounded. */

namespace cudaintensity::bias
{

/** No power of two, so that the runs that the host reads together fall in different cache sets. */
constexpr unsigned int RunLength = 500;

/** The state of the recurrence. */
struct alignas(8) Running
{
  float mean;
  float squares;
};

/** One step of the mean. `share` is 1 over the number of values so far, this one included. */
CUDAINTENSITY_RULE float
NextMean(float mean, float value, float share)
{
  return std::fma(value - mean, share, mean);
}

CUDAINTENSITY_RULE float
ShareOf(std::uint32_t index)
{
  return 1 / (static_cast<float>(static_cast<std::int32_t>(index)) + 1);
}

struct alignas(16) Summary
{
  float least;
  float greatest;
  /** Of the ratios less 1, and of the squares of those. */
  float sum;
  float squares;
};

/** The ratios, with room after them for the rest of the last item. Each column of an item is a run. */
struct Ratios
{
  const float * values;
  std::uint32_t count;

  [[nodiscard]] CUDAINTENSITY_RULE std::uint32_t
                                   Runs() const
  {
    return static_cast<std::uint32_t>(PartsOf(count, RunLength));
  }

  /** Calls `visit(i, index, value, real)` for each place in `N` runs in turn. Past the end, `real` is false. */
  template <unsigned int N, typename TVisit>
  CUDAINTENSITY_RULE void
  Walk(std::uint32_t firstRun, const TVisit & visit) const
  {
    struct alignas(16) Four
    {
      float of[4];
    };
    constexpr unsigned int together = 20;
    static_assert(RunLength % together == 0 && together % 4 == 0);
    for (unsigned int first = firstRun * RunLength; first < (firstRun + 1) * RunLength; first += together)
    {
      // This transposes for the host's vectors, and lets a GPU's thread load 16 bytes at a time.
      float loaded[together][N];
      for (std::size_t i = 0; i < N; ++i)
      {
        for (std::size_t step = 0; step < together; step += 4)
        {
          const Four four = *reinterpret_cast<const Four *>(values + first + i * RunLength + step);
          for (std::size_t k = 0; k < 4; ++k)
          {
            loaded[step + k][i] = four.of[k];
          }
        }
      }
      CUDAINTENSITY_UNROLL_ON_GPU(together)
      for (unsigned int step = 0; step < together; ++step)
      {
        for (unsigned int i = 0; i < N; ++i)
        {
          const std::uint32_t index = first + i * RunLength + step;
          visit(i, index, loaded[step][i], index < count);
        }
      }
    }
  }
};

/** Step 1, as a loop body. There must be room for whole items of summaries. */
struct Summarize
{
  Ratios    ratios;
  Summary * summaries;

  template <unsigned int N>
  CUDAINTENSITY_RULE void
  Run(std::uint32_t item, Columns<N> columns) const
  {
    const std::uint32_t first = item * ItemWidth + columns.first;
    float               least[N];
    float               greatest[N]{};
    float               sum[N]{};
    float               squares[N]{};
    for (float & each : least)
    {
      each = Greatest<float>;
    }
    ratios.Walk<N>(first, [&](unsigned int i, std::uint32_t, float loaded, bool real) {
      const float value = real ? loaded : 1;
      least[i] = value < least[i] ? value : least[i];
      greatest[i] = value > greatest[i] ? value : greatest[i];
      sum[i] += value - 1;
      squares[i] = std::fma(value - 1, value - 1, squares[i]);
    });
    for (unsigned int i = 0; i < N; ++i)
    {
      summaries[first + i] = { least[i], greatest[i], sum[i], squares[i] };
    }
  }
};

/** Step 3, as a loop body. It takes each run's state from its start to its end. */
struct Recur
{
  Ratios    ratios;
  Running * states;

  template <unsigned int N>
  CUDAINTENSITY_RULE void
  Run(std::uint32_t item, Columns<N> columns) const
  {
    const std::uint32_t first = item * ItemWidth + columns.first;
    float               mean[N];
    float               squares[N];
    for (unsigned int i = 0; i < N; ++i)
    {
      mean[i] = states[first + i].mean;
      squares[i] = states[first + i].squares;
    }
    ratios.Walk<N>(first, [&](unsigned int i, std::uint32_t index, float loaded, bool real) {
      const float value = real ? loaded : mean[i];
      const float share = ShareOf(index);
      squares[i] = std::fma((value - mean[i]) * (value - mean[i]), 1 - share, squares[i]);
      mean[i] = NextMean(mean[i], value, share);
    });
    for (unsigned int i = 0; i < N; ++i)
    {
      states[first + i] = { mean[i], squares[i] };
    }
  }
};

/** Step 2: the state at the start of each run, and then at the end. `read(first, count)` gives the host some ratios. */
std::vector<Running>
FollowMean(const std::vector<Summary> &                                   summaries,
           std::uint32_t                                                  count,
           const std::function<const float *(std::size_t, std::size_t)> & read);

/** The measure, given the summaries. `states` is room in the executor's memory for whole items. */
template <typename TLoops>
float
Measure(TLoops & loops, const Ratios & ratios, const std::vector<Summary> & summaries, Running * states)
{
  std::vector<Running> starts = FollowMean(summaries, ratios.count, [&](std::size_t first, std::size_t count) {
    return loops.Read(ratios.values + first, count);
  });
  const float          mean = starts.back().mean;
  const std::size_t    items = PartsOf(ratios.Runs(), ItemWidth);
  starts.resize(items * ItemWidth);
  loops.Write(states, starts);
  loops.Each(items, ratios.count, Recur{ ratios, states });
  const Running * ends = loops.Read(states, ratios.Runs());
  double          squares = 0;
  for (std::size_t run = 0; run < ratios.Runs(); ++run)
  {
    squares += static_cast<double>(ends[run].squares) - starts[run].squares;
  }
  return ratios.count > 1 ? static_cast<float>(std::sqrt(squares / (ratios.count - 1)) / mean) : 0;
}

} // namespace cudaintensity::bias

#endif
