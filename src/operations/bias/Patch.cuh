#ifndef cudaintensity_bias_Patch_cuh
#define cudaintensity_bias_Patch_cuh

#include "operations/bias/Plan.h"
#include "passes/Loops.cuh"

#include <cmath>

/** \file
 * A sweep is a loop over all the pixels. Its item is a patch: the rows of one Band, in a strip of 32 columns. A
 * column's control points stay in registers for the whole patch, so the field costs a few multiplications, and is never
 * stored. */

namespace cudaintensity::bias
{

/** What every sweep of one level reads. */
struct Grid
{
  Extents       image;
  std::uint32_t strips;
  std::uint32_t bandCount;
  const Band *  bands;
  /** The control points along the swept axis, and how many of them a row depends on. */
  std::uint32_t planeCount;
  std::uint32_t points;
  /** Route::weights, for Use::Evaluate. */
  const float * basis;
  /** The field's logarithm. The planes of its last change may follow. */
  const float * planes;
  /** The logarithm of each pixel that is fitted, and NaN for the others. A strip's rows are adjacent. */
  float * logs;
  /** For each row of each strip, a bit for each pixel that is fitted. */
  std::uint32_t * fitted;

  [[nodiscard]] std::size_t
  Patches() const
  {
    return std::size_t{ image.outer } * strips * bandCount;
  }
};

/** `N` columns of a patch, whose rows have `VTaps` weights. Columns beyond the image read their neighbours' values in
 * the scratch memory, which has room for that, and are never written. */
template <unsigned int N, unsigned int VTaps>
class Patch
{
public:
  using Row = float[N];

  CUDAINTENSITY_RULE
  Patch(const Grid & grid, std::uint32_t item, Columns<N> columns)
    : m_Grid(grid)
    , m_Columns(columns)
    , m_Number(item % grid.bandCount)
    , m_Band(grid.bands[m_Number])
    , m_Strip(item / grid.bandCount)
    , m_Outer(m_Strip / grid.strips)
    , m_Left(m_Strip % grid.strips * ItemWidth)
    , m_Width(grid.image.inner - m_Left < ItemWidth ? grid.image.inner - m_Left : ItemWidth)
  {}

  /** How many of the `N` columns are in the image. */
  [[nodiscard]] CUDAINTENSITY_RULE unsigned int
  Inside() const
  {
    return N == 1 ? m_Columns.first < m_Width : m_Width;
  }

  /** A bit for each row. */
  [[nodiscard]] CUDAINTENSITY_RULE std::uint32_t
                                   AllRows() const
  {
    return (1U << m_Band.rows) - 1;
  }

  /** A bit for each row that has a fitted pixel. */
  [[nodiscard]] CUDAINTENSITY_RULE std::uint32_t
                                   FittedRows() const
  {
    return m_Columns.Where([this](unsigned int i) {
      const unsigned int row = m_Columns.first + i;
      return row < m_Band.rows && FittedIn(row) != 0;
    });
  }

  /** Calls `visit(row)` for each of `rows`. */
  template <typename TVisit>
  CUDAINTENSITY_RULE static void
  ForEach(std::uint32_t rows, const TVisit & visit)
  {
    CUDAINTENSITY_UNROLL_ON_GPU(BandRows)
    for (unsigned int row = 0; row < BandRows; ++row)
    {
      if ((rows >> row & 1) != 0)
      {
        visit(row);
      }
    }
  }

  /** Where a row is in Grid::fitted. */
  [[nodiscard]] CUDAINTENSITY_RULE std::size_t
                                   WordOf(unsigned int row) const
  {
    return m_Strip * m_Grid.image.along + m_Band.first + row;
  }

  /** A bit for each fitted pixel of a row. */
  [[nodiscard]] CUDAINTENSITY_RULE std::uint32_t
                                   FittedIn(unsigned int row) const
  {
    return m_Grid.fitted[WordOf(row)];
  }

  /** Where a row's first column is in an ordinary image. */
  [[nodiscard]] CUDAINTENSITY_RULE std::size_t
                                   PixelOf(unsigned int row) const
  {
    return At(m_Grid.image.along, m_Band.first + row);
  }

  [[nodiscard]] CUDAINTENSITY_RULE float *
  LogsOf(unsigned int row) const
  {
    return m_Grid.logs + ((m_Outer * m_Grid.image.inner + m_Left) * m_Grid.image.along +
                          (m_Band.first + row) * m_Width + m_Columns.first);
  }

  /** The band's sums for its control point `k`, in the array that a Route's steps start from. */
  [[nodiscard]] CUDAINTENSITY_RULE std::size_t
                                   SumOf(unsigned int k) const
  {
    return At(m_Grid.bandCount * m_Grid.points, m_Number * m_Grid.points + k);
  }

  /** A row's entries of Route::weights. */
  struct alignas(16) Weights
  {
    float of[VTaps];
  };

  [[nodiscard]] CUDAINTENSITY_RULE const Weights &
  WeightsOf(const float * weights, unsigned int row) const
  {
    return reinterpret_cast<const Weights *>(weights)[m_Band.first + row];
  }

  /** Writes the spline that `planes` hold, for each of `rows`. */
  CUDAINTENSITY_RULE void
  Evaluate(const float * planes, std::uint32_t rows, Row (&values)[BandRows]) const
  {
    Loaded<N> points[VTaps];
    for (unsigned int k = 0; k < VTaps; ++k) // A tap beyond the spline's order has no weight.
    {
      points[k].Load(planes + At(m_Grid.planeCount, m_Band.span + (k < m_Grid.points ? k : 0)));
    }
    ForEach(rows, [&](unsigned int row) {
      const Weights weights = WeightsOf(m_Grid.basis, row);
      for (unsigned int i = 0; i < N; ++i)
      {
        float sum = 0;
        for (unsigned int k = 0; k < VTaps; ++k)
        {
          sum = std::fma(weights.of[k], points[k][i], sum);
        }
        values[row][i] = sum;
      }
    });
  }

  /** Writes the logarithms of the pixels as the field corrects them, and NaN for those that are not fitted. */
  CUDAINTENSITY_RULE void
  Correct(std::uint32_t rows, Row (&values)[BandRows]) const
  {
    Loaded<N> logs[BandRows];
    ForEach(rows, [&](unsigned int row) { logs[row].Load(LogsOf(row)); });
    Evaluate(m_Grid.planes, rows, values);
    ForEach(rows, [&, inside = Inside()](unsigned int row) {
      for (unsigned int i = 0; i < N; ++i)
      {
        const float corrected = logs[row][i] - values[row][i];
        values[row][i] = i < inside ? corrected : NAN;
      }
    });
  }

private:
  /** Our first column of a row, in an array like the image that has `rows` along the swept axis. */
  [[nodiscard]] CUDAINTENSITY_RULE std::uint32_t
                                   At(std::uint32_t rows, std::uint32_t row) const
  {
    return (m_Outer * rows + row) * m_Grid.image.inner + m_Left + m_Columns.first;
  }

  const Grid &  m_Grid;
  Columns<N>    m_Columns;
  std::uint32_t m_Number;
  Band          m_Band;
  /** Among all strips. */
  std::uint32_t m_Strip;
  std::uint32_t m_Outer;
  std::uint32_t m_Left;
  std::uint32_t m_Width;
};

/** Makes a loop body of a sweep, which is a struct with `Run(grid, patch, columns, ...)`. */
template <unsigned int VTaps, typename TSweep>
struct OverPatches
{
  Grid   grid;
  TSweep sweep;

  template <unsigned int N, typename... TMore>
  CUDAINTENSITY_RULE void
  Run(std::uint32_t item, Columns<N> columns, const TMore &... more) const
  {
    sweep.Run(grid, Patch<N, VTaps>(grid, item, columns), columns, more...);
  }
};

} // namespace cudaintensity::bias

#endif
