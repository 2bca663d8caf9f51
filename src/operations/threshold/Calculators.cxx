#include "cudaintensity/MultiOtsu.h"
#include "operations/threshold/Methods.h"
#include "passes/Numbers.h"

#include <array>

namespace cudaintensity
{
namespace
{

struct Calculator
{
  const char * name;
  /** Null for Otsu, which is the first case of MultiOtsu. */
  Chosen (*choose)(const Problem &);
  /** Whether ITK's calculator rounds its estimates to whole numbers. */
  bool rounds = false;
};

/** In the order of Method. */
constexpr std::array<Calculator, 12> Calculators{ { { "huang", Huang, true },
                                                    { "intermodes", Intermodes },
                                                    { "isodata", IsoData },
                                                    { "kittlerillingworth", KittlerIllingworth },
                                                    { "li", Li, true },
                                                    { "maximumentropy", MaximumEntropy },
                                                    { "moments", Moments },
                                                    { "otsu", nullptr },
                                                    { "renyientropy", RenyiEntropy },
                                                    { "shanbhag", Shanbhag },
                                                    { "triangle", Triangle },
                                                    { "yen", Yen } } };

/** Rounding to whole numbers can spoil a threshold when the pixels' standard deviation, and the distance between the
 * means of their classes, are at most these. */
constexpr double SmallDeviation = 0.75;
constexpr double SmallDistance = 4;

/** Runs a calculator, and names it in any error. */
Chosen
Run(Method method, const Problem & problem)
{
  const Calculator & calculator = Calculators.at(static_cast<std::size_t>(method));
  try
  {
    return calculator.choose(problem);
  }
  catch (const InvalidArgument & cause)
  {
    throw InvalidArgument(std::string("the method ") + calculator.name + " found no threshold: " + cause.what());
  }
}

/** ITK's calculator's result, before it is cast to the pixel type. */
double
Calculate(Method                     method,
          const Histogram &          histogram,
          PixelType                  type,
          const CalculatorSettings & settings,
          const Interrupt &          interrupt)
{
  const Edges &      edges = histogram.edges.at(0);
  const Distribution pixels(edges, histogram.counts);
  if (method == Method::Otsu)
  {
    return MultiOtsu(histogram, 1, settings.binMidpoint, interrupt)[0];
  }
  if (pixels.Bins() == 1)
  {
    return edges.Centre(0);
  }
  Pacer        pacer(interrupt);
  const Chosen byItk = Run(method, { pixels, Reading::Itk, settings, pacer });
  if (!byItk && method == Method::IsoData)
  {
    return pixels.Mean(0, pixels.Bins()); // ITK's own way out.
  }
  const bool suspect =
    Calculators.at(static_cast<std::size_t>(method)).rounds && !IsInteger(type) && pixels.VariesWithin(SmallDeviation);
  if (byItk && !suspect)
  {
    return edges.Centre(*byItk);
  }

  const double      width = edges.values[1] - edges.values[0];
  const std::size_t right = SplitBins(method, histogram.counts, width > 0 ? edges.values[0] / width : 0, interrupt);
  const double      distance = pixels.Mean(right + 1, pixels.Bins()) - pixels.Mean(0, right + 1);
  if (byItk && (distance > SmallDistance || !pixels.Misplaces(*byItk, right)))
  {
    return edges.Centre(*byItk);
  }
  // The bin's centre would split the bin's own pixels, which may be all of the lower class.
  const double top = std::max(edges.values[right], Before(edges.values[right + 1]));
  return IsInteger(type) ? std::floor(top) : top;
}

} // namespace

const std::vector<std::string> &
MethodNames()
{
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all(Calculators.size());
    std::transform(Calculators.begin(), Calculators.end(), all.begin(), [](const Calculator & c) { return c.name; });
    return all;
  }();
  return names;
}

Method
MethodNamed(const std::string & name)
{
  std::string lower = name;
  std::transform(lower.begin(), lower.end(), lower.begin(), [](unsigned char c) { return std::tolower(c); });
  const std::vector<std::string> & names = MethodNames();
  if (const auto found = std::find(names.begin(), names.end(), lower); found != names.end())
  {
    return static_cast<Method>(found - names.begin());
  }
  std::string message = "there is no method \"" + name + "\": choose from " + names[0];
  std::for_each(names.begin() + 1, names.end(), [&](const std::string & each) { message += ", " + each; });
  throw InvalidArgument(message);
}

Number
ItkThreshold(Method                     method,
             const Histogram &          histogram,
             PixelType                  type,
             const CalculatorSettings & settings,
             const Interrupt &          interrupt)
{
  const double threshold = Calculate(method, histogram, type, settings, interrupt);
  if (!IsInteger(type))
  {
    return type == PixelType::Float32 ? static_cast<float>(threshold) : threshold;
  }
  // ITK truncates, which moves a negative threshold up. Where that would put every pixel in one class, round down.
  const Extrema & extrema = histogram.extrema.at(0);
  const Number    truncated = std::trunc(threshold);
  const bool swallowsMaximum = truncated > threshold && truncated == extrema.maximum && truncated > extrema.minimum;
  return Dispatch(
    type, [value = truncated - swallowsMaximum](auto zero) -> Number { return Saturate<decltype(zero)>(value); });
}

std::size_t
SplitBins(Method method, const Counts & counts, double start, const Interrupt & interrupt)
{
  // Only Li's result depends on where zero is, and beyond this distance it no longer does. Nearer is more precise.
  const double farthest = 1e6 * static_cast<double>(counts.size());
  const double origin = method == Method::Li ? std::clamp(start, 0.0, farthest) : 0;
  Edges        edges{ std::vector<double>(counts.size() + 1), origin + static_cast<double>(counts.size()) };
  for (std::size_t bin = 0; bin <= counts.size(); ++bin)
  {
    edges.values[bin] = origin + static_cast<double>(bin);
  }

  const Distribution pixels(edges, counts);
  if (pixels.occupied.size() <= 2)
  {
    return pixels.occupied[0];
  }
  Pacer             pacer(interrupt);
  const std::size_t bin = method == Method::Otsu ? SplitBinsIntoClasses(counts, 2, interrupt)[0]
                                                 : Run(method, { pixels, Reading::Definition, {}, pacer }).value();
  return std::clamp(bin, pixels.occupied.front(), pixels.occupied.back() - 1);
}

} // namespace cudaintensity
