#ifndef cudaintensity_recipes_Tally_h
#define cudaintensity_recipes_Tally_h

#include "cudaintensity/Histogram.h"

#include <memory>

namespace cudaintensity::recipes
{

/** The edges of the cells into which surveyed pixels are counted.
 *
 * Pixels that are all multiples of one power of two, and span fewer than 65,536 of those, get a cell for each multiple.
 * Others get ITK's 256 bins, each cut into 16. So the cells depend on the values alone, and not on their type, and
 * scale exactly with any power of two. The survey must not be empty. */
Edges
CellsFor(const Survey & survey);

/** A fine histogram, as a list of the cells that hold pixels. Default thresholds depend on nothing else. */
class Tally
{
public:
  /** With no pixels. */
  Tally() = default;

  /** From counts in `cells`, of pixels with these extrema. */
  Tally(PixelType type, const Extrema & extrema, Edges cells, const Counts & counts);

  /** From what CountValues gives, with the values in `window` alone. It equals the Tally of CellsFor those values. */
  Tally(PixelType type, const Counts & values, const Extrema & window);

  /** The entries from `begin` up to `end`, which is left out. */
  [[nodiscard]] Tally
  Part(std::size_t begin, std::size_t end) const;

  /** The number of entries. */
  [[nodiscard]] std::size_t
  Size() const
  {
    return m_Cells.size();
  }

  /** Each entry's cell number, in increasing order. Cells are of one width, so this is also a position. */
  [[nodiscard]] const std::vector<std::uint32_t> &
  Cells() const
  {
    return m_Cells;
  }

  /** Each entry's pixels. None is 0. */
  [[nodiscard]] const Counts &
  GetCounts() const
  {
    return m_Counts;
  }

  /** The number of pixels. */
  [[nodiscard]] std::uint64_t
  Total() const
  {
    return m_Total;
  }

  /** Whether each cell holds just one value. */
  [[nodiscard]] bool
  Exact() const
  {
    return !m_Edges;
  }

  /** If Exact, the value of cell 0, in cell widths. */
  [[nodiscard]] Number
  Origin() const
  {
    return m_Origin;
  }

  /** The least and the greatest value of the pixel type that an entry may hold. */
  [[nodiscard]] Extrema
  Bounds(std::size_t entry) const;

  /** The same for all entries together. */
  [[nodiscard]] Extrema
  Bounds() const;

  /** Unless Exact, a cell's lower edge as ITK reports one for floats: rounded to 24 bits, where that keeps it close. It
   * is then rounded down to the pixel type, so every type splits its pixels at the same place. */
  [[nodiscard]] Number
  RoundedEdge(std::size_t cell) const;

  /** The cells from the first entry to the last, with their edges. There must be an entry. */
  [[nodiscard]] Histogram
  ToHistogram() const;

private:
  /** Adds the cells that are not empty. The first of `counts` is that of cell `first`. */
  void
  Append(const std::uint64_t * counts, std::size_t size, std::uint32_t first);

  PixelType                    m_Type = PixelType::UInt8;
  Extrema                      m_Extrema{};
  Number                       m_Origin = 0;
  Number                       m_Unit = 1;
  std::shared_ptr<const Edges> m_Edges{};
  std::vector<std::uint32_t>   m_Cells{};
  Counts                       m_Counts{};
  std::uint64_t                m_Total = 0;
};

} // namespace cudaintensity::recipes

#endif
