#ifndef cudaintensity_Stencil_cuh
#define cudaintensity_Stencil_cuh

#include "cudaintensity/Tiles.h"
#include "cudaintensity/detail/Arguments.h"
#ifdef __CUDACC__
#  include "cudaintensity/detail/Launch.cuh"
#endif

namespace cudaintensity
{

/** The pixels around one pixel. */
template <typename T>
struct Neighbourhood
{
  /** The pixels of `held`. */
  const T * pixels;
  /** The part of the image that is at hand. */
  Box held;
  /** The pixel whose result is wanted. */
  Index centre;

  /** The pixel at a distance from the centre, within the radius. Beyond the image's border, the nearest one. */
  CUDAINTENSITY_RULE T
  operator[](Index distance) const
  {
    for (unsigned int axis = 0; axis < BoxAxes; ++axis)
    {
      distance[axis] += centre[axis];
    }
    return pixels[held.OffsetOf(distance)];
  }
};

/** The pixels along one axis, from border to border. */
template <typename T>
struct Line
{
  /** The first pixel. */
  T * first;
  /** In pixels. */
  std::ptrdiff_t stride;
  /** The number of pixels. */
  std::ptrdiff_t size;

  /** One pixel. */
  CUDAINTENSITY_RULE T &
  operator[](std::ptrdiff_t i) const
  {
    return first[i * stride];
  }
};

namespace detail
{

/** A Tile with its types, as a kernel's argument. */
template <typename TInput, typename TOutput>
struct TypedTile
{
  const TInput * input;
  Box            held;
  TOutput *      output;
  Box            room;
};

template <typename TRule>
struct AtPixel
{
  TRule rule;

  template <typename TInput, typename TOutput>
  CUDAINTENSITY_RULE void
  operator()(const TypedTile<TInput, TOutput> & tile, const Index & index) const
  {
    tile.output[tile.room.OffsetOf(index)] =
      static_cast<TOutput>(rule(Neighbourhood<TInput>{ tile.input, tile.held, index }));
  }
};

template <typename TRule>
struct AlongLine
{
  TRule        rule;
  unsigned int axis;

  template <typename TInput, typename TOutput>
  CUDAINTENSITY_RULE void
  operator()(const TypedTile<TInput, TOutput> & tile, const Index & index) const
  {
    const std::ptrdiff_t size = tile.held.size[axis];
    rule(Line<const TInput>{ tile.input + tile.held.OffsetOf(index), tile.held.Stride(axis), size },
         Line<TOutput>{ tile.output + tile.room.OffsetOf(index), tile.room.Stride(axis), size });
  }
};

#ifdef __CUDACC__
/** Calls `step` for each pixel of `starts`, from a thread of its own. Adjacent threads take adjacent pixels, so that
 * they share what they read through the L1 cache. */
template <typename TTile, typename TStep>
__global__ void
StencilKernel(TTile tile, Box starts, TStep step)
{
  if (ThreadNumber() < starts.Count())
  {
    step(tile, starts.IndexAt(ThreadNumber()));
  }
}
#endif

/** A stencil that calls `step` for each pixel of a tile, or for the first of each line along a WholeLine axis. */
template <typename TInput, typename TOutput, typename TStep>
Stencil
MakeSteppedStencil(const Index & radius, const TStep & step)
{
  static_assert(std::is_trivially_copyable_v<TStep>, "the rule is copied to the GPU byte for byte");
  using Typed = TypedTile<TInput, TOutput>;
  const auto unpack = [radius](const Tile & tile) {
    Box starts = tile.work;
    for (unsigned int axis = 0; axis < BoxAxes; ++axis)
    {
      starts.size[axis] = radius[axis] == WholeLine ? 1 : starts.size[axis];
    }
    return std::pair(
      Typed{ static_cast<const TInput *>(tile.inputs[0]), tile.held, static_cast<TOutput *>(tile.output), tile.room },
      starts);
  };
  Stencil stencil{ { Arguments<TInput>::Declare(), FormatOf<TOutput>() }, radius };
  stencil.rule.host = [=](const Tile & tile) {
    const auto [typed, starts] = unpack(tile);
    for (std::size_t row = 0; row < starts.Count(); row += starts.size[0])
    {
      for (Index index = starts.IndexAt(row); index[0] < starts.start[0] + starts.size[0]; ++index[0])
      {
        step(typed, index);
      }
    }
  };
#ifdef __CUDACC__
  stencil.rule.gpu = [=](const Tile & tile) {
    constexpr unsigned int threads = 256;
    const auto [typed, starts] = unpack(tile);
    Launch(
      StencilKernel<Typed, TStep>, { BlocksFor(starts.Count(), threads), threads }, tile.stream, typed, starts, step);
  };
#endif
  return stencil;
}

} // namespace detail

/** Compiles `TOutput rule(Neighbourhood<TInput>)` for both executors. It may read up to `radius` from the centre. */
template <typename TInput, typename TOutput, typename TRule>
Stencil
MakeStencil(const Index & radius, const TRule & rule)
{
  return detail::MakeSteppedStencil<TInput, TOutput>(radius, detail::AtPixel<TRule>{ rule });
}

/** Compiles `void rule(Line<const TInput>, Line<TOutput>)` for both executors. It gets each line along `axis`. */
template <typename TInput, typename TOutput, typename TRule>
Stencil
MakeLineStencil(unsigned int axis, const TRule & rule)
{
  if (axis >= BoxAxes)
  {
    throw InvalidArgument("a line's axis must be from 0 to 3, not " + std::to_string(axis));
  }
  Index radius;
  radius[axis] = WholeLine;
  return detail::MakeSteppedStencil<TInput, TOutput>(radius, detail::AlongLine<TRule>{ rule, axis });
}

} // namespace cudaintensity

#endif
