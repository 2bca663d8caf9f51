#include "operations/bias/Plan.h"

#include "passes/Binding.h"

#include <cmath>
#include <cstring>

namespace cudaintensity
{
namespace
{

/** The lattice of a level. Past the limit, sizes stop growing. */
Box
LatticeAt(std::size_t level, std::size_t dimensions, const BiasSettings & settings)
{
  Box shape;
  for (unsigned int axis = 0; axis < dimensions; ++axis)
  {
    const std::ptrdiff_t spans = settings.controlPoints[axis] - settings.splineOrder;
    shape.size[axis] =
      (spans << std::min<std::size_t>({ level, settings.refinements[axis], 25 })) + settings.splineOrder;
  }
  return shape;
}

/** As a float, which is how it is used. */
bool
IsPositive(double value)
{
  return value >= std::numeric_limits<float>::min() && value <= std::numeric_limits<float>::max();
}

void
Require(bool holds, const std::string & rule, Number given)
{
  if (!holds)
  {
    throw InvalidArgument(rule + ", not " + ToString(given));
  }
}

} // namespace

void
Check(const BiasSettings & settings, std::size_t dimensions)
{
  const unsigned int order = settings.splineOrder;
  const std::size_t  levels = settings.iterations.size();
  Require(dimensions >= 2 && dimensions <= BoxAxes, "bias correction takes an image of 2 to 4 dimensions", dimensions);
  Require(levels >= 1 && levels <= 32, "there must be from 1 to 32 fitting levels", levels);
  Require(order >= 1 && order <= MaximumSplineOrder,
          "the spline order must be from 1 to " + std::to_string(MaximumSplineOrder),
          order);
  Require(settings.bins >= 2 && settings.bins <= MaximumBiasBins,
          "there must be from 2 to " + std::to_string(MaximumBiasBins) + " histogram bins",
          settings.bins);
  Require(
    IsPositive(settings.width), "the full width at half maximum must be positive, and fit a float", settings.width);
  Require(IsPositive(settings.noise), "the Wiener filter's noise must be positive, and fit a float", settings.noise);
  Require(!std::isnan(settings.threshold), "the convergence threshold must be a number", settings.threshold);
  Number points = 1;
  for (unsigned int axis = 0; axis < dimensions; ++axis)
  {
    Require(settings.controlPoints[axis] > order,
            "a spline of order " + std::to_string(order) + " needs at least " + std::to_string(order + 1) +
              " control points on each axis",
            settings.controlPoints[axis]);
    points *= LatticeAt(levels - 1, dimensions, settings).size[axis];
  }
  if (points > MaximumControlPoints)
  {
    throw InvalidArgument("the last level would have more than " + std::to_string(MaximumControlPoints) +
                          " control points: use fewer levels, or fewer points at the first");
  }
}

namespace bias
{
namespace
{

Extents
Around(const Box & box, unsigned int axis)
{
  const std::size_t inner = box.Stride(axis);
  return { static_cast<std::uint32_t>(box.Count() / inner / box.size[axis]),
           static_cast<std::uint32_t>(box.size[axis]),
           static_cast<std::uint32_t>(inner) };
}

std::vector<Band>
BandsOf(const Spline & spline, std::uint32_t rows)
{
  std::vector<Band> bands;
  for (std::uint32_t row = 0; row < rows; ++row)
  {
    if (const std::uint32_t span = spline.SpanOf(row);
        row == 0 || span != bands.back().span || bands.back().rows == BandRows)
    {
      bands.push_back({ row, 0, span });
    }
    ++bands.back().rows;
  }
  return bands;
}

} // namespace

Plan::Plan(const View & view, const BiasSettings & settings)
  : points(settings.splineOrder + 1)
  , taps(points <= 4 ? 4 : MaximumSplineOrder + 1)
{
  const std::size_t dimensions = view.axes.size();
  Check(settings, dimensions);
  const Box pixels = BoxOf(view);
  if (pixels.Count() == 0)
  {
    throw NothingToFit("the image is empty, so it has no bias field");
  }
  Require(pixels.Count() <= MaximumBiasPixels,
          "bias correction takes at most " + std::to_string(MaximumBiasPixels) + " pixels",
          pixels.Count());
  // The planes are smallest when the swept axis has the most pixels for each control point.
  const Box finest = LatticeAt(settings.iterations.size() - 1, dimensions, settings);
  for (unsigned int axis = 2; axis < dimensions; ++axis)
  {
    sweptAxis =
      pixels.size[axis] * finest.size[sweptAxis] >= pixels.size[sweptAxis] * finest.size[axis] ? axis : sweptAxis;
  }
  image = Around(pixels, sweptAxis);

  std::vector<Spline> splines;
  for (std::size_t number = 0; number < settings.iterations.size(); ++number)
  {
    Level level{ LatticeAt(number, dimensions, settings), {}, {}, {}, {}, {}, {} };
    Box   refined = number > 0 ? levels.back().shape : level.shape;
    for (unsigned int axis = 0; axis < dimensions; ++axis)
    {
      if (refined.size[axis] != level.shape.size[axis])
      {
        AddStep(level.refine, refined, axis, splines[axis].Refinement());
      }
    }
    splines.clear();
    for (unsigned int axis = 0; axis < dimensions; ++axis)
    {
      splines.emplace_back(pixels.size[axis], level.shape.size[axis], settings.splineOrder);
    }
    const std::vector<Band> bands = BandsOf(splines[sweptAxis], image.along);
    level.bandCount = static_cast<std::uint32_t>(bands.size());
    level.bands = Place(bands);
    level.evaluate = MakeRoute(Use::Evaluate, pixels, level.shape, splines, bands);
    level.pull = MakeRoute(Use::Pull, pixels, level.shape, splines, bands);
    level.weigh = MakeRoute(Use::Weigh, pixels, level.shape, splines, bands);
    levels.push_back(std::move(level));
  }
  if (std::max(mostSums, 2 * mostResults) > MaximumBiasPixels / 2 * 3)
  {
    throw InvalidArgument("there are too many control points for an image of this shape");
  }
}

template <typename T>
Placed<T>
Plan::Place(const std::vector<T> & values)
{
  const std::size_t offset = (tables.size() + 15) / 16 * 16;
  tables.resize(offset + values.size() * sizeof(T));
  std::memcpy(&tables[offset], values.data(), values.size() * sizeof(T));
  return { offset };
}

void
Plan::AddStep(std::vector<Step> & steps, Box & shape, unsigned int axis, const Matrix & matrix)
{
  std::vector<std::uint32_t> starts{ 0 };
  std::vector<Term>          terms;
  for (const std::vector<Term> & row : matrix)
  {
    terms.insert(terms.end(), row.begin(), row.end());
    starts.push_back(static_cast<std::uint32_t>(terms.size()));
  }
  const auto inputs = static_cast<std::uint32_t>(shape.size[axis]);
  shape.size[axis] = static_cast<std::ptrdiff_t>(matrix.size());
  mostResults = std::max(mostResults, shape.Count());
  steps.push_back({ Around(shape, axis), inputs, terms.size(), Place(starts), Place(terms) });
}

Route
Plan::MakeRoute(Use                         use,
                const Box &                 pixels,
                const Box &                 lattice,
                const std::vector<Spline> & splines,
                const std::vector<Band> &   bands)
{
  std::vector<float> weights(std::size_t{ image.along } * taps);
  for (std::uint32_t row = 0; row < image.along; ++row)
  {
    splines[sweptAxis].WeightsOf(row, use, &weights[std::size_t{ row } * taps]);
  }
  Route route{ Place(weights), {} };
  Box   shape = use == Use::Evaluate ? lattice : pixels;
  if (use != Use::Evaluate) // Each band has a sum for each of its control points. Add up those of the same point.
  {
    Matrix merge(lattice.size[sweptAxis]);
    for (std::uint32_t sum = 0; sum < bands.size() * points; ++sum)
    {
      merge[bands[sum / points].span + sum % points].push_back({ sum, 1 });
    }
    shape.size[sweptAxis] = static_cast<std::ptrdiff_t>(bands.size() * points);
    mostSums = std::max(mostSums, shape.Count());
    AddStep(route.steps, shape, sweptAxis, merge);
  }
  // A step along the first axis cannot be vectorized, so it is taken while the array is smallest.
  for (unsigned int turn = 0; turn < splines.size(); ++turn)
  {
    if (const unsigned int axis = use == Use::Evaluate ? turn : splines.size() - 1 - turn; axis != sweptAxis)
    {
      AddStep(route.steps, shape, axis, splines[axis].MatrixFor(use));
    }
  }
  return route;
}

} // namespace bias
} // namespace cudaintensity
