// ImageJ's description of a stack: lines of `key=value`.

#include "io/Geometry.h"
#include "io/TiffStack.h"

#include <sstream>

namespace cudaintensity::io
{

bool
InterpretImageJ(TiffStack & stack, TiffPages & file)
{
  if (file.description.rfind("ImageJ=", 0) != 0 && file.description.rfind("SCIFIO=", 0) != 0)
  {
    return false;
  }
  Fields             fields;
  std::istringstream lines(file.description);
  for (std::string line; std::getline(lines, line);)
  {
    fields[line.substr(0, line.find('='))] = Trimmed(line.substr(line.find('=') + 1));
  }
  // A composite may store its channels as each page's samples, and still count them as images.
  const std::size_t samples = std::size_t{ file.planes } * file.header.components;
  const std::size_t planes =
    std::max(fields.Whole("images", 0), samples * fields.Whole("slices", 1) * fields.Whole("frames", 1));
  const std::size_t merged = fields.Whole("channels", 1) == samples && planes > file.pages.size() ? samples : 1;
  stack.header.colour = merged > 1 ? Colour::None : stack.header.colour;
  if (fields.Whole("images", 0) / merged > file.pages.size())
  {
    file.ExtendTo(fields.Whole("images", 0) / merged);
  }
  const std::string order = LowerCase(fields.Text("order"));
  Axes axes{ order == "zct"   ? "ZCT"
             : order == "ztc" ? "ZTC"
             : order == "ctz" ? "CTZ"
             : order == "tcz" ? "TCZ"
             : order == "tzc" ? "TZC"
                              : "CZT",
             { { 'C', fields.Whole("channels", 1) / merged }, { 'Z', 1 }, { 'T', fields.Whole("frames", 1) } } };
  axes.sizes['Z'] = fields.Whole("slices", file.pages.size() / std::max<std::size_t>(axes.Planes(), 1));
  stack.Arrange(axes, file.pages.size());

  Geometry & geometry = stack.header.geometry;
  stack.Calibrate(fields.Text("unit"));
  geometry.spacing[2] = std::abs(fields.Real("spacing", geometry.spacing[2]));
  geometry.spacing[3] = std::abs(fields.Real("finterval", 1)) * Seconds(fields.Text("tunit"));
  for (std::size_t axis = 0; axis < 3; ++axis) // The origin is given as the pixel at which a coordinate is 0.
  {
    const std::string name(1, "xyz"[axis]);
    geometry.spacing[axis] = ConvertLength(geometry.spacing[axis], UnitOf(fields.Text(name + "unit")), geometry.unit);
    geometry.origin[axis] = 0 - fields.Real(name + "origin", 0) * geometry.spacing[axis];
  }
  stack.header.stated = { UnitOf(fields.Text("unit")) != "px", fields.count("xorigin") > 0, false };
  stack.volume = fields.count("spacing") > 0;

  // Calibration function 0 is a straight line. ImageJ stores int16 with one.
  if (fields.Text("cf") == "0")
  {
    stack.intercept = fields.Real("c0", 0);
    stack.slope = fields.Real("c1", 1);
  }
  else if (fields.count("cf") > 0)
  {
    stack.header.notes.emplace_back("ImageJ's calibration curve is not applied: these are the stored values");
  }
  return true;
}

std::string
DescribeForImageJ(const Geometry & geometry)
{
  const Geometry     grid = WithDimension(geometry, 4);
  const Fields       spellings{ { { "µm", "micron" }, { "Å", "\\u00C5" }, { "px", "pixel" } } };
  std::ostringstream text;
  text << "ImageJ=1.11a\nimages=" << grid.size[2] * grid.size[3] << "\nslices=" << grid.size[2]
       << "\nunit=" << spellings.Text(geometry.unit, geometry.unit) << '\n';
  if (geometry.size.size() > 2)
  {
    text << "spacing=" << ToString(grid.spacing[2]) << '\n';
  }
  if (grid.size[3] > 1)
  {
    text << "frames=" << grid.size[3] << "\nhyperstack=true\nfinterval=" << ToString(grid.spacing[3]) << '\n';
  }
  for (std::size_t axis = 0; axis < 3 && grid.origin != std::vector<double>(4); ++axis)
  {
    text << "xyz"[axis] << "origin=" << ToString(0 - grid.origin[axis] / grid.spacing[axis]) << '\n';
  }
  return text.str();
}

} // namespace cudaintensity::io
