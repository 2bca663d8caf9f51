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

/** The least, the greatest, and the finest of some values. */
template <typename T>
struct Found
{
  using Bits = Unsigned<sizeof(T)>;

  T least = Greatest<T>;
  T greatest = Least<T>;
  /** The least LowestBit, less 1, so that the 0 of a zero pixel wraps round to the top. */
  Bits finest = Greatest<Bits>;

  /** Which zero was met first depends on the threads, so -0 is reported as 0. */
  [[nodiscard]] Survey
  ToSurvey() const
  {
    Survey survey{ least > greatest ? Extrema{} : Extrema{ Number(least) + 0, Number(greatest) + 0 } };
    if (const auto bit = static_cast<Bits>(finest + 1); bit != 0)
    {
      survey.unit = BitCast<std::conditional_t<std::is_integral_v<T>, Bits, T>>(bit);
    }
    return survey;
  }
};

/** The bits of the greatest power of two that divides a value, or 0 for 0. They are ordered as those powers are. */
template <typename T>
CUDAINTENSITY_RULE Unsigned<sizeof(T)>
LowestBit(T value)
{
  using Bits = Unsigned<sizeof(T)>;
  if constexpr (std::is_integral_v<T>)
  {
    return static_cast<Bits>(static_cast<Bits>(value) & (0 - static_cast<Bits>(value)));
  }
  else
  {
    // Subtract the value without its lowest bit. A power of two has no bit in its fraction, and is its own answer.
    constexpr Bits fraction = (Bits{ 1 } << (std::numeric_limits<T>::digits - 1)) - 1;
    const T        magnitude = std::fabs(value);
    const auto     bits = BitCast<Bits>(magnitude);
    return BitCast<Bits>(magnitude - BitCast<T>((bits & fraction) == 0 ? 0 : bits & (bits - 1)));
  }
}

/** The rule for extrema. Comparisons with NaN are false, so NaN is skipped, as is a magnitude above `limit`. */
template <typename T>
struct ExtremaRule
{
  T limit;

  template <typename TValue, typename TBits>
  CUDAINTENSITY_RULE void
  operator()(TValue & least, TValue & greatest, TBits &, TValue value, bool selected) const
  {
    if constexpr (std::is_floating_point_v<T>)
    {
      selected &= std::fabs(value) <= limit;
    }
    Widen(least, greatest, value, selected);
  }

  template <typename TValue>
  CUDAINTENSITY_RULE static void
  Widen(TValue & least, TValue & greatest, TValue value, bool selected)
  {
    const TValue low = selected ? value : Greatest<T>;
    const TValue high = selected ? value : Least<T>;
    least = low < least ? low : least;
    greatest = high > greatest ? high : greatest;
  }
};

/** The rule for a Survey of the values from `lowest` to `highest`. */
template <typename T>
struct SurveyRule
{
  T lowest;
  T highest;

  template <typename TValue, typename TBits>
  CUDAINTENSITY_RULE void
  operator()(TValue & least, TValue & greatest, TBits & finest, TValue value, bool selected) const
  {
    selected &= (value >= lowest) & (value <= highest);
    ExtremaRule<T>::Widen(least, greatest, value, selected);
    const auto bit = static_cast<TBits>(LowestBit(static_cast<T>(selected ? value : 0)) - 1);
    finest = bit < finest ? bit : finest;
  }
};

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
template <typename T, typename TPixels, typename TSelects, typename TRule>
Survey
FindOnHost(TPixels pixels, std::size_t count, const TSelects & selects, const TRule rule)
{
  constexpr std::size_t lanes = 128 / sizeof(T);
  T                     least[lanes];
  T                     greatest[lanes];
  Unsigned<sizeof(T)>   finest[lanes];
  std::fill_n(least, lanes, Found<T>{}.least);
  std::fill_n(greatest, lanes, Found<T>{}.greatest);
  std::fill_n(finest, lanes, Found<T>{}.finest);
  for (std::size_t first = 0; first < count; first += lanes)
  {
    const std::size_t size = std::min(lanes, count - first);
    for (std::size_t lane = 0; lane < size; ++lane)
    {
      rule(least[lane], greatest[lane], finest[lane], pixels[first + lane], selects(first + lane));
    }
  }
  return Found<T>{ *std::min_element(least, least + lanes),
                   *std::max_element(greatest, greatest + lanes),
                   *std::min_element(finest, finest + lanes) }
    .ToSurvey();
}

/** Only extrema are found for pixels with several components, so no more is compiled for them. */
template <typename T, typename TRule>
constexpr bool TakesComponents = std::is_same_v<TRule, ExtremaRule<T>>;

template <typename T, typename TRule>
void
AddOnHost(Sweeper & sweeper, const TRule & rule, std::vector<Survey> & surveys)
{
  const auto          components = static_cast<unsigned int>(surveys.size());
  std::vector<Survey> own(std::size_t{ sweeper.Workers() } * components);
  const auto          body = [&](const Chunk & chunk) {
    const auto *   values = static_cast<const T *>(chunk.input);
    const ByteMask mask = chunk.mask;
    Survey *       found = &own[std::size_t{ chunk.worker } * components];
    const auto     all = [](std::size_t) { return true; };
    const auto     masked = [mask](std::size_t i) { return mask.Selects(mask.bytes[i]); };
    const auto     find = [&](auto pixels) {
      return mask.bytes == nullptr ? FindOnHost<T>(pixels, chunk.count, all, rule)
                                   : FindOnHost<T>(pixels, chunk.count, masked, rule);
    };
    if (components == 1)
    {
      detail::Vectorized([&] { found->Merge(find(values)); });
    }
    else if constexpr (TakesComponents<T, TRule>)
    {
      for (unsigned int c = 0; c < components; ++c)
      {
        found[c].Merge(find(Strided<T>{ values + c, components }));
      }
    }
  };
  sweeper.Run({ "extrema", body });
  for (std::size_t i = 0; i < own.size(); ++i)
  {
    surveys[i % components].Merge(own[i]);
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

/** A Found, as keys that all start at zero and grow: `least` and `finest` are inverted. Its size is a power of two, so
 * that none straddles two parts of a reduction's totals. */
struct alignas(32) Keys
{
  unsigned long long least;
  unsigned long long greatest;
  unsigned long long finest;
};

/** Applies a rule to every pixel in one read. Each thread keeps what it finds in registers, and resident blocks loop
 * over the pixels, so each block makes its atomics only once. */
template <typename T, typename TPixels, typename TRule>
__global__ void
__launch_bounds__(ExtremaThreads, ExtremaBlocks)
  ExtremaKernel(TPixels pixels, ByteMask mask, unsigned int count, TRule rule, Keys * result)
{
  using Register = decltype(+T{});
  using Bits = Unsigned<sizeof(T)>;
  Register least = Greatest<T>;
  Register greatest = Least<T>; // NOLINT(bugprone-signed-char-misuse)
  Bits     finest = Greatest<Bits>;
  detail::VisitPixels(
    pixels, mask, count, [&](Register value, bool selected) { rule(least, greatest, finest, value, selected); });
  const Keys own{ ~Key<T>::Of(static_cast<T>(least)),
                  Key<T>::Of(static_cast<T>(greatest)),
                  static_cast<Bits>(~finest) };
  const Keys keys = cub::BlockReduce<Keys, ExtremaThreads>().Reduce(own, [](Keys a, Keys b) {
    return Keys{ max(a.least, b.least), max(a.greatest, b.greatest), max(a.finest, b.finest) };
  });
  if (threadIdx.x == 0)
  {
    atomicMax(&result->least, keys.least);
    atomicMax(&result->greatest, keys.greatest);
    atomicMax(&result->finest, keys.finest);
  }
}

template <typename T, typename TRule>
void
AddOnDevice(Sweeper & sweeper, const TRule & rule, std::vector<Survey> & surveys)
{
  const auto components = static_cast<unsigned int>(surveys.size());
  const auto accumulate = [&](const Chunk & chunk, void * keys) {
    const unsigned int resident = chunk.device->multiprocessors * ExtremaBlocks;
    const unsigned int tile = ExtremaThreads * detail::PacksInFlight * detail::PackSize<T>;
    const auto         launch = [&](auto pixels, unsigned int component) {
      detail::Launch(ExtremaKernel<T, decltype(pixels), TRule>,
                     { std::min(detail::BlocksFor(chunk.count, tile), resident), ExtremaThreads },
                     chunk.stream,
                     pixels,
                     chunk.mask,
                     static_cast<unsigned int>(chunk.count),
                     rule,
                     static_cast<Keys *>(keys) + component);
    };
    const auto * values = static_cast<const T *>(chunk.input);
    if (components == 1)
    {
      launch(values, 0);
    }
    else if constexpr (TakesComponents<T, TRule>)
    {
      for (unsigned int c = 0; c < components; ++c)
      {
        launch(Strided<T>{ values + c, components }, c);
      }
    }
  };
  const auto collect = [&](const void * part, std::size_t offset, std::size_t bytes) {
    for (std::size_t i = 0; i < bytes / sizeof(Keys); ++i)
    {
      if (const Keys & keys = static_cast<const Keys *>(part)[i]; ~keys.least <= keys.greatest)
      {
        const Found<T> found{ Key<T>::Value(~keys.least),
                              Key<T>::Value(keys.greatest),
                              static_cast<Unsigned<sizeof(T)>>(~keys.finest) };
        surveys[offset / sizeof(Keys) + i].Merge(found.ToSurvey());
      }
    }
  };
  sweeper.Reduce("extrema", surveys.size() * sizeof(Keys), accumulate, collect);
}
#endif

/** Applies `ruleFor(zero)`, where `zero` has the pixels' type, to each component. One pass. */
template <typename TRuleFor>
std::vector<Survey>
Find(const Pieces & pieces, unsigned int components, const TRuleFor & ruleFor)
{
  std::vector<Survey> surveys(components);
  pieces([&](Pixels & pixels) {
    Sweeper & sweeper = pixels.GetSweeper();
    Dispatch(sweeper.Input().type, [&](auto zero) {
      using T = decltype(zero);
      CheckRule(sweeper, sizeof(T) * components, true);
#ifdef __CUDACC__
      if (sweeper.RunsKernels())
      {
        return AddOnDevice<T>(sweeper, ruleFor(zero), surveys);
      }
#endif
      AddOnHost<T>(sweeper, ruleFor(zero), surveys);
    });
  });
  return surveys;
}

} // namespace

std::vector<Extrema>
FindExtrema(const Pieces & pieces, unsigned int components, Infinities infinities)
{
  const std::vector<Survey> surveys = Find(pieces, components, [infinities](auto zero) {
    using T = decltype(zero);
    return ExtremaRule<T>{ infinities == Infinities::Keep ? Greatest<T> : std::numeric_limits<T>::max() };
  });
  std::vector<Extrema>      extrema(components);
  std::transform(surveys.begin(), surveys.end(), extrema.begin(), std::mem_fn(&Survey::extrema));
  return extrema;
}

Survey
SurveyPixels(const Pieces & pieces, const Extrema & window)
{
  return Find(pieces, 1, [&window](auto zero) {
    using T = decltype(zero);
    using Limits = std::numeric_limits<T>;
    const std::optional<T> lowest = AtLeast<T>(std::max<Number>(window.minimum, Limits::lowest()));
    const std::optional<T> highest = AtMost<T>(std::min<Number>(window.maximum, Limits::max()));
    return lowest && highest ? SurveyRule<T>{ *lowest, *highest } : SurveyRule<T>{ 1, 0 };
  })[0];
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
