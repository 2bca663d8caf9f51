#include "Rules.h"

#include "cudaintensity/PixelMap.cuh"
#include "cudaintensity/Reduction.cuh"
#include "cudaintensity/Stencil.cuh"

namespace cudaintensity::test
{

namespace
{

struct MultiplyAddRule
{
  CUDAINTENSITY_RULE double
  operator()(float a, std::int16_t b, std::uint8_t c) const
  {
    return static_cast<double>(a) + b * c;
  }
};

struct LookUpRule
{
  CUDAINTENSITY_RULE std::ptrdiff_t
                     operator()(std::uint8_t pixel, Index index, Table<std::int32_t> table) const
  {
    return table[pixel] + index[0] + 100 * index[1] + 10000 * index[2];
  }
};

template <typename TKey>
struct GroupRule
{
  struct Accumulator
  {
    unsigned int  greatest = 0;
    unsigned int  count = 0;
    std::uint64_t sum = 0;
  };
  static constexpr unsigned int Words = 3;
  static constexpr unsigned int Raised = 1;
  static constexpr bool         Overflows = false;

  CUDAINTENSITY_RULE std::size_t
                     GroupOf(std::uint16_t, TKey key) const
  {
    if constexpr (std::is_same_v<TKey, Index>)
    {
      return key[2];
    }
    else
    {
      return key;
    }
  }

  CUDAINTENSITY_RULE void
  operator()(Accumulator & found, bool selected, std::uint16_t value, TKey) const
  {
    if (selected)
    {
      found = { value > found.greatest ? value : found.greatest, found.count + 1, found.sum + value };
    }
  }

  CUDAINTENSITY_RULE void
  Flush(const Accumulator & found, Totals totals) const
  {
    totals.Raise(0, found.greatest);
    totals.Add(1, found.count);
    totals.Add(2, found.sum);
  }
};

struct CornersRule
{
  Index radius;

  CUDAINTENSITY_RULE int
  operator()(const Neighbourhood<std::int16_t> & around) const
  {
    return around[radius] + around[{}] + around[{ { -radius[0], -radius[1], -radius[2], -radius[3] } }];
  }
};

struct RunningSumRule
{
  CUDAINTENSITY_RULE void
  operator()(Line<const std::int16_t> pixels, Line<std::int32_t> sums) const
  {
    std::int32_t sum = 0;
    for (std::ptrdiff_t i = 0; i < pixels.size; ++i)
    {
      sums[i] = sum += pixels[i];
    }
  }
};

/** Step 0 reverses into the scratch memory, and step 1 copies that out. */
CUDAINTENSITY_RULE void
ReversalStep(int step, std::size_t i, std::size_t count, const void * input, void * scratch, void * output)
{
  auto * reversed = static_cast<std::int32_t *>(scratch);
  if (step == 0)
  {
    reversed[count - 1 - i] = static_cast<const std::int16_t *>(input)[i];
  }
  else
  {
    static_cast<std::int32_t *>(output)[i] = reversed[i];
  }
}

#ifdef __CUDACC__
__global__ void
ReversalKernel(int step, std::size_t count, const void * input, void * scratch, void * output)
{
  if (detail::ThreadNumber() < count)
  {
    ReversalStep(step, detail::ThreadNumber(), count, input, scratch, output);
  }
}
#endif

} // namespace

PixelMap
MultiplyAdd()
{
  return MakePixelMap<Inputs<float, std::int16_t, std::uint8_t>, double>(MultiplyAddRule{});
}

PixelMap
LookUpAndPlace(const std::vector<std::int32_t> & table)
{
  return MakePixelMap<Inputs<std::uint8_t, Index, Table<std::int32_t>>, std::int32_t>(LookUpRule{}, table);
}

Reduction
ByLabel(std::size_t labels)
{
  return MakeReduction<Inputs<std::uint16_t, std::uint8_t>>(GroupRule<std::uint8_t>{}, labels);
}

Reduction
BySlice(std::size_t slices)
{
  return MakeReduction<Inputs<std::uint16_t, Index>>(GroupRule<Index>{}, slices);
}

Stencil
Corners(const Index & radius)
{
  return MakeStencil<std::int16_t, std::int32_t>(radius, CornersRule{ radius });
}

Stencil
RunningSum(unsigned int axis)
{
  return MakeLineStencil<std::int16_t, std::int32_t>(axis, RunningSumRule{});
}

WholeImage
Reversal(std::size_t count)
{
  WholeImage whole{ { { { FormatOf<std::int16_t>() } }, FormatOf<std::int32_t>() }, count * sizeof(std::int32_t) };
  whole.rule.host = [count](const Tile & tile) {
    for (std::size_t i = 0; i < 2 * count; ++i)
    {
      ReversalStep(i >= count, i % count, count, tile.inputs[0], tile.scratch, tile.output);
    }
  };
#ifdef __CUDACC__
  whole.rule.gpu = [count](const Tile & tile) {
    for (const int step : { 0, 1 })
    {
      detail::Launch(ReversalKernel,
                     { detail::BlocksFor(count, 256), 256 },
                     tile.stream,
                     step,
                     count,
                     tile.inputs[0],
                     tile.scratch,
                     tile.output);
    }
  };
#endif
  return whole;
}

} // namespace cudaintensity::test
