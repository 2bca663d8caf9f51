#include "recipes/ThresholdPlan.h"

#include "cudaintensity/MultiOtsu.h"
#include "recipes/Bins.h"
#include "recipes/Otsu.h"

#include <cfloat>
#include <numeric>
#include <utility>

namespace cudaintensity::recipes
{
namespace
{

constexpr Extrema AllFinite{ -DBL_MAX, DBL_MAX };

/** One threshold, by a method. */
Number
Split(const Tally & tally, Method method, const Interrupt & interrupt)
{
  const auto byCell = [&] { return tally.Bounds(OtsuByCell(tally)).maximum; };
  if (method == Method::Otsu && tally.Exact())
  {
    return byCell();
  }
  const Bins bins(tally);
  if (method == Method::Otsu && bins.LevelsPerBin() > 1) // As fine as for the same levels in an integer type.
  {
    return byCell();
  }
  return bins.ThresholdAfter(SplitBins(method, bins.GetCounts(), bins.Start(), interrupt));
}

/** Multi-Otsu's thresholds. With more classes than occupied cells, each cell is a class, and the last are empty. */
std::vector<Number>
SplitIntoClasses(const Tally & tally, std::size_t classes, const Interrupt & interrupt)
{
  std::vector<Number> thresholds(classes - 1, tally.Bounds().maximum);
  const std::size_t   filled = std::min(classes, tally.Size());
  if (filled < 2)
  {
    return thresholds;
  }
  const auto split = [&](const Counts & counts, const auto & thresholdAfter) {
    const std::vector<std::size_t> splits = SplitBinsIntoClasses(counts, filled, interrupt);
    std::transform(splits.begin(), splits.end(), thresholds.begin(), thresholdAfter);
    return thresholds;
  };
  const Bins     bins(tally);
  const Counts & counts = bins.GetCounts();
  if (counts.size() - std::count(counts.begin(), counts.end(), 0) >= filled)
  {
    return split(counts, [&](std::size_t bin) { return bins.ThresholdAfter(bin); });
  }
  // The bins have merged values that must be told apart, so split the cells themselves.
  const std::vector<std::uint32_t> & cells = tally.Cells();
  return split(tally.ToHistogram().counts, [&](std::size_t cell) {
    return tally.Bounds(std::upper_bound(cells.begin(), cells.end(), cells[0] + cell) - cells.begin() - 1).maximum;
  });
}

} // namespace

void
Measurement::Merge(const Measurement & other)
{
  extrema.Merge(other.extrema);
  survey.Merge(other.survey);
  counts.resize(std::max(counts.size(), other.counts.size()));
  std::transform(other.counts.begin(), other.counts.end(), counts.begin(), counts.begin(), std::plus<>());
}

ThresholdPlan::ThresholdPlan(PixelType type, Request request)
  : m_Type(type)
  , m_Request(std::move(request))
  , m_Window(m_Request.range ? Extrema{ m_Request.range->lower, m_Request.range->upper } : AllFinite)
{
  Check(m_Request);
}

bool
ThresholdPlan::CountsValues() const
{
  return PassesForHistogram(m_Type, 1) == 1;
}

Edges
ThresholdPlan::ItkEdges(const Extrema & extrema) const
{
  return m_Request.classes && !m_Request.range ? MultiOtsuEdges(m_Type, extrema, *m_Request.bins)
                                               : HistogramEdges(m_Type, extrema, m_Request);
}

Measurement
ThresholdPlan::Measure(const Pieces & pieces) const
{
  Measurement found;
  if (CountsNext())
  {
    found.counts = CountsValues() ? CountValues(pieces, m_Type) : CountBins(pieces, m_Type, m_Edges);
    return found;
  }
  pieces([&](Pixels & pixels) {
    // A survey sees only its window, so with a range the image's own extrema take a second look at the piece.
    const Survey survey = m_Request.bins ? Survey{} : SurveyPixels(OnePiece(pixels), m_Window);
    const bool   apart = m_Request.bins || (m_First && m_Request.range);
    found.Merge({ apart ? FindExtrema(OnePiece(pixels), 1, Infinities::Skip)[0] : survey.extrema, survey });
  });
  return found;
}

void
ThresholdPlan::Take(const Measurement & measurement)
{
  const Counts & counts = measurement.counts;
  if (CountsValues() && m_Request.bins)
  {
    TakeHistogram(HistogramOfValues(
      counts, m_Type, [this](const std::vector<Extrema> & extrema) { return std::vector{ ItkEdges(extrema[0]) }; }));
  }
  else if (CountsValues())
  {
    Tally tally(m_Type, counts, m_Window);
    m_Extrema = m_Request.range ? Tally(m_Type, counts, AllFinite).Bounds() : tally.Bounds();
    TakeTally(std::move(tally));
  }
  else if (std::vector<Edges> edges = std::exchange(m_Edges, {}); !edges.empty())
  {
    m_Request.bins ? TakeHistogram({ std::move(edges), counts, { m_Extrema } })
                   : TakeTally({ m_Type, m_Window, std::move(edges[0]), counts });
  }
  else
  {
    TakeSurvey(measurement);
  }
}

void
ThresholdPlan::Run(const Pieces & pieces)
{
  while (!Done())
  {
    Take(Measure(pieces));
  }
}

void
ThresholdPlan::TakeSurvey(const Measurement & measurement)
{
  if (m_First)
  {
    m_Extrema = measurement.extrema;
  }
  m_Window = measurement.survey.extrema;
  if (m_Request.bins)
  {
    m_Edges.push_back(ItkEdges(m_Extrema));
  }
  else if (m_Window.Empty())
  {
    m_Counted = 0;
    m_Done = true;
  }
  else
  {
    m_Edges.push_back(CellsFor(measurement.survey));
  }
}

void
ThresholdPlan::TakeHistogram(Histogram histogram)
{
  m_Histogram = std::move(histogram);
  m_Extrema = m_Histogram.extrema[0];
  m_Counted = std::accumulate(m_Histogram.counts.begin(), m_Histogram.counts.end(), std::uint64_t{});
  m_Done = true;
}

void
ThresholdPlan::TakeTally(Tally tally)
{
  if (std::exchange(m_First, false) || tally.Total() == 0)
  {
    m_Counted = tally.Total();
    m_Outliers = Outliers(m_Counted);
  }
  if (m_Outliers.Peel(tally) && !tally.Exact())
  {
    m_Window = tally.Bounds();
    return;
  }
  m_Verdict = m_Outliers.Judge(std::move(tally));
  m_Done = true;
}

Range
ThresholdPlan::CountedRange() const
{
  if (m_Request.bins && m_Request.range)
  {
    return { m_Request.range->lower, m_Histogram.edges.at(0).last };
  }
  return m_Request.range.value_or(Range{ -DBL_MAX, DBL_MAX });
}

Choice
ThresholdPlan::Choose(std::optional<Method> method, const Interrupt & interrupt) const
{
  if (m_Counted == 0)
  {
    throw InvalidArgument("there is no pixel to choose a threshold from: " +
                          (m_Extrema.Empty() ? "the image or its mask is empty, or all pixels are NaN or infinite"
                                             : "none is in the range. The pixels are from " +
                                                 ToString(m_Extrema.minimum) + " to " + ToString(m_Extrema.maximum)));
  }
  if (method)
  {
    Check({ MethodNames().at(static_cast<std::size_t>(*method)), m_Request.bins, m_Request.range, m_Request.classes });
  }
  const Method chosen = method ? *method : MethodNamed(m_Request.method);
  if (!m_Request.bins)
  {
    return ChooseByDefault(chosen, interrupt);
  }
  if (m_Request.classes)
  {
    const std::vector<double> thresholds = MultiOtsu(m_Histogram, *m_Request.classes - 1, false, interrupt);
    return { { thresholds.begin(), thresholds.end() } };
  }
  return { { ItkThreshold(chosen, m_Histogram, m_Type, {}, interrupt) } };
}

Choice
ThresholdPlan::ChooseIfAny(std::optional<Method> method, const Interrupt & interrupt) const
{
  try
  {
    return m_Counted == 0 ? Choice{} : Choose(method, interrupt);
  }
  catch (const InvalidArgument &)
  {
    // ITK's methods also give up on images that have content, which must not pass for empty ones.
    const Counts & counts = m_Histogram.counts;
    if (m_Request.bins && m_Counted - *std::max_element(counts.begin(), counts.end()) > m_Counted / 1000)
    {
      throw;
    }
    return {};
  }
}

const Tally *
ThresholdPlan::ExactWithOutliers() const
{
  const Tally * all = m_Outliers.Unpeeled();
  return all != nullptr && all->Exact() ? all : nullptr;
}

bool
ThresholdPlan::KeepsOtsuWithOutliers(Number threshold) const
{
  const auto splits = [threshold](const Tally & tally) {
    return threshold >= tally.Bounds().minimum && threshold < tally.Bounds().maximum;
  };
  if (m_Verdict.gap && m_Verdict.shape == Shape::Flat && m_Verdict.FarPixels() == 1)
  {
    return true; // The alternative is only to split off another lone pixel.
  }
  const bool splitsNoiseUnderAnObject = m_Verdict.gap && m_Verdict.shape == Shape::Noise &&
                                        m_Verdict.FarPixels() > MostLonePixels && splits(m_Verdict.background);
  return splits(m_Verdict.pixels) && !splitsNoiseUnderAnObject;
}

Choice
ThresholdPlan::ChooseByDefault(Method method, const Interrupt & interrupt) const
{
  if (const Tally * all = ExactWithOutliers(); all != nullptr && method == Method::Otsu && !m_Request.classes)
  {
    if (const Number threshold = Split(*all, method, interrupt); KeepsOtsuWithOutliers(threshold))
    {
      return { { threshold } };
    }
  }

  const auto & [pixels, gap, background, shape] = m_Verdict;
  Choice choice{ {}, m_Counted - std::min(pixels.Total(), m_Counted) };
  if (gap)
  {
    choice.thresholds = SplitIntoClasses(background, m_Request.classes.value_or(2) - 1, interrupt);
    choice.thresholds.push_back(pixels.Bounds(*gap).maximum);
    std::sort(choice.thresholds.begin(), choice.thresholds.end());
  }
  else
  {
    choice.thresholds = m_Request.classes ? SplitIntoClasses(pixels, *m_Request.classes, interrupt)
                                          : std::vector{ Split(pixels, method, interrupt) };
  }
  return choice;
}

double
ThresholdPlan::Separability() const
{
  if (m_Request.bins)
  {
    return recipes::Separability({ m_Type, m_Extrema, m_Histogram.edges[0], m_Histogram.counts });
  }
  // A stuck pixel may be all of an empty well's foreground, but must not make the well look full.
  const bool negligible = m_Verdict.gap && m_Verdict.FarPixels() <= Handful(m_Counted);
  return recipes::Separability(negligible ? m_Verdict.background : m_Verdict.pixels);
}

Histogram
ThresholdPlan::GetHistogram() const
{
  if (m_Request.bins)
  {
    return m_Histogram;
  }
  if (m_Counted == 0)
  {
    return { { MakeEdges({}, 1) }, { 0 } };
  }
  return (ExactWithOutliers() != nullptr ? *ExactWithOutliers() : m_Verdict.pixels).ToHistogram();
}

} // namespace cudaintensity::recipes
