#ifndef cudaintensity_recipes_Outliers_h
#define cudaintensity_recipes_Outliers_h

#include "recipes/Shape.h"

#include <array>

namespace cudaintensity::recipes
{

/** Up to this many far pixels are more likely a sensor's faults than an object. */
constexpr std::uint64_t MostLonePixels = 2;

/** A number of pixels that is negligible in an image of this many: 1 in 100, 10 in 10,000 and 100 in a million. */
std::uint64_t
Handful(std::uint64_t pixels);

/** The pixels that choose a threshold, once the outliers have been judged. */
struct Verdict
{
  /** All pixels but those that are set aside. */
  Tally pixels;
  /** Set if they are a background and a few far pixels, which are then a class: the last entry before the gap. */
  std::optional<std::size_t> gap{};
  /** With `gap`, the background alone, and its shape. */
  Tally background{};
  Shape shape = Shape::Flat;

  /** With `gap`, the number of far pixels. */
  [[nodiscard]] std::uint64_t
  FarPixels() const
  {
    return pixels.Total() - background.Total();
  }
};

/** Takes a few far pixels off both ends of a tally, and then judges whether they were outliers or the foreground.
 * docs/thresholds.md has the rules. */
class Outliers
{
public:
  /** For an image in which this many pixels count. */
  explicit Outliers(std::uint64_t pixels = 0);

  /** Takes off what it can, farthest first, and returns whether there was any. Unless `tally` is exact, the rest should
   * then be counted again in finer cells, and offered again. */
  bool
  Peel(Tally & tally);

  /** Given the pixels that are left, from which nothing more can be peeled. */
  [[nodiscard]] Verdict
  Judge(Tally rest) const;

  /** The tally before anything was taken off it, or null if nothing was. */
  [[nodiscard]] const Tally *
  Unpeeled() const
  {
    return m_Cuts.empty() ? nullptr : &m_Cuts.front().from;
  }

private:
  /** Pixels that were taken off one end. */
  struct Cut
  {
    bool bright;
    /** Whether a wide gap parts them from the rest. Otherwise they are scattered, or a long tail. */
    bool isolated;
    /** The last entry below the cut. */
    std::size_t entry;
    /** The pixels before this cut. */
    Tally from{};
  };

  [[nodiscard]] std::optional<Cut>
  FindCut(const Tally & tally, bool tails) const;

  /** The cuts whose pixels are near enough to be an image's foreground, farthest first. */
  [[nodiscard]] std::vector<const Cut *>
  PlausibleCuts(const Tally & rest, bool flat) const;

  /** How many more pixels may be taken off the dark end, and off the bright end. */
  std::array<std::uint64_t, 2> m_Allowance;
  std::vector<Cut>             m_Cuts;
};

} // namespace cudaintensity::recipes

#endif
