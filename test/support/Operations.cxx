#include "Operations.h"

namespace cudaintensity::test
{
namespace
{

constexpr std::size_t AnswerBins = 200;

} // namespace

Bound::Bound(const Samples & samples, Place place, const std::optional<Selection> & selection)
  : m_Buffer(samples, place)
  , m_Mask(selection ? std::optional(Buffer(selection->mask, place)) : std::nullopt)
  , m_Pixels(m_Buffer.AsView(),
             selection && m_Mask ? std::optional(Mask{ m_Mask->AsView(), selection->value }) : std::nullopt,
             TestedOptions())
{}

Samples
Mapped(const MapOperation & operation, Pixels & pixels, PixelType type, Place place)
{
  const Buffer output(type, pixels.GetView().Count(), place);
  Output       to = output.AsOutput();
  to.keep = Keep::NonZero;
  operation(pixels, to);
  return output.Read();
}

Samples
Mapped(const MapOperation & operation, const Samples & samples, PixelType type, Place place)
{
  return Mapped(operation, Bound(samples, place).GetPixels(), type, place);
}

MapOperation
Thresholding(const Interval & interval)
{
  return [interval](Pixels & pixels, const Output & output) { Threshold(pixels, interval, output); };
}

MapOperation
Labelling(const Steps & steps)
{
  return [steps](Pixels & pixels, const Output & output) { Label(pixels, steps, output); };
}

EdgeRule
AutomaticEdges(std::size_t bins)
{
  return [bins](const std::vector<Extrema> & extrema) {
    std::vector<Edges> edges;
    edges.reserve(extrema.size());
    for (const Extrema & component : extrema)
    {
      edges.push_back(MakeEdges(AutomaticRange(component, bins), bins));
    }
    return edges;
  };
}

void
ExpectCounts(const Samples & samples, const std::vector<Edges> & edges, const std::optional<Selection> & selection)
{
  const Counts expected = ReferenceCounts(samples, edges, selection);
  for (const Place place : Places())
  {
    EXPECT_TRUE(Same(CountBins(Bound(samples, place, selection).GetPieces(), samples.type, edges), expected)) << place;
  }
}

Answers::Answers(const Samples & samples, const std::optional<Selection> & selection)
  : m_MaskValue(selection ? selection->value : std::nullopt)
  , m_Extrema(ReferenceExtrema(samples, Infinities::Keep, selection))
  , m_FiniteExtrema(IsInteger(samples.type) ? m_Extrema : ReferenceExtrema(samples, Infinities::Skip, selection))
  , m_Edges(AutomaticEdges(AnswerBins)(m_FiniteExtrema))
  , m_Counts(ReferenceCounts(samples, m_Edges, selection))
  , m_Logs(HostLog(samples, samples.type == PixelType::Float64 ? samples.type : PixelType::Float32))
{
  const std::vector<double> & edges = m_Edges[0].values;
  m_Interval = { Cast(samples.type, edges[40]), Cast(samples.type, edges[130]), 255, 3, 9 };
  m_Steps = { { edges[30], edges[100], edges[170] }, { 1, -2, 300, 4 }, 77 };
  m_Thresholded = ReferenceThreshold(samples, PixelType::UInt8, m_Interval, selection);
  m_Labels = ReferenceLabels(samples, PixelType::Int16, m_Steps, selection);
  if (selection)
  {
    m_Logs = ReferenceMap(m_Logs, m_Logs.type, [](Number value) { return value; }, selection);
  }
}

void
Answers::Check(const View & view, const std::optional<View> & mask, Place outputPlace, const Options & options) const
{
  Pixels       pixels(view, mask ? std::optional(Mask{ *mask, m_MaskValue }) : std::nullopt, options);
  const Pieces pieces = OnePiece(pixels);

  const Histogram histogram = ComputeHistogram(pieces, view.type, 1, AutomaticEdges(AnswerBins));
  EXPECT_TRUE(Same(histogram.extrema, m_FiniteExtrema));
  EXPECT_TRUE(Same(histogram.counts, m_Counts));
  EXPECT_TRUE(Same(FindExtrema(pieces, 1, Infinities::Keep), m_Extrema));
  EXPECT_TRUE(Same(CountBins(pieces, view.type, m_Edges), m_Counts));
  EXPECT_TRUE(Same(Mapped(Thresholding(m_Interval), pixels, m_Thresholded.type, outputPlace), m_Thresholded));
  EXPECT_TRUE(Same(Mapped(Labelling(m_Steps), pixels, m_Labels.type, outputPlace), m_Labels));
  EXPECT_TRUE(Same(Mapped(Log, pixels, m_Logs.type, outputPlace), m_Logs));
}

} // namespace cudaintensity::test
