#include "PlanePanel.h"

#include "Palette.h"
#include "Ticks.h"
#include "recipes/Maps.h"

#include <cmath>

namespace cudaintensity::preview
{
namespace
{

constexpr double TintOpacity = 0.35;
/** Objects are told apart by their colours alone, so those are stronger. */
constexpr double      ObjectOpacity = 0.6;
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

Colour
ShadeOf(Number value, const Extrema & window, Shade shade)
{
  if (std::isnan(value))
  {
    return Missing;
  }
  // A constant image is mid-grey. Infinities are black and white.
  const Number span = window.maximum - window.minimum;
  const Number level = span > 0 ? (value - window.minimum) / span : std::isinf(value) ? value : 0.5L;
  return shade(static_cast<double>(std::clamp<Number>(level, 0, 1)));
}

/** The plane's part of the output, from the same code that writes the output. */
std::vector<std::uint32_t>
LabelsOf(const Slices & slices, std::size_t number, const Segmentation & segmentation)
{
  const Slices::Plane &      plane = slices.planes[number];
  std::vector<std::uint32_t> labels(CountOf(plane));
  if (const Slices * result = segmentation.result)
  {
    for (std::size_t i = 0; i < labels.size(); ++i)
    {
      const auto label = static_cast<std::uint32_t>(ValueAt(result->planes[number], result->type, i));
      labels[i] = segmentation.objects || segmentation.classes ? label : label != 0;
    }
    return labels;
  }
  std::optional<Mask> mask;
  if (!plane.mask.empty())
  {
    mask = { DenseView(plane.mask.data(), PixelType::UInt8, labels.size()) };
  }
  Pixels pixels(DenseView(plane.pixels.data(), slices.type, labels.size()), mask, { Execution::Host });
  recipes::Segment(pixels,
                   segmentation.thresholds,
                   { segmentation.classes, segmentation.invert },
                   { labels.data(), PixelType::UInt32 });
  return labels;
}

Colour
Tint(Colour under, Colour over, double opacity)
{
  Colour mixed = 0;
  for (const int shift : { 0, 8, 16 })
  {
    const double level = (under >> shift & 0xff) * (1 - opacity) + (over >> shift & 0xff) * opacity;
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
Grey(double level)
{
  return Tint(0, Paper, level);
}

Colour
BlueToOrange(double level)
{
  return Tint(0xf7f7f7, level < 0.5 ? 0x0072b2 : 0xd55e00, std::abs(2 * level - 1));
}

PlanePanel::PlanePanel(const Slices & slices, const Extrema & window, Shade shade)
  : m_Slices(slices)
{
  for (const Slices::Plane & plane : slices.planes)
  {
    std::vector<Colour> & shades = m_Shades.emplace_back(CountOf(plane));
    for (std::size_t i = 0; i < shades.size(); ++i)
    {
      shades[i] = ShadeOf(ValueAt(plane, slices.type, i), window, shade);
      m_HasNan |= shades[i] == Missing;
    }
  }
}

void
PlanePanel::Draw(Canvas & canvas, const Box & box, std::size_t plane, const Segmentation & segmentation) const
{
  const Slices::Plane & source = m_Slices.planes[plane];
  const auto            labels = LabelsOf(m_Slices, plane, segmentation);
  const auto            columns = NearestSamples(box.width, source.columns.size());
  const auto            rows = NearestSamples(box.height, source.rows.size());
  const auto sampleAt = [&](std::size_t x, std::size_t y) { return rows[y] * source.columns.size() + columns[x]; };
  const auto isOutline = [&](std::size_t x, std::size_t y) {
    const auto labelAt = [&](std::size_t u, std::size_t v) {
      return u < columns.size() && v < rows.size() ? labels[sampleAt(u, v)] : UINT32_MAX;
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
      const Colour        shade = m_Shades[plane][sampleAt(x, y)];
      const std::uint32_t label = labels[sampleAt(x, y)];
      const Colour        colour = segmentation.objects ? ColourOfObject(label) : ColourOf(label);
      dots.push_back(label == 0        ? shade
                     : isOutline(x, y) ? colour
                                       : Tint(shade, colour, segmentation.objects ? ObjectOpacity : TintOpacity));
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

void
DrawShadeBar(Canvas & canvas, const Box & box, const Extrema & window, Shade shade)
{
  const auto          columns = static_cast<std::size_t>(box.width * DotsPerPoint);
  std::vector<Colour> dots(columns * static_cast<std::size_t>(box.height * DotsPerPoint));
  for (std::size_t i = 0; i < dots.size(); ++i)
  {
    dots[i] = shade(static_cast<double>(i % columns) / static_cast<double>(columns - 1));
  }
  canvas.Image({ box.left, box.top }, dots, columns);
  const Number span = window.maximum - window.minimum;
  for (const auto & [level, anchor] : { std::pair(0.0, Anchor::Start), { 0.5, Anchor::Middle }, { 1.0, Anchor::End } })
  {
    canvas.Text(
      { box.left + level * box.width, box.Bottom() + 9 }, Label(window.minimum + level * span, span / 20), { anchor });
  }
}

} // namespace cudaintensity::preview
