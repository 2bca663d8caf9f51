#include "cudaintensity/Objects.h"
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
  Flush(const Accumulator & found, Totals totals, const Seen & seen) const
  {
    for (unsigned int axis = 0; axis < BoxAxes; ++axis)
    {
      const bool along = axis == seen.axis;
      totals.Raise(FirstWord + axis, box.size[axis] - 1 - seen.start[axis] - (along ? seen.first : 0));
      totals.Raise(LastWord + axis, seen.start[axis] + (along ? seen.last : 0));
      totals.Add(PlacesWord + axis, seen.start[axis] * seen.count + (along ? seen.sum : 0));
    }
    totals.Add(CountWord, seen.count);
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
  Flush(const Accumulator & found, Totals totals, const Seen &)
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
    const unsigned int bin = LastAtOrBelow(bins, value, [this](unsigned int place) { return edges[place]; });
    totals.Add(bin, value >= edges[0] && value <= last);
  }

  CUDAINTENSITY_RULE static void
  Flush(Totals, Totals, const Seen &)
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

/** The labels of a tile. */
LabelSizes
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
  return found;
}

LabelSizes
SizesOf(const Objects & objects)
{
  LabelSizes sizes;
  sizes.labels.reserve(objects.size());
  sizes.sizes.reserve(objects.size());
  for (const Object & object : objects)
  {
    sizes.labels.push_back(object.label);
    sizes.sizes.push_back(object.count);
  }
  return sizes;
}

/** Objects of which nothing is known but their labels. */
Objects
Blank(const std::vector<Number> & labels)
{
  Objects objects;
  objects.reserve(labels.size());
  std::transform(
    labels.begin(), labels.end(), std::back_inserter(objects), [](Number label) { return Object{ label }; });
  return objects;
}

/** Adds a piece's moments to `objects`, which has the labels of `outlines`, and may be the same. */
void
AddMoments(Pixels & pixels, const Objects & outlines, Objects & objects)
{
  std::vector<Scale> scales(outlines.size());
  std::transform(outlines.begin(), outlines.end(), scales.begin(), ScaleOf);
  const Measured images(pixels);
  const auto     collect = [&](std::size_t object, const std::uint64_t * words) {
    for (unsigned int i = 0; i < 4; ++i)
    {
      objects[object].moments[i] += words[2 * i] + (Object::Sum{ words[2 * i + 1] } << 32);
    }
  };
  images.Visit(pixels, [&](auto & loops, const Tile & tile) {
    ReduceObjects(
      loops, tile, images, SizesOf(outlines), WeighRule{ {}, Share(loops, scales) }, WeighRule::Words, collect);
  });
}

/** A cast, with no call to the compiler's library. It rounds once too. */
Number
ToNumber(Object::Sum sum)
{
  return static_cast<Number>(static_cast<std::int64_t>(sum >> 64)) * 0x1p64L + static_cast<std::uint64_t>(sum);
}

} // namespace

double
Object::Centroid(unsigned int axis) const
{
  return static_cast<double>(ToNumber(places[axis]) / count);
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
  const Number above = ToNumber(moments[0]) * step;
  const Number half = 1 << HalfBits;
  const Number squares = ToNumber(moments[1]) * half * half + ToNumber(moments[2]) * 2 * half + ToNumber(moments[3]);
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
    const LabelSizes  listed = ListObjects(tile, images, background, pixels.GetOptions().workUnits);
    const OutlineRule rule{ tile.held, images.HasIntensities() };
    objects = Blank(listed.labels);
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
  Objects objects = Blank(SizesOf(outlines).labels);
  AddMoments(pixels, outlines, objects);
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
    pieces([&](Pixels & pixels) { AddMoments(pixels, objects, objects); });
  }
  return objects;
}

std::vector<std::uint64_t>
CountObjectBins(const Pieces & pieces, const Objects & objects, const Edges & edges)
{
  const std::size_t          bins = CheckBins({ edges.Bins() }, "the edges");
  std::vector<std::uint64_t> counts(objects.size() * bins);
  LabelSizes                 sizes = SizesOf(objects);
  if (bins > 1024) // The additions are then spread out anyway, so each object has one copy.
  {
    sizes.sizes.assign(objects.size(), 0);
  }
  pieces([&](Pixels & pixels) {
    const Measured images(pixels);
    images.Visit(pixels, [&](auto & loops, const Tile & tile) {
      const BinRule rule{ {}, Share(loops, edges.values), static_cast<unsigned int>(bins), edges.last };
      ReduceObjects(loops, tile, images, sizes, rule, bins, [&](std::size_t object, const std::uint64_t * words) {
        std::transform(words, words + bins, &counts[object * bins], &counts[object * bins], std::plus<>());
      });
    });
  });
  return counts;
}

} // namespace cudaintensity
