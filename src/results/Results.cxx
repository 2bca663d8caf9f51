#include "results/Results.h"

#include "itkCudaThresholdSelection.h"
#include "itkHuangThresholdCalculator.h"
#include "itkIntermodesThresholdCalculator.h"
#include "itkIsoDataThresholdCalculator.h"
#include "itkKittlerIllingworthThresholdCalculator.h"
#include "itkLiThresholdCalculator.h"
#include "itkMaximumEntropyThresholdCalculator.h"
#include "itkMomentsThresholdCalculator.h"
#include "itkRenyiEntropyThresholdCalculator.h"
#include "itkShanbhagThresholdCalculator.h"
#include "itkTriangleThresholdCalculator.h"
#include "itkYenThresholdCalculator.h"
#include "itksys/SystemTools.hxx"
#include "results/OtsuByValue.h"

#include <map>
#include <regex>
#include <set>

namespace cudaintensity::results
{
namespace
{

using itk::CudaDetail::CalculateSafely;
using itk::CudaDetail::ItkHistogram;

constexpr std::size_t DefaultBins = 256;
constexpr std::size_t MostValues = 65536;
/** These take a second or two, and cannot be interrupted. */
constexpr std::size_t MostBinsIfQuadratic = 16384;
/** Labels are written as bytes. */
constexpr unsigned int MostClasses = 256;

template <template <typename, typename> class TCalculator>
double
ByItk(const Histogram & histogram)
{
  return CalculateSafely(*TCalculator<ItkHistogram, double>::New(), histogram);
}

double
Intermodes(const Histogram & histogram)
{
  const auto calculator = itk::IntermodesThresholdCalculator<ItkHistogram>::New();
  calculator->SetMaximumSmoothingIterations(1000); // The filter's default, which is not the calculator's.
  return CalculateSafely(*calculator, histogram);
}

double
Otsu(const Histogram & histogram)
{
  return MultiOtsu(histogram, 1)[0];
}

const std::map<std::string, double (*)(const Histogram &)> &
Calculators()
{
  static const std::map<std::string, double (*)(const Histogram &)> calculators{
    { "huang", ByItk<itk::HuangThresholdCalculator> },
    { "intermodes", Intermodes },
    { "isodata", ByItk<itk::IsoDataThresholdCalculator> },
    { "kittlerillingworth", ByItk<itk::KittlerIllingworthThresholdCalculator> },
    { "li", ByItk<itk::LiThresholdCalculator> },
    { "maximumentropy", ByItk<itk::MaximumEntropyThresholdCalculator> },
    { "moments", ByItk<itk::MomentsThresholdCalculator> },
    { "otsu", Otsu },
    { "renyientropy", ByItk<itk::RenyiEntropyThresholdCalculator> },
    { "shanbhag", ByItk<itk::ShanbhagThresholdCalculator> },
    { "triangle", ByItk<itk::TriangleThresholdCalculator> },
    { "yen", ByItk<itk::YenThresholdCalculator> }
  };
  return calculators;
}

std::string
MethodOf(const Request & request)
{
  std::string method = itksys::SystemTools::LowerCase(request.method);
  if (Calculators().count(method) == 0)
  {
    throw InvalidArgument("there is no method \"" + request.method + "\": choose from " +
                          itksys::SystemTools::Join(Methods(), ", "));
  }
  return method;
}

void
CheckBinning(const Request & request)
{
  CheckBins({ request.bins.value_or(DefaultBins) }, "bins");
  CheckRange(request.range.value_or(Range{}));
}

/** The first line of an exception's text, without the address of the object that threw it. */
std::string
CauseOf(const itk::ExceptionObject & exception)
{
  const std::string description = exception.GetDescription();
  const std::string cause = std::regex_replace(description, std::regex(R"(^ITK ERROR: (\w+\(\w+\): )?)"), "");
  return cause.substr(0, cause.find('\n'));
}

} // namespace

const std::vector<std::string> &
Methods()
{
  static const std::vector<std::string> methods = [] {
    std::vector<std::string> names;
    for (const auto & [name, calculator] : Calculators())
    {
      names.push_back(name);
    }
    return names;
  }();
  return methods;
}

void
Check(const Request & request)
{
  CheckBinning(request);
  const std::string  method = MethodOf(request);
  const bool         otsu = method == "otsu";
  const unsigned int classes = request.classes.value_or(2);
  if (request.classes && !otsu)
  {
    throw InvalidArgument("classes needs the method otsu, not " + request.method);
  }
  if (classes < 2 || classes > MostClasses)
  {
    throw InvalidArgument("classes must be from 2 to " + std::to_string(MostClasses) + ", not " +
                          std::to_string(classes));
  }
  if (request.bins > MostBinsIfQuadratic &&
      std::set<std::string>{ "huang", "maximumentropy", "renyientropy", "shanbhag" }.count(method) != 0)
  {
    throw InvalidArgument("the time of " + request.method + " grows as the square of bins, whose limit is " +
                          std::to_string(MostBinsIfQuadratic));
  }
  if (otsu && request.bins.value_or(DefaultBins) < classes)
  {
    throw InvalidArgument("bins must be at least " + std::to_string(classes) + ", one for each class");
  }
}

Edges
HistogramEdges(PixelType type, const Extrema & extrema, const Request & request)
{
  CheckBinning(request);
  const std::size_t bins = request.bins.value_or(DefaultBins);
  return MakeEdges(request.range.value_or(SizeOf(type) == 1 ? TypeRange(type) : AutomaticRange(extrema, bins)), bins);
}

Histogram
HistogramOf(const Pieces & pieces, PixelType type, unsigned int components, const Request & request)
{
  CheckBins(std::vector<std::size_t>(components, request.bins.value_or(DefaultBins)), "bins");
  const EdgeRule rule = [&](const std::vector<Extrema> & extrema) {
    std::vector<Edges> edges(components);
    std::transform(extrema.begin(), extrema.end(), edges.begin(), [&](const Extrema & component) {
      return HistogramEdges(type, component, request);
    });
    return edges;
  };
  if (!request.range && (SizeOf(type) > 1 || PassesForHistogram(type, components) == 1))
  {
    return ComputeHistogram(pieces, type, components, rule);
  }
  Histogram histogram{ rule(std::vector<Extrema>(components)), {} };
  histogram.counts = CountBins(pieces, type, histogram.edges);
  return histogram;
}

Edges
ThresholdEdges(PixelType type, const Extrema & extrema, const Request & request)
{
  Check(request);
  if (request.classes && !request.range)
  {
    return MultiOtsuEdges(type, extrema, request.bins.value_or(DefaultBins));
  }
  if (IsInteger(type) && MethodOf(request) == "otsu" && !request.bins && !request.classes)
  {
    const Number first =
      request.range ? std::max<Number>(extrema.minimum, std::ceil(request.range->lower)) : extrema.minimum;
    const Number last =
      request.range ? std::min<Number>(extrema.maximum, std::floor(request.range->upper)) : extrema.maximum;
    if (first <= last && last - first < MostValues)
    {
      return MakeIntegerEdges(first, last);
    }
  }
  return HistogramEdges(type, extrema, request);
}

Histogram
ThresholdHistogramOf(const Pieces & pieces, PixelType type, const Request & request)
{
  Check(request);
  return ComputeHistogram(pieces, type, 1, [&](const std::vector<Extrema> & extrema) {
    return std::vector{ ThresholdEdges(type, extrema[0], request) };
  });
}

std::vector<Number>
ChooseThresholds(PixelType type, const Histogram & histogram, const Request & request)
{
  Check(request);
  const Extrema & extrema = histogram.extrema.at(0);
  if (histogram.counts.size() != histogram.edges.at(0).Bins())
  {
    throw InvalidArgument("the counts do not belong to these edges");
  }
  if (itk::CudaDetail::CountsNothing(histogram))
  {
    throw InvalidArgument("there is no pixel to choose a threshold from: " +
                          (extrema.Empty() ? "the image or its mask is empty, or all pixels are NaN or infinite"
                                           : "none is in the range. The pixels are from " + ToString(extrema.minimum) +
                                               " to " + ToString(extrema.maximum)));
  }
  if (request.classes)
  {
    const std::vector<double> thresholds = MultiOtsu(histogram, *request.classes - 1);
    return { thresholds.begin(), thresholds.end() };
  }
  if (const std::optional<Number> & first = histogram.edges[0].firstInteger)
  {
    return { OtsuByValue(*first, histogram.counts) };
  }
  try
  {
    return { itk::CudaDetail::ToPixelThreshold(Calculators().at(MethodOf(request))(histogram), type, extrema) };
  }
  catch (const itk::ExceptionObject & exception)
  {
    throw InvalidArgument("the method " + MethodOf(request) + " found no threshold: " + CauseOf(exception));
  }
}

void
Segment(Pixels & pixels, Number threshold, bool invert, Number foreground, const Output & output)
{
  Interval interval;
  interval.upper = threshold;
  interval.inside = invert ? foreground : 0;
  interval.outside = invert ? 0 : foreground;
  Threshold(pixels, interval, output);
}

void
Classify(Pixels & pixels, const std::vector<Number> & thresholds, const Output & output)
{
  Steps steps{ { thresholds.begin(), thresholds.end() }, std::vector<Number>(thresholds.size() + 1) };
  std::iota(steps.labels.begin(), steps.labels.end(), 0);
  Label(pixels, steps, output);
}

std::uint64_t
CountNonPositive(Pixels & pixels)
{
  return CountBins(OnePiece(pixels), pixels.GetView().type, { Edges{ { -HUGE_VAL, 0 }, 0 } })[0];
}

} // namespace cudaintensity::results
