#include "cudaintensity/BinCounter.cuh"
#include "cudaintensity/Percentiles.h"
#include "operations/Search.h"
#include "operations/intensity/Order.h"
#include "passes/Executor.h"

#include <numeric>

/** \file
 * Radix selection. A wanted value's head is the leading bits of its Key that are known. Each pass counts the next few
 * bits, the digit, of the pixels that have that head, and so extends it. */

namespace cudaintensity
{

namespace
{

/** The first bin of a pixel whose head is not wanted. With any digit it stays above the last bin, and is not counted.
 */
constexpr unsigned int NoHead = 1U << 31;

/** Two heads, held in registers. That usually serves two percentiles: the two values around each start alike. */
template <typename TBits>
struct TwoHeads
{
  TBits heads[2];

  CUDAINTENSITY_RULE unsigned int
  FirstBin(TBits head, unsigned int digits) const
  {
    return head == heads[0] ? 0 : head == heads[1] ? digits : NoHead;
  }
};

/** Any number of heads, in a table. */
template <typename TBits>
struct ManyHeads
{
  struct Entry
  {
    TBits cut;
  };
  Table<Entry> heads;

  CUDAINTENSITY_RULE unsigned int
  FirstBin(TBits head, unsigned int digits) const
  {
    const Entry & entry = LastAtOrBelow(heads, head);
    return entry.cut == head ? static_cast<unsigned int>(&entry - heads.entries) * digits : NoHead;
  }
};

/** Gives each wanted head a bin for each digit that can follow it. NaN has one more bin, after those. */
template <typename T, typename THeads>
struct DigitRule
{
  THeads              heads;
  Unsigned<sizeof(T)> headMask;
  unsigned int        shift;
  unsigned int        digits;
  unsigned int        nanBin;

  CUDAINTENSITY_RULE unsigned int
  operator()(T value) const
  {
    const auto         key = Key<T>::Of(value);
    const unsigned int bin =
      heads.FirstBin(key & headMask, digits) | (static_cast<unsigned int>(key >> shift) & (digits - 1));
    return IsNaN(value) ? nanBin : bin;
  }
};

/** Counts the `bits` that follow each head, of the `bitsLeft` that are not known. */
template <typename T>
Counts
CountDigits(Pixels & pixels, const std::vector<std::uint64_t> & wanted, unsigned int bitsLeft, unsigned int bits)
{
  using Bits = Unsigned<sizeof(T)>;
  const auto count = [&](auto heads) {
    const auto                          headMask = static_cast<Bits>(~(~std::uint64_t{} >> (64 - bitsLeft)));
    const auto                          bins = static_cast<unsigned int>(wanted.size() << bits);
    const DigitRule<T, decltype(heads)> rule{ heads, headMask, bitsLeft - bits, 1U << bits, bins };
    return CountBins(OnePiece(pixels), MakeBinCounter<T>(bins + std::is_floating_point_v<T>, rule));
  };
  if (wanted.size() <= 2)
  {
    return count(TwoHeads<Bits>{ { static_cast<Bits>(wanted.front()), static_cast<Bits>(wanted.back()) } });
  }
  const std::vector<Bits> table(wanted.begin(), wanted.end());
  const auto              shared = pixels.GetExecutor().Share(table.data(), table.size() * sizeof(Bits));
  return count(ManyHeads<Bits>{ { static_cast<const typename ManyHeads<Bits>::Entry *>(shared.get()), table.size() } });
}

/** Where a percent falls among `count` ordered values: a rank, and how far it is towards the next. */
std::pair<std::uint64_t, double>
PlaceOf(double percent, std::uint64_t count)
{
  const double place = static_cast<double>(count - 1) * (percent / 100);
  return { static_cast<std::uint64_t>(place), place - std::floor(place) };
}

/** NumPy's interpolation, which works from the nearer end. Where that overflows, the ends are weighted instead. */
double
Between(double low, double high, double fraction)
{
  const double span = high - low;
  if (!std::isfinite(span))
  {
    return low == high ? low : low * (1 - fraction) + high * fraction;
  }
  return fraction < 0.5 ? low + span * fraction : high - span * (1 - fraction);
}

} // namespace

PercentilePlan::PercentilePlan(PixelType type, std::vector<double> percents, std::uint64_t pixels)
  : m_Type(type)
  , m_Percents(std::move(percents))
  , m_Pixels(pixels)
  , m_BitsLeft(static_cast<unsigned int>(8 * SizeOf(type)))
{
  Check(m_Percents);
}

void
PercentilePlan::Check(const std::vector<double> & percents)
{
  if (percents.size() > MaximumPercentiles)
  {
    throw InvalidArgument("at most " + std::to_string(MaximumPercentiles) + " percentiles can be found at once, not " +
                          std::to_string(percents.size()));
  }
  for (const double percent : percents)
  {
    if (!(percent >= 0 && percent <= 100))
    {
      throw InvalidArgument("a percentile must be from 0 to 100, not " + ToString(percent));
    }
  }
}

std::vector<std::uint64_t>
PercentilePlan::Heads() const
{
  std::vector<std::uint64_t> heads(std::max<std::size_t>(m_Searches.size(), 1));
  std::transform(m_Searches.begin(), m_Searches.end(), heads.begin(), std::mem_fn(&Search::head));
  heads.erase(std::unique(heads.begin(), heads.end()), heads.end());
  return heads;
}

unsigned int
PercentilePlan::NextBits(std::size_t heads) const
{
  // 2^11 counters for each of a few heads fit a GPU's shared memory. So do the 2^16 that finish 16-bit pixels at once.
  if (m_BitsLeft == 16 && m_Searches.empty() && m_Pixels >= 1 << 16)
  {
    return 16;
  }
  const int          affordable = std::ilogb(std::clamp<std::uint64_t>(m_Pixels, 1 << 8, 1 << 20) / heads + 1);
  const unsigned int most = std::clamp(affordable, 4, 11);
  const unsigned int passes = (m_BitsLeft + most - 1) / most;
  return (m_BitsLeft + passes - 1) / passes;
}

Counts
PercentilePlan::Measure(const Pieces & pieces) const
{
  const std::vector<std::uint64_t> heads = Heads();
  const unsigned int               bits = NextBits(heads.size());
  Counts                           totals;
  pieces([&](Pixels & pixels) {
    Counts counts =
      Dispatch(m_Type, [&](auto zero) { return CountDigits<decltype(zero)>(pixels, heads, m_BitsLeft, bits); });
    std::transform(totals.begin(), totals.end(), counts.begin(), counts.begin(), std::plus<>());
    totals = std::move(counts);
  });
  totals.resize((heads.size() << bits) + !IsInteger(m_Type));
  return totals;
}

void
PercentilePlan::Begin(const Counts & counts)
{
  m_Selected = std::accumulate(counts.begin(), counts.end(), std::uint64_t{});
  m_Count = m_Selected - (IsInteger(m_Type) ? 0 : counts.back());
  std::vector<std::uint64_t> ranks;
  for (std::size_t i = 0; i < m_Percents.size() && m_Count > 0; ++i)
  {
    const auto [rank, fraction] = PlaceOf(m_Percents[i], m_Count);
    ranks.insert(ranks.end(), { rank, rank + (fraction > 0) });
  }
  std::sort(ranks.begin(), ranks.end());
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  for (const std::uint64_t rank : ranks)
  {
    m_Searches.push_back({ rank, 0, rank });
  }
}

void
PercentilePlan::Take(const Counts & counts)
{
  const std::vector<std::uint64_t> heads = Heads();
  const unsigned int               bits = NextBits(heads.size());
  if (Done() || counts.size() != (heads.size() << bits) + !IsInteger(m_Type))
  {
    throw InvalidArgument("these are not the counts of the plan's next pass");
  }
  if (m_Searches.empty())
  {
    Begin(counts);
  }
  m_BitsLeft = m_Searches.empty() ? 0 : m_BitsLeft - bits;

  // The searches are in order, so one walk through each head's counts serves all that share it.
  auto search = m_Searches.begin();
  for (std::size_t number = 0; number < heads.size(); ++number)
  {
    const std::uint64_t * const own = &counts[number << bits];
    std::uint64_t               digit = 0;
    std::uint64_t               before = 0;
    for (; search != m_Searches.end() && search->head == heads[number]; ++search)
    {
      while (before + own[digit] <= search->within)
      {
        before += own[digit];
        if (++digit >> bits != 0)
        {
          throw Error("the pixels changed between two passes over them");
        }
      }
      search->head |= digit << m_BitsLeft;
      search->within -= before;
    }
  }
}

void
PercentilePlan::Run(const Pieces & pieces)
{
  while (!Done())
  {
    Take(Measure(pieces));
  }
}

std::vector<double>
PercentilePlan::Values() const
{
  const auto valueAt = [this](std::uint64_t rank) {
    const auto search = std::partition_point(
      m_Searches.begin(), m_Searches.end(), [rank](const Search & each) { return each.rank < rank; });
    return Dispatch(m_Type,
                    [&](auto zero) { return static_cast<double>(Key<decltype(zero)>::Value(search->head)) + 0; });
  };
  std::vector<double> values(m_Percents.size(), std::numeric_limits<double>::quiet_NaN());
  for (std::size_t i = 0; i < values.size() && m_Count > 0; ++i)
  {
    const auto [rank, fraction] = PlaceOf(m_Percents[i], m_Count);
    values[i] = fraction > 0 ? Between(valueAt(rank), valueAt(rank + 1), fraction) : valueAt(rank);
  }
  return values;
}

} // namespace cudaintensity
