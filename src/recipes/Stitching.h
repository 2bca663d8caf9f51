#ifndef cudaintensity_recipes_Stitching_h
#define cudaintensity_recipes_Stitching_h

#include "cudaintensity/Labels.h"
#include "recipes/Held.h"

#include <array>

/** \file
 * Labelling and hole filling of a mask that comes in parts, as the command's slabs and Dask's chunks do.
 *
 * The first pass labels each part alone, which gives fragments, and finds those that touch across the seams. Stitch
 * then gives each fragment its result, and a second pass labels each part again and writes those. */

namespace cudaintensity::recipes
{

/** What is to be made of a mask, whose pixels are foreground where they are not 0. */
struct Stitching
{
  /** Whether pixels that share only an edge or a corner are connected. */
  bool fully = false;
  /** How to number the objects. With none, the holes are filled instead. */
  std::optional<Ranking> ranking{};
  /** Is written for all the foreground that results, in place of numbers. Filled masks need one. */
  std::optional<std::uint8_t> mark{};
};

/** A component of one part: of its foreground, or to fill holes, of the rest. */
struct Fragment
{
  /** Its pixels. */
  std::uint64_t size = 0;
  /** The number of the first of them, in the whole image. */
  std::uint64_t first = 0;
  /** 1 if it touches the whole image's border. */
  std::uint64_t onBorder = 0;
};

/** Two fragments that touch. */
using Join = std::array<std::uint64_t, 2>;

/** One part's fragments. */
class Part
{
public:
  /** The start of the mask's view says where the part lies. */
  Part(Pixels & mask, const Stitching & stitching);

  /** On the host, as uint32: the number of each pixel's fragment, from 1, or 0. */
  [[nodiscard]] const View &
  GetLabels() const
  {
    return m_Labels.GetView();
  }

  /** `image` is the size of the whole image. */
  [[nodiscard]] std::vector<Fragment>
  Describe(const Index & image) const;

  /** Writes the part's result, given that of each of its fragments. Throws if it has not `count` of those, as when its
   * pixels have changed since the first pass. */
  void
  Write(const std::uint64_t * results, std::size_t count, const Output & output) const;

private:
  Stitching   m_Stitching;
  Held        m_Labels;
  std::size_t m_Count = 0;
};

/** The fragments that touch in a thin box across a seam. `tags` are adjacent uint64 on the host: 0, or any number that
 * names the pixel's fragment among those of all parts. */
std::vector<Join>
FindJoins(const View & tags, bool fully);

/** What Stitch makes of the fragments. */
struct Stitched
{
  /** For each fragment. */
  std::vector<std::uint64_t> results;
  /** The objects that are kept, or the holes. */
  std::uint64_t kept = 0;
};

/** Joins fragments into whole components. The joins are of places in `fragments`. */
Stitched
Stitch(const std::vector<Fragment> & fragments, const std::vector<Join> & joins, const Stitching & stitching);

/** The same result at once, for a mask that is all in one part. Returns the number of objects, or to fill holes 0. */
std::uint64_t
LabelOrFill(Pixels & mask, const Stitching & stitching, const Output & output);

} // namespace cudaintensity::recipes

#endif
