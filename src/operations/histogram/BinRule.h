#ifndef cudaintensity_BinRule_h
#define cudaintensity_BinRule_h

#include "cudaintensity/Edges.h"
#include "cudaintensity/detail/Vectorized.h"
#include "passes/Numbers.h"

namespace cudaintensity
{

/** The bin of a pixel that is in none. */
constexpr unsigned int Dropped = ~0U;

/** The last of the bins from `first` to `last` that starts at or below `value`. It is probably next to `guess`. */
template <typename T>
__attribute__((noinline)) CUDAINTENSITY_RULE unsigned int
SearchBins(const T * starts, unsigned int first, unsigned int last, unsigned int guess, T value)
{
  first = guess > first && starts[guess - 1] <= value ? guess - 1 : first;
  last = guess + 1 < last && value < starts[guess + 2] ? guess + 1 : last;
  while (first < last)
  {
    const unsigned int middle = (first + last + 1) / 2;
    if (starts[middle] <= value)
    {
      first = middle;
    }
    else
    {
      last = middle - 1;
    }
  }
  return first;
}

/** Finds a value's bin exactly, at nearly the cost of guessing it.
 *
 * The guess is a position along the bins, in fixed point, that never falls as the value rises. So the guesses at the
 * edges show how close to an edge a guess must be to be wrong, and only such values are looked up in the table. */
template <typename T>
struct BinRule
{
  using Real = std::conditional_t<sizeof(T) == 8, double, float>;

  /** For each bin from `first` to `last`, its least value; and then `highest`. */
  const T *    starts = nullptr;
  unsigned int first = 0;
  unsigned int last = 0;
  /** The values that are in a bin. At first there are none. */
  T lowest = 1;
  T highest = 0;

  Real         scale = 0;
  Real         offset = 0;
  Real         leastPosition = 0;
  Real         greatestPosition = 0;
  unsigned int fractionBits = 0;
  unsigned int fractionMask = 0;
  /** A guess is certain if its fraction is one of `certainCount`, from `certainFrom` on. */
  unsigned int certainFrom = 0;
  unsigned int certainCount = 0;

  [[nodiscard]] CUDAINTENSITY_RULE unsigned int
  Position(T value) const
  {
    Real distance = 0;
    if constexpr (std::is_integral_v<T>)
    {
      using Wide = Unsigned<sizeof(Real)>;
      distance = static_cast<Real>(static_cast<Wide>(value) - static_cast<Wide>(lowest));
    }
    else
    {
      distance = value - lowest;
    }
    const Real position = distance * scale + offset;
#ifdef __CUDA_ARCH__ // One instruction each there, but a call on the host.
    return static_cast<unsigned int>(fmin(fmax(position, leastPosition), greatestPosition));
#else
    return static_cast<int>(std::min(greatestPosition, std::max(leastPosition, position)));
#endif
  }

  CUDAINTENSITY_RULE unsigned int
  operator()(T value) const
  {
    const unsigned int position = Position(value);
    const unsigned int bin = position >> fractionBits;
    const bool         inside = value >= lowest && value <= highest;
    if (inside && ((position - certainFrom) & fractionMask) >= certainCount &&
        (value < starts[bin] || value >= starts[bin + 1]))
    {
      return SearchBins(starts, first, last, bin, value);
    }
    return inside ? bin : Dropped;
  }
};

/** AtLeast<float> of each bound, with no branch, because thousands of edges would take longer than a small image. */
inline void
RoundUpToFloats(const double * bounds, std::size_t count, float * floats)
{
  detail::Vectorized([=] {
    for (std::size_t i = 0; i < count; ++i)
    {
      const float near = static_cast<float>(bounds[i]) + 0.0F; // The sum turns -0 into 0.
      const auto  bits = BitCast<std::int32_t>(near);
      floats[i] = BitCast<float>(bits + (near < bounds[i] ? (bits < 0 ? -1 : 1) : 0));
    }
  });
}

/** One component's edges in the pixel's type, and the rule that reads them. */
template <typename T>
class BinTable
{
public:
  explicit BinTable(const Edges & edges)
    : m_Starts(edges.Bins() + 1)
  {
    if (FindStarts(edges))
    {
      FitGuess(edges);
      Calibrate();
    }
  }

  [[nodiscard]] const std::vector<T> &
  Starts() const
  {
    return m_Starts;
  }

  /** The rule, given a copy of Starts() that the executor can read. */
  [[nodiscard]] BinRule<T>
  Rule(const void * starts) const
  {
    BinRule<T> rule = m_Rule;
    rule.starts = static_cast<const T *>(starts);
    return rule;
  }

private:
  using Real = typename BinRule<T>::Real;

  /** False if no value is in any bin. */
  bool
  FindStarts(const Edges & edges)
  {
    // A float's bin starts halfway to the value before, so that its own value is a certain guess.
    constexpr Number lead = std::is_integral_v<T> ? 0 : 0.5;
    const auto       start = [&edges](std::size_t bin) {
      return edges.firstInteger ? AtLeast<T>((*edges.firstInteger + bin - lead) * edges.unit)
                                : AtLeastAsDouble<T>(edges.values[bin]);
    };
    const std::optional<T> lowest = start(0);
    const std::optional<T> beyond = edges.firstInteger ? start(edges.Bins()) : AboveAsDouble<T>(edges.last);
    if (!lowest || (beyond && *beyond <= *lowest))
    {
      return false;
    }
    m_Rule.lowest = m_Starts[0] = *lowest;
    m_Rule.highest = beyond ? Before(*beyond) : Greatest<T>;

    // Starts never fall, so a search finds the last bin that a value can reach, and the loop below needs no test.
    unsigned int last = 0;
    for (auto end = static_cast<unsigned int>(edges.Bins()); end - last > 1;)
    {
      const unsigned int     middle = last + (end - last) / 2;
      const std::optional<T> value = start(middle);
      (value && *value <= m_Rule.highest ? last : end) = middle;
    }
    if constexpr (std::is_same_v<T, float>)
    {
      RoundUpToFloats(&edges.values[1], last, &m_Starts[1]);
    }
    else
    {
      std::generate_n(&m_Starts[1], last, [&, bin = 0U]() mutable { return *start(++bin); });
    }
    m_Starts[last + 1] = m_Rule.highest;
    m_Rule.first =
      static_cast<unsigned int>(std::upper_bound(&m_Starts[1], &m_Starts[last + 1], *lowest) - &m_Starts[1]);
    m_Rule.last = last;
    return true;
  }

  /** Positions stop halfway through the end bins, where the background and saturated pixels are then certain. */
  void
  FitGuess(const Edges & edges)
  {
    constexpr Number limit = std::numeric_limits<Real>::max();
    const auto       bins = static_cast<Number>(edges.Bins());
    const Number     lower = edges.firstInteger ? (*edges.firstInteger - 0.5L) * edges.unit : edges.values.front();
    const Number     width = edges.firstInteger ? edges.unit : (edges.values.back() - lower) / bins;

    m_Rule.fractionBits = static_cast<unsigned int>(30 - std::ilogb(bins));
    const auto   one = static_cast<Number>(1U << m_Rule.fractionBits);
    const Number scale = std::clamp<Number>(one / width, std::numeric_limits<Real>::min(), limit);
    m_Rule.scale = static_cast<Real>(scale);
    m_Rule.offset = static_cast<Real>(std::clamp((m_Rule.lowest - lower) * scale, -limit, limit));
    m_Rule.leastPosition = Middle(m_Rule.first);
    m_Rule.greatestPosition = Middle(m_Rule.last);
  }

  /** The position halfway through a bin, or of its start if `Real` would round that into the next bin. */
  [[nodiscard]] Real
  Middle(unsigned int bin) const
  {
    const auto whole = static_cast<Real>(bin);
    return (whole + Real{ 0.5 } < whole + 1 ? whole + Real{ 0.5 } : whole) *
           static_cast<Real>(1U << m_Rule.fractionBits);
  }

  void
  Calibrate()
  {
    const BinRule<T> rule = m_Rule;
    const int        one = 1 << rule.fractionBits;
    int              from = 0;
    int              to = one;
    detail::Vectorized([&, starts = m_Starts.data()] {
      int over = -1;
      int under = 0;
      for (int bin = static_cast<int>(rule.first) + 1; bin <= static_cast<int>(rule.last); ++bin)
      {
        over = std::max(over, static_cast<int>(rule.Position(Before(starts[bin]))) - bin * one);
        under = std::min(under, static_cast<int>(rule.Position(starts[bin])) - bin * one);
      }
      from = over + 1;
      to = one + under;
    });
    m_Rule.fractionMask = static_cast<unsigned int>(one - 1);
    m_Rule.certainFrom = static_cast<unsigned int>(from);
    m_Rule.certainCount = to > from ? static_cast<unsigned int>(to - from) : 0;
  }

  std::vector<T> m_Starts;
  BinRule<T>     m_Rule;
};

} // namespace cudaintensity

#endif
