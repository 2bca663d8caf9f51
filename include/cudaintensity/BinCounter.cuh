#ifndef cudaintensity_BinCounter_cuh
#define cudaintensity_BinCounter_cuh

#include "cudaintensity/Histogram.h"
#ifdef __CUDACC__
#  include "cudaintensity/detail/CountKernels.cuh"
#endif

namespace cudaintensity
{
namespace detail
{

template <typename TPixels, typename TRule>
void
CountOnHost(const Chunk &   chunk,
            TPixels         pixels,
            const TRule     rule,
            unsigned int    bins,
            std::uint64_t * counts,
            std::size_t     copyStride)
{
  const ByteMask mask = chunk.mask;
  const auto     run = [&, count = chunk.count](auto selects) {
    const auto add = [&](std::size_t i, std::size_t copy) {
      if (selects(i))
      {
        ++counts[std::min<unsigned int>(rule(pixels[i]), bins) + copy * copyStride];
      }
    };
    for (std::size_t i = 0; i + 4 <= count; i += 4)
    {
      add(i, 0), add(i + 1, 1), add(i + 2, 2), add(i + 3, 3);
    }
    for (std::size_t i = count / 4 * 4; i < count; ++i)
    {
      add(i, i % 4);
    }
  };
  mask.bytes == nullptr ? run([](std::size_t) { return true; })
                        : run([mask](std::size_t i) { return mask.Selects(mask.bytes[i]); });
}

/** As MakeBinCounter, for a rule that returns `unsigned int`. `pixelsAt` makes a chunk's memory indexable. */
template <typename TPixelsAt, typename TRule>
BinCounter
MakeCounter(PixelFormat pixel, std::size_t bins, const TPixelsAt & pixelsAt, const TRule & rule)
{
  static_assert(std::is_trivially_copyable_v<TRule>, "the rule is copied to the GPU byte for byte");
  const auto size = static_cast<unsigned int>(CheckBins({ bins }, "bins"));
  BinCounter counter{ pixel, bins };
  counter.host = [=](const Chunk & chunk, std::uint64_t * counts, std::size_t copyStride) {
    CountOnHost(chunk, pixelsAt(chunk.inputs[0]), rule, size, counts, copyStride);
  };
#ifdef __CUDACC__
  counter.gpu = [=](const Chunk & chunk, void * counts, bool narrow) {
    CountOnDevice(chunk, pixelsAt(chunk.inputs[0]), rule, { counts, narrow, size });
  };
#endif
  return counter;
}

/** Keeps a result that is negative, or too large for 32 bits, from wrapping round into a bin. */
template <typename TRule>
struct NarrowedRule
{
  TRule rule;

  template <typename TPixel>
  CUDAINTENSITY_RULE unsigned int
  operator()(const TPixel & pixel) const
  {
    static_assert(std::is_integral_v<decltype(rule(pixel))>, "the rule must return an integer");
    const auto bin = rule(pixel);
    return sizeof(bin) <= 4 || static_cast<std::uint64_t>(bin) < MaximumBins ? static_cast<unsigned int>(bin) : ~0U;
  }
};

} // namespace detail

/** Compiles `integer rule(TPixel)` for both executors. Mark its `operator() const` with CUDAINTENSITY_RULE.
 * A pixel is dropped unless the result is from 0 to `bins - 1`. Any compiler but nvcc gives the host executor alone. */
template <typename TPixel, typename TRule>
BinCounter
MakeBinCounter(std::size_t bins, const TRule & rule)
{
  const auto pixelsAt = [](const void * data) { return static_cast<const TPixel *>(data); };
  return detail::MakeCounter(FormatOf<TPixel>(), bins, pixelsAt, detail::NarrowedRule<TRule>{ rule });
}

} // namespace cudaintensity

#endif
