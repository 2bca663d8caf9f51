#include "PlanePanel.h"

#include "Palette.h"
#include "Ticks.h"
#include "recipes/Maps.h"

#include <cmath>

namespace cudaintensity::preview
{
namespace
{

constexpr double      TintOpacity = 0.35;
constexpr std::size_t OutlineDots = 2;

Number
ValueAt(const Slices::Plane & plane, PixelType type, std::size_t index)
{
  return Dispatch(
    type, [&](auto zero) -> Number { return reinterpret_cast<const decltype(zero) *>(plane.pixels.data())[index]; });
}

std::size_t
CountOf(const Slices::Plane & plane)
{
  return plane.rows.size() * plane.columns.size();
}

/** The values shown as black and white. They leave out 0.5% at each end, so that a hot pixel dims nothing. */
Extrema
WindowOf(const Slices & slices)
{
  std::vector<Number> values;
  Extrema             all;
  for (const Slices::Plane & plane : slices.planes)
  {
    const std::size_t stride = (CountOf(plane) >> 16) | 1;
    for (std::size_t i = 0; i < CountOf(plane); ++i)
    {
      if (const Number value = ValueAt(plane, slices.type, i); std::isfinite(value))
      {
        all.Merge({ value, value });
        if (i % stride == 0)
        {
          values.push_back(value);
        }
      }
    }
  }
  std::sort(values.begin(), values.end());
  const std::size_t tail = values.size() / 200;
  if (!values.empty() && values[tail] < values[values.size() - 1 - tail])
  {
    return { values[tail], values[values.size() - 1 - tail] };
  }
  return all;
}

Colour
GreyOf(Number value, const Extrema & window)
{
  if (std::isnan(value))
  {
    return Missing;
  }
  // A constant image is mid-grey. Infinities are black and white.
  const Number span = window.maximum - window.minimum;
  const Number level = span > 0 ? (value - window.minimum) / span : std::isinf(value) ? value : 0.5L;
  return 0x010101 * static_cast<Colour>(std::lround(255 * std::clamp<Number>(level, 0, 1)));
}

/** The plane's part of the output, from the same code that writes the output. */
std::vector<std::uint8_t>
LabelsOf(const Slices::Plane & plane, PixelType type, const Segmentation & segmentation)
{
  std::vector<std::uint8_t> labels(CountOf(plane));
  std::optional<Mask>       mask;
  if (!plane.mask.empty())
  {
    mask = { DenseView(plane.mask.data(), PixelType::UInt8, labels.size()) };
  }
  Pixels pixels(DenseView(plane.pixels.data(), type, labels.size()), mask, { Execution::Host });
  recipes::Segment(pixels, segmentation.thresholds, { segmentation.classes, segmentation.invert }, { labels.data() });
  return labels;
}

Colour
Tint(Colour under, Colour over)
{
  Colour mixed = 0;
  for (const int shift : { 0, 8, 16 })
  {
    const double level = (under >> shift & 0xff) * (1 - TintOpacity) + (over >> shift & 0xff) * TintOpacity;
    mixed |= static_cast<Colour>(std::lround(level)) << shift;
  }
  return mixed;
}

/** For each dot along a side, the nearest of `count` samples. Nothing is interpolated, so pixels look like pixels. */
std::vector<std::size_t>
NearestSamples(double length, std::size_t count)
{
  std::vector<std::size_t> samples(std::max(std::lround(length * DotsPerPoint), 2L));
  for (std::size_t dot = 0; dot < samples.size(); ++dot)
  {
    samples[dot] = (2 * dot + 1) * count / (2 * samples.size());
  }
  return samples;
}

} // namespace

PlanePanel::PlanePanel(const Slices & slices)
  : m_Slices(slices)
{
  const Extrema window = WindowOf(slices);
  for (const Slices::Plane & plane : slices.planes)
  {
    std::vector<Colour> & greys = m_Greys.emplace_back(CountOf(plane));
    for (std::size_t i = 0; i < greys.size(); ++i)
    {
      greys[i] = GreyOf(ValueAt(plane, slices.type, i), window);
      m_HasNan |= greys[i] == Missing;
    }
  }
}

void
PlanePanel::Draw(Canvas & canvas, const Box & box, std::size_t plane, const Segmentation & segmentation) const
{
  const Slices::Plane & source = m_Slices.planes[plane];
  const auto            labels = LabelsOf(source, m_Slices.type, segmentation);
  const auto            columns = NearestSamples(box.width, source.columns.size());
  const auto            rows = NearestSamples(box.height, source.rows.size());
  const auto sampleAt = [&](std::size_t x, std::size_t y) { return rows[y] * source.columns.size() + columns[x]; };
  const auto isOutline = [&](std::size_t x, std::size_t y) {
    const auto labelAt = [&](std::size_t u, std::size_t v) {
      return u < columns.size() && v < rows.size() ? labels[sampleAt(u, v)] : UINT8_MAX;
    };
    return labelAt(x, y) > std::min({ labelAt(x - OutlineDots, y),
                                      labelAt(x + OutlineDots, y),
                                      labelAt(x, y - OutlineDots),
                                      labelAt(x, y + OutlineDots) });
  };

  std::vector<Colour> dots;
  dots.reserve(rows.size() * columns.size());
  for (std::size_t y = 0; y < rows.size(); ++y)
  {
    for (std::size_t x = 0; x < columns.size(); ++x)
    {
      const Colour       grey = m_Greys[plane][sampleAt(x, y)];
      const std::uint8_t label = labels[sampleAt(x, y)];
      dots.push_back(label == 0 ? grey : isOutline(x, y) ? ColourOf(label) : Tint(grey, ColourOf(label)));
    }
  }
  canvas.Image({ box.left, box.top }, dots, columns.size());
}

void
DrawScaleBar(Canvas & canvas, Point start, double room, double scale, const std::string & unit)
{
  const Number length = RoundBelow(room / scale);
  const double end = start.x + static_cast<double>(length) * scale;
  canvas.Stroke({ start, { end, start.y } }, Ink, 2);
  canvas.Text({ end + 4, start.y + 2.9 }, Label(length, length) + " " + unit, {});
}

} // namespace cudaintensity::preview
