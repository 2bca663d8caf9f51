#include "operations/bias/Convergence.cuh"

namespace cudaintensity::bias
{

namespace
{

/** Whether any ratio of a run could change `mean`. The first has the largest share. */
bool
MayMove(float mean, const Summary & summary, std::size_t run)
{
  const float share = ShareOf(run * RunLength);
  return NextMean(mean, summary.least, share) != mean || NextMean(mean, summary.greatest, share) != mean;
}

/** The mean after `count` more ratios, of which the first is numbered `first`. */
float
Advance(float mean, const float * ratios, std::uint32_t first, std::uint32_t count)
{
  for (std::uint32_t i = 0; i < count; ++i)
  {
    mean = NextMean(mean, ratios[i], ShareOf(first + i));
  }
  return mean;
}

} // namespace

std::vector<Running>
FollowMean(const std::vector<Summary> &                                   summaries,
           std::uint32_t                                                  count,
           const std::function<const float *(std::size_t, std::size_t)> & read)
{
  // ITK's count sticks at 2^24, and its sum soon stops growing. With so many ratios, each run's sum starts afresh.
  const bool roundsAsItk = count <= 1U << 24;

  std::vector<Running> states(summaries.size() + 1);
  float                mean = 0;
  double               squares = 0;
  // The runs from `held` up to `end` have been read, to `ratios`.
  std::size_t   held = 0;
  std::size_t   end = 0;
  const float * ratios = nullptr;
  detail::Vectorized([&] {
    for (std::size_t run = 0; run < summaries.size(); ++run)
    {
      const Summary & summary = summaries[run];
      const auto      first = static_cast<std::uint32_t>(run * RunLength);
      if (MayMove(mean, summary, run))
      {
        if (run >= end) // Each read waits for a GPU, so it takes all the runs that look needed, and some more.
        {
          const float guess = run > 0 ? mean : summary.least;
          for (end = summaries.size(); end > run + 1 && !MayMove(guess, summaries[end - 1], end - 1);)
          {
            --end;
          }
          end += 32;
          held = run;
          ratios = read(first, std::min<std::size_t>(end * RunLength, count) - first);
        }
        mean = Advance(mean, ratios + (run - held) * RunLength, first, std::min(RunLength, count - first));
      }
      const double offset = mean - 1;
      squares += summary.squares + offset * (offset * RunLength - 2 * summary.sum);
      states[run + 1] = { mean, roundsAsItk ? static_cast<float>(std::max(squares, 0.0)) : 0 };
    }
  });
  return states;
}

} // namespace cudaintensity::bias
