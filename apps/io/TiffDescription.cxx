#include "io/TiffDescription.h"

#include "Text.h"
#include "io/Geometry.h"

#include <cmath>
#include <expat.h>
#include <map>
#include <numeric>
#include <set>
#include <sstream>

namespace cudaintensity::io
{
namespace
{

/** Named values: ImageJ's lines, or an XML element's attributes. */
struct Fields : std::map<std::string, std::string>
{
  [[nodiscard]] std::string
  Text(const std::string & key, const std::string & absent) const
  {
    return count(key) > 0 ? at(key) : absent;
  }

  [[nodiscard]] double
  Real(const std::string & key, double absent) const
  {
    double value = 0;
    return std::istringstream(Text(key, "")) >> value ? value : absent;
  }

  [[nodiscard]] double
  Spacing(const std::string & key) const
  {
    return Real(key, 0) == 0 ? 1 : std::abs(Real(key, 0));
  }

  /** Kept small enough that a product of three does not overflow. */
  [[nodiscard]] std::size_t
  Whole(const std::string & key, std::size_t absent) const
  {
    return static_cast<std::size_t>(std::clamp(Real(key, static_cast<double>(absent)), 0.0, 2e6));
  }
};

/** How planes are numbered. */
struct Axes
{
  /** Z, C and T, the fastest first. */
  std::string                 order;
  std::map<char, std::size_t> sizes;

  [[nodiscard]] std::size_t
  Planes() const
  {
    return sizes.at('Z') * sizes.at('C') * sizes.at('T');
  }

  [[nodiscard]] std::size_t
  Plane(std::size_t z, std::size_t c, std::size_t t) const
  {
    return std::accumulate(order.rbegin(), order.rend(), std::size_t{}, [&](std::size_t slower, char axis) {
      return slower * sizes.at(axis) + (axis == 'Z' ? z : axis == 'C' ? c : t);
    });
  }
};

/** Gives a stack its size and channels, with the planes in the pages' order. */
void
Arrange(TiffStack & stack, const Axes & axes, std::size_t pages)
{
  if (axes.Planes() != pages)
  {
    throw Truncated("its description claims " + std::to_string(axes.Planes()) + " pages, and it has " +
                    std::to_string(pages));
  }
  stack.geometry.size[2] = axes.sizes.at('Z');
  stack.geometry.size[3] = axes.sizes.at('T');
  stack.channels.resize(axes.sizes.at('C'));
  for (std::size_t c = 0; c < stack.channels.size(); ++c)
  {
    for (std::size_t i = 0; i < pages / stack.channels.size(); ++i)
    {
      stack.channels[c].push_back(axes.Plane(i % axes.sizes.at('Z'), c, i / axes.sizes.at('Z')));
    }
  }
}

std::string
UnitOf(const std::string & name)
{
  static const Fields spellings{ { { "micron", "µm" },
                                   { "microns", "µm" },
                                   { "um", "µm" },
                                   { "μm", "µm" },
                                   { "\xb5m", "µm" },
                                   { "\\u00b5m", "µm" },
                                   { "\\u00c5", "Å" },
                                   { "meter", "m" },
                                   { "pixel", "px" },
                                   { "pixels", "px" },
                                   { "", "px" } } };
  return spellings.Text(LowerCase(name), Printable(name));
}

/** Takes the spacing from the resolution tags, and turns large units into ITK's millimetres. */
void
Calibrate(Geometry & geometry, const TiffPages & file, const std::string & unit)
{
  const double millimetres = unit == "inch" ? 25.4 : Millimetres(unit).value_or(0);
  geometry.unit = millimetres >= 1 ? "mm" : unit;
  for (std::size_t axis = 0; axis < 2; ++axis)
  {
    geometry.spacing[axis] = file.resolution.at(axis) > 0 ? 1 / file.resolution.at(axis) : 1;
  }
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    geometry.spacing[axis] *= std::max(millimetres, 1.0);
  }
}

void
InterpretPlain(TiffStack & stack, const TiffPages & file)
{
  if (file.resolution[0] > 0 && file.resolutionUnit != RESUNIT_NONE)
  {
    Calibrate(stack.geometry, file, file.resolutionUnit == RESUNIT_INCH ? "inch" : "cm");
    stack.geometry.spacing[2] = 1;
  }
  Arrange(stack, { "ZCT", { { 'Z', file.pages.size() }, { 'C', 1 }, { 'T', 1 } } }, file.pages.size());
}

/** Returns whether the slices have a spacing, which makes even one of them a volume. */
bool
InterpretImageJ(TiffStack & stack, TiffPages & file)
{
  Fields             fields;
  std::istringstream lines(file.description);
  for (std::string line; std::getline(lines, line);)
  {
    fields[line.substr(0, line.find('='))] = Trimmed(line.substr(line.find('=') + 1));
  }
  if (fields.Whole("images", 0) > file.pages.size())
  {
    file.ExtendTo(fields.Whole("images", 0));
  }
  Axes axes{ "CZT", { { 'C', fields.Whole("channels", 1) }, { 'Z', 1 }, { 'T', fields.Whole("frames", 1) } } };
  axes.sizes['Z'] = fields.Whole("slices", file.pages.size() / std::max<std::size_t>(axes.Planes(), 1));
  Arrange(stack, axes, file.pages.size());

  Geometry & geometry = stack.geometry;
  geometry.spacing = { 1, 1, fields.Spacing("spacing"), fields.Spacing("finterval") };
  Calibrate(geometry, file, UnitOf(fields.Text("unit", "")));
  for (std::size_t axis = 0; axis < 3; ++axis) // ImageJ gives the pixel at which a coordinate is 0.
  {
    geometry.origin[axis] = 0 - fields.Real("xyz"[axis] + std::string("origin"), 0) * geometry.spacing[axis];
  }
  stack.stated = { geometry.unit != "px", fields.count("xorigin") > 0, false };
  return fields.count("spacing") > 0;
}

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

/** Returns as InterpretImageJ does. */
bool
InterpretOme(TiffStack & stack, const TiffPages & file, Elements & elements)
{
  const Fields &    pixels = elements["Pixels"][0];
  const std::size_t pages = file.pages.size();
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
  Arrange(stack, axes, pages);
  if (alone)
  {
    Relocate(stack, axes, elements["TiffData"]);
  }

  Geometry & geometry = stack.geometry;
  stack.stated.spacing = pixels.count("PhysicalSizeX") > 0;
  geometry.unit = stack.stated.spacing ? UnitOf(pixels.Text("PhysicalSizeXUnit", "µm")) : "px";
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    const std::string key = std::string("PhysicalSize") + "XYZ"[axis];
    const auto        own = Millimetres(UnitOf(pixels.Text(key + "Unit", "µm")));
    const auto        common = Millimetres(geometry.unit);
    geometry.spacing[axis] = pixels.Spacing(key) * (own && common && pixels.count(key) > 0 ? *own / *common : 1);
  }
  geometry.spacing[3] = pixels.Spacing("TimeIncrement");
  return pixels.count("PhysicalSizeZ") > 0;
}

} // namespace

TiffStack
Interpret(TiffPages & file)
{
  TiffStack stack{ WithDimension(file.header.geometry, 4) };
  stack.geometry.unit = "px";
  const bool ome = file.description.find("openmicroscopy.org/Schemas/OME") != std::string::npos ||
                   file.description.find("<OME") != std::string::npos;
  bool       volume = false;
  if (file.description.rfind("ImageJ=", 0) == 0)
  {
    volume = InterpretImageJ(stack, file);
  }
  else if (Elements elements = ome ? ParseXml(file.description) : Elements{}; elements.count("Pixels") > 0)
  {
    volume = InterpretOme(stack, file, elements);
  }
  else
  {
    InterpretPlain(stack, file);
  }
  stack.geometry = WithDimension(stack.geometry, std::max<std::size_t>(UsedDimension(stack.geometry), volume ? 3 : 2));
  return stack;
}

void
Describe(const TiffHandle & tiff, const Geometry & geometry)
{
  // ITK reads only the resolution tags, and centimetres are the one metric unit that those can have.
  const bool     centimetres = geometry.unit == "mm";
  const double   scale = centimetres ? 0.1 : 1;
  const Geometry grid = WithDimension(geometry, 4);
  const Fields   spellings{ { { "mm", "cm" }, { "µm", "micron" }, { "Å", "\\u00C5" }, { "px", "pixel" } } };

  // With "images=", ImageJ would skip the directories that libtiff puts between the pages.
  std::ostringstream text;
  text << "ImageJ=1.11a\nslices=" << grid.size[2] << "\nunit=" << spellings.Text(geometry.unit, geometry.unit) << '\n';
  if (geometry.size.size() > 2)
  {
    text << "spacing=" << ToString(grid.spacing[2] * scale) << '\n';
  }
  if (grid.size[3] > 1)
  {
    text << "frames=" << grid.size[3] << "\nhyperstack=true\nfinterval=" << ToString(grid.spacing[3]) << '\n';
  }
  for (std::size_t axis = 0; axis < 3 && grid.origin != std::vector<double>(4); ++axis)
  {
    text << "xyz"[axis] << "origin=" << ToString(0 - grid.origin[axis] / grid.spacing[axis]) << '\n';
  }
  TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, text.str().c_str());
  TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, centimetres ? RESUNIT_CENTIMETER : RESUNIT_NONE);
  TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 1 / (grid.spacing[0] * scale));
  TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 1 / (grid.spacing[1] * scale));
}

} // namespace cudaintensity::io
