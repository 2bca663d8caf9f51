#ifndef cudaintensity_bias_Sweeps_cuh
#define cudaintensity_bias_Sweeps_cuh

#include "operations/bias/Patch.cuh"
#include "operations/bias/Sharpener.h"
#include "operations/intensity/Elementary.h"
#include "operations/intensity/Order.h"

namespace cudaintensity::bias
{

/** Fills Grid::logs and Grid::fitted. The logarithms are found in double, so that they round to the same floats as
 * ITK's. */
struct TakeLogs
{
  const void *  pixels;
  PixelType     type;
  ByteMask      mask;
  const float * confidence;
  bool          fitsNonPositive;

  template <unsigned int N, unsigned int VTaps>
  CUDAINTENSITY_RULE void
  Run(const Grid & grid, const Patch<N, VTaps> & patch, Columns<N> columns) const
  {
    const unsigned int inside = patch.Inside();
    for (unsigned int row = 0; (patch.AllRows() >> row & 1) != 0; ++row)
    {
      const std::size_t first = patch.PixelOf(row);
      float * const     logs = patch.LogsOf(row);
      Dispatch(type, [&](auto zero) {
        for (unsigned int i = 0; i < inside; ++i)
        {
          const auto value = static_cast<double>(static_cast<const decltype(zero) *>(pixels)[first + i]);
          logs[i] = static_cast<float>(value <= 0 && fitsNonPositive ? value : Logarithm(value));
        }
      });
      const std::uint32_t bits = columns.Where([&](unsigned int i) {
        return i < inside && std::isfinite(logs[i]) && (mask.bytes == nullptr || mask.Selects(mask.bytes[first + i])) &&
               (confidence == nullptr || (confidence[first + i] > 0 && std::isfinite(confidence[first + i])));
      });
      for (unsigned int i = 0; i < inside; ++i)
      {
        logs[i] = (bits >> (columns.first + i) & 1) != 0 ? logs[i] : NAN;
      }
      if (columns.first == 0)
      {
        grid.fitted[patch.WordOf(row)] = bits;
      }
    }
  }
};

/** The extrema of the corrected logarithms, as two words that start at zero and only grow. */
struct Span
{
  std::uint32_t invertedLeast;
  std::uint32_t greatest;

  [[nodiscard]] CUDAINTENSITY_RULE float
  Least() const
  {
    return Key<float>::Value(~invertedLeast);
  }

  [[nodiscard]] CUDAINTENSITY_RULE float
  Range() const
  {
    return Key<float>::Value(greatest) - Least();
  }
};

/** Fills a Span. */
struct FindSpan
{
  Span * span;

  template <unsigned int N, unsigned int VTaps>
  CUDAINTENSITY_RULE void
  Run(const Grid &, const Patch<N, VTaps> & patch, Columns<N> columns) const
  {
    const std::uint32_t rows = patch.FittedRows();
    if (rows == 0)
    {
      return;
    }
    float values[BandRows][N];
    float least[N];
    float greatest[N];
    patch.Correct(rows, values);
    for (unsigned int i = 0; i < N; ++i)
    {
      least[i] = Greatest<float>;
      greatest[i] = Least<float>;
    }
    patch.ForEach(rows, [&](unsigned int row) {
      for (unsigned int i = 0; i < N; ++i)
      {
        least[i] = values[row][i] < least[i] ? values[row][i] : least[i];
        greatest[i] = values[row][i] > greatest[i] ? values[row][i] : greatest[i];
      }
    });
    columns.Raise(&span->invertedLeast, [&](unsigned int i) { return ~Key<float>::Of(least[i]); });
    columns.Raise(&span->greatest, [&](unsigned int i) { return Key<float>::Of(greatest[i]); });
  }
};

/** Places a value among bins whose first and last centres are the ends of a Span. */
class Scale
{
public:
  CUDAINTENSITY_RULE
  Scale(const Span & span, unsigned int bins)
    : m_Least(span.Least())
    , m_Last(static_cast<float>(bins - 1))
    , m_Factor(m_Last / span.Range())
  {}

  /** In bins from the first centre. It is 0 for NaN, and when the span is a single value. */
  CUDAINTENSITY_RULE float
  operator()(float value) const
  {
    const float place = (value - m_Least) * m_Factor;
    const float raised = place > 0 ? place : 0;
    return raised < m_Last ? raised : m_Last;
  }

private:
  float m_Least;
  float m_Last;
  float m_Factor;
};

/** Shares each pixel between the two nearest bins, in integers, so that no order changes the counts. There must be a
 * spare counter after the last bin. */
struct CountLogs
{
  static_assert(OnePixel * BandRows * ItemWidth <= MostForOneItem);

  const Span * span;
  unsigned int bins;

  template <unsigned int N, unsigned int VTaps, typename TAdd>
  CUDAINTENSITY_RULE void
  Run(const Grid &, const Patch<N, VTaps> & patch, Columns<N> columns, const TAdd & add) const
  {
    const std::uint32_t rows = patch.FittedRows();
    if (rows == 0)
    {
      return;
    }
    const Scale scale(*span, bins);
    float       values[BandRows][N];
    patch.Correct(rows, values);
    patch.ForEach(rows, [&](unsigned int row) {
      int lower[N];
      int share[N];
      for (unsigned int i = 0; i < N; ++i)
      {
        const float place = scale(values[row][i]);
        lower[i] = static_cast<int>(place);
        share[i] = static_cast<int>(std::fma(place - static_cast<float>(lower[i]), float{ OnePixel }, 0.5F));
      }
      columns.ForEachOf(patch.FittedIn(row), [&](unsigned int i, unsigned int) {
        add(lower[i], OnePixel - share[i]);
        add(lower[i] + 1, share[i]);
      });
    });
  }
};

/** Sums each column of a patch, for each of its control points. With `excesses` it sums each pixel's confidence times
 * its excess, and without them the confidence alone. */
struct SumColumns
{
  const Span *   span;
  unsigned int   bins;
  const Excess * excesses;
  const float *  confidence;
  const float *  weights;
  float *        sums;

  template <unsigned int N, unsigned int VTaps>
  CUDAINTENSITY_RULE void
  Run(const Grid & grid, const Patch<N, VTaps> & patch, Columns<N>) const
  {
    const std::uint32_t rows = patch.FittedRows();
    const unsigned int  inside = patch.Inside();
    float               values[BandRows][N];
    if (rows != 0)
    {
      patch.Correct(rows, values);
      patch.ForEach(rows, [&, scale = Scale(*span, bins)](unsigned int row) { Replace(values[row], scale); });
    }
    if (confidence != nullptr)
    {
      patch.ForEach(rows, [&](unsigned int row) {
        const float * own = confidence + patch.PixelOf(row);
        ForFirst<N>(inside, [&](std::size_t i) { values[row][i] *= values[row][i] != 0 ? own[i] : 0; });
      });
    }
    for (unsigned int k = 0; k < grid.points; ++k)
    {
      float totals[N]{};
      patch.ForEach(rows, [&](unsigned int row) {
        const float weight = patch.WeightsOf(weights, row).of[k];
        for (unsigned int i = 0; i < N; ++i)
        {
          totals[i] = std::fma(weight, values[row][i], totals[i]);
        }
      });
      ForFirst<N>(inside, [&, to = sums + patch.SumOf(k)](std::size_t i) { to[i] = totals[i]; });
    }
  }

  /** Replaces each corrected logarithm by its excess, or by 1; and NaN by 0. */
  template <unsigned int N>
  CUDAINTENSITY_RULE void
  Replace(float (&values)[N], const Scale & scale) const
  {
    float terms[N];
    for (unsigned int i = 0; i < N; ++i)
    {
      terms[i] = 1;
    }
    for (unsigned int i = 0; excesses != nullptr && i < N; ++i)
    {
      const float  place = scale(values[i]);
      const int    bin = static_cast<int>(place);
      const Excess excess = excesses[bin];
      terms[i] = std::fma(place - static_cast<float>(bin), excess.rise, excess.atCentre);
    }
    for (unsigned int i = 0; i < N; ++i)
    {
      values[i] = std::isnan(values[i]) ? 0 : terms[i];
    }
  }
};

/** Lists the old field over the new, at each fitted pixel, in the image's order. */
struct ListRatios
{
  /** The planes of the change in the field's logarithm. */
  const float * change;
  /** For each word of Grid::fitted, the number of fitted pixels that come before its own. */
  const std::uint32_t * ranks;
  float *               ratios;

  template <unsigned int N, unsigned int VTaps>
  CUDAINTENSITY_RULE void
  Run(const Grid &, const Patch<N, VTaps> & patch, Columns<N> columns) const
  {
    const std::uint32_t rows = patch.FittedRows();
    if (rows == 0)
    {
      return;
    }
    float         values[BandRows][N];
    std::uint32_t bits[BandRows];
    std::uint32_t first[BandRows];
    patch.Evaluate(change, rows, values);
    patch.ForEach(rows, [&](unsigned int row) {
      bits[row] = patch.FittedIn(row);
      first[row] = ranks[patch.WordOf(row)];
    });
    patch.ForEach(rows, [&](unsigned int row) {
      for (unsigned int i = 0; i < N; ++i)
      {
        values[row][i] = ModerateExponential(-values[row][i]);
      }
      columns.ForEachOf(bits[row],
                        [&](unsigned int i, unsigned int before) { ratios[first[row] + before] = values[row][i]; });
    });
  }
};

/** Divides every pixel by the field, and writes the field too if there is room for it. */
struct Divide
{
  const void * pixels;
  PixelType    type;
  void *       results;
  PixelType    resultType;
  float *      field;

  template <unsigned int N, unsigned int VTaps>
  CUDAINTENSITY_RULE void
  Run(const Grid & grid, const Patch<N, VTaps> & patch, Columns<N>) const
  {
    const unsigned int inside = patch.Inside();
    float              values[BandRows][N];
    patch.Evaluate(grid.planes, patch.AllRows(), values);
    CUDAINTENSITY_UNROLL_ON_GPU(1)
    for (unsigned int row = 0; (patch.AllRows() >> row & 1) != 0; ++row)
    {
      const std::size_t first = patch.PixelOf(row);
      double            quotients[N];
      for (unsigned int i = 0; i < N; ++i)
      {
        values[row][i] = ModerateExponential(values[row][i]);
      }
      Dispatch(type, [&](auto zero) {
        for (unsigned int i = 0; i < inside; ++i)
        {
          quotients[i] = static_cast<double>(static_cast<const decltype(zero) *>(pixels)[first + i]) / values[row][i];
        }
      });
      Dispatch(resultType, [&](auto zero) {
        for (unsigned int i = 0; i < inside; ++i)
        {
          static_cast<decltype(zero) *>(results)[first + i] = Saturate<decltype(zero)>(quotients[i]);
        }
      });
      for (unsigned int i = 0; field != nullptr && i < inside; ++i)
      {
        field[first + i] = values[row][i];
      }
    }
  }
};

} // namespace cudaintensity::bias

#endif
