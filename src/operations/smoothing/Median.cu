#include "cudaintensity/Smoothing.h"
#include "passes/Numbers.h"
#include "passes/Rows.cuh"
#include "passes/Slabs.h"

/** \file
 * The median, with no branch that depends on the pixels. A slab is first copied, with its border repeated, as signed
 * integers that are ordered as its pixels are. So a neighbour is a fixed offset away, and one kernel serves all types
 * of a size. */

namespace cudaintensity
{

namespace
{

/** Turns a pixel's bits into its key, and back. */
template <typename TKey>
struct Keys
{
  static constexpr TKey Magnitude = Greatest<TKey>;

  explicit Keys(PixelType type)
    : flipped(Dispatch(type, [](auto zero) { return std::is_signed_v<decltype(zero)>; }) ? 0 : Least<TKey>)
    , flippedIfNegative(IsInteger(type) ? 0 : Magnitude)
    , infinity(IsInteger(type) ? Magnitude : static_cast<TKey>(BitsOf(Greatest<Number>, type)))
  {}

  /** It is its own inverse. A negative float's bits grow as it falls, so they are flipped. */
  [[nodiscard]] CUDAINTENSITY_RULE TKey
  Flip(TKey bits) const
  {
    return static_cast<TKey>(bits ^ flipped ^ (bits < 0 ? flippedIfNegative : 0));
  }

  [[nodiscard]] CUDAINTENSITY_RULE TKey
  Of(TKey bits) const
  {
    return (bits & Magnitude) > infinity ? Magnitude : Flip(bits);
  }

  TKey flipped;
  TKey flippedIfNegative;
  TKey infinity;
};

/** Writes the keys of a box that may reach beyond the pixels at hand. */
template <typename TKey>
struct PadKeys
{
  Parts        parts;
  Keys<TKey>   keys;
  const TKey * pixels;
  /** The pixels at hand, counted from the box's first. */
  Box     held;
  TKey *  padded;
  Strides to;

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns) const
  {
    Index                start = parts.StartOf(item);
    const unsigned int   length = parts.SizeAt(start);
    TKey * const         results = padded + to.At(start);
    const std::ptrdiff_t first = start[0] - held.start[0];
    const std::ptrdiff_t width = held.size[0];
    const Keys<TKey>     own = keys;
    start[0] = held.start[0];
    const TKey * const row = pixels + held.OffsetOf(start);
    for (unsigned int x = columns.first; x < length; x += ItemWidth)
    {
      first + x >= 0 && first + x + VCount <= width
        ? ForFirst<VCount>(length - x, [&](std::size_t i) { results[x + i] = own.Of(row[first + x + i]); })
        : ForFirst<VCount>(length - x,
                           [&](std::size_t i) { results[x + i] = own.Of(row[Within(first + x + i, width)]); });
    }
  }
};

/** Calls `visit(Fixed<i>)` for each `i` from `VFirst` up to `VEnd`. The host's compiler vectorizes only innermost
 * loops. */
template <std::size_t VFirst, std::size_t VEnd, typename TVisit>
CUDAINTENSITY_RULE void
Unrolled(const TVisit & visit)
{
  if constexpr (VFirst < VEnd)
  {
    visit(Fixed<VFirst>{});
    Unrolled<VFirst + 1, VEnd>(visit);
  }
}

/** For a small window, in registers, by forgetful selection. Among just over half of the values, neither the least nor
 * the greatest can be the median. So both are dropped, the next value is taken in, and so on until one is left. */
template <std::size_t VSize>
struct ByDropping
{
  std::ptrdiff_t offsets[VSize];

  /** `load(offset)` gives a value, and `order(low, high)` sorts two. */
  template <typename TLoad, typename TOrder>
  [[nodiscard]] CUDAINTENSITY_RULE auto
  Select(const TLoad & load, const TOrder & order) const
  {
    constexpr std::size_t top = VSize / 2 + 1;
    decltype(load(0))     kept[top + 1]{};
    Unrolled<0, top>([&](std::size_t i) { kept[i] = load(offsets[i]); });
    Unrolled<0, top - 1>([&](auto bottom) {
      constexpr std::size_t size = top + 1 - decltype(bottom)::Value;
      kept[top] = load(offsets[top + bottom]);
      Unrolled<0, size / 2>([&](std::size_t i) { order(kept[bottom + i], kept[top - i]); });
      Unrolled<1, (size + 1) / 2>([&](std::size_t i) { order(kept[bottom], kept[bottom + i]); });
      Unrolled<1, (size + 1) / 2>([&](std::size_t i) { order(kept[top - i], kept[top]); });
    });
    return kept[top - 1];
  }

  template <typename TKey, unsigned int VCount>
  CUDAINTENSITY_RULE void
  operator()(const TKey * keys, TKey (&medians)[VCount]) const
  {
    const auto order = [](TKey & low, TKey & high) {
      const TKey least = low < high ? low : high;
      high = low < high ? high : low;
      low = least;
    };
    for (unsigned int column = 0; column < VCount; ++column)
    {
      medians[column] = Select([&](std::ptrdiff_t at) { return keys[at + column]; }, order);
    }
  }

#if __CUDA_ARCH__ >= 900
  /** For two narrow keys, as the halves of a register, which these GPUs compare with one instruction. */
  template <typename TKey>
  __device__ void
  operator()(const TKey * keys, TKey (&medians)[2]) const
  {
    const auto order = [](unsigned int & low, unsigned int & high) {
      const unsigned int least = __vmins2(low, high);
      high = __vmaxs2(low, high);
      low = least;
    };
    const unsigned int both =
      Select([&](std::ptrdiff_t at) { return __byte_perm(keys[at], keys[at + 1], 0x5410); }, order);
    medians[0] = static_cast<TKey>(both);
    medians[1] = static_cast<TKey>(both >> 16);
  }
#endif
};

/** For any window, a bit at a time: the median is the greatest key that no more than half of the values are below. */
struct ByCounting
{
  const std::ptrdiff_t * offsets;
  unsigned int           size;

  template <typename TKey, unsigned int VCount>
  CUDAINTENSITY_RULE void
  operator()(const TKey * keys, TKey (&medians)[VCount]) const
  {
    using Bits = std::make_unsigned_t<TKey>;
    constexpr auto         sign = static_cast<Bits>(Bits{ 1 } << (8 * sizeof(Bits) - 1));
    constexpr unsigned int batch = 255; // Counts as narrow as the keys use all of a vector.

    // The leading bits in which no window's keys differ are the medians' too.
    Bits changes[VCount]{};
    for (unsigned int neighbour = 1; neighbour < size; ++neighbour)
    {
      const TKey * const row = keys + offsets[neighbour];
      AddToFirst<VCount>(VCount, [&](std::size_t i) { changes[i] |= row[i] ^ keys[i]; });
    }
    Bits open = 0;
    ForFirst<VCount>(VCount, [&](std::size_t i) { open |= changes[i]; });
    for (unsigned int shift = 1; shift < 8 * sizeof(Bits); shift *= 2)
    {
      open |= open >> shift;
    }
    ForFirst<VCount>(VCount, [&](std::size_t i) {
      medians[i] = static_cast<TKey>((static_cast<Bits>(keys[i]) & ~open) | (sign & open));
    });

    for (auto bit = static_cast<Bits>(open - open / 2); bit != 0; bit /= 2)
    {
      TKey         trials[VCount];
      unsigned int below[VCount]{};
      ForFirst<VCount>(VCount, [&](std::size_t i) { trials[i] = static_cast<TKey>(medians[i] ^ bit); });
      for (unsigned int first = 0; first < size; first += batch)
      {
        const unsigned int end = size - first < batch ? size : first + batch;
        Bits               counts[VCount]{};
        unsigned int       neighbour = first;
        const auto         take = [&](auto atOnce) {
          for (; neighbour + atOnce <= end; neighbour += atOnce)
          {
            AddToFirst<VCount>(VCount, [&](std::size_t i) {
              Unrolled<0, decltype(atOnce)::Value>(
                [&](std::size_t k) { counts[i] += keys[offsets[neighbour + k] + i] < trials[i]; });
            });
          }
        };
        take(Fixed<5>{}); // Fewer additions then wait for each other.
        take(Fixed<1>{});
        ForFirst<VCount>(VCount, [&](std::size_t i) { below[i] += counts[i]; });
      }
      ForFirst<VCount>(VCount, [&](std::size_t i) { medians[i] = below[i] <= size / 2 ? trials[i] : medians[i]; });
    }
  }
};

/** The medians of parts of rows. A GPU's thread takes a pixel, or two narrow ones. It may read 31 keys past a row. */
template <typename TKey, typename TSelect>
struct SelectRows
{
  Parts        parts;
  Keys<TKey>   keys;
  const TKey * padded;
  Strides      from;
  TSelect      select;
  TKey *       results;
  Strides      to;

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns) const
  {
    const Index            start = parts.StartOf(item);
    const unsigned int     length = parts.SizeAt(start);
    const TKey * const     window = padded + from.At(start);
    TKey * const           row = results + to.At(start);
    const Keys<TKey>       own = keys;
    constexpr unsigned int count = VCount == 1 && sizeof(TKey) <= 2 ? 2 : VCount;
    for (unsigned int x = columns.first * count; x < length; x += ItemWidth / VCount * count)
    {
      TKey medians[count];
      select(window + x, medians);
      ForFirst<count>(length - x, [&](std::size_t i) { row[x + i] = own.Flip(medians[i]); });
    }
  }
};

Box
Padded(Box box, const Index & radius)
{
  for (unsigned int axis = 0; axis < BoxAxes; ++axis)
  {
    box.start[axis] -= radius[axis];
    box.size[axis] += 2 * radius[axis];
  }
  return box;
}

template <typename TKey, typename TLoops>
void
MedianOfTile(TLoops & loops, const Tile & tile, PixelType type, const Index & radius)
{
  constexpr std::ptrdiff_t length = 512;
  const std::vector<Box>   slabs = SlabsForSteps(tile.work, TLoops::OnGpu);
  const Box                window = Padded({}, radius);
  // The first slab is the largest, and all take its strides.
  const Box     room = Padded(slabs[0], radius);
  const Strides strides = StridesOf(room, room);
  TKey * const  padded = loops.template Take<TKey>(room.Count() + ItemWidth);

  std::vector<std::ptrdiff_t> offsets(window.Count());
  for (std::size_t i = 0; i < offsets.size(); ++i)
  {
    offsets[i] = strides.At(window.IndexAt(i)) - strides.At(window.start);
  }
  const auto run = [&](const auto & select) {
    for (std::size_t number = 0; number < slabs.size(); ++number)
    {
      const Box & slab = slabs[number];
      const Box   box = Padded(slab, radius);
      Box         held = tile.held;
      std::transform(held.start.along, held.start.along + BoxAxes, box.start.along, held.start.along, std::minus<>());
      const Parts all(box.size, length);
      loops.Each(
        all.Count(),
        box.Count(),
        PadKeys<TKey>{ all, Keys<TKey>(type), static_cast<const TKey *>(tile.inputs[0]), held, padded, strides });
      const Parts parts(slab.size, length);
      loops.Each(parts.Count(),
                 slab.Count() * offsets.size(),
                 SelectRows<TKey, std::decay_t<decltype(select)>>{ parts,
                                                                   Keys<TKey>(type),
                                                                   padded,
                                                                   strides,
                                                                   select,
                                                                   static_cast<TKey *>(tile.output),
                                                                   StridesOf(slab, tile.room) });
      tile.progress(static_cast<double>(number + 1) / static_cast<double>(slabs.size()));
    }
  };
  const auto drop = [&](auto select) {
    std::copy(offsets.begin(), offsets.end(), select.offsets);
    run(select);
  };
  offsets.size() == 9    ? drop(ByDropping<9>{})
  : offsets.size() == 25 ? drop(ByDropping<25>{})
  : offsets.size() == 27 ? drop(ByDropping<27>{})
                         : run(ByCounting{ Share(loops, offsets), static_cast<unsigned int>(offsets.size()) });
}

} // namespace

void
Median(Pixels & pixels, const Index & radius, const Output & output, const std::optional<Box> & inner)
{
  const View & image = pixels.GetView();
  Index        used = radius;
  double       window = 1;
  for (unsigned int axis = 0; axis < BoxAxes; ++axis)
  {
    if (radius[axis] < 0)
    {
      throw InvalidArgument("a radius cannot be negative, but one is " + std::to_string(radius[axis]));
    }
    // Along an axis of one pixel the window only repeats each value, which leaves the median as it is.
    used[axis] = axis < image.axes.size() && image.axes[axis].size > 1 ? radius[axis] : 0;
    window *= 2 * static_cast<double>(used[axis]) + 1;
  }
  if (window > MaximumWindow)
  {
    throw InvalidArgument("the radius is too large: a median's window may have up to 2^24 pixels");
  }
  const auto run = [&](auto & loops, const Tile & tile) {
    DispatchBySize(image.type,
                   [&](auto zero) { MedianOfTile<std::make_signed_t<decltype(zero)>>(loops, tile, image.type, used); });
  };
  Apply(pixels, Stencil{ MakeLoopRule(image.type, image.type, run), used, true }, output, inner);
}

} // namespace cudaintensity
