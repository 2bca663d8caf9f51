#ifndef itkCudaThresholdSelection_h
#define itkCudaThresholdSelection_h

#include "cudaintensity/MultiOtsu.h"
#include "detail/itkCudaHistogramConversion.h"
#include "itkHuangThresholdCalculator.h"
#include "itkIntermodesThresholdCalculator.h"
#include "itkIsoDataThresholdCalculator.h"
#include "itkKittlerIllingworthThresholdCalculator.h"
#include "itkLiThresholdCalculator.h"
#include "itkMaximumEntropyThresholdCalculator.h"
#include "itkMomentsThresholdCalculator.h"
#include "itkOtsuThresholdCalculator.h"
#include "itkRenyiEntropyThresholdCalculator.h"
#include "itkShanbhagThresholdCalculator.h"
#include "itkTriangleThresholdCalculator.h"
#include "itkYenThresholdCalculator.h"

/** \file
 * From counts to a filter's threshold. The core stands in for ITK's twelve calculators; a user's own one is run. */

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

/** The method of a calculator that is exactly one of ITK's twelve. A subclass has none. */
template <typename TPixel>
std::optional<cudaintensity::Method>
MethodOf(const HistogramThresholdCalculator<ItkHistogram, TPixel> & calculator)
{
  using cudaintensity::Method;
  const std::pair<const std::type_info &, Method> methods[] = {
    { typeid(HuangThresholdCalculator<ItkHistogram, TPixel>), Method::Huang },
    { typeid(IntermodesThresholdCalculator<ItkHistogram, TPixel>), Method::Intermodes },
    { typeid(IsoDataThresholdCalculator<ItkHistogram, TPixel>), Method::IsoData },
    { typeid(KittlerIllingworthThresholdCalculator<ItkHistogram, TPixel>), Method::KittlerIllingworth },
    { typeid(LiThresholdCalculator<ItkHistogram, TPixel>), Method::Li },
    { typeid(MaximumEntropyThresholdCalculator<ItkHistogram, TPixel>), Method::MaximumEntropy },
    { typeid(MomentsThresholdCalculator<ItkHistogram, TPixel>), Method::Moments },
    { typeid(OtsuThresholdCalculator<ItkHistogram, TPixel>), Method::Otsu },
    { typeid(RenyiEntropyThresholdCalculator<ItkHistogram, TPixel>), Method::RenyiEntropy },
    { typeid(ShanbhagThresholdCalculator<ItkHistogram, TPixel>), Method::Shanbhag },
    { typeid(TriangleThresholdCalculator<ItkHistogram, TPixel>), Method::Triangle },
    { typeid(YenThresholdCalculator<ItkHistogram, TPixel>), Method::Yen }
  };
  for (const auto & [type, method] : methods)
  {
    if (type == typeid(calculator))
    {
      return method;
    }
  }
  return std::nullopt;
}

/** The threshold that a calculator finds. Its GetThreshold() returns it afterwards. */
template <typename TPixel>
TPixel
Calculate(HistogramThresholdCalculator<ItkHistogram, TPixel> & calculator,
          const cudaintensity::Histogram &                     histogram,
          const cudaintensity::Interrupt &                     interrupt)
{
  const std::optional<cudaintensity::Method> method = MethodOf(calculator);
  if (!method)
  {
    calculator.ResetPipeline();
    calculator.SetInput(ToItk(histogram));
    calculator.Update();
    calculator.SetInput(nullptr);
    return calculator.GetThreshold();
  }

  cudaintensity::CalculatorSettings settings;
  if (method == cudaintensity::Method::Otsu)
  {
    settings.binMidpoint =
      static_cast<OtsuThresholdCalculator<ItkHistogram, TPixel> &>(calculator).GetReturnBinMidpoint();
  }
  if (method == cudaintensity::Method::Intermodes)
  {
    const auto & intermodes = static_cast<IntermodesThresholdCalculator<ItkHistogram, TPixel> &>(calculator);
    settings.smoothingIterations = intermodes.GetMaximumSmoothingIterations();
    settings.interMode = intermodes.GetUseInterMode();
  }
  const auto threshold =
    static_cast<TPixel>(ItkThreshold(*method, histogram, cudaintensity::PixelTypeOf<TPixel>(), settings, interrupt));
  calculator.GetOutput()->Set(threshold);
  return threshold;
}

} // namespace itk::CudaDetail

#endif
