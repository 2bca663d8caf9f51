// NRRD. Its own library, which ITK carries, parses and composes the headers, and the pixels stream.

#include "NrrdIO.h"
#include "io/Adapters.h"
#include "io/Fields.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/Raw.h"

#include <fcntl.h>
#include <fstream>

namespace cudaintensity::io
{
namespace
{

/** In the order of PixelType. */
constexpr std::array Types{ nrrdTypeUChar, nrrdTypeChar,   nrrdTypeUShort, nrrdTypeShort, nrrdTypeUInt,
                            nrrdTypeInt,   nrrdTypeULLong, nrrdTypeLLong,  nrrdTypeFloat, nrrdTypeDouble };

struct NrrdFields
{
  std::shared_ptr<Nrrd>        nrrd{ nrrdNew(), nrrdNix };
  std::shared_ptr<NrrdIoState> state{ nrrdIoStateNew(), nrrdIoStateNix };
  /** The axes that are not the components'. */
  std::vector<int> axes{};
};

/** The library lists its whole call stack, and the cause last. */
std::string
LastComplaint()
{
  const std::unique_ptr<char, void (*)(void *)> text(biffGetDone(NRRD), std::free);
  const std::string                             lines = Trimmed(text.get());
  const std::size_t                             start = lines.find(": ", lines.rfind('\n') + 1);
  return lines.substr(start == std::string::npos ? 0 : start + 2);
}

/** Whether an axis holds a pixel's components. Many files give no kinds, but only their spatial axes a direction. */
bool
IsComponents(const Nrrd & nrrd, unsigned int axis)
{
  const NrrdAxisInfo & info = nrrd.axis[axis];
  const bool           undirected = nrrd.spaceDim > 0 && std::isnan(info.spaceDirection[0]);
  return info.kind == nrrdKindUnknown ? undirected && axis == 0 && nrrd.dim > nrrd.spaceDim
                                      : nrrdKindIsDomain(info.kind) == 0 && (nrrd.spaceDim == 0 || undirected);
}

Geometry
GeometryOf(const NrrdFields & fields)
{
  const Nrrd &      nrrd = *fields.nrrd;
  Geometry          geometry = WithDimension({}, std::max<std::size_t>({ fields.axes.size(), nrrd.spaceDim, 2 }));
  const auto        unitOf = [](const char * name) { return UnitOf(name == nullptr ? "" : name); };
  const std::string unit = unitOf(nrrd.spaceDim > 0 ? nrrd.spaceUnits[0] : nrrd.axis[fields.axes[0]].units);
  const auto        inSpace = [&](const double * values) {
    std::vector<double> vector(nrrd.spaceDim);
    std::transform(
      values, values + vector.size(), nrrd.spaceUnits, vector.begin(), [&](double value, const char * own) {
        return ConvertLength(value, unitOf(own), unit);
      });
    return vector;
  };
  geometry.unit = Millimetres(unit) ? unit : "mm";
  for (std::size_t axis = 0, row = nrrd.spaceDim; axis < fields.axes.size(); ++axis)
  {
    const NrrdAxisInfo & info = nrrd.axis[fields.axes[axis]];
    geometry.size[axis] = info.size;
    if (nrrd.spaceDim > 0 && !std::isnan(info.spaceDirection[0]))
    {
      SetStep(geometry, axis, inSpace(info.spaceDirection));
      continue;
    }
    // An axis outside the space gets a coordinate of its own. Its ends are its cells' edges, unless it has nodes.
    const double        cells = static_cast<double>(info.size) - (info.center == nrrdCenterNode ? 1 : 0);
    const double        spacing = std::isnan(info.spacing) ? (info.max - info.min) / cells : info.spacing;
    const double        scale = ConvertLength(1, unitOf(info.units), unit);
    std::vector<double> step(std::min(++row, geometry.size.size()));
    step.back() = std::isnormal(spacing) ? spacing * scale : 1;
    SetStep(geometry, axis, step);
    geometry.origin[step.size() - 1] =
      std::isnan(info.min + spacing) ? 0 : scale * (info.min + (info.center == nrrdCenterNode ? 0 : spacing / 2));
  }
  std::copy_n(
    inSpace(nrrd.spaceOrigin).begin(), std::isnan(nrrd.spaceOrigin[0]) ? 0 : nrrd.spaceDim, geometry.origin.begin());

  // ITK's space is left-posterior-superior.
  const bool right = nrrd.space == nrrdSpaceRightAnteriorSuperior || nrrd.space == nrrdSpaceRightAnteriorSuperiorTime;
  const bool left = nrrd.space == nrrdSpaceLeftAnteriorSuperior || nrrd.space == nrrdSpaceLeftAnteriorSuperiorTime;
  return Mirrored(geometry, right, right || left);
}

/** The pixels in one file, after the header if it is `attached`, and after the lines and bytes that are to be skipped.
 */
std::unique_ptr<Reader>
OpenData(const Header & header, const NrrdIoState & state, const fs::path & path, bool attached)
{
  std::ifstream text(path, std::ios::binary);
  for (std::string line; attached && std::getline(text, line);)
  {
    attached = !line.empty() && line != "\r";
  }
  for (unsigned int skipped = 0; text && skipped < state.lineSkip; ++skipped)
  {
    text.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  Storage storage{ path,
                   text.good() ? static_cast<std::size_t>(text.tellg()) : fs::file_size(path),
                   state.endian == airEndianBig };
  storage.deflated = state.encoding == nrrdEncodingGzip;
  storage.text = state.encoding == nrrdEncodingAscii;
  if (state.encoding != nrrdEncodingRaw && !storage.deflated && !storage.text)
  {
    throw Unsupported(std::string("NRRD in the encoding ") + state.encoding->name, "unu save");
  }
  if (state.byteSkip < 0 && storage.deflated) // The pixels end the stream, whose last bytes give its length.
  {
    std::uint32_t length = 0;
    File(path, O_RDONLY).Read(fs::file_size(path) - sizeof(length), sizeof(length), &length);
    storage.inflatedOffset = static_cast<std::uint32_t>(length - header.Bytes());
  }
  else if (state.byteSkip < 0)
  {
    storage.offset = std::max(fs::file_size(path), storage.offset + header.Bytes()) - header.Bytes();
  }
  (storage.deflated ? storage.inflatedOffset : storage.offset) +=
    static_cast<std::size_t>(std::max(state.byteSkip, 0L));
  return OpenRaw(header, storage);
}

std::unique_ptr<Reader>
OpenAllData(const Header & header, const std::shared_ptr<NrrdIoState> & state, const fs::path & path)
{
  if (state->dataFNFormat == nullptr && state->dataFNArr->len == 0)
  {
    return OpenData(header, *state, path, true);
  }
  const auto name = [state](std::size_t index) -> std::string {
    return state->dataFNFormat == nullptr
             ? state->dataFN[index]
             : NumberedName(state->dataFNFormat, state->dataFNMin + static_cast<long>(index) * state->dataFNStep);
  };
  const std::size_t count = _nrrdDataFNNumber(state.get());
  if (count == 0 || header.Count() % count != 0)
  {
    throw Error("its " + std::to_string(count) + " data files cannot hold equal parts of its pixels");
  }
  const Header part{ DefaultGeometry({ header.Count() / count, 1 }), header.type, header.components };
  const auto open = [=](std::size_t index) { return OpenData(part, *state, path.parent_path() / name(index), false); };
  return Concatenate(header, count, open, name);
}

/** Gives a header the place of a grid. */
void
Place(Nrrd & nrrd, const Geometry & geometry)
{
  nrrd.dim == 3 ? nrrdSpaceSet(&nrrd, nrrdSpaceLeftPosteriorSuperior) : nrrdSpaceDimensionSet(&nrrd, nrrd.dim);
  const bool        microscopic = Millimetres(geometry.unit).value_or(1) < 1;
  const std::string unit = geometry.unit == "µm" ? "microns" : geometry.unit == "Å" ? "angstroms" : geometry.unit;
  for (unsigned int axis = 0; axis < nrrd.dim; ++axis)
  {
    std::copy_n(StepOf(geometry, axis).begin(), nrrd.dim, nrrd.axis[axis].spaceDirection);
    nrrd.axis[axis].kind = nrrdKindDomain;
    nrrd.spaceOrigin[axis] = geometry.origin[axis];
    nrrd.spaceUnits[axis] = microscopic ? airStrdup(axis < 3 ? unit.c_str() : "s") : nullptr;
  }
}

} // namespace

std::unique_ptr<Reader>
OpenNrrd(const fs::path & path)
{
  NrrdFields   fields;
  const Nrrd & nrrd = *fields.nrrd;
  fields.state->skipData = AIR_TRUE;
  if (nrrdLoad(fields.nrrd.get(), path.c_str(), fields.state.get()) != 0)
  {
    throw Error("its header is truncated or not valid: " + LastComplaint());
  }
  const auto * const        type = std::find(Types.begin(), Types.end(), nrrd.type);
  Header                    header{ {}, static_cast<PixelType>(type - Types.begin()) };
  std::vector<unsigned int> others;
  for (unsigned int axis = 0; axis < nrrd.dim; ++axis)
  {
    IsComponents(nrrd, axis) ? others.push_back(axis) : fields.axes.push_back(static_cast<int>(axis));
  }
  if (type == Types.end() || fields.axes.empty() || others.size() > 1 ||
      (!others.empty() && ((others[0] > 0 && others[0] < nrrd.dim - 1) || nrrd.axis[others[0]].size > UINT_MAX)))
  {
    throw Unsupported("NRRD of blocks, or with components on any axis but the first or the last,", "unu permute");
  }
  for (const unsigned int axis : others)
  {
    const int  kind = nrrd.axis[axis].kind;
    const bool rgb =
      kind == nrrdKindRGBColor || kind == nrrdKindRGBAColor || kind == nrrdKind3Color || kind == nrrdKind4Color;
    header.colour = rgb ? Colour::Rgb : Colour::None;
    header.components = static_cast<unsigned int>(nrrd.axis[axis].size);
  }
  header.geometry = GeometryOf(fields);
  header.original = fields;
  const auto open = [=](const Header & part) { return OpenAllData(part, fields.state, path); };
  return !others.empty() && others[0] > 0 ? OpenPlanes(header, open) : open(header);
}

std::unique_ptr<Writer>
CreateNrrd(const fs::path & path, const Header & header)
{
  const NrrdFields fields;
  Nrrd &           nrrd = *fields.nrrd;
  const auto *     original = std::any_cast<NrrdFields>(&header.original);
  const auto       dimension =
    static_cast<unsigned int>((original != nullptr ? original->axes.size() : header.geometry.size.size()));
  char anyPixels = 0; // The library wants some, though it is told to skip them.
  nrrdWrap_nva(
    &nrrd, &anyPixels, Types.at(static_cast<std::size_t>(header.type)), dimension, header.geometry.size.data());
  if (original != nullptr)
  {
    constexpr int space = NRRD_BASIC_INFO_SPACE_BIT | NRRD_BASIC_INFO_SPACEDIMENSION_BIT |
                          NRRD_BASIC_INFO_SPACEUNITS_BIT | NRRD_BASIC_INFO_SPACEORIGIN_BIT;
    nrrdAxisInfoCopy(&nrrd, original->nrrd.get(), original->axes.data(), NRRD_AXIS_INFO_NONE);
    std::for_each_n(nrrd.axis, dimension, [](NrrdAxisInfo & axis) { // The library writes a unit only beside a label.
      axis.label = axis.label == nullptr ? airStrdup(axis.units) : axis.label;
    });
    nrrdBasicInfoCopy(&nrrd, original->nrrd.get(), NRRD_BASIC_INFO_ALL & ~space);
  }
  else
  {
    Place(nrrd, header.geometry);
  }
  fields.state->skipData = AIR_TRUE;
  fields.state->encoding = nrrdEncodingRaw;
  char * text = nullptr;
  if (nrrdStringWrite(&text, &nrrd, fields.state.get()) != 0)
  {
    throw Error(LastComplaint());
  }
  const std::unique_ptr<char, void (*)(void *)> owner(text, std::free);
  return CreateRaw(header.type, { path }, Trimmed(text) + "\n\n");
}

} // namespace cudaintensity::io
