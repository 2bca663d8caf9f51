#include "operations/intensity/Order.h"
#include "operations/labels/Strands.cuh"

#include <numeric>

namespace cudaintensity
{

namespace
{

/** The TakeAll of a rule that has no quicker way than its Take. */
template <typename TRule>
struct OneByOne
{
  template <typename TAccumulator, unsigned int VCount>
  CUDAINTENSITY_RULE void
  TakeAll(TAccumulator & found, const double (&values)[VCount]) const
  {
    for (const double value : values)
    {
      static_cast<const TRule *>(this)->Take(found, value);
    }
  }
};

/** Finds the count, the bounding box, the sums of the indices and the extrema. */
struct OutlineRule
{
  /** The words of the totals. The first ten only rise, so a least value is stored as a distance from the top. */
  static constexpr unsigned int FirstWord = 0;
  static constexpr unsigned int LastWord = FirstWord + BoxAxes;
  static constexpr unsigned int MinimumWord = LastWord + BoxAxes;
  static constexpr unsigned int MaximumWord = MinimumWord + 1;
  static constexpr unsigned int CountWord = MaximumWord + 1;
  static constexpr unsigned int CountedWord = CountWord + 1;
  static constexpr unsigned int PlacesWord = CountedWord + 1;
  static constexpr unsigned int Words = PlacesWord + BoxAxes;

  struct Accumulator
  {
    double       minimum = Greatest<double>;
    double       maximum = Least<double>;
    unsigned int counted = 0;
  };

  Box  box;
  bool hasIntensities;

  CUDAINTENSITY_RULE static Accumulator
  Start(std::size_t, Totals)
  {
    return {};
  }

  CUDAINTENSITY_RULE static void
  Take(Accumulator & found, double value)
  {
    found.minimum = value < found.minimum ? value : found.minimum;
    found.maximum = value > found.maximum ? value : found.maximum;
    found.counted += !IsNaN(value);
  }

  /** The host's compiler vectorizes the minimum of integers alone. So this compares keys that are ordered as the values
   * are, and in which NaN lies beyond the infinities. */
  template <unsigned int VCount>
  CUDAINTENSITY_RULE static void
  TakeAll(Accumulator & found, const double (&values)[VCount])
  {
    std::int64_t least = Greatest<std::int64_t>;
    std::int64_t greatest = Least<std::int64_t>;
    for (const double value : values)
    {
      const auto key = static_cast<std::int64_t>(Key<double>::Of(value) ^ Key<double>::Sign);
      least = key < least ? key : least;
      greatest = key > greatest ? key : greatest;
    }
    const double low = Key<double>::Value(least ^ Key<double>::Sign);
    const double high = Key<double>::Value(greatest ^ Key<double>::Sign);
    if (low <= high)
    {
      Take(found, low);
      Take(found, high);
      found.counted += VCount - 2;
      return;
    }
    for (const double value : values)
    {
      Take(found, value);
    }
  }

  CUDAINTENSITY_RULE void
  Flush(const Accumulator & found, Totals totals, const Index & first, unsigned int along, std::uint64_t length) const
  {
    for (unsigned int axis = 0; axis < BoxAxes; ++axis)
    {
      const std::uint64_t span = axis == along ? length - 1 : 0;
      totals.Raise(FirstWord + axis, box.size[axis] - 1 - first[axis]);
      totals.Raise(LastWord + axis, first[axis] + span);
      totals.Add(PlacesWord + axis, length * first[axis] + length * span / 2);
    }
    totals.Add(CountWord, length);
    if (hasIntensities && found.counted > 0)
    {
      totals.Raise(MinimumWord, ~Key<double>::Of(found.minimum + 0.0)); // The sum turns -0 into 0.
      totals.Raise(MaximumWord, Key<double>::Of(found.maximum + 0.0));
      totals.Add(CountedWord, found.counted);
    }
  }

  [[nodiscard]] Object
  Read(const std::uint64_t * words) const
  {
    Object object{ 0, words[CountWord], words[CountedWord] };
    for (unsigned int axis = 0; axis < BoxAxes; ++axis)
    {
      object.first[axis] = box.start[axis] + box.size[axis] - 1 - static_cast<std::ptrdiff_t>(words[FirstWord + axis]);
      object.last[axis] = box.start[axis] + static_cast<std::ptrdiff_t>(words[LastWord + axis]);
      object.places[axis] = Object::Sum{ box.start[axis] } * object.count + words[PlacesWord + axis];
    }
    if (object.counted > 0)
    {
      object.minimum = Key<double>::Value(~words[MinimumWord]);
      object.maximum = Key<double>::Value(words[MaximumWord]);
    }
    return object;
  }
};

/** Turns an object's intensities into steps from its minimum: `intensity * factor - zero`. */
struct Scale
{
  /** A power of two. It is 0 if there is no finite range. */
  double factor = 0;
  double zero = 0;
};

/** The steps are split at this bit, so that the products of the halves can be summed over a strand in 64 bits. */
constexpr int HalfBits = 26;

Scale
ScaleOf(const Object & object)
{
  const double half = object.maximum / 2 - object.minimum / 2;
  if (!(object.minimum < object.maximum && std::isfinite(half)))
  {
    return {};
  }
  constexpr int leastExponent = -950; // The factor must be finite.
  const double  factor = std::ldexp(1, 2 * HalfBits - 2 - std::max(std::ilogb(half), leastExponent));
  return { factor, object.minimum * factor };
}

/** Finds the moments. Each takes two words, for the low and the high halves of what is flushed. */
struct WeighRule : OneByOne<WeighRule>
{
  static constexpr unsigned int Words = 8;

  struct Accumulator
  {
    Scale         scale;
    std::uint64_t moments[4]{};
  };

  const Scale * scales;

  [[nodiscard]] CUDAINTENSITY_RULE Accumulator
  Start(std::size_t object, Totals) const
  {
    return { scales[object] };
  }

  CUDAINTENSITY_RULE static void
  Take(Accumulator & found, double value)
  {
    const double scaled = value * found.scale.factor - found.scale.zero; // NaN for an intensity that is not finite.
    const auto   steps = static_cast<std::uint64_t>(static_cast<std::int64_t>(scaled > 0 ? scaled : 0));
    const auto   high = static_cast<std::uint32_t>(steps >> HalfBits);
    const auto   low = static_cast<std::uint32_t>(steps & ((1 << HalfBits) - 1));
    found.moments[0] += steps;
    found.moments[1] += std::uint64_t{ high } * high;
    found.moments[2] += std::uint64_t{ high } * low;
    found.moments[3] += std::uint64_t{ low } * low;
  }

  CUDAINTENSITY_RULE static void
  Flush(const Accumulator & found, Totals totals, const Index &, unsigned int, std::uint64_t)
  {
    for (unsigned int i = 0; i < 4; ++i)
    {
      totals.Add(2 * i, found.moments[i] & ~0U);
      totals.Add(2 * i + 1, found.moments[i] >> 32);
    }
  }
};

/** Counts each intensity in its bin, which it finds by a binary search. */
struct BinRule : OneByOne<BinRule>
{
  using Accumulator = Totals;

  const double * edges;
  unsigned int   bins;
  double         last;

  CUDAINTENSITY_RULE static Totals
  Start(std::size_t, Totals totals)
  {
    return totals;
  }

  CUDAINTENSITY_RULE void
  Take(Totals totals, double value) const
  {
    unsigned int bin = 0;
    for (unsigned int left = bins; left > 1; left -= left / 2)
    {
      bin += value >= edges[bin + left / 2] ? left / 2 : 0;
    }
    totals.Add(bin, value >= edges[0] && value <= last);
  }

  CUDAINTENSITY_RULE static void
  Flush(Totals, Totals, const Index &, unsigned int, std::uint64_t)
  {}
};

void
Merge(Object & object, const Object & more)
{
  for (unsigned int axis = 0; axis < BoxAxes; ++axis)
  {
    if (more.count > 0)
    {
      object.first[axis] = object.count > 0 ? std::min(object.first[axis], more.first[axis]) : more.first[axis];
      object.last[axis] = object.count > 0 ? std::max(object.last[axis], more.last[axis]) : more.last[axis];
    }
    object.places[axis] += more.places[axis];
  }
  std::transform(std::begin(more.moments), std::end(more.moments), object.moments, object.moments, std::plus<>());
  object.count += more.count;
  object.counted += more.counted;
  object.minimum = std::min(object.minimum, more.minimum);
  object.maximum = std::max(object.maximum, more.maximum);
}

/** The labels of a tile, with their counts alone. */
Objects
ListObjects(const Tile & tile, const Measured & images, Background background, unsigned int workUnits)
{
  const bool     onDevice = tile.location.OnDevice();
  const Location location{ tile.location.device, onDevice ? std::optional(tile.stream) : std::nullopt };
  Pixels labels(DenseView(tile.inputs[images.views.size() - 1], images.Labels().type, tile.held.Count(), 1, location),
                {},
                { onDevice ? Execution::Gpu : Execution::Host, {}, workUnits });
  LabelSizes found = CountLabels(OnePiece(labels));
  if (const std::uint64_t zeros =
        tile.held.Count() - std::accumulate(found.sizes.begin(), found.sizes.end(), std::uint64_t{});
      zeros > 0 && background == Background::Measure)
  {
    found.Merge({ { 0 }, { zeros } });
  }
  Objects objects(found.labels.size());
  for (std::size_t i = 0; i < objects.size(); ++i)
  {
    objects[i] = { found.labels[i], found.sizes[i] };
  }
  return objects;
}

/** The same labels, with nothing known of them. */
Objects
Blank(Objects objects)
{
  std::for_each(objects.begin(), objects.end(), [](Object & object) { object = { object.label }; });
  return objects;
}

} // namespace

double
Object::Centroid(unsigned int axis) const
{
  return static_cast<double>(static_cast<Number>(places[axis]) / count);
}

Statistics
Object::Intensities() const
{
  const Extrema extrema{ minimum, maximum };
  if (counted == 0 || !std::isfinite(minimum) || !std::isfinite(maximum))
  {
    return Summarize({ extrema, count, counted });
  }
  const Number n = counted;
  const Number step = minimum < maximum ? 1 / Number{ ScaleOf(*this).factor } : 0;
  const Number above = static_cast<Number>(moments[0]) * step;
  const Number squares = std::ldexp(static_cast<Number>(moments[1]), 2 * HalfBits) +
                         std::ldexp(static_cast<Number>(moments[2]), HalfBits + 1) + static_cast<Number>(moments[3]);
  const Number spread = std::max<Number>(squares * step * step - above * above / n, 0);
  const Number sum = n * minimum + above;
  const Number variance = counted > 1 ? spread / (n - 1) : std::numeric_limits<Number>::quiet_NaN();
  return { counted,
           extrema,
           static_cast<double>(sum),
           static_cast<double>(spread + sum * sum / n),
           static_cast<double>(sum / n),
           static_cast<double>(variance),
           static_cast<double>(std::sqrt(variance)) };
}

void
MergeObjects(Objects & objects, const Objects & more)
{
  const auto before = [](const Object & a, const Object & b) { return a.label < b.label; };
  const auto known = static_cast<std::ptrdiff_t>(objects.size());
  for (const Object & object : more)
  {
    const auto same = std::lower_bound(objects.begin(), objects.begin() + known, object, before);
    same != objects.begin() + known && same->label == object.label ? Merge(*same, object) : objects.push_back(object);
  }
  std::inplace_merge(objects.begin(), objects.begin() + known, objects.end(), before);
}

Objects
OutlineObjects(Pixels & pixels, Background background)
{
  const Measured images(pixels);
  Objects        objects;
  images.Visit(pixels, [&](auto & loops, const Tile & tile) {
    const Objects     listed = ListObjects(tile, images, background, pixels.GetOptions().workUnits);
    const OutlineRule rule{ tile.held, images.HasIntensities() };
    objects = Blank(listed);
    ReduceObjects(
      loops, tile, images, listed, rule, OutlineRule::Words, [&](std::size_t object, const std::uint64_t * words) {
        Merge(objects[object], rule.Read(words));
      });
  });
  return objects;
}

Objects
WeighObjects(Pixels & pixels, const Objects & outlines)
{
  std::vector<Scale> scales(outlines.size());
  std::transform(outlines.begin(), outlines.end(), scales.begin(), ScaleOf);
  const Measured images(pixels);
  Objects        objects = Blank(outlines);
  images.Visit(pixels, [&](auto & loops, const Tile & tile) {
    ReduceObjects(loops,
                  tile,
                  images,
                  outlines,
                  WeighRule{ {}, Share(loops, scales) },
                  WeighRule::Words,
                  [&](std::size_t object, const std::uint64_t * words) {
                    for (unsigned int i = 0; i < 4; ++i)
                    {
                      objects[object].moments[i] += words[2 * i] + (Object::Sum{ words[2 * i + 1] } << 32);
                    }
                  });
  });
  objects.erase(
    std::remove_if(objects.begin(), objects.end(), [](const Object & each) { return each.moments[0] == 0; }),
    objects.end());
  return objects;
}

Objects
MeasureObjects(const Pieces & pieces, Background background)
{
  Objects objects;
  bool    hasIntensities = false;
  pieces([&](Pixels & pixels) {
    hasIntensities = Measured(pixels).HasIntensities();
    Objects more = OutlineObjects(pixels, background);
    objects.empty() ? objects.swap(more) : MergeObjects(objects, more);
  });
  if (hasIntensities)
  {
    pieces([&](Pixels & pixels) { MergeObjects(objects, WeighObjects(pixels, objects)); });
  }
  return objects;
}

std::vector<std::uint64_t>
CountObjectBins(const Pieces & pieces, const Objects & objects, const Edges & edges)
{
  const std::size_t          bins = CheckBins({ edges.Bins() }, "the edges");
  std::vector<std::uint64_t> counts(objects.size() * bins);
  pieces([&](Pixels & pixels) {
    const Measured images(pixels);
    images.Visit(pixels, [&](auto & loops, const Tile & tile) {
      const BinRule rule{ {}, Share(loops, edges.values), static_cast<unsigned int>(bins), edges.last };
      // With many bins the additions are spread out anyway, so each object has one copy.
      ReduceObjects(loops,
                    tile,
                    images,
                    bins > 1024 ? Blank(objects) : objects,
                    rule,
                    bins,
                    [&](std::size_t object, const std::uint64_t * words) {
                      std::transform(
                        words, words + bins, &counts[object * bins], &counts[object * bins], std::plus<>());
                    });
    });
  });
  return counts;
}

} // namespace cudaintensity
