#include "io/Geometry.h"

#include "Text.h"

#include <cmath>
#include <map>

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
  std::vector<std::string> lengths;
  for (const std::size_t length : WithDimension(geometry, UsedDimension(geometry)).size)
  {
    lengths.push_back(std::to_string(length));
  }
  return Join(lengths, " x ");
}

std::optional<double>
Millimetres(const std::string & unit)
{
  static const std::map<std::string, double> lengths{
    { "m", 1e3 }, { "cm", 10 }, { "mm", 1 }, { "µm", 1e-3 }, { "nm", 1e-6 }
  };
  const auto found = lengths.find(unit);
  return found == lengths.end() ? std::nullopt : std::optional(found->second);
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
