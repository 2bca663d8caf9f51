// VTK's legacy structured points. The header is parsed here because ITK finds its keywords inside the arrays' names.

#include "io/Fields.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/Raw.h"

#include <fstream>
#include <iomanip>

namespace cudaintensity::io
{
namespace
{

/** The first entries are in the order of PixelType. */
const std::vector<std::pair<std::string, PixelType>> Types{ { "unsigned_char", PixelType::UInt8 },
                                                            { "char", PixelType::Int8 },
                                                            { "unsigned_short", PixelType::UInt16 },
                                                            { "short", PixelType::Int16 },
                                                            { "unsigned_int", PixelType::UInt32 },
                                                            { "int", PixelType::Int32 },
                                                            { "vtktypeuint64", PixelType::UInt64 },
                                                            { "vtktypeint64", PixelType::Int64 },
                                                            { "float", PixelType::Float32 },
                                                            { "double", PixelType::Float64 },
                                                            { "signed_char", PixelType::Int8 },
                                                            { "unsigned_long", PixelType::UInt64 },
                                                            { "long", PixelType::Int64 },
                                                            { "unsigned_long_long", PixelType::UInt64 },
                                                            { "long_long", PixelType::Int64 } };

} // namespace

std::unique_ptr<Reader>
OpenVtk(const fs::path & path)
{
  // After the version and the title, each line is a keyword and its values, up to the one that starts the first array.
  std::ifstream text(path, std::ios::binary);
  std::string   line;
  std::string   keyword;
  Fields        fields;
  std::getline(std::getline(text, line), line);
  while (fields.count("point_data") == 0 || keyword == "point_data")
  {
    if (!std::getline(text >> keyword, line))
    {
      throw Truncated("its header has no POINT_DATA");
    }
    keyword = LowerCase(keyword);
    fields[keyword] = LowerCase(Trimmed(line));
    if (keyword == "field" || keyword == "cell_data" || keyword == "tensors" ||
        fields.Text("dataset", "structured_points") != "structured_points")
    {
      throw Unsupported("VTK with " + keyword + " " + fields[keyword], "ParaView, to an image with point scalars");
    }
  }
  const bool         ascii = fields.count("ascii") > 0;
  const bool         colours = keyword == "color_scalars";
  std::istringstream words(fields[keyword]);
  std::string        name;
  std::string        count = keyword == "vectors" || keyword == "normals" ? "3" : "1";
  std::string        typeName = ascii ? "float" : "unsigned_char";
  colours ? words >> name >> count : words >> name >> typeName >> count;
  const auto type =
    std::find_if(Types.begin(), Types.end(), [&](const auto & entry) { return entry.first == typeName; });
  if (type == Types.end())
  {
    throw Unsupported("VTK with " + keyword + " " + fields[keyword], "ParaView, to an image with point scalars");
  }
  fields["components"] = count;
  Header header{ GridOf(fields.Numbers("dimensions", { 0, 0, 0 })),
                 type->second,
                 static_cast<unsigned int>(fields.Whole("components", 1)) };
  header.colour = colours && header.components >= 3 ? Colour::Rgb : Colour::None;
  header.stated.direction = fields.count("direction") > 0;
  Geometry & geometry = header.geometry;
  geometry.spacing = fields.Numbers("spacing", fields.Numbers("aspect_ratio", geometry.spacing));
  geometry.origin = fields.Numbers("origin", geometry.origin);
  geometry.direction = fields.Numbers("direction", geometry.direction);
  geometry = WithDimension(geometry, header.stated.direction ? 3 : UsedDimension(geometry));

  Storage storage{ path, text.eof() ? fs::file_size(path) : static_cast<std::size_t>(text.tellg()), true };
  if (text >> std::setw(16) >> keyword && LowerCase(keyword) == "lookup_table" && std::getline(text, line).good())
  {
    storage.offset = static_cast<std::size_t>(text.tellg());
  }
  storage.text = ascii;
  return OpenRaw(header, storage);
}

std::unique_ptr<Writer>
CreateVtk(const fs::path & path, const Header & header)
{
  const Geometry     grid = WithDimension(header.geometry, 3);
  std::ostringstream text;
  text << "# vtk DataFile Version 3.0\nitk-cuda\nBINARY\nDATASET STRUCTURED_POINTS\nDIMENSIONS "
       << NumbersText(grid.size) << "\nSPACING " << NumbersText(grid.spacing) << "\nORIGIN " << NumbersText(grid.origin)
       << "\nPOINT_DATA " << header.Count() << "\nSCALARS scalars "
       << Types.at(static_cast<std::size_t>(header.type)).first << " 1\nLOOKUP_TABLE default\n";
  return CreateRaw(header.type, { path, 0, true }, text.str());
}

} // namespace cudaintensity::io
