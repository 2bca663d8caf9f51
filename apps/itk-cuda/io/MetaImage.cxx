// MetaImage: lines of `key = value`, and then the pixels or the names of their files. The header is parsed here because
// ITK's MetaIO crashes on long values, lets a comment swallow the next line, and does not notice missing slices.

#include "io/Adapters.h"
#include "io/Fields.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/Raw.h"

#include <fstream>

namespace cudaintensity::io
{
namespace
{

/** The first entries are in the order of PixelType. MetaIO's LONG has 32 bits on every machine. */
const std::vector<std::pair<std::string, PixelType>> Types{
  { "MET_UCHAR", PixelType::UInt8 },       { "MET_CHAR", PixelType::Int8 },       { "MET_USHORT", PixelType::UInt16 },
  { "MET_SHORT", PixelType::Int16 },       { "MET_UINT", PixelType::UInt32 },     { "MET_INT", PixelType::Int32 },
  { "MET_ULONG_LONG", PixelType::UInt64 }, { "MET_LONG_LONG", PixelType::Int64 }, { "MET_FLOAT", PixelType::Float32 },
  { "MET_DOUBLE", PixelType::Float64 },    { "MET_ULONG", PixelType::UInt32 },    { "MET_LONG", PixelType::Int32 },
  { "MET_ASCII_CHAR", PixelType::Int8 }
};

/** ITK ignores the unit, so an output must have its input's to lie on it there. */
struct MetaUnit
{
  std::string symbol;
};

const std::string DataFile = "ElementDataFile";

/** Reads up to the line that names the data, which is the last. */
Fields
ReadFields(std::istream & text)
{
  Fields fields;
  for (std::string line; fields.count(DataFile) == 0;)
  {
    if (!std::getline(text, line) || line.find('\0') != std::string::npos)
    {
      throw Truncated("its header has no " + DataFile + ", or is not plain text");
    }
    line = Trimmed(line.substr(line.rfind("\xef\xbb\xbf", 0) == 0 ? 3 : 0));
    if (const std::size_t end = line.find_first_of("=:"); end != std::string::npos)
    {
      fields[Trimmed(line.substr(0, end))] = Trimmed(line.substr(end + 1));
    }
  }
  return fields;
}

bool
IsTrue(const Fields & fields, const std::string & key, bool absent = false)
{
  return fields.count(key) == 0 ? absent : fields.at(key).find_first_of("Tt1") == 0;
}

Header
HeaderOf(const Fields & fields)
{
  const std::size_t dimension = fields.Whole("NDims", 0);
  if (dimension < 1 || dimension > 10)
  {
    throw Error("its header claims " + fields.Text("NDims", "no") + " dimensions");
  }
  const std::string name = fields.Text("ElementType", "missing");
  const auto        type = std::find_if(Types.begin(), Types.end(), [&](const auto & entry) {
    return name == entry.first || name == entry.first + "_ARRAY";
  });
  if (type == Types.end())
  {
    throw Error("its ElementType is " + name + ", which is not a type of pixel");
  }
  Geometry geometry = GridOf(fields.Numbers("DimSize", std::vector<double>(dimension)));

  // Of the keys that mean the same, the later wins. The matrix lists the axes' directions one after another.
  std::vector<double> matrix = geometry.direction;
  for (const char * key : { "Orientation", "Rotation", "TransformMatrix" })
  {
    matrix = fields.Numbers(key, matrix);
  }
  for (std::size_t i = 0; i < matrix.size(); ++i)
  {
    geometry.direction[i % dimension * dimension + i / dimension] = matrix[i];
  }
  for (const char * key : { "Position", "Offset", "Origin", "ImagePosition" })
  {
    geometry.origin = fields.Numbers(key, geometry.origin);
  }
  geometry.spacing = fields.Numbers("ElementSpacing", fields.Numbers("ElementSize", geometry.spacing));
  const std::string unit = UnitOf(fields.Text("DistanceUnits"));
  geometry.unit = unit == "µm" || unit == "cm" ? unit : "mm";
  Header header{ geometry, type->second, static_cast<unsigned int>(fields.Whole("ElementNumberOfChannels", 1)) };
  header.original = MetaUnit{ geometry.unit };
  return header;
}

/** The pixels in one file, from `offset` on unless the header says otherwise. */
std::unique_ptr<Reader>
OpenData(const Header & header, const Fields & fields, const fs::path & path, std::size_t offset = 0)
{
  const bool gzip = !Exists(path) && Exists(path.string() + ".gz");
  Storage    storage{ gzip ? fs::path(path.string() + ".gz") : path, offset };
  storage.bigEndian = IsTrue(fields, "BinaryDataByteOrderMSB", IsTrue(fields, "ElementByteOrderMSB"));
  storage.deflated = gzip || IsTrue(fields, "CompressedData");
  storage.text = !IsTrue(fields, "BinaryData", true);
  const double skip = std::min(fields.Real("HeaderSize", 0), 1e18);
  if (skip > 0)
  {
    (gzip ? storage.inflatedOffset : storage.offset) = static_cast<std::size_t>(skip);
  }
  else if (skip == -1 && !storage.deflated && fs::file_size(path) > offset + header.Bytes()) // The pixels end the file.
  {
    storage.offset = fs::file_size(path) - header.Bytes();
  }
  return OpenRaw(header, storage);
}

/** The names of the data files, by number, from `LIST` and the lines after it, or from `pattern [first [last [step]]]`.
 */
std::function<std::string(std::size_t)>
NamesOfParts(std::string value, std::istream & text, std::size_t count)
{
  const auto checkCount = [count](double named) {
    if (!(named >= static_cast<double>(count)))
    {
      throw Error("it names " + ToString(named) + " data files, and its DimSize needs " + std::to_string(count));
    }
  };
  if (value.rfind("LIST", 0) == 0)
  {
    std::vector<std::string> names;
    for (std::string line; std::getline(text >> std::ws, line);)
    {
      names.push_back(Trimmed(line));
    }
    checkCount(static_cast<double>(names.size()));
    return [names](std::size_t index) { return names[index]; };
  }
  std::vector<double> numbers;
  for (std::size_t blank = 0; numbers.size() < 3 && (blank = value.find_last_of(" \t")) != std::string::npos &&
                              ToNumber(value.substr(blank + 1));)
  {
    numbers.insert(numbers.begin(), static_cast<double>(*ToNumber(value.substr(blank + 1))));
    value = Trimmed(value.substr(0, blank));
  }
  const double first = numbers.empty() ? 1 : numbers[0];
  const double step = numbers.size() > 2 ? numbers[2] : 1;
  if (numbers.size() > 1)
  {
    checkCount(step == 0 ? 1 : std::floor((numbers[1] - first) / step) + 1);
  }
  return [=](std::size_t index) { return NumberedName(value, std::lround(first + static_cast<double>(index) * step)); };
}

} // namespace

std::unique_ptr<Reader>
OpenMetaImage(const fs::path & path)
{
  std::ifstream       text(path, std::ios::binary);
  const Fields        fields = ReadFields(text);
  const Header        header = HeaderOf(fields);
  const std::string & value = fields.at(DataFile);
  const fs::path      folder = path.parent_path();
  if (LowerCase(value) == "local")
  {
    return OpenData(header, fields, path, text.eof() ? fs::file_size(path) : static_cast<std::size_t>(text.tellg()));
  }
  const bool list = value.rfind("LIST", 0) == 0;
  if (Exists(folder / value) || !(list || value.find('%') != std::string::npos))
  {
    return About("its data file " + value, [&] { return OpenData(header, fields, folder / value); });
  }
  // Each file holds all but the last axis, unless the list says otherwise, as in `LIST 2D`.
  const std::size_t dimension = header.geometry.size.size();
  const std::size_t given = list ? std::strtoul(value.c_str() + 4, nullptr, 10) : 0;
  Header            part = header;
  part.geometry = WithDimension(header.geometry, given > 0 && given <= dimension ? given : dimension - 1);
  const std::size_t count = header.Count() / part.Count();
  const auto        name = NamesOfParts(value, text, count);
  return Concatenate(header, count, [=](std::size_t i) { return OpenData(part, fields, folder / name(i)); }, name);
}

fs::path
DataFileWritten(const fs::path & path)
{
  return Extension(path) == ".mhd" ? path.parent_path() / (Stem(path) + ".raw") : fs::path();
}

bool
NamesDataFile(const fs::path & header, const fs::path & dataFile)
{
  try
  {
    std::ifstream text(header, std::ios::binary);
    return fs::equivalent(header.parent_path() / ReadFields(text).at(DataFile), dataFile);
  }
  catch (const std::exception &)
  {
    return false;
  }
}

std::unique_ptr<Writer>
CreateMetaImage(const fs::path & path, const Header & header)
{
  const auto *      original = std::any_cast<MetaUnit>(&header.original);
  const Geometry    geometry = original != nullptr ? InUnit(header.geometry, original->symbol) : header.geometry;
  const std::size_t dimension = geometry.size.size();
  CheckLengths(geometry, std::numeric_limits<int>::max());
  const fs::path    data = DataFileWritten(path);
  const std::string name = data.empty() ? "LOCAL" : data.filename();
  if (name.rfind("LIST", 0) == 0 || name.find_first_of("%\n") != std::string::npos || name != Trimmed(name))
  {
    throw Error("a .mhd file's name cannot have % or a line break in it, or start with LIST or a blank: write .mha");
  }
  std::ostringstream text;
  text << "ObjectType = Image\nNDims = " << dimension
       << "\nBinaryData = True\nBinaryDataByteOrderMSB = False\nCompressedData = False\nTransformMatrix =";
  for (std::size_t i = 0; i < dimension * dimension; ++i)
  {
    text << ' ' << ToString(geometry.direction[i % dimension * dimension + i / dimension]);
  }
  text << "\nOffset = " << NumbersText(geometry.origin) << "\nElementSpacing = " << NumbersText(geometry.spacing)
       << (geometry.unit == "µm"   ? "\nDistanceUnits = um"
           : geometry.unit == "cm" ? "\nDistanceUnits = cm"
                                   : "")
       << "\nDimSize = " << NumbersText(geometry.size)
       << "\nElementType = " << Types.at(static_cast<std::size_t>(header.type)).first << '\n'
       << DataFile << " = " << name << '\n';
  std::unique_ptr<Writer> writer = CreateRaw(header.type, { path }, text.str());
  if (!data.empty())
  {
    writer->Finish();
    writer = CreateRaw(header.type, { data }, "");
  }
  return writer;
}

} // namespace cudaintensity::io
