#ifndef cudaintensity_Percentiles_h
#define cudaintensity_Percentiles_h

#include "cudaintensity/Histogram.h"

namespace cudaintensity
{

/** The most percentiles that one plan finds. */
constexpr std::size_t MaximumPercentiles = std::size_t{ 1 } << 16;

/** Finds exact percentiles by counting, with no copy of the pixels. They are `numpy.nanpercentile`'s, in double.
 *
 * Each pass counts the next few bits of the pixels whose leading bits are those of a wanted value. A few percentiles
 * of a large image take one pass for pixels of up to 16 bits, three for 32 and six for 64.
 *
 * Until the plan is Done, Measure makes the next pass and Take accepts its result. Parts of an image may be measured
 * apart, by copies of the plan, and their counts added. */
class CUDAINTENSITY_EXPORT PercentilePlan
{
public:
  /** Checks the `percents`. `pixels` is about how many there are: a small image
   * gets few counters. */
  PercentilePlan(PixelType type, std::vector<double> percents, std::uint64_t pixels);

  /** Throws InvalidArgument for a percent that is not from 0 to 100, or for too many. */
  static void
  Check(const std::vector<double> & percents);

  /** True once no more passes are needed. */
  [[nodiscard]] bool
  Done() const
  {
    return m_BitsLeft == 0;
  }

  /** Makes the next pass, over the scalar pixels that the mask selects. */
  [[nodiscard]] Counts
  Measure(const Pieces & pieces) const;

  /** Takes that pass's result for the whole image. Throws Error if the pixels have changed since the pass before. */
  void
  Take(const Counts & counts);

  /** Makes all the passes. */
  void
  Run(const Pieces & pieces);

  /** The number of pixels that the mask selects, NaN included. This and Values need the plan to be Done. */
  [[nodiscard]] std::uint64_t
  Selected() const
  {
    return m_Selected;
  }

  /** One for each percent. They are NaN if no pixel is selected, or every one is NaN. */
  [[nodiscard]] std::vector<double>
  Values() const;

private:
  /** The search for the value that has `rank` others before it. */
  struct Search
  {
    std::uint64_t rank;
    /** The leading bits of its key that are known, in their places. */
    std::uint64_t head;
    /** Its rank among the pixels that have that head. */
    std::uint64_t within;
  };

  /** The distinct heads, in order. */
  [[nodiscard]] std::vector<std::uint64_t>
  Heads() const;

  /** How many bits the next pass counts. */
  [[nodiscard]] unsigned int
  NextBits(std::size_t heads) const;

  /** Learns the count from the first pass, and starts the searches. */
  void
  Begin(const Counts & counts);

  PixelType           m_Type;
  std::vector<double> m_Percents;
  std::uint64_t       m_Pixels;
  unsigned int        m_BitsLeft;
  std::uint64_t       m_Selected = 0;
  std::uint64_t       m_Count = 0;
  /** In order of rank. Empty before the first pass. */
  std::vector<Search> m_Searches{};
};

} // namespace cudaintensity

#endif
