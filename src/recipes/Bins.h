#ifndef cudaintensity_recipes_Bins_h
#define cudaintensity_recipes_Bins_h

#include "recipes/Tally.h"

namespace cudaintensity::recipes
{

/** A Tally in at most 256 bins of one width: the histogram that the methods see by default.
 *
 * Pixels often take evenly spaced values, such as counts, or multiples of 257 or of 1/255. Bins that were narrower than
 * that step, or not a multiple of it, would make a comb of the histogram, and most methods would split at a tooth. So
 * up to 2,048 such levels are put in bins of a whole number of levels each. Any other pixels get 256 equal bins. */
class Bins
{
public:
  /** `tally` must not be empty, and must outlive this. */
  explicit Bins(const Tally & tally);

  [[nodiscard]] const Counts &
  GetCounts() const
  {
    return m_Counts;
  }

  /** The evenly spaced levels in each bin, or 0 if the pixels have none. */
  [[nodiscard]] std::size_t
  LevelsPerBin() const
  {
    return m_LevelsPerBin;
  }

  /** The first bin's lower edge, in bin widths. */
  [[nodiscard]] double
  Start() const
  {
    return m_Start;
  }

  /** The threshold that leaves the bins up to `bin` in the lower class. */
  [[nodiscard]] Number
  ThresholdAfter(std::size_t bin) const;

private:
  /** Where there are no levels, the first cell of a bin. */
  [[nodiscard]] std::size_t
  FirstCell(std::size_t bin) const;

  const Tally & m_Tally;
  std::size_t   m_LevelsPerBin = 0;
  double        m_Start = 0;
  Counts        m_Counts;
  /** For each bin, the tally's last entry in it or before it. */
  std::vector<std::size_t> m_LastEntries;
};

} // namespace cudaintensity::recipes

#endif
