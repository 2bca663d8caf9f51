#ifndef cudaintensity_bias_Plan_h
#define cudaintensity_bias_Plan_h

#include "cudaintensity/Bias.h"
#include "operations/bias/Spline.h"

/** \file
 * On a grid, fitting and evaluating a B-spline are separable: each is one small matrix for each axis, applied in turn.
 *
 * Only one of those steps touches every pixel: the one along the swept axis. That is never the first axis, so adjacent
 * pixels share their weights, and each sums down its own column in a fixed order. The other steps work on planes:
 * images that have control points in place of pixels along the swept axis. */

namespace cudaintensity::bias
{

/** The most rows in a Band. */
constexpr unsigned int BandRows = 16;

/** Adjacent places along the swept axis, which all depend on the same control points. */
struct Band
{
  std::uint32_t first;
  std::uint32_t rows;
  /** The first of those control points. */
  std::uint32_t span;
};

/** An array, seen as three axes. The last varies fastest. */
struct Extents
{
  std::uint32_t outer;
  std::uint32_t along;
  std::uint32_t inner;

  [[nodiscard]] CUDAINTENSITY_RULE std::size_t
                                   Count() const
  {
    return std::size_t{ outer } * along * inner;
  }
};

/** Where an array is in the plan's tables. */
template <typename T>
struct Placed
{
  std::size_t offset = 0;

  /** `tables` is the executor's copy. */
  [[nodiscard]] const T *
  In(const std::byte * tables) const
  {
    return reinterpret_cast<const T *>(tables + offset);
  }
};

/** Applies a Matrix along one axis of an array. */
struct Step
{
  Extents result;
  /** The length of that axis in the input. */
  std::uint32_t inputs;
  std::size_t   termCount;
  /** The first term of each row, and then the end of the last. */
  Placed<std::uint32_t> starts;
  Placed<Term>          terms;
};

/** All that one Use of the basis needs. */
struct Route
{
  /** For each row of the swept axis, Plan::taps weights. */
  Placed<float> weights;
  /** To evaluate: from the lattice to planes. Otherwise: from each band's sums to the lattice. */
  std::vector<Step> steps;
};

/** One level of N4. */
struct Level
{
  /** The lattice. */
  Box           shape;
  std::uint32_t bandCount;
  Placed<Band>  bands;
  Route         evaluate;
  Route         pull;
  Route         weigh;
  /** From the last level's lattice to this one's. */
  std::vector<Step> refine;
};

/** What N4 can work out before it sees a pixel. */
class Plan
{
public:
  /** Throws InvalidArgument if the settings or the extents are bad. */
  Plan(const View & view, const BiasSettings & settings);

  unsigned int sweptAxis = 1;
  /** The image, with the swept axis in the middle. */
  Extents image{};
  /** The control points that a row depends on, and the room that its weights are given: 4 or 8. */
  unsigned int       points;
  unsigned int       taps;
  std::vector<Level> levels;
  /** All that is Placed. */
  std::vector<std::byte> tables;
  /** The most values in the sums of the bands, and in the result of any step. */
  std::size_t mostSums = 0;
  std::size_t mostResults = 0;

private:
  template <typename T>
  Placed<T>
  Place(const std::vector<T> & values);

  /** Adds a step along `axis` of an array of `shape`, and gives `shape` the result's. */
  void
  AddStep(std::vector<Step> & steps, Box & shape, unsigned int axis, const Matrix & matrix);

  Route
  MakeRoute(Use                         use,
            const Box &                 pixels,
            const Box &                 lattice,
            const std::vector<Spline> & splines,
            const std::vector<Band> &   bands);
};

} // namespace cudaintensity::bias

#endif
