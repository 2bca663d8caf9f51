// OME's description of a stack, in XML.

#include "io/Geometry.h"
#include "io/TiffStack.h"

#include <expat.h>
#include <numeric>
#include <set>
#include <sstream>

namespace cudaintensity::io
{
namespace
{

/** The attributes of each element, by its name without a prefix. */
using Elements = std::map<std::string, std::vector<Fields>>;

Elements
ParseXml(const std::string & text)
{
  Elements                                                      elements;
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
  XML_SetUserData(parser.get(), &elements);
  XML_SetStartElementHandler(parser.get(), [](void * found, const char * name, const char ** attributes) {
    const std::string full = name;
    Fields &          fields = (*static_cast<Elements *>(found))[full.substr(full.find(':') + 1)].emplace_back();
    for (; *attributes != nullptr; attributes += 2)
    {
      fields[attributes[0]] = attributes[1];
    }
  });
  if (XML_Parse(parser.get(), text.data(), static_cast<int>(text.size()), XML_TRUE) != XML_STATUS_OK)
  {
    throw Truncated(std::string("in its OME description: ") + XML_ErrorString(XML_GetErrorCode(parser.get())));
  }
  return elements;
}

/** TiffData elements may put planes in other pages than their order implies. */
void
Relocate(TiffStack & stack, const Axes & axes, const std::vector<Fields> & runs)
{
  std::vector<std::size_t> pageOf(axes.Planes());
  std::iota(pageOf.begin(), pageOf.end(), 0);
  for (const Fields & run : runs)
  {
    const std::size_t plane = axes.Plane(run.Whole("FirstZ", 0), run.Whole("FirstC", 0), run.Whole("FirstT", 0));
    const std::size_t page = run.Whole("IFD", 0);
    for (std::size_t i = 0; i < run.Whole("PlaneCount", 1) && std::max(plane, page) + i < pageOf.size(); ++i)
    {
      pageOf[plane + i] = page + i;
    }
  }
  for (std::vector<std::size_t> & pages : stack.channels)
  {
    std::transform(pages.begin(), pages.end(), pages.begin(), [&](std::size_t plane) { return pageOf[plane]; });
  }
}

/** A length and its unit as attributes, or nothing if the unit is not a known one. */
std::string
LengthAttributes(const std::string & name, double length, const std::string & unit)
{
  const Fields spellings{ { { "µm", "&#181;m" }, { "Å", "&#197;" }, { "inch", "in" } } }; // The tag holds only ASCII.
  return Millimetres(unit)
           ? " " + name + "=\"" + ToString(length) + "\" " + name + "Unit=\"" + spellings.Text(unit, unit) + '"'
           : "";
}

} // namespace

bool
InterpretOme(TiffStack & stack, const TiffPages & file)
{
  const bool        ome = file.description.find("openmicroscopy.org/Schemas/OME") != std::string::npos ||
                          file.description.find("<OME") != std::string::npos;
  Elements          elements = ome ? ParseXml(file.description) : Elements{};
  const std::size_t pages = file.pages.size();
  if (elements.count("BinaryOnly") > 0 && pages > 1)
  {
    throw Unsupported("an OME-TIFF whose pages are described in another file", "bfconvert");
  }
  if (elements.count("Pixels") == 0)
  {
    return false;
  }
  const Fields & pixels = elements["Pixels"][0];
  Axes axes{ pixels.Text("DimensionOrder", "XYCZT"),
             { { 'Z', pixels.Whole("SizeZ", 1) },
               { 'C', std::max<std::size_t>(pixels.Whole("SizeC", 1) / file.planes / file.header.components, 1) },
               { 'T', pixels.Whole("SizeT", 1) } } };
  if (!std::is_permutation(axes.order.begin(), axes.order.end(), "XYZCT", &"XYZCT"[5]) ||
      axes.order.rfind("XY", 0) != 0)
  {
    throw Truncated("its OME description orders the axes " + axes.order);
  }
  axes.order.erase(0, 2);

  std::set<std::string> files;
  for (const Fields & uuid : elements["UUID"])
  {
    files.insert(uuid.Text("FileName", ""));
  }
  // A file may be one plane of its data set, or one volume, or one of several images.
  const bool volume = pages == axes.sizes['Z'] && pages > 1 && files.size() == axes.Planes() / pages;
  if (files.size() > 1 && (volume || (pages == 1 && axes.sizes['C'] == 1)))
  {
    axes.sizes = { { 'Z', pages }, { 'C', 1 }, { 'T', 1 } };
  }
  const bool alone = files.size() <= 1 && elements["Pixels"].size() == 1;
  if (!alone && axes.Planes() != pages)
  {
    throw Error("it does not hold exactly one OME image: make a file that does, as with bfconvert");
  }
  stack.Arrange(axes, pages);
  if (alone && axes.Planes() == pages)
  {
    Relocate(stack, axes, elements["TiffData"]);
  }

  Geometry & geometry = stack.header.geometry;
  stack.header.stated.spacing = pixels.count("PhysicalSizeX") > 0;
  geometry.unit = stack.header.stated.spacing ? UnitOf(pixels.Text("PhysicalSizeXUnit", "µm")) : "px";
  for (const char axis : { 'X', 'Y', 'Z' })
  {
    const std::string size = std::string("PhysicalSize") + axis;
    const double spacing = ConvertLength(pixels.Real(size, 0), UnitOf(pixels.Text(size + "Unit", "µm")), geometry.unit);
    geometry.spacing[axis - 'X'] = std::abs(spacing);
    if (const std::string key = std::string("Position") + axis;
        elements.count("Plane") > 0 && elements["Plane"][0].count(key) > 0)
    {
      const Fields & plane = elements["Plane"][0];
      stack.place.stage += LengthAttributes(key, plane.Real(key, 0), UnitOf(plane.Text(key + "Unit", "µm")));
    }
  }
  geometry.spacing[3] = std::abs(pixels.Real("TimeIncrement", 0)) * Seconds(pixels.Text("TimeIncrementUnit"));
  if (!stack.header.stated.spacing)
  {
    stack.CalibrateByTags();
  }
  stack.volume = pixels.count("PhysicalSizeZ") > 0;
  return true;
}

std::string
DescribeForOme(const Header & header, const TiffPlace & place)
{
  const Geometry     grid = WithDimension(header.geometry, 4);
  const Fields       types{ { { "float32", "float" }, { "float64", "double" } } };
  std::ostringstream text;
  text << R"(<?xml version="1.0" encoding="UTF-8"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">)"
       << R"(<Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="XYZCT" SizeC="1" Type=")"
       << types.Text(NameOf(header.type), NameOf(header.type)) << '"';
  for (std::size_t axis = 0; axis < 4; ++axis)
  {
    const std::string name(1, "XYZT"[axis]);
    text << " Size" << name << "=\"" << grid.size[axis] << '"';
    if (axis < header.geometry.size.size())
    {
      text << (axis < 3 ? LengthAttributes("PhysicalSize" + name, grid.spacing[axis], grid.unit)
                        : " TimeIncrement=\"" + ToString(grid.spacing[3]) + '"');
    }
  }
  text << R"(><Channel ID="Channel:0:0" SamplesPerPixel="1"/><TiffData IFD="0" PlaneCount=")"
       << grid.size[2] * grid.size[3] << "\"/>"
       << (place.stage.empty() ? "" : R"(<Plane TheZ="0" TheT="0" TheC="0")" + place.stage + "/>")
       << "</Pixels></Image></OME>";
  return text.str();
}

} // namespace cudaintensity::io
