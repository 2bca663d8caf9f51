#ifndef itkCudaThresholdSelection_h
#define itkCudaThresholdSelection_h

#include "cudaintensity/MultiOtsu.h"
#include "itkCudaHistogramConversion.h"
#include "itkHistogramThresholdCalculator.h"

#include <numeric>

/** \file
 * From counts to a threshold, by ITK's calculators. The filters, the command and Python all come here. */

namespace itk::CudaDetail
{

/** The histogram that HistogramThresholdImageFilter gives its calculator, and the image's extrema. One pass or two. */
inline cudaintensity::Histogram
ThresholdHistogram(const cudaintensity::Pieces & pieces,
                   cudaintensity::PixelType      type,
                   std::size_t                   bins,
                   bool                          automatic)
{
  return ComputeHistogram(pieces, type, 1, [=](const std::vector<cudaintensity::Extrema> & extrema) {
    return std::vector{ MakeEdges(automatic ? AutomaticRange(extrema[0], bins) : TypeRange(type), bins) };
  });
}

inline bool
CountsNothing(const cudaintensity::Histogram & histogram)
{
  return std::all_of(histogram.counts.begin(), histogram.counts.end(), [](std::uint64_t count) { return count == 0; });
}

/** Runs a calculator as the twin does. */
template <typename TOutput>
TOutput
Calculate(HistogramThresholdCalculator<ItkHistogram, TOutput> & calculator, const ItkHistogram * histogram)
{
  calculator.ResetPipeline();
  calculator.SetInput(histogram);
  calculator.Update();
  calculator.SetInput(nullptr);
  return calculator.GetThreshold();
}

/** Runs one of ITK's own calculators, and keeps it from the histograms on which it overflows or reads out of bounds. */
inline double
CalculateSafely(HistogramThresholdCalculator<ItkHistogram, double> & calculator, cudaintensity::Histogram histogram)
{
  const auto is = [&calculator](const std::string & method) {
    return calculator.GetNameOfClass() == method + "ThresholdCalculator";
  };
  const cudaintensity::Edges & edges = histogram.edges[0];
  cudaintensity::Counts &      counts = histogram.counts;
  const std::uint64_t          total = std::accumulate(counts.begin(), counts.end(), std::uint64_t{});
  if (is("RenyiEntropy") && counts[0] == total)
  {
    return edges.Centre(0);
  }
  // These four sum counts in an int, but depend only on their proportions. Rounding up keeps a bin occupied.
  if (total > std::numeric_limits<int>::max() && (is("Li") || is("MaximumEntropy") || is("Shanbhag") || is("Yen")))
  {
    const std::uint64_t divisor = total / (std::numeric_limits<int>::max() - counts.size()) + 1;
    for (std::uint64_t & count : counts)
    {
      count = (count + divisor - 1) / divisor;
    }
  }
  // Li and Triangle may choose the bin after the last. They then find NaN there, not someone else's memory.
  const ItkHistogram::Pointer converted = ToItk(histogram);
  for (const std::vector<double> * bounds : { &converted->GetDimensionMins(0), &converted->GetDimensionMaxs(0) })
  {
    const_cast<std::vector<double> *>(bounds)->push_back(std::numeric_limits<double>::quiet_NaN());
    const_cast<std::vector<double> *>(bounds)->pop_back();
  }
  if (const double threshold = Calculate(calculator, converted); !std::isnan(threshold))
  {
    return threshold;
  }
  if (histogram.extrema[0].minimum == histogram.extrema[0].maximum)
  {
    return static_cast<double>(histogram.extrema[0].maximum);
  }
  itkGenericExceptionMacro(<< calculator.GetNameOfClass() << " chose no bin of the histogram. "
                           << (is("Li") ? "It rounds to whole numbers, so scale the pixels up" : "Use more bins")
                           << ", or use another method.");
}

/** Casts a calculator's result to the pixel type, as ITK does. But truncation moves a negative threshold up, and where
 * that would put every pixel in one class, it is rounded down. */
inline cudaintensity::Number
ToPixelThreshold(double threshold, cudaintensity::PixelType type, const cudaintensity::Extrema & extrema)
{
  using cudaintensity::Number;
  if (!IsInteger(type))
  {
    return type == cudaintensity::PixelType::Float32 ? static_cast<float>(threshold) : threshold;
  }
  const Number truncated = std::isnan(threshold) ? 0 : std::trunc(threshold);
  const bool   swallowsMaximum = truncated > threshold && truncated == extrema.maximum && truncated > extrema.minimum;
  return Dispatch(type, [value = truncated - swallowsMaximum](auto zero) {
    using Limits = std::numeric_limits<decltype(zero)>;
    return std::clamp<Number>(value, Limits::lowest(), Limits::max()) + 0;
  });
}

} // namespace itk::CudaDetail

#endif
