#ifndef itkCudaMatching_h
#define itkCudaMatching_h

#include "cudaintensity/Histogram.h"
#include "cudaintensity/Intensity.h"
#include "cudaintensity/Statistics.h"
#include "itkHistogram.h"

namespace itk::CudaDetail
{

/** The steps of histogram matching, for pixels of `TPixel` in ITK's histograms of `TMeasurement`. The bins, the bin of
 * a value and the quantiles are all those histograms' own, so the results are the twin's. */
template <typename TPixel, typename TMeasurement>
struct Matching
{
  using Histogram = Statistics::Histogram<TMeasurement>;

  /** What is known of an image besides its histogram. */
  struct Levels
  {
    TMeasurement minimum;
    /** Only the pixels from here up are in the histogram. */
    TPixel       threshold;
    TMeasurement maximum;
  };

  /** Fills `histogram`, in two passes. Returns nothing if no pixel is finite. */
  static std::optional<Levels>
  Measure(const cudaintensity::Pieces & pieces, SizeValueType bins, bool fromMean, Histogram & histogram)
  {
    const cudaintensity::Statistics found = Summarize(AddUp(pieces, cudaintensity::Infinities::Skip));
    if (found.count == 0)
    {
      histogram.SetToZero();
      return std::nullopt;
    }
    const auto   minimum = static_cast<TMeasurement>(found.extrema.minimum);
    const auto   mean = static_cast<TMeasurement>(found.sum / static_cast<double>(found.count));
    const auto   maximum = static_cast<TMeasurement>(found.extrema.maximum);
    const Levels levels{ minimum,
                         static_cast<TPixel>(fromMean ? std::clamp(mean, minimum, maximum) : minimum),
                         maximum };

    typename Histogram::SizeType              size(1, bins);
    typename Histogram::MeasurementVectorType lower(1, levels.threshold);
    typename Histogram::MeasurementVectorType upper(1, maximum);
    histogram.SetMeasurementVectorSize(1);
    histogram.Initialize(size, lower, upper);
    histogram.SetBinMin(0, 0, minimum);
    histogram.SetBinMax(0, bins - 1, maximum);
    histogram.SetToZero();

    const cudaintensity::Edges    cells = Cells(histogram, levels);
    const cudaintensity::Counts   counts = CountBins(pieces, cudaintensity::PixelTypeOf<TPixel>(), { cells });
    typename Histogram::IndexType index(1);
    for (std::size_t cell = 0; cell < counts.size(); ++cell)
    {
      lower[0] = static_cast<TMeasurement>(cells.values[cell]);
      if (counts[cell] > 0 && histogram.GetIndex(lower, index))
      {
        histogram.IncreaseFrequency(index[0], counts[cell]);
      }
    }
    return levels;
  }

  /** As the twin reads a histogram that it is given. */
  static Levels
  LevelsOf(const Histogram & histogram)
  {
    const TMeasurement minimum = histogram.GetMins().at(0).at(0);
    return { minimum, static_cast<TPixel>(minimum), histogram.GetMaxs().at(0).back() };
  }

  /** The function that takes the source's levels and `points` quantiles to the reference's. */
  static std::vector<cudaintensity::Leg>
  Match(const Levels &    source,
        const Histogram & sourceHistogram,
        const Levels &    reference,
        const Histogram & referenceHistogram,
        SizeValueType     points)
  {
    std::vector<cudaintensity::Leg> legs;
    double                          start = -HUGE_VAL;
    const auto                      addKnot = [&](double from, double to) {
      if (!legs.empty())
      {
        const double run = from - legs.back().from;
        legs.back().slope = Math::NotAlmostEquals(run, 0.0) ? (to - legs.back().to) / run : 0;
        // A pixel's leg ends at the first knot above it. The first quantile may lie below the threshold.
        start = std::fmax(start, from);
      }
      legs.push_back({ start, from, to, 0 });
    };
    addKnot(source.minimum, reference.minimum);
    addKnot(source.threshold, reference.threshold);
    const double step = 1 / (static_cast<double>(points) + 1);
    for (SizeValueType point = 1; point <= points; ++point)
    {
      const double share = static_cast<double>(point) * step;
      addKnot(sourceHistogram.Quantile(0, share), referenceHistogram.Quantile(0, share));
    }
    addKnot(source.maximum, reference.maximum);
    return legs;
  }

private:
  /** Cuts the values from the threshold up into cells, such that ITK's histogram puts all of a cell in one bin. Where
   * several bins start at one value, it may choose any of them for that value, which therefore has a cell to itself. */
  static cudaintensity::Edges
  Cells(const Histogram & histogram, const Levels & levels)
  {
    const std::vector<TMeasurement> & starts = histogram.GetMins()[0];
    const auto                        maximum = static_cast<double>(levels.maximum);
    std::vector<double>               cuts{ static_cast<double>(levels.threshold) };
    const auto                        add = [&](double cut) {
      if (cut > cuts.back() && cut <= maximum)
      {
        cuts.push_back(cut);
      }
    };
    for (std::size_t bin = 1; bin < starts.size(); ++bin)
    {
      const auto start = static_cast<double>(starts[bin]);
      if (!std::isfinite(start) || (bin > 1 && starts[bin] < starts[bin - 1]))
      {
        throw cudaintensity::InvalidArgument("the pixels span too much for ITK's histogram, whose bins are in float");
      }
      add(start);
      if (starts[bin] == starts[bin - 1])
      {
        add(std::is_integral_v<TMeasurement> ? start + 1
                                             : std::nextafter(starts[bin], std::numeric_limits<TMeasurement>::max()));
      }
    }
    if (starts.back() > levels.maximum) // The maximum is in the last bin, even if rounding starts that bin above it.
    {
      add(maximum);
    }
    cuts.push_back(maximum);
    return { cuts, maximum };
  }
};

} // namespace itk::CudaDetail

#endif
