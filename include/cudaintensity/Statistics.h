#ifndef cudaintensity_Statistics_h
#define cudaintensity_Statistics_h

#include "cudaintensity/Extrema.h"

namespace cudaintensity
{

/** The exact sums of some values and of their squares. Nothing is rounded, so pieces may be merged in any order. */
struct CUDAINTENSITY_EXPORT Sums
{
  /** Of the values that count. */
  Extrema extrema{};
  /** The pixels that the mask selects. */
  std::uint64_t selected = 0;
  /** Those of them that count. NaN does not. */
  std::uint64_t count = 0;
  /** The two sums of the finite values, in fixed point. Empty stands for zeros. */
  std::vector<std::int64_t> digits{};

  /** Takes in another piece's values. */
  void
  Merge(const Sums & other);
};

/** The Sums of the scalar pixels that the mask selects. One pass. */
CUDAINTENSITY_EXPORT Sums
AddUp(const Pieces & pieces, Infinities infinities = Infinities::Keep);

/** What Sums say of their values. Each number is rounded from the exact one, and is NaN where there is none. */
struct Statistics
{
  /** The number of values. */
  std::uint64_t count = 0;
  /** Their least and greatest. */
  Extrema extrema{};
  /** 0 for no values. */
  double sum = 0;
  /** 0 for no values. */
  double sumOfSquares = 0;
  /** The sum over the count. */
  double mean = 0;
  /** The squared deviations from the mean, over one less than the count. */
  double variance = 0;
  /** Its square root. */
  double sigma = 0;
};

/** Rounds the Sums. */
CUDAINTENSITY_EXPORT Statistics
Summarize(const Sums & sums);

/** Throws InvalidArgument if `selected`, a number of pixels, is 0. `wanted` names the result in the message. */
CUDAINTENSITY_EXPORT void
CheckSelected(std::uint64_t selected, const std::string & wanted);

} // namespace cudaintensity

#endif
