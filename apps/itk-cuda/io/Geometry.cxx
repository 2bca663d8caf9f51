#include "io/Geometry.h"

#include "io/Fields.h"

#include <cmath>
#include <numeric>
#include <set>

namespace cudaintensity::io
{
namespace
{

bool
Near(const std::vector<double> & first, const std::vector<double> & second, double scale, double slack)
{
  constexpr double rounding = 1e-5;
  return std::equal(first.begin(), first.end(), second.begin(), [&](double a, double b) {
    return std::abs(a - b * scale) <= slack + rounding * std::abs(a);
  });
}

} // namespace

std::size_t
Header::Count() const
{
  constexpr double mostBytes = 1e18;
  double           bytes = static_cast<double>(PixelBytes());
  std::size_t      count = 1;
  for (const std::size_t length : geometry.size)
  {
    bytes *= static_cast<double>(length);
    count *= length;
  }
  if (bytes == 0 || bytes > mostBytes)
  {
    throw Error("its header claims an impossible size, " + SizeText(geometry));
  }
  return count;
}

Geometry
DefaultGeometry(std::vector<std::size_t> size)
{
  Geometry geometry = WithDimension({}, size.size());
  geometry.size = std::move(size);
  return geometry;
}

Geometry
GridOf(const std::vector<double> & lengths)
{
  if (!std::all_of(lengths.begin(), lengths.end(), [](double n) { return n >= 1 && n < 1e18 && n == std::floor(n); }))
  {
    throw Error("its header claims an impossible size, " + NumbersText(lengths, " x "));
  }
  return DefaultGeometry({ lengths.begin(), lengths.end() });
}

Header
PictureHeader(double width, double height, PixelType type, unsigned int components, std::array<double, 2> spacing)
{
  const Colour colour = components == 2                      ? Colour::Grey
                        : components == 3 || components == 4 ? Colour::Rgb
                                                             : Colour::None;
  const bool   spaced = spacing[0] > 0 && spacing[1] > 0 && spacing != std::array{ 1.0, 1.0 };
  Header       header{ GridOf({ width, height }), type, components, colour, { spaced, false, false } };
  header.geometry.spacing = { spaced ? spacing[0] : 1, spaced ? spacing[1] : 1 };
  header.geometry.unit = spaced ? "mm" : "px";
  return header;
}

void
SetStep(Geometry & geometry, std::size_t axis, const std::vector<double> & step)
{
  const std::size_t dimension = geometry.size.size();
  const double      length = std::sqrt(std::inner_product(step.begin(), step.end(), step.begin(), 0.0));
  for (std::size_t row = 0; row < dimension && length != 0; ++row)
  {
    geometry.direction[row * dimension + axis] = row < step.size() ? step[row] / length : 0;
    geometry.spacing[axis] = length;
  }
}

std::vector<double>
StepOf(const Geometry & geometry, std::size_t axis)
{
  std::vector<double> step(geometry.size.size());
  for (std::size_t row = 0; row < step.size(); ++row)
  {
    step[row] = geometry.direction[row * step.size() + axis] * geometry.spacing[axis];
  }
  return step;
}

Geometry
Mirrored(Geometry geometry, bool x, bool y)
{
  const auto negate = [](double & value) { value = 0 - value; }; // Unlike -value, it never gives -0.
  for (std::size_t row = x ? 0 : 1; row < (y ? 2 : 1); ++row)
  {
    negate(geometry.origin[row]);
    std::for_each_n(&geometry.direction[row * geometry.size.size()], geometry.size.size(), negate);
  }
  return geometry;
}

Geometry
InUnit(Geometry geometry, const std::string & unit)
{
  const double scale = ConvertLength(1, geometry.unit, unit);
  for (std::size_t axis = 0; axis < std::min<std::size_t>(geometry.size.size(), 3); ++axis)
  {
    geometry.spacing[axis] *= scale;
    geometry.origin[axis] *= scale;
  }
  geometry.unit = unit;
  return geometry;
}

Geometry
Checked(Geometry geometry)
{
  if (UsedDimension(geometry) > 4)
  {
    throw Error("it is " + SizeText(geometry) + ", and images may have up to 4 dimensions");
  }
  geometry = WithDimension(geometry, std::clamp<std::size_t>(geometry.size.size(), 2, 4));
  for (std::size_t axis = 0; axis < geometry.size.size(); ++axis)
  {
    if (geometry.spacing[axis] < 0) // It flips the axis.
    {
      SetStep(geometry, axis, StepOf(geometry, axis));
    }
    geometry.spacing[axis] = geometry.spacing[axis] == 0 ? 1 : geometry.spacing[axis];
  }
  for (const std::vector<double> & values : { geometry.spacing, geometry.origin, geometry.direction })
  {
    if (!std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); }))
    {
      throw Error("its header gives a spacing, origin or direction that is not finite: " + NumbersText(values));
    }
  }
  // Lengths that are not a microscope's are in ITK's millimetres.
  return Millimetres(geometry.unit) > 1 ? InUnit(geometry, "mm") : geometry;
}

void
CheckLengths(const Geometry & geometry, std::size_t longest)
{
  if (*std::max_element(geometry.size.begin(), geometry.size.end()) > longest)
  {
    throw Error("the format holds up to " + std::to_string(longest) + " pixels on an axis, and the image is " +
                SizeText(geometry) + ": write .nrrd or .tif");
  }
}

Geometry
WithDimension(const Geometry & geometry, std::size_t dimension)
{
  Geometry result = geometry;
  result.size.resize(dimension, 1);
  result.spacing.resize(dimension, 1);
  result.origin.resize(dimension, 0);
  result.direction.clear();
  const std::size_t old = geometry.size.size();
  for (std::size_t row = 0; row < dimension; ++row)
  {
    for (std::size_t column = 0; column < dimension; ++column)
    {
      const double identity = row == column ? 1 : 0;
      result.direction.push_back(row < old && column < old ? geometry.direction[row * old + column] : identity);
    }
  }
  return result;
}

std::size_t
UsedDimension(const Geometry & geometry)
{
  std::size_t dimension = geometry.size.size();
  while (dimension > 2 && geometry.size[dimension - 1] == 1)
  {
    --dimension;
  }
  return std::max<std::size_t>(dimension, 2);
}

std::string
SizeText(const Geometry & geometry)
{
  return NumbersText(WithDimension(geometry, UsedDimension(geometry)).size, " x ");
}

std::string
UnitOf(const std::string & name)
{
  static const std::map<std::string, std::set<std::string>> spellings{
    { "m", { "meter", "meters", "metre", "metres" } },
    { "inch", { "in", "inches" } },
    { "cm", { "centimeter", "centimeters", "centimetre", "centimetres" } },
    { "mm", { "millimeter", "millimeters", "millimetre", "millimetres" } },
    { "µm",
      { "um",
        "μm",
        "\xb5m",
        "\\u00b5m",
        "micron",
        "microns",
        "micrometer",
        "micrometers",
        "micrometre",
        "micrometres" } },
    { "nm", { "nanometer", "nanometers", "nanometre", "nanometres" } },
    { "Å", { "a", "\xc5", "\\u00c5", "angstrom", "angstroms" } },
    { "px", { "", "pixel", "pixels" } }
  };
  for (const auto & [symbol, others] : spellings)
  {
    if (LowerCase(name) == symbol || others.count(LowerCase(name)) > 0)
    {
      return symbol;
    }
  }
  return Printable(name);
}

std::optional<double>
Millimetres(const std::string & unit)
{
  static const std::map<std::string, double> lengths{ { "m", 1e3 },   { "inch", 25.4 }, { "cm", 10 },  { "mm", 1 },
                                                      { "µm", 1e-3 }, { "nm", 1e-6 },   { "Å", 1e-7 }, { "pm", 1e-9 } };
  const auto                                 found = lengths.find(unit);
  return found == lengths.end() ? std::nullopt : std::optional(found->second);
}

double
ConvertLength(double length, const std::string & from, const std::string & unit)
{
  return Millimetres(from) && Millimetres(unit) ? length * (*Millimetres(from) / *Millimetres(unit)) : length;
}

std::string
Differences(const Geometry & first, const Geometry & second, Parts parts)
{
  const std::size_t dimension = std::min(first.size.size(), second.size.size());
  Geometry          a = WithDimension(first, dimension);
  Geometry          b = WithDimension(second, dimension);

  // Most formats have no unit, so equal numbers agree as well as equal lengths do.
  const double scale =
    Near(a.spacing, b.spacing, 1, 0) ? 1 : Millimetres(b.unit).value_or(1) / Millimetres(a.unit).value_or(1);
  for (std::size_t axis = 0; axis < dimension; ++axis)
  {
    if (axis >= 3) // Time has no unit of length.
    {
      b.spacing[axis] /= scale;
      b.origin[axis] /= scale;
    }
    if (axis >= UsedDimension(a)) // One slice has no spacing to compare.
    {
      b.spacing[axis] = a.spacing[axis] / scale;
    }
  }

  std::vector<std::string> names;
  if (parts.spacing && !Near(a.spacing, b.spacing, scale, 0))
  {
    names.emplace_back("spacing");
  }
  if (parts.origin && !Near(a.origin, b.origin, scale, a.spacing[0] / 1000))
  {
    names.emplace_back("origin");
  }
  if (parts.direction && !Near(a.direction, b.direction, 1, 1e-4))
  {
    names.emplace_back("direction");
  }
  return Join(names, " and ");
}

} // namespace cudaintensity::io
