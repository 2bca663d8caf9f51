#include "HistogramPanel.h"

#include <cmath>
#include <numeric>

namespace cudaintensity::preview
{
namespace
{

constexpr double Hairline = 0.6;
constexpr double TickLength = 3;
constexpr double LabelGap = 5;
/** Narrower bars would not print. */
constexpr double LeastBarWidth = 0.4;

/** What is drawn: bins, or groups of them. */
struct Bars
{
  std::vector<Number> edges;
  Counts              counts;
  std::size_t         binsInEach = 1;
  /** Pixels in the bins that are not shown. */
  std::uint64_t hidden = 0;
};

/** Maps values to positions on the page. */
struct Scale
{
  Number lower;
  Number upper;
  double from;
  double to;
  bool   logarithmic = false;

  double
  operator()(Number value) const
  {
    value = std::clamp(value, lower, upper);
    const Number fraction =
      logarithmic ? std::log(value / lower) / std::log(upper / lower) : (value - lower) / (upper - lower);
    return from + static_cast<double>(fraction) * (to - from);
  }
};

Number
EdgeOf(const Edges & edges, std::size_t bin)
{
  return edges.firstInteger ? (*edges.firstInteger + bin - 0.5L) * edges.unit : edges.values[bin];
}

std::uint64_t
Sum(const Counts & counts, std::size_t first, std::size_t end)
{
  return std::accumulate(counts.data() + first, counts.data() + end, std::uint64_t{});
}

/** All bins, unless a quarter of them hold every mark and all but 0.1% of the pixels at each end. */
std::pair<std::size_t, std::size_t>
ShownBins(const HistogramPanel & panel)
{
  const std::size_t   bins = panel.counts.size();
  const std::uint64_t tail = Sum(panel.counts, 0, bins) / 1000;
  Extrema             marks;
  for (const Tick & mark : panel.marks)
  {
    marks.Merge({ mark.value, mark.value });
  }
  std::size_t first = 0;
  std::size_t end = bins;
  for (std::uint64_t left = tail;
       first + 1 < end && panel.counts[first] <= left && EdgeOf(panel.edges, first + 1) < marks.minimum;)
  {
    left -= panel.counts[first++];
  }
  for (std::uint64_t left = tail;
       first + 1 < end && panel.counts[end - 1] <= left && EdgeOf(panel.edges, end - 1) > marks.maximum;)
  {
    left -= panel.counts[--end];
  }
  if (!panel.zoom || end - first > bins / 4)
  {
    return { 0, bins };
  }
  const std::size_t margin = (end - first) / 4 + 2;
  return { first - std::min(first, margin), std::min(end + margin, bins) };
}

Bars
BarsOf(const HistogramPanel & panel, double width)
{
  const auto [first, end] = ShownBins(panel);
  Bars bars;
  bars.binsInEach = static_cast<std::size_t>(std::ceil(static_cast<double>(end - first) * LeastBarWidth / width));
  bars.hidden = Sum(panel.counts, 0, first) + Sum(panel.counts, end, panel.counts.size());
  for (std::size_t bin = first; bin < end; bin += bars.binsInEach)
  {
    bars.edges.push_back(EdgeOf(panel.edges, bin));
    bars.counts.push_back(Sum(panel.counts, bin, std::min(bin + bars.binsInEach, end)));
  }
  bars.edges.push_back(EdgeOf(panel.edges, end));

  // A constant image has one bin, or bins of no width. Its bar stands alone, and ends at a threshold at its value.
  if (const Number span = bars.edges.back() - bars.edges.front(); span == 0 || panel.counts.size() == 1)
  {
    const Number upper = bars.edges.back();
    const Number bar = span > 0 ? span : upper == 0 ? 0.01L : std::abs(upper) / 100;
    const Number room = span == 0 ? 30 * bar : panel.zoom ? 5 * bar : 0;
    return { { upper - bar - room, upper - bar, upper, upper + room },
             { 0, Sum(panel.counts, 0, panel.counts.size()), 0 } };
  }
  return bars;
}

/** Whether the peak is so far above a typical bar that a linear scale would flatten the rest. */
bool
NeedsLogarithm(Counts counts)
{
  counts.erase(std::remove(counts.begin(), counts.end(), 0), counts.end());
  std::sort(counts.begin(), counts.end());
  return !counts.empty() && counts.back() / 25 > counts[(counts.size() - 1) / 2];
}

double
WidestLabel(Canvas & canvas, const std::vector<Tick> & ticks)
{
  double widest = 0;
  for (const Tick & tick : ticks)
  {
    widest = std::max(widest, canvas.WidthOf(tick.label, {}));
  }
  return widest;
}

/** The closest round values whose labels stay well apart. */
std::vector<Tick>
ValueTicks(Canvas & canvas, const Scale & x, bool integers)
{
  const Number perPoint = (x.upper - x.lower) / (x.to - x.from);
  for (Number step = std::max<Number>(RoundBelow(50 * perPoint), integers);; step = RoundBelow(2.6L * step))
  {
    std::vector<Tick> ticks = LinearTicks(x.lower, x.upper, step);
    if (ticks.size() < 2 || step / perPoint > WidestLabel(canvas, ticks) + 2 * LabelGap)
    {
      return ticks;
    }
  }
}

/** One outline for each colour, because adjacent rectangles would show seams. */
void
DrawBars(Canvas & canvas, const Bars & bars, const Scale & x, const Scale & y, const HistogramPanel & panel)
{
  for (std::size_t part = 0; part < panel.colours.size(); ++part)
  {
    const double       left = part == 0 ? x(bars.edges.front()) : x(panel.marks[part - 1].value);
    const double       right = part + 1 == panel.colours.size() ? x.to : x(panel.marks[part].value);
    std::vector<Point> outline{ { left, y.from } };
    for (std::size_t bar = 0; bar < bars.counts.size(); ++bar)
    {
      if (x(bars.edges[bar + 1]) > left && x(bars.edges[bar]) < right)
      {
        outline.push_back({ std::max(x(bars.edges[bar]), left), y(bars.counts[bar]) });
        outline.push_back({ std::min(x(bars.edges[bar + 1]), right), y(bars.counts[bar]) });
      }
    }
    outline.push_back({ outline.back().x, y.from });
    canvas.Fill(outline, panel.colours[part]);
  }
}

/** The centres nearest to `wanted`, which must increase, that are `pitch` apart and within the box. */
std::vector<double>
Spread(const std::vector<double> & wanted, double pitch, const Box & box)
{
  struct Cluster
  {
    double centre;
    double count;
  };
  std::vector<Cluster> clusters;
  const auto           place = [&](double centre, double count) {
    const double half = std::min(count * pitch, box.width) / 2;
    return Cluster{ std::clamp(centre, box.left + half, std::max(box.Right() - half, box.left + half)), count };
  };
  for (const double position : wanted)
  {
    Cluster next = place(position, 1);
    while (!clusters.empty() && next.centre - clusters.back().centre < (next.count + clusters.back().count) * pitch / 2)
    {
      const auto [centre, count] = clusters.back();
      next = place((centre * count + next.centre * next.count) / (count + next.count), count + next.count);
      clusters.pop_back();
    }
    clusters.push_back(next);
  }
  std::vector<double> centres;
  for (const auto & [centre, count] : clusters)
  {
    for (int i = 0; i < count; ++i)
    {
      centres.push_back(centre + (i - (count - 1) / 2) * pitch);
    }
  }
  return centres;
}

/** Each line bends above the axes, towards a label that has moved aside for its neighbours. */
void
DrawMarks(Canvas & canvas, const Box & box, const Scale & x, std::vector<Tick> marks)
{
  std::stable_sort(marks.begin(), marks.end(), [](const Tick & a, const Tick & b) { return a.value < b.value; });
  std::vector<double> positions(marks.size());
  std::transform(marks.begin(), marks.end(), positions.begin(), [&x](const Tick & mark) { return x(mark.value); });
  const double pitch = WidestLabel(canvas, marks) + LabelGap;
  const bool   labelled = pitch * static_cast<double>(marks.size()) <= box.width;
  const auto   centres = labelled && marks.size() > 1 ? Spread(positions, pitch, box) : positions;
  for (std::size_t i = 0; i < marks.size(); ++i)
  {
    canvas.Stroke(
      { { positions[i], box.Bottom() }, { positions[i], box.top }, { centres[i], box.top - 6 } }, Ink, Hairline);
    if (labelled)
    {
      canvas.Text({ centres[i], box.top - 8.5 }, marks[i].label, { Anchor::Middle });
    }
  }
}

} // namespace

void
Draw(Canvas & canvas, const Box & box, const HistogramPanel & panel)
{
  const Bars bars = BarsOf(panel, box.width);
  const bool logarithmic = NeedsLogarithm(bars.counts);
  const auto countTicks = CountTicks(*std::max_element(bars.counts.begin(), bars.counts.end()), logarithmic);

  // The margin keeps the first bar, often the tallest, off the axis. A logarithmic axis starts below one pixel.
  const Number margin = (bars.edges.back() - bars.edges.front()) / 50;
  const Scale  x{ bars.edges.front() - margin, bars.edges.back() + margin, box.left, box.Right() };
  const Scale  y{ logarithmic ? 0.5L : 0, countTicks.back().value, box.Bottom(), box.top, logarithmic };

  for (const Tick & tick : countTicks)
  {
    const double level = y(tick.value);
    canvas.Stroke({ { box.left, level }, { box.Right(), level } }, 0xe6e6e6, Hairline);
    canvas.Stroke({ { box.left - TickLength, level }, { box.left, level } }, Ink, Hairline);
    canvas.Text({ box.left - LabelGap, level + 2.9 }, tick.label, { Anchor::End });
  }
  for (const Tick & tick : ValueTicks(canvas, x, panel.edges.firstInteger && panel.edges.unit >= 1))
  {
    canvas.Stroke({ { x(tick.value), box.Bottom() }, { x(tick.value), box.Bottom() + TickLength } }, Ink, Hairline);
    canvas.Text({ x(tick.value), box.Bottom() + 12 }, tick.label, { Anchor::Middle });
  }
  DrawBars(canvas, bars, x, y, panel);
  canvas.Stroke({ { box.left, box.top }, { box.left, box.Bottom() }, { box.Right(), box.Bottom() } }, Ink, Hairline);
  DrawMarks(canvas, box, x, panel.marks);

  const std::string hidden =
    " (" + std::to_string(bars.hidden) + (bars.hidden == 1 ? " pixel" : " pixels") + " off the axis)";
  canvas.Text({ box.left + box.width / 2, box.Bottom() + BelowAxes - 4 },
              panel.quantity + (bars.hidden > 0 ? hidden : ""),
              { Anchor::Middle });
  canvas.Text({ box.left - LeftOfAxes + 10, box.top + box.height / 2 },
              bars.binsInEach > 1 ? "pixels per " + std::to_string(bars.binsInEach) + " bins" : "pixels per bin",
              { Anchor::Middle, TextStyle{}.size, true });
}

} // namespace cudaintensity::preview
