// MRC2014 and CCP4 maps. ITK's reader knows no half floats, guesses the sign of bytes, and ignores most of the
// placement.

#include "cudaintensity/Extrema.h"
#include "io/Adapters.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/Raw.h"

#include <cmath>
#include <fcntl.h>
#include <map>

namespace cudaintensity::io
{
namespace
{

/** The header. Arrays of three are for columns, rows and sections, but those of the cell are for x, y and z. */
struct MrcFields
{
  std::array<std::int32_t, 3> size{};
  std::int32_t                mode = 0;
  std::array<std::int32_t, 3> start{};
  std::array<std::int32_t, 3> cellSamples{};
  std::array<float, 3>        cellLengths{};
  std::array<float, 3>        cellAngles{ 90, 90, 90 };
  /** Which of x, y and z each axis runs along, from 1. */
  std::array<std::int32_t, 3>  axes{ 1, 2, 3 };
  float                        minimum = 0;
  float                        maximum = 0;
  float                        mean = 0;
  std::int32_t                 spaceGroup = 0;
  std::int32_t                 extendedBytes = 0;
  std::array<std::int32_t, 3>  unused{};
  std::int32_t                 version = 20140;
  std::array<std::int32_t, 10> alsoUnused{};
  std::int32_t                 imodStamp = 0;
  std::int32_t                 imodFlags = 0;
  std::array<std::int32_t, 9>  imodUnused{};
  std::array<float, 3>         origin{};
  std::array<char, 8>          magic{ 'M', 'A', 'P', ' ', 0x44, 0x44 };
  float                        deviation = 0;
  std::array<char, 804>        labels{};
};
static_assert(sizeof(MrcFields) == 1024 && offsetof(MrcFields, imodStamp) == 152);

constexpr std::int32_t ImodStamp = 1146047817;
constexpr std::int32_t HalfMode = 12;

/** Bytes are signed, unless IMOD says otherwise, or the range shows that an older program took them for unsigned. */
PixelType
ByteType(const MrcFields & fields)
{
  const bool imod = fields.imodStamp == ImodStamp;
  return (imod ? fields.imodFlags % 2 == 0 : fields.minimum >= 0 && fields.maximum > 127) ? PixelType::UInt8
                                                                                          : PixelType::Int8;
}

Geometry
GeometryOf(const MrcFields & fields)
{
  // The cell's first edge is along x, and its second in the plane of x and y.
  std::array<double, 3> cosines{};
  std::transform(fields.cellAngles.begin(), fields.cellAngles.end(), cosines.begin(), [](double degrees) {
    return degrees > 0 && degrees < 180 && degrees != 90 ? std::cos(degrees * M_PI / 180) : 0;
  });
  const auto [alpha, beta, gamma] = cosines;
  const double                             sine = std::sqrt(1 - gamma * gamma);
  const double                             lean = (alpha - beta * gamma) / sine;
  const std::array<std::vector<double>, 3> edges{
    { { 1, 0, 0 }, { gamma, sine, 0 }, { beta, lean, std::sqrt(1 - beta * beta - lean * lean) } }
  };

  Geometry   geometry = GridOf({ fields.size.begin(), fields.size.end() });
  const bool mapped = std::is_permutation(fields.axes.begin(), fields.axes.end(), MrcFields().axes.begin());
  const bool hasOrigin = fields.origin != MrcFields().origin; // It then overrides `start`.
  geometry.origin.assign(fields.origin.begin(), fields.origin.end());
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    const std::size_t edge = mapped ? static_cast<std::size_t>(fields.axes.at(axis) - 1) : axis;
    const float       spacing = fields.cellLengths.at(edge) / static_cast<float>(fields.cellSamples.at(edge));
    SetStep(geometry, axis, edges.at(edge));
    geometry.spacing[axis] = std::isnormal(spacing) ? spacing : 1;
    for (std::size_t row = 0; row < 3 && !hasOrigin; ++row)
    {
      geometry.origin[row] += fields.start.at(axis) * StepOf(geometry, axis)[row];
    }
  }
  geometry.unit = "Å";
  return geometry;
}

MrcFields
FieldsOf(const Header & header)
{
  MrcFields fields;
  if (const auto * original = std::any_cast<MrcFields>(&header.original))
  {
    fields.start = original->start;
    fields.cellSamples = original->cellSamples;
    fields.cellLengths = original->cellLengths;
    fields.cellAngles = original->cellAngles;
    fields.axes = original->axes;
    fields.spaceGroup = original->spaceGroup;
    fields.origin = original->origin;
    fields.size = original->size;
    return fields;
  }
  // A microscope's lengths become ångströms. Millimetres keep their numbers, as they do in ITK.
  const Geometry given = WithDimension(header.geometry, 3);
  const Geometry geometry = Millimetres(given.unit).value_or(1) < 1 ? InUnit(given, "Å") : given;
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    fields.size.at(axis) = fields.cellSamples.at(axis) = static_cast<std::int32_t>(geometry.size[axis]);
    fields.cellLengths.at(axis) = static_cast<float>(geometry.spacing[axis] * fields.size.at(axis));
    fields.origin.at(axis) = static_cast<float>(geometry.origin[axis]);
  }
  fields.spaceGroup = geometry.size[2] > 1 ? 1 : 0; // A volume, or an image.
  return fields;
}

/** Writes masks as int16, since a byte cannot hold 255. Viewers scale by the header's range, so that is found too. */
class MrcWriter : public Writer
{
public:
  MrcWriter(fs::path path, const Header & header)
    : m_Path(std::move(path))
    , m_Type(header.type)
    , m_Fields(FieldsOf(header))
  {
    m_Fields.mode = IsInteger(m_Type) ? 1 : 2;
    m_Raw = CreateRaw(IsInteger(m_Type) ? PixelType::Int16 : m_Type, { m_Path }, std::string(sizeof(m_Fields), 0));
  }

  void
  Write(const std::byte * pixels, std::size_t count) override
  {
    constexpr std::size_t step = 1 << 17;
    SplitRun(0, count, step, [&](std::size_t index, std::size_t, std::size_t part) {
      const std::byte * first = pixels + index * step * SizeOf(m_Type);
      Options           options;
      options.execution = Execution::Host;
      Pixels piece(DenseView(first, m_Type, part), {}, options);
      m_Range.Merge(FindExtrema([&](const auto & visit) { visit(piece); }, 1, Infinities::Skip)[0]);
      if (m_Type == PixelType::UInt8)
      {
        m_Wide.assign(reinterpret_cast<const std::uint8_t *>(first),
                      reinterpret_cast<const std::uint8_t *>(first) + part);
        first = reinterpret_cast<const std::byte *>(m_Wide.data());
      }
      m_Raw->Write(first, part);
    });
  }

  void
  Finish() override
  {
    m_Raw->Finish();
    m_Fields.minimum = m_Range.Empty() ? 0 : static_cast<float>(m_Range.minimum);
    m_Fields.maximum = m_Range.Empty() ? -1 : static_cast<float>(m_Range.maximum);

    // A mean below the range, and a negative deviation, say that they were not computed.
    m_Fields.mean = std::min(2 * m_Fields.minimum, 0.0F) - 2;
    m_Fields.deviation = -1;
    File file(m_Path, O_WRONLY);
    file.Append(&m_Fields, sizeof(m_Fields));
    file.Close();
  }

private:
  fs::path                  m_Path;
  PixelType                 m_Type;
  MrcFields                 m_Fields;
  Extrema                   m_Range;
  std::unique_ptr<Writer>   m_Raw;
  std::vector<std::int16_t> m_Wide;
};

} // namespace

std::unique_ptr<Reader>
OpenMrc(const fs::path & path)
{
  MrcFields fields;
  ReadStart(path, &fields, sizeof(fields));

  // Many writers leave out the stamp for the byte order, but these small numbers are huge in the wrong one.
  const auto small = [](std::int32_t number) { return number >= 0 && number < 1 << 16; };
  const bool bigEndian =
    !small(fields.mode) || !small(fields.axes[0]) || (fields.axes[0] == 0 && !small(fields.size[0]));
  SwapBytes(reinterpret_cast<std::byte *>(&fields), bigEndian ? offsetof(MrcFields, magic) / 4 : 0, PixelType::Int32);

  const std::map<std::int32_t, std::pair<PixelType, unsigned int>> modes{
    { 0, { ByteType(fields), 1 } },         { 1, { PixelType::Int16, 1 } },   { 2, { PixelType::Float32, 1 } },
    { 3, { PixelType::Int16, 2 } },         { 4, { PixelType::Float32, 2 } }, { 6, { PixelType::UInt16, 1 } },
    { HalfMode, { PixelType::UInt16, 1 } }, { 16, { PixelType::UInt8, 3 } }
  };
  if (modes.count(fields.mode) == 0 || fields.extendedBytes < 0)
  {
    throw fields.mode == 101 ? Unsupported("MRC of 4 bits", "IMOD's newstack") : Error("its header is not MRC's");
  }
  const auto [type, components] = modes.at(fields.mode);
  Header header{ GeometryOf(fields), type, components, components == 3 ? Colour::Rgb : Colour::None };
  header.stated.direction = false;
  header.original = fields;
  auto image =
    OpenRaw(header, PerhapsGzip(path, sizeof(fields) + static_cast<std::size_t>(fields.extendedBytes), bigEndian));
  return fields.mode == HalfMode ? WidenFloat16(std::move(image)) : std::move(image);
}

std::unique_ptr<Writer>
CreateMrc(const fs::path & path, const Header & header)
{
  CheckLengths(header.geometry, std::numeric_limits<std::int32_t>::max());
  return std::make_unique<MrcWriter>(path, header);
}

} // namespace cudaintensity::io
