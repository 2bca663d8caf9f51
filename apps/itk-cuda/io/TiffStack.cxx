#include "io/TiffStack.h"

#include "io/Geometry.h"

#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

namespace cudaintensity::io
{
namespace
{

/** tifffile gives the array's shape, the slowest axis first, and perhaps a letter for each. */
bool
InterpretShape(TiffStack & stack, TiffPages & file)
{
  const auto json = nlohmann::json::parse(file.description, nullptr, false);
  const auto isLength = [](const nlohmann::json & length) {
    return length.is_number_unsigned() && length > 0 && length < 1 << 30;
  };
  if (!json.contains("shape") || !json["shape"].is_array() ||
      !std::all_of(json["shape"].begin(), json["shape"].end(), isLength))
  {
    return false;
  }
  std::vector<std::size_t> shape = json["shape"];
  std::string              letters = json.contains("axes") && json["axes"].is_string() ? json["axes"] : "";
  letters.resize(shape.size(), 'Q');

  // The last axes make a page. If they do not, another program has changed the pixels and kept the description.
  const std::size_t samples = std::size_t{ file.planes } * file.header.components;
  const std::size_t pageValues = file.header.Count() * samples;
  std::size_t       values = 1;
  std::string       inPage;
  for (; !shape.empty() && values < pageValues; shape.pop_back())
  {
    values = values > pageValues / shape.back() ? pageValues + 1 : values * shape.back();
    inPage += shape.back() > 1 ? letters[shape.size() - 1] : 'Q';
  }
  if (values != pageValues)
  {
    return false;
  }
  const bool channelsInPage = inPage.find('C') != std::string::npos;

  // An axis with no meaning of its own is the slices, or if those are taken the frames.
  Axes axes{ "", { { 'Z', 1 }, { 'C', 1 }, { 'T', 1 } } };
  for (std::size_t axis = shape.size(); axis-- > 0;)
  {
    const bool sliced = axes.sizes['Z'] > 1 || letters.find('Z') != std::string::npos;
    const char letter = letters[axis] == 'S'                  ? 'C'
                        : axes.sizes.count(letters[axis]) > 0 ? letters[axis]
                        : sliced                              ? 'T'
                                                              : 'Z';
    if (shape[axis] > 1)
    {
      axes.order += letter;
      axes.sizes[letter] = std::min<std::size_t>(shape[axis], 1 << 21);
    }
  }
  if (axes.order.size() > 3 || std::set(axes.order.begin(), axes.order.end()).size() < axes.order.size() ||
      (channelsInPage && samples == 1) || (samples > 1 && inPage.find_first_of("ZT") != std::string::npos))
  {
    throw Unsupported("a TIFF of the shape " + json["shape"].dump() + " with the axes " + letters,
                      "tifffile, to the axes TZCYX and photometric='minisblack'");
  }
  const std::size_t pages = file.pages.size();
  if (axes.Planes() > pages && (file.HasRoomFor(axes.Planes()) || json.contains("truncated")))
  {
    file.ExtendTo(axes.Planes());
  }
  else if (axes.Planes() != pages && (axes.sizes['C'] == 1 || pages == 1)) // Pages were appended, or taken out.
  {
    if (axes.Planes() > pages)
    {
      stack.header.notes.push_back("its description claims " + std::to_string(axes.Planes()) + " pages, and it has " +
                                   std::to_string(pages));
    }
    return false;
  }
  stack.header.colour = channelsInPage ? Colour::None : stack.header.colour;
  stack.Arrange(axes, file.pages.size());
  return true;
}

} // namespace

std::size_t
Axes::Planes() const
{
  return sizes.at('Z') * sizes.at('C') * sizes.at('T');
}

std::size_t
Axes::Plane(std::size_t z, std::size_t c, std::size_t t) const
{
  return std::accumulate(order.rbegin(), order.rend(), std::size_t{}, [&](std::size_t slower, char axis) {
    return slower * sizes.at(axis) + (axis == 'Z' ? z : axis == 'C' ? c : t);
  });
}

void
TiffStack::Arrange(Axes axes, std::size_t pages)
{
  const std::size_t planes = axes.Planes();
  if (planes == 0 || pages % planes != 0)
  {
    throw Truncated("its description claims " + std::to_string(planes) + " pages, and it has " + std::to_string(pages));
  }
  const std::size_t slices = axes.sizes['Z'];
  const std::size_t each = planes / axes.sizes['C'];
  header.geometry.size[2] = slices;
  header.geometry.size[3] = axes.sizes['T'];
  header.geometry.size[each == 1 ? 2 : 3] *= pages / planes;
  channels.resize(axes.sizes['C']);
  for (std::size_t c = 0; c < channels.size(); ++c)
  {
    for (std::size_t i = 0; i < pages / channels.size(); ++i)
    {
      channels[c].push_back(i / each * planes + axes.Plane(i % slices, c, i % each / slices));
    }
  }
}

void
TiffStack::Calibrate(const std::string & unit)
{
  const bool tagged = place.resolution[0] > 0 && place.resolutionUnit != RESUNIT_NONE;
  place.unit = !unit.empty() ? UnitOf(unit) : !tagged ? "px" : place.resolutionUnit == RESUNIT_INCH ? "inch" : "cm";
  header.geometry.unit = place.unit;
  for (std::size_t axis = 0; axis < 2; ++axis)
  {
    header.geometry.spacing[axis] = place.resolution.at(axis) > 0 ? 1 / place.resolution.at(axis) : 1;
  }
  header.geometry.spacing[2] = unit.empty() ? ConvertLength(1, "mm", place.unit) : 1;
}

void
TiffStack::CalibrateByTags()
{
  if (place.resolutionUnit == RESUNIT_NONE) // Then they are only an aspect ratio.
  {
    place.resolution = {};
  }
  Calibrate({});
}

TiffStack
Interpret(TiffPages & file)
{
  TiffStack  stack{ file.header, file.place };
  Geometry & geometry = stack.header.geometry;
  geometry = WithDimension(geometry, 4);
  stack.header.stated = { false, false, false };
  if (!InterpretImageJ(stack, file) && !InterpretOme(stack, file))
  {
    if (!InterpretShape(stack, file))
    {
      stack.Arrange({ "", { { 'Z', 1 }, { 'C', 1 }, { 'T', 1 } } }, file.pages.size());
    }
    stack.CalibrateByTags();
  }
  geometry = Checked(WithDimension(geometry, std::max<std::size_t>(UsedDimension(geometry), stack.volume ? 3 : 2)));
  stack.header.original = stack.place;
  return stack;
}

double
Seconds(const std::string & unit)
{
  static const std::map<std::string, double> lengths{ { "d", 86400 },   { "h", 3600 },  { "hr", 3600 },
                                                      { "hour", 3600 }, { "min", 60 },  { "ms", 1e-3 },
                                                      { "msec", 1e-3 }, { "µs", 1e-6 }, { "us", 1e-6 },
                                                      { "usec", 1e-6 }, { "ns", 1e-9 }, { "ps", 1e-12 } };
  return lengths.count(unit) > 0 ? lengths.at(unit) : 1;
}

} // namespace cudaintensity::io
