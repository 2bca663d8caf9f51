#include "ItkHistogram.h"

#include "itkHistogram.h"
#include "itkOtsuMultipleThresholdsCalculator.h"

namespace cudaintensity::test
{
namespace
{

using ItkHistogram = itk::Statistics::Histogram<double>;

ItkHistogram::Pointer
MakeHistogram(Range range, std::size_t bins)
{
  ItkHistogram::MeasurementVectorType lower(1, range.lower);
  ItkHistogram::MeasurementVectorType upper(1, range.upper);
  auto                                histogram = ItkHistogram::New();
  histogram->SetMeasurementVectorSize(1);
  histogram->Initialize(ItkHistogram::SizeType(1, bins), lower, upper);
  return histogram;
}

} // namespace

std::vector<double>
ItkEdges(Range range, std::size_t bins)
{
  const auto          histogram = MakeHistogram(range, bins);
  std::vector<double> edges = histogram->GetDimensionMins(0);
  edges.push_back(histogram->GetDimensionMaxs(0).back());
  return edges;
}

bool
ItkCanSplit(Range range, std::size_t bins)
{
  const std::vector<double> edges = ItkEdges(range, bins);
  const auto unusable = [](double lower, double upper) { return !std::isfinite(lower) || !(lower < upper); };
  return std::adjacent_find(edges.begin(), edges.end(), unusable) == edges.end();
}

Counts
ItkCounts(const Samples & samples, Range range, std::size_t bins)
{
  const auto                          histogram = MakeHistogram(range, bins);
  ItkHistogram::MeasurementVectorType value(1);
  ItkHistogram::IndexType             index(1);
  Counts                              counts(bins);
  for (std::size_t i = 0; i < samples.Size(); ++i)
  {
    value[0] = static_cast<double>(samples[i]);
    if (histogram->GetIndex(value, index))
    {
      ++counts.at(index[0]);
    }
  }
  return counts;
}

std::vector<double>
ItkMultiOtsu(Range range, const Counts & counts, std::size_t thresholds, bool midpoints)
{
  const auto histogram = MakeHistogram(range, counts.size());
  for (std::size_t bin = 0; bin < counts.size(); ++bin)
  {
    histogram->SetFrequency(bin, counts[bin]);
  }
  const auto calculator = itk::OtsuMultipleThresholdsCalculator<ItkHistogram>::New();
  calculator->SetInputHistogram(histogram);
  calculator->SetNumberOfThresholds(thresholds);
  calculator->SetReturnBinMidpoint(midpoints);
  calculator->Compute();
  return calculator->GetOutput();
}

} // namespace cudaintensity::test
