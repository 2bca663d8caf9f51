#include "recipes/Tally.h"

#include "passes/Numbers.h"
#include "recipes/Request.h"

#include <cfloat>
#include <numeric>

namespace cudaintensity::recipes
{
namespace
{

constexpr std::size_t MostExactCells = 65536;
constexpr std::size_t CellsPerBin = 16;

} // namespace

Edges
CellsFor(const Survey & survey)
{
  const auto [minimum, maximum] = survey.extrema;
  const Number span = maximum - minimum;
  if (const Number unit = std::isinf(survey.unit) ? 1 : survey.unit; span < MostExactCells * unit)
  {
    return MakeIntegerEdges(minimum, maximum, unit);
  }

  // ITK computes edges in float32. So move the pixels to where that is precise, and move the edges back.
  const Number  origin = std::max(-minimum, maximum) > 1024 * span ? minimum : 0;
  const double  scale = std::ldexp(0.5, std::min(std::ilogb(span), DBL_MAX_EXP - 1));
  const Extrema moved{ (minimum - origin) / scale, (maximum - origin) / scale };
  Edges         edges = MakeEdges(AutomaticRange(moved, DefaultBins), DefaultBins * CellsPerBin);
  for (double & edge : edges.values)
  {
    edge = std::min(edge * scale + static_cast<double>(origin), DBL_MAX);
  }
  edges.values.front() = static_cast<double>(minimum);
  edges.last = static_cast<double>(maximum);
  return edges;
}

Tally::Tally(PixelType type, const Extrema & extrema, Edges cells, const Counts & counts)
  : m_Type(type)
  , m_Extrema(extrema)
  , m_Origin(cells.firstInteger.value_or(0))
  , m_Unit(cells.unit)
  , m_Edges(cells.firstInteger ? nullptr : std::make_shared<Edges>(std::move(cells)))
{
  Append(counts.data(), counts.size(), 0);
}

Tally::Tally(PixelType type, const Counts & values, const Extrema & window)
  : m_Type(type)
{
  // The counts of negative values follow those of the others.
  const auto size = static_cast<int>(values.size());
  const int  lowest = static_cast<int>(std::ceil(TypeRange(type).lower));
  const int  first = std::max(Saturate<int>(std::ceil(window.minimum)), lowest);
  const int  end = std::min(Saturate<int>(std::floor(window.maximum)), lowest + size - 1) + 1;
  for (const auto & [from, to] : { std::pair(first, std::min(end, 0)), std::pair(std::max(first, 0), end) })
  {
    if (from < to)
    {
      Append(&values[from < 0 ? from + size : from], to - from, from - lowest);
    }
  }
  if (m_Cells.empty())
  {
    return;
  }

  int bits = 0;
  for (const std::uint32_t cell : m_Cells)
  {
    bits |= static_cast<int>(cell) + lowest;
  }
  const int           shift = bits == 0 ? 0 : __builtin_ctz(bits);
  const std::uint32_t front = m_Cells.front();
  m_Extrema = { Number(front) + lowest, Number(m_Cells.back()) + lowest };
  m_Unit = 1 << shift;
  m_Origin = m_Extrema.minimum / m_Unit;
  for (std::uint32_t & cell : m_Cells)
  {
    cell = (cell - front) >> shift;
  }
}

void
Tally::Append(const std::uint64_t * counts, std::size_t size, std::uint32_t first)
{
  const auto            occupied = [](std::uint64_t count) { return count != 0; };
  const std::uint64_t * begin = std::find_if(counts, counts + size, occupied);
  const std::uint64_t * end =
    std::find_if(std::reverse_iterator(counts + size), std::reverse_iterator(begin), occupied).base();

  // Every cell is written, and an empty one is then overwritten, because a branch here would be hard to predict.
  std::size_t entry = m_Cells.size();
  m_Cells.resize(entry + (end - begin));
  m_Counts.resize(m_Cells.size());
  for (const std::uint64_t * count = begin; count != end; ++count)
  {
    m_Cells[entry] = first + static_cast<std::uint32_t>(count - counts);
    m_Counts[entry] = *count;
    entry += *count != 0;
  }
  m_Cells.resize(entry);
  m_Counts.resize(entry);
  m_Total = std::accumulate(begin, end, m_Total);
}

Tally
Tally::Part(std::size_t begin, std::size_t end) const
{
  Tally part = *this;
  part.m_Cells.assign(m_Cells.data() + begin, m_Cells.data() + end);
  part.m_Counts.assign(m_Counts.data() + begin, m_Counts.data() + end);
  part.m_Total = std::accumulate(part.m_Counts.begin(), part.m_Counts.end(), std::uint64_t{});
  return part;
}

Extrema
Tally::Bounds(std::size_t entry) const
{
  const std::size_t cell = m_Cells[entry];
  if (Exact())
  {
    const Number value = (m_Origin + cell) * m_Unit;
    return { value, value };
  }
  return Dispatch(m_Type, [&](auto zero) {
    using T = decltype(zero);
    const std::optional<T> next = AtLeastAsDouble<T>(m_Edges->values[cell + 1]);
    return Extrema{ std::max<Number>(m_Extrema.minimum, AtLeastAsDouble<T>(m_Edges->values[cell]).value()),
                    next && cell + 1 < m_Edges->Bins() ? std::min<Number>(m_Extrema.maximum, Before(*next))
                                                       : m_Extrema.maximum };
  });
}

Extrema
Tally::Bounds() const
{
  return m_Cells.empty() ? Extrema{} : Extrema{ Bounds(0).minimum, Bounds(Size() - 1).maximum };
}

Number
Tally::RoundedEdge(std::size_t cell) const
{
  const Number edge = m_Edges->values[cell];
  int          exponent = 0;
  const auto   fraction = static_cast<float>(std::frexp(edge, &exponent));
  const Number rounded = std::ldexp(Number{ fraction }, exponent);
  const bool   close = std::abs(rounded - edge) < (edge - m_Edges->values[cell - 1]) / 4;
  return Dispatch(m_Type, [&](auto zero) -> Number { return AtMost<decltype(zero)>(close ? rounded : edge).value(); });
}

Histogram
Tally::ToHistogram() const
{
  const Extrema       extrema = Bounds();
  const std::uint32_t first = m_Cells.front();
  Counts              counts(m_Cells.back() - first + 1);
  for (std::size_t entry = 0; entry < Size(); ++entry)
  {
    counts[m_Cells[entry] - first] = m_Counts[entry];
  }
  if (Exact())
  {
    return { { MakeIntegerEdges(extrema.minimum, extrema.maximum, m_Unit) }, counts, { extrema } };
  }
  const double * edges = &m_Edges->values[first];
  return { { Edges{ { edges, edges + counts.size() + 1 }, edges[counts.size()] } }, counts, { extrema } };
}

} // namespace cudaintensity::recipes
