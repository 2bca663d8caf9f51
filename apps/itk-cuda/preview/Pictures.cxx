#include "Files.h"
#include "Modules.h"
#include "HistogramPanel.h"
#include "PlanePanel.h"

#include <cmath>
#include <map>
#include <numeric>

namespace cudaintensity::preview
{
namespace
{

constexpr double Margin = 10;
constexpr double Gap = 5;
/** Right of a histogram, for half of its last label. */
constexpr double RightOfAxes = 20;
/** Where the panels start, below the title and the line that describes the image. */
constexpr double Top = 52;

/** Of the image's own axes, which need not be the physical x, y and z. */
constexpr const char * AxisNames = "ijk";

Format
FormatOf(const std::string & name)
{
  const std::map<std::string, Format> formats{ { ".png", Format::Png },
                                               { ".pdf", Format::Pdf },
                                               { ".svg", Format::Svg } };
  const auto                          found = formats.find(ExtensionOf(name));
  if (found == formats.end())
  {
    throw InvalidArgument("a picture's name must end in .png, .pdf or .svg");
  }
  return found->second;
}

auto
LoadCairo()
{
  return reinterpret_cast<decltype(&CudaIntensityMakeCanvas)>(
    LoadFunction("CudaIntensityCairo", "CudaIntensityMakeCanvas", "pictures need a build that finds cairo"));
}

/** Drops characters from the start, since the end of a path says the most, until the text fits. */
std::string
Fit(Canvas & canvas, const std::string & text, const TextStyle & style, double room)
{
  std::string fitted = text;
  for (std::size_t start = 1; start < text.size() && canvas.WidthOf(fitted, style) > room; ++start)
  {
    if ((text[start] & 0xc0) != 0x80)
    {
      fitted = "…" + text.substr(start);
    }
  }
  return fitted;
}

/** Writes a page with a heading, on which `draw` draws the rest. */
void
WritePage(const Picture & picture, Point size, const std::string & subtitle, const std::function<void(Canvas &)> & draw)
{
  std::unique_ptr<Canvas> canvas;
  LoadCairo()(FormatOf(picture.name), size, canvas);
  const TextStyle heading{ Anchor::Start, 11 };
  canvas->Text({ Margin, 18 }, Fit(*canvas, picture.title, heading, size.x - 2 * Margin), heading);
  canvas->Text({ Margin, 30 }, subtitle, {});
  draw(*canvas);

  const std::string bytes = canvas->Finish();
  std::ofstream     file(picture.path, std::ios::binary);
  file << bytes;
  file.close();
  CheckWritten(file);
}

/** Such as "128 × 128 × 62 int16". */
std::string
Describe(const Slices & slices)
{
  std::string text;
  for (const std::size_t size : slices.geometry.size)
  {
    text += (text.empty() ? "" : " × ") + std::to_string(size);
  }
  const bool series = slices.geometry.size.size() > 3 && slices.geometry.size[3] > 1;
  return text + " " + NameOf(slices.type) + (series ? ", first volume" : "");
}

/** Such as "k = 31". A 2-D image's one plane needs no name. */
std::string
NameOfPlane(const Slices & slices, const Slices::Plane & plane)
{
  return slices.planes.size() > 1 ? AxisNames[plane.normal] + (" = " + std::to_string(plane.index)) : "";
}

/** A threshold's line, labelled to a fraction of a bin. Between integers, the line runs where it cuts no bar. */
Tick
MarkOf(Number threshold, PixelType type, const Edges & edges)
{
  const Number span = Number{ edges.values.back() } - edges.values.front();
  const bool   exact = IsInteger(type) && threshold == std::floor(threshold);
  const Number resolution = exact ? 1 : (span > 0 ? span : threshold != 0 ? std::abs(threshold) : 1) / 2000;
  return { IsInteger(type) ? std::floor(threshold) + 0.5L : threshold, Label(threshold, resolution) };
}

/** Such as "> 46". */
std::string
RuleOf(const Segmentation & segmentation, PixelType type, const Edges & edges)
{
  if (segmentation.thresholds.empty())
  {
    return "no threshold";
  }
  if (segmentation.classes)
  {
    return std::to_string(segmentation.thresholds.size() + 1) + " classes";
  }
  return (segmentation.invert ? "≤ " : "> ") + MarkOf(segmentation.thresholds[0], type, edges).label;
}

/** The line under the planes: the scale bar and, where it is needed, the key to NaN. */
void
DrawKey(Canvas & canvas, double y, double scale, const Slices & slices, const PlanePanel & planes)
{
  constexpr double longestBar = 50;
  DrawScaleBar(canvas, { Margin, y }, longestBar, scale, slices.geometry.unit);
  if (planes.HasNan())
  {
    const double x = Margin + 2 * longestBar + 10;
    canvas.Stroke({ { x, y }, { x + 7, y } }, Missing, 7);
    canvas.Text({ x + 10, y + 2.9 }, "NaN", {});
  }
}

/** The counts of one component of a joint histogram. */
Counts
MarginalOf(const Histogram & histogram, std::size_t component)
{
  std::size_t stride = 1;
  for (std::size_t c = 0; c < component; ++c)
  {
    stride *= histogram.edges[c].Bins();
  }
  Counts counts(histogram.edges[component].Bins());
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin)
  {
    counts[bin / stride % counts.size()] += histogram.counts[bin];
  }
  return counts;
}

} // namespace

void
CheckPicture(const std::string & name)
{
  FormatOf(name);
  LoadCairo();
}

void
DrawPreview(const Picture &      picture,
            const Slices &       slices,
            const Histogram &    histogram,
            const Segmentation & segmentation)
{
  constexpr double widthOfPlanes = 370;
  constexpr double leastCell = 40;
  constexpr double widthOfAxes = 170;

  // One scale for all planes, so that one bar serves them all.
  Point extent;
  for (const Slices::Plane & plane : slices.planes)
  {
    extent = { extent.x + plane.extent[0], std::max(extent.y, plane.extent[1]) };
  }
  const double scale = std::min(widthOfPlanes / extent.x, 170 / extent.y);
  const double height = std::max(extent.y * scale, 110.0);

  std::vector<Box> boxes;
  double           left = Margin;
  for (const Slices::Plane & plane : slices.planes)
  {
    boxes.push_back({ left, Top, plane.extent[0] * scale, plane.extent[1] * scale });
    left += std::max(boxes.back().width, leastCell) + Gap;
  }
  const Box axes{ std::max(left, 150.0) + Gap + LeftOfAxes, Top, widthOfAxes, height };

  HistogramPanel bars{ histogram.edges.at(0), histogram.counts };
  bars.zoom = true;
  for (const Number threshold : segmentation.thresholds)
  {
    bars.marks.push_back(MarkOf(threshold, slices.type, bars.edges));
    bars.colours.push_back(ColourOf(bars.colours.size()));
  }
  if (segmentation.invert)
  {
    std::reverse(bars.colours.begin(), bars.colours.end());
  }

  const bool        binary = !segmentation.classes && !segmentation.thresholds.empty();
  const std::string subtitle =
    Describe(slices) + "; " + segmentation.method + (binary ? ": foreground " : ": ") +
    RuleOf(segmentation, slices.type, bars.edges) +
    (segmentation.outliers == 0 ? "" : "; outliers: " + std::to_string(segmentation.outliers)) +
    (segmentation.objects ? "; objects: " + std::to_string(*segmentation.objects) : "");
  WritePage(picture, { axes.Right() + RightOfAxes, axes.Bottom() + BelowAxes + Gap }, subtitle, [&](Canvas & canvas) {
    const PlanePanel planes(slices, WindowOf(slices));
    for (std::size_t i = 0; i < boxes.size(); ++i)
    {
      planes.Draw(canvas, boxes[i], i, segmentation);
      canvas.Text({ boxes[i].left, Top - 4 }, NameOfPlane(slices, slices.planes[i]), {});
    }
    DrawKey(canvas, Top + extent.y * scale + 9, scale, slices, planes);
    Draw(canvas, axes, bars);
  });
}

void
DrawComparison(const Picture &                   picture,
               const Slices &                    slices,
               const Histogram &                 histogram,
               const std::vector<Segmentation> & segmentations)
{
  constexpr std::size_t columns = 6;
  constexpr double      cell = 92;
  constexpr double      caption = 26;
  constexpr double      width = 2 * Margin + columns * (cell + Gap) - Gap;

  const Slices::Plane & plane = slices.planes.front();
  const double          scale = std::min(cell / plane.extent[0], 1.5 * cell / plane.extent[1]);
  const double          pitch = plane.extent[1] * scale + caption;
  const double          start = Top - 14;
  const double          end = start + std::ceil(static_cast<double>(segmentations.size()) / columns) * pitch;
  const Box             axes{ Margin + LeftOfAxes, end + 42, width - Margin - LeftOfAxes - RightOfAxes, 100 };

  const std::string name = NameOfPlane(slices, plane);
  const std::string subtitle = Describe(slices) + (name.empty() ? "" : "; slice " + name);
  WritePage(picture, { width, axes.Bottom() + BelowAxes + Gap }, subtitle, [&](Canvas & canvas) {
    const PlanePanel planes(slices, WindowOf(slices));
    HistogramPanel   bars{ histogram.edges.at(0), histogram.counts };
    bars.zoom = true;
    for (std::size_t i = 0; i < segmentations.size(); ++i)
    {
      const Segmentation & segmentation = segmentations[i];
      const std::string    letter(1, static_cast<char>('a' + i % 26));
      const std::size_t    row = i / columns;
      const Box            box{ Margin + static_cast<double>(i % columns) * (cell + Gap),
                                start + static_cast<double>(row) * pitch + caption,
                                plane.extent[0] * scale,
                                plane.extent[1] * scale };
      canvas.Text({ box.left, box.top - 13 }, "(" + letter + ") " + segmentation.method, {});
      canvas.Text({ box.left, box.top - 3.5 }, RuleOf(segmentation, slices.type, bars.edges), {});
      planes.Draw(canvas, box, 0, segmentation);
      for (const Number threshold : segmentation.thresholds)
      {
        bars.marks.push_back({ MarkOf(threshold, slices.type, bars.edges).value, letter });
      }
    }
    DrawKey(canvas, end + 9, scale, slices, planes);
    Draw(canvas, axes, bars);
  });
}

void
DrawCorrection(const Picture & picture, const Slices & before, const Slices & after, const Slices & field)
{
  constexpr double cell = 150;
  constexpr double caption = 14;

  Point extent;
  for (const Slices::Plane & plane : before.planes)
  {
    extent = { std::max(extent.x, plane.extent[0]), std::max(extent.y, plane.extent[1]) };
  }
  const double scale = std::min(cell / extent.x, 1.3 * cell / extent.y);
  double       bottom = Top - caption;
  for (const Slices::Plane & plane : before.planes)
  {
    bottom += plane.extent[1] * scale + caption;
  }

  // The field's colours are symmetric about 1, and span 1% at least, so that rounding shows no pattern.
  const Extrema fieldWindow = WindowOf(field);
  const Number  reach = std::max({ 1 - fieldWindow.minimum, fieldWindow.maximum - 1, 0.01L });
  Extrema       window = WindowOf(before);
  window.Merge(WindowOf(after));

  const Point size{ 2 * Margin + 3 * cell + 2 * Gap, bottom + 2 * caption };
  WritePage(picture, size, Describe(before) + "; N4 bias correction", [&](Canvas & canvas) {
    const std::array panels{ std::pair("before", PlanePanel(before, window)),
                             std::pair("after", PlanePanel(after, window)),
                             std::pair("field", PlanePanel(field, { 1 - reach, 1 + reach }, BlueToOrange)) };
    double           left = Margin;
    for (const auto & [name, panel] : panels)
    {
      double top = Top;
      for (std::size_t i = 0; i < before.planes.size(); ++i)
      {
        const Slices::Plane & plane = before.planes[i];
        const std::string     place = NameOfPlane(before, plane);
        panel.Draw(canvas, { left, top, plane.extent[0] * scale, plane.extent[1] * scale }, i);
        canvas.Text({ left, top - 4 }, name + (place.empty() ? "" : ", " + place), {});
        top += plane.extent[1] * scale + caption;
      }
      left += cell + Gap;
    }
    DrawKey(canvas, bottom + 9, scale, before, panels[0].second);
    DrawShadeBar(canvas, { size.x - Margin - cell, bottom + 5, cell, 7 }, { 1 - reach, 1 + reach }, BlueToOrange);
  });
}

void
DrawHistogram(const Picture & picture, const Histogram & histogram)
{
  const std::size_t components = histogram.edges.size();
  const Box         first{ Margin + LeftOfAxes, Top - 8, 420, components == 1 ? 190.0 : 100.0 };
  const double      pitch = first.height + BelowAxes + 2 * Gap;

  const std::uint64_t total = std::accumulate(histogram.counts.begin(), histogram.counts.end(), std::uint64_t{});
  std::string         bins;
  for (const Edges & edges : histogram.edges)
  {
    bins += (bins.empty() ? "" : " × ") + std::to_string(edges.Bins());
  }

  const Point size{ first.Right() + RightOfAxes, first.top + static_cast<double>(components) * pitch - Gap };
  WritePage(picture, size, "pixels: " + std::to_string(total) + "; bins: " + bins, [&](Canvas & canvas) {
    Box axes = first;
    for (std::size_t c = 0; c < components; ++c, axes.top += pitch)
    {
      const Counts   counts = MarginalOf(histogram, c);
      HistogramPanel bars{ histogram.edges[c], counts };
      bars.quantity = components == 1 ? bars.quantity : "component " + std::to_string(c);
      Draw(canvas, axes, bars);
    }
  });
}

} // namespace cudaintensity::preview
