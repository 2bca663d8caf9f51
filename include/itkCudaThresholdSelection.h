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

/** Runs one of ITK's calculators, or a user's. */
template <typename TOutput>
TOutput
Calculate(HistogramThresholdCalculator<ItkHistogram, TOutput> & calculator, const cudaintensity::Histogram & histogram)
{
  calculator.ResetPipeline();
  calculator.SetInput(ToItk(histogram));
  calculator.Update();
  calculator.SetInput(nullptr);
  return calculator.GetThreshold();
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
