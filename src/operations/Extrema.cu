#include "cudaintensity/Extrema.h"
#include "cudaintensity/detail/Vectorized.h"
#include "operations/Numbers.h"
#include "runtime/Sweeper.h"
#ifdef __CUDACC__
#  include "cudaintensity/detail/Packs.cuh"

#  include <cub/block/block_reduce.cuh>
#endif

namespace cudaintensity
{
namespace
{

/** The rule. Comparisons with NaN are false, so NaN is skipped, as is a magnitude above `limit`. */
template <typename T>
CUDAINTENSITY_RULE void
Widen(T & least, T & greatest, T value, bool selected, [[maybe_unused]] T limit)
{
  if constexpr (std::is_floating_point_v<T>)
  {
    selected &= std::fabs(value) <= limit;
  }
  const T low = selected ? value : Greatest<T>;
  const T high = selected ? value : Least<T>;
  least = low < least ? low : least;
  greatest = high > greatest ? high : greatest;
}

/** Which zero was met first depends on the threads, so -0 is reported as 0. */
template <typename T>
Extrema
ToExtrema(T least, T greatest)
{
  return least > greatest ? Extrema{} : Extrema{ Number(least) + 0, Number(greatest) + 0 };
}

/** One component of some pixels. */
template <typename T>
struct Strided
{
  const T *    values;
  unsigned int stride;

  CUDAINTENSITY_RULE T
  operator[](std::size_t i) const
  {
    return values[i * stride];
  }
};

/** Independent lanes, because the compiler may not reorder one chain of floating-point comparisons. */
template <typename T, typename TPixels, typename TSelects>
Extrema
ExtremaOnHost(TPixels pixels, std::size_t count, const TSelects & selects, T limit)
{
  constexpr std::size_t lanes = 128 / sizeof(T);
  T                     least[lanes];
  T                     greatest[lanes];
  std::fill_n(least, lanes, Greatest<T>);
  std::fill_n(greatest, lanes, Least<T>);
  for (std::size_t first = 0; first < count; first += lanes)
  {
    const std::size_t size = std::min(lanes, count - first);
    for (std::size_t lane = 0; lane < size; ++lane)
    {
      Widen(least[lane], greatest[lane], pixels[first + lane], selects(first + lane), limit);
    }
  }
  return ToExtrema(*std::min_element(least, least + lanes), *std::max_element(greatest, greatest + lanes));
}

template <typename T>
void
AddOnHost(Sweeper & sweeper, T limit, std::vector<Extrema> & extrema)
{
  const auto           components = static_cast<unsigned int>(extrema.size());
  std::vector<Extrema> own(std::size_t{ sweeper.Workers() } * components);
  const auto           body = [&](const Chunk & chunk) {
    const auto *   values = static_cast<const T *>(chunk.input);
    const ByteMask mask = chunk.mask;
    Extrema *      found = &own[std::size_t{ chunk.worker } * components];
    const auto     all = [](std::size_t) { return true; };
    const auto     masked = [mask](std::size_t i) { return mask.Selects(mask.bytes[i]); };
    const auto     find = [&](auto pixels) {
      return mask.bytes == nullptr ? ExtremaOnHost(pixels, chunk.count, all, limit)
                                   : ExtremaOnHost(pixels, chunk.count, masked, limit);
    };
    if (components == 1)
    {
      detail::Vectorized([&] { found->Merge(find(values)); });
      return;
    }
    for (unsigned int c = 0; c < components; ++c)
    {
      found[c].Merge(find(Strided<T>{ values + c, components }));
    }
  };
  sweeper.Run({ "extrema", body });
  for (std::size_t i = 0; i < own.size(); ++i)
  {
    extrema[i % components].Merge(own[i]);
  }
}

#ifdef __CUDACC__
constexpr unsigned int ExtremaThreads = 512;
/** For each multiprocessor: they keep 64 KiB in flight, and fit on every GPU. */
constexpr unsigned int ExtremaBlocks = 2;

/** Unsigned integers in the order of the values, so that one atomicMax serves every type. */
template <typename T>
struct Key
{
  using Bits = Unsigned<sizeof(T)>;
  static constexpr Bits Sign = std::is_signed_v<T> ? Bits{ 1 } << (8 * sizeof(T) - 1) : 0;

  __device__ static std::uint64_t
  Of(T value)
  {
    const auto bits = BitCast<Bits>(value);
    return static_cast<Bits>(std::is_floating_point_v<T> && bits >= Sign ? ~bits : bits ^ Sign);
  }

  static T
  Value(std::uint64_t key)
  {
    return BitCast<T>(static_cast<Bits>(std::is_floating_point_v<T> && (key & Sign) == 0 ? ~key : key ^ Sign));
  }
};

struct Keys
{
  /** Inverted, so that both start at zero and grow. */
  unsigned long long least;
  unsigned long long greatest;
};

/** Finds both extrema in one read. Resident blocks loop over the pixels, so each makes its two atomics only once. */
template <typename T, typename TPixels>
__global__ void
__launch_bounds__(ExtremaThreads, ExtremaBlocks)
  ExtremaKernel(TPixels pixels, ByteMask mask, unsigned int count, T limit, Keys * result)
{
  using Register = decltype(+T{});
  Register least = Greatest<T>;
  Register greatest = Least<T>; // NOLINT(bugprone-signed-char-misuse)
  detail::VisitPixels(pixels, mask, count, [&](Register value, bool selected) {
    Widen<Register>(least, greatest, value, selected, limit);
  });
  const Keys own{ ~Key<T>::Of(static_cast<T>(least)), Key<T>::Of(static_cast<T>(greatest)) };
  const Keys keys = cub::BlockReduce<Keys, ExtremaThreads>().Reduce(
    own, [](Keys a, Keys b) { return Keys{ max(a.least, b.least), max(a.greatest, b.greatest) }; });
  if (threadIdx.x == 0)
  {
    atomicMax(&result->least, keys.least);
    atomicMax(&result->greatest, keys.greatest);
  }
}

template <typename T>
void
AddOnDevice(Sweeper & sweeper, T limit, std::vector<Extrema> & extrema)
{
  const auto components = static_cast<unsigned int>(extrema.size());
  const auto accumulate = [&](const Chunk & chunk, void * keys) {
    const unsigned int resident = chunk.device->multiprocessors * ExtremaBlocks;
    const unsigned int tile = ExtremaThreads * detail::PacksInFlight * detail::PackSize<T>;
    const auto         launch = [&](auto pixels, unsigned int component) {
      detail::Launch(ExtremaKernel<T, decltype(pixels)>,
                     { std::min(detail::BlocksFor(chunk.count, tile), resident), ExtremaThreads },
                     chunk.stream,
                     pixels,
                     chunk.mask,
                     static_cast<unsigned int>(chunk.count),
                     limit,
                     static_cast<Keys *>(keys) + component);
    };
    const auto * values = static_cast<const T *>(chunk.input);
    for (unsigned int c = 0; c < components; ++c)
    {
      components == 1 ? launch(values, c) : launch(Strided<T>{ values + c, components }, c);
    }
  };
  const auto collect = [&](const void * part, std::size_t offset, std::size_t bytes) {
    for (std::size_t i = 0; i < bytes / sizeof(Keys); ++i)
    {
      if (const Keys keys = static_cast<const Keys *>(part)[i]; ~keys.least <= keys.greatest)
      {
        extrema[offset / sizeof(Keys) + i].Merge(ToExtrema(Key<T>::Value(~keys.least), Key<T>::Value(keys.greatest)));
      }
    }
  };
  sweeper.Reduce("extrema", extrema.size() * sizeof(Keys), accumulate, collect);
}
#endif

} // namespace

std::vector<Extrema>
FindExtrema(const Pieces & pieces, unsigned int components, Infinities infinities)
{
  std::vector<Extrema> extrema(components);
  pieces([&](Pixels & pixels) {
    Sweeper & sweeper = pixels.GetSweeper();
    Dispatch(sweeper.Input().type, [&](auto zero) {
      using T = decltype(zero);
      CheckRule(sweeper, sizeof(T) * components, true);
      const T limit = infinities == Infinities::Keep ? Greatest<T> : std::numeric_limits<T>::max();
#ifdef __CUDACC__
      if (sweeper.RunsKernels())
      {
        return AddOnDevice(sweeper, limit, extrema);
      }
#endif
      AddOnHost(sweeper, limit, extrema);
    });
  });
  return extrema;
}

Extrema
MinimumMaximum(const Pieces & pieces)
{
  std::size_t  count = 0;
  const Pieces counted = [&](const std::function<void(Pixels &)> & visit) {
    pieces([&](Pixels & pixels) {
      count += pixels.GetView().Count();
      visit(pixels);
    });
  };
  const Extrema extrema = FindExtrema(counted, 1, Infinities::Keep)[0];
  if (count == 0)
  {
    throw InvalidArgument("the image is empty, so it has no minimum or maximum");
  }
  constexpr Number nan = std::numeric_limits<Number>::quiet_NaN();
  return extrema.Empty() ? Extrema{ nan, nan } : extrema;
}

} // namespace cudaintensity
