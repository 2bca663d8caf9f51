#ifndef cudaintensity_Objects_h
#define cudaintensity_Objects_h

#include "cudaintensity/Edges.h"
#include "cudaintensity/Statistics.h"

/** \file
 * Measures of each label of an image, in up to 4-D. The Pixels are labels of an integer type, or intensities and then
 * labels, and have no mask. All sums are of integers, so neither threads, pieces nor the executor change a bit. */

namespace cudaintensity
{

/** What is known of one label. */
struct CUDAINTENSITY_EXPORT Object
{
  /** Holds any sum. */
  __extension__ using Sum = __int128;

  /** Its value in the image. */
  Number label = 0;
  /** Its pixels. */
  std::uint64_t count = 0;
  /** Those whose intensity is not NaN. */
  std::uint64_t counted = 0;
  /** The corners of its bounding box, both included. */
  ///@{
  Index first{};
  Index last{};
  ///@}
  /** Of the intensities, as doubles. */
  ///@{
  double minimum = std::numeric_limits<double>::infinity();
  double maximum = -std::numeric_limits<double>::infinity();
  ///@}
  /** The sums of its pixels' indices. */
  Sum places[BoxAxes]{};
  /** Sums over its intensities, each as one of 2^52 steps from the minimum up: of those, and three for their squares.
   */
  Sum moments[4]{};

  /** The mean index of its pixels along an axis. */
  [[nodiscard]] double
  Centroid(unsigned int axis) const;

  /** Of its intensities. Those of up to 32-bit integers are rounded from exact sums. Any other counts to within 2^-51
   * of the object's range. */
  [[nodiscard]] Statistics
  Intensities() const;
};

/** In increasing order of label. */
using Objects = std::vector<Object>;

/** Whether label 0 is measured. */
enum class Background : std::uint8_t
{
  Skip,
  Measure
};

/** Measures every object. One pass, or with intensities two: OutlineObjects and WeighObjects. */
CUDAINTENSITY_EXPORT Objects
MeasureObjects(const Pieces & pieces, Background background = Background::Skip);

/** All but the moments, of the objects in one piece. */
CUDAINTENSITY_EXPORT Objects
OutlineObjects(Pixels & pixels, Background background = Background::Skip);

/** The moments alone, of the objects in one piece. `outlines` are those of all the pieces, merged. */
CUDAINTENSITY_EXPORT Objects
WeighObjects(Pixels & pixels, const Objects & outlines);

/** Adds another piece's outlines, or its moments. */
CUDAINTENSITY_EXPORT void
MergeObjects(Objects & objects, const Objects & more);

/** The histogram of each object's intensities, one after another. One pass. */
CUDAINTENSITY_EXPORT std::vector<std::uint64_t>
                     CountObjectBins(const Pieces & pieces, const Objects & objects, const Edges & edges);

} // namespace cudaintensity

#endif
