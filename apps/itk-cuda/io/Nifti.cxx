// NIfTI-1 and Analyze. The NIfTI library interprets the header. Its own reader is not used, because it zeroes NaN,
// overlooks truncation, and opens scan.nii when asked for scan.nii.gz.

#include "io/Adapters.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/Raw.h"
#include "nifti1_io.h"

#include <cstring>
#include <map>

namespace cudaintensity::io
{
namespace
{

/** Where a single file's pixels start at the earliest: after the header, and four bytes that announce extensions. */
constexpr std::size_t FirstOffset = sizeof(nifti_1_header) + 4;

/** For each datatype, the type and number of its components. */
const std::map<int, std::pair<PixelType, unsigned int>> Types{
  { DT_UINT8, { PixelType::UInt8, 1 } },       { DT_INT8, { PixelType::Int8, 1 } },
  { DT_UINT16, { PixelType::UInt16, 1 } },     { DT_INT16, { PixelType::Int16, 1 } },
  { DT_UINT32, { PixelType::UInt32, 1 } },     { DT_INT32, { PixelType::Int32, 1 } },
  { DT_UINT64, { PixelType::UInt64, 1 } },     { DT_INT64, { PixelType::Int64, 1 } },
  { DT_FLOAT32, { PixelType::Float32, 1 } },   { DT_FLOAT64, { PixelType::Float64, 1 } },
  { DT_COMPLEX64, { PixelType::Float32, 2 } }, { DT_COMPLEX128, { PixelType::Float64, 2 } },
  { DT_RGB24, { PixelType::UInt8, 3 } },       { DT_RGBA32, { PixelType::UInt8, 4 } }
};

/** The file of a pair that has `extension`, in the case of the one that was named, and perhaps in gzip. */
fs::path
FileOfPair(const fs::path & path, const std::string & extension)
{
  if (Extension(path).rfind(extension, 0) == 0 || Extension(path).rfind(".nii", 0) == 0)
  {
    return path;
  }
  const bool  upper = path.extension() != LowerCase(path.extension());
  std::string name = extension;
  std::transform(name.begin(), name.end(), name.begin(), upper ? toupper : tolower);
  const fs::path plain = path.parent_path() / (Stem(path) + name);
  const fs::path compressed = plain.string() + (upper ? ".GZ" : ".gz");
  return !Exists(plain) && Exists(compressed) ? compressed : plain;
}

/** The grid at the place that a matrix from indices to RAS gives, or with no matrix at the origin. */
Geometry
Placed(const nifti_image & nifti, const mat44 * matrix)
{
  const int count = std::min(nifti.ndim, 4);
  Geometry  geometry = WithDimension(GridOf({ nifti.dim + 1, nifti.dim + 1 + count }), 4);
  std::copy_n(nifti.pixdim + 1, count, geometry.spacing.begin());
  geometry.spacing[3] *= nifti.time_units == NIFTI_UNITS_MSEC ? 1e-3 : nifti.time_units == NIFTI_UNITS_USEC ? 1e-6 : 1;
  if (matrix != nullptr)
  {
    for (std::size_t axis = 0; axis < 3; ++axis)
    {
      SetStep(geometry, axis, { matrix->m[0][axis], matrix->m[1][axis], matrix->m[2][axis] });
      geometry.origin[axis] = matrix->m[axis][3];
      const double rounded = std::abs(nifti.pixdim[axis + 1]); // The same, without the matrix's rounding errors.
      geometry.spacing[axis] =
        std::abs(geometry.spacing[axis] - rounded) < 1e-5 * rounded ? rounded : geometry.spacing[axis];
    }
    geometry = Mirrored(geometry);
  }
  geometry.unit = nifti.xyz_units == NIFTI_UNITS_METER ? "m" : nifti.xyz_units == NIFTI_UNITS_MICRON ? "µm" : "mm";

  // One slice is 2-D only if it lies in the plane of the first two coordinates.
  const bool flat = count < 3 && geometry.direction[8] == 0 && geometry.direction[9] == 0;
  return Checked(WithDimension(InUnit(geometry, "mm"), geometry.size[3] > 1 ? 4 : flat ? 2 : 3));
}

/** The product of two of a matrix's columns. */
float
Dot(const mat44 & matrix, std::size_t a, std::size_t b)
{
  return matrix.m[0][a] * matrix.m[0][b] + matrix.m[1][a] * matrix.m[1][b] + matrix.m[2][a] * matrix.m[2][b];
}

bool
IsSheared(const mat44 & matrix)
{
  const auto leans = [&](std::size_t a, std::size_t b) {
    return std::abs(Dot(matrix, a, b)) > 1e-4 * std::sqrt(Dot(matrix, a, a) * Dot(matrix, b, b));
  };
  return leans(0, 1) || leans(0, 2) || leans(1, 2);
}

/** Of two placements, ITK takes the sform only if it is the scanner's and has no shear. NiBabel, FSL and SPM always
 * take it. */
void
Place(Header & header, const nifti_image & nifti)
{
  const mat44 * qform = nifti.qform_code > 0 ? &nifti.qto_xyz : nullptr;
  const mat44 * sform = nifti.sform_code > 0 ? &nifti.sto_xyz : nullptr;
  const bool    bySform =
    sform != nullptr && (qform == nullptr || (nifti.sform_code == NIFTI_XFORM_SCANNER_ANAT && !IsSheared(*sform)));
  header.geometry = Placed(nifti, bySform ? sform : qform);
  if (qform != nullptr && sform != nullptr)
  {
    const Geometry other = Placed(nifti, bySform ? qform : sform);
    header.alternative = Differences(header.geometry, other).empty() ? std::nullopt : std::optional(other);
  }
}

/** A header for a grid, with the same place in both of its forms, but for a shear, which only the sform holds. */
nifti_1_header
FieldsOf(const Geometry & given)
{
  // NIfTI has no unit below the micrometre. MRC's ångströms keep their numbers, as the viewers of maps expect.
  const bool     metric = Millimetres(given.unit) && given.unit != "Å";
  const Geometry scaled = metric && given.unit != "mm" ? InUnit(given, "µm") : given;
  const Geometry geometry = Mirrored(WithDimension(scaled, 4));
  const int      unit = !metric ? NIFTI_UNITS_UNKNOWN : scaled.unit == "mm" ? NIFTI_UNITS_MM : NIFTI_UNITS_MICRON;

  nifti_1_header fields{};
  fields.xyzt_units = static_cast<char>(SPACE_TIME_TO_XYZT(unit, NIFTI_UNITS_SEC));
  fields.dim[0] = static_cast<short>(given.size.size());
  std::fill(fields.pixdim, std::end(fields.pixdim), 1.0F);
  std::copy(geometry.spacing.begin(), geometry.spacing.end(), fields.pixdim + 1);
  mat44 matrix{};
  for (std::size_t row = 0; row < 3; ++row)
  {
    for (std::size_t axis = 0; axis < 4; ++axis)
    {
      matrix.m[row][axis] = static_cast<float>(axis < 3 ? StepOf(geometry, axis)[row] : geometry.origin[row]);
    }
    std::copy_n(matrix.m[row], 4, std::array{ fields.srow_x, fields.srow_y, fields.srow_z }.at(row));
  }
  // For the qform, the third axis is made square to the slices, so that they stay in their planes.
  for (std::size_t axis = 0; axis < 2 && IsSheared(matrix); ++axis)
  {
    const float lean = Dot(matrix, axis, 2) / Dot(matrix, axis, axis);
    std::for_each_n(matrix.m, 3, [&](float * row) { row[2] -= lean * row[axis]; });
    fields.pixdim[3] = std::sqrt(Dot(matrix, 2, 2));
  }
  nifti_mat44_to_quatern(matrix,
                         &fields.quatern_b,
                         &fields.quatern_c,
                         &fields.quatern_d,
                         &fields.qoffset_x,
                         &fields.qoffset_y,
                         &fields.qoffset_z,
                         nullptr,
                         nullptr,
                         nullptr,
                         fields.pixdim);
  fields.qform_code = fields.sform_code = NIFTI_XFORM_SCANNER_ANAT;
  return fields;
}

/** Analyze has no placement, so ITK puts it at the origin. SPM and NiBabel put at the origin the pixel that the
 * `originator` field gives, or else the centre, with x to the left. The qform gets ITK's place, and the sform theirs.
 */
nifti_1_header
FieldsOfAnalyze(const nifti_1_header & analyze, const Geometry & geometry, bool swapped)
{
  constexpr std::size_t       originator = 253;
  std::array<std::int16_t, 3> centre{};
  std::memcpy(centre.data(), reinterpret_cast<const char *>(&analyze) + originator, sizeof(centre));
  SwapBytes(reinterpret_cast<std::byte *>(centre.data()), swapped ? 3 : 0, PixelType::Int16);

  nifti_1_header fields = FieldsOf(geometry);
  fields.sform_code = NIFTI_XFORM_ALIGNED_ANAT;
  const Geometry grid = WithDimension(geometry, 3);
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    const double index =
      centre == decltype(centre){} ? static_cast<double>(grid.size[axis] - 1) / 2 : centre.at(axis) - 1;
    float * row = std::array{ fields.srow_x, fields.srow_y, fields.srow_z }.at(axis);
    row[axis] = static_cast<float>(axis == 0 ? -grid.spacing[0] : grid.spacing[axis]);
    row[3] = static_cast<float>(-row[axis] * index);
  }
  return fields;
}

} // namespace

std::unique_ptr<Reader>
OpenNifti(const fs::path & path)
{
  const fs::path headerFile = FileOfPair(path, ".hdr");
  const fs::path dataFile = FileOfPair(path, ".img");
  nifti_1_header stored{};
  About(headerFile == path ? "its header" : headerFile.filename(),
        [&] { ReadStart(headerFile, &stored, sizeof(stored)); });
  if (std::memcmp(reinterpret_cast<const char *>(&stored) + 4, "n+2", 4) == 0 ||
      std::memcmp(reinterpret_cast<const char *>(&stored) + 4, "ni2", 4) == 0)
  {
    throw Unsupported("NIfTI-2", "NiBabel");
  }
  const std::unique_ptr<nifti_image, void (*)(nifti_image *)> nifti(nifti_convert_nhdr2nim(stored, nullptr),
                                                                    nifti_image_free);
  if (!nifti || nifti->ndim < 1 || Types.count(nifti->datatype) == 0)
  {
    throw Error("its header is not NIfTI-1's, or gives no size, or pixels that are not integers, float or double");
  }
  const bool     swapped = nifti->byteorder != nifti_short_order();
  const bool     analyze = nifti->nifti_type == NIFTI_FTYPE_ANALYZE;
  nifti_1_header fields = stored;
  if (swapped)
  {
    swap_nifti_header(&fields, 1); // As NIfTI, which has the same types in the fields that we use of Analyze.
  }
  const auto [type, components] = Types.at(nifti->datatype);
  Header header{ {}, type, components, components >= 3 ? Colour::Rgb : Colour::None };
  Place(header, *nifti);
  header.original = analyze ? FieldsOfAnalyze(stored, header.geometry, swapped) : fields;
  header.files = { headerFile };
  if (analyze && Exists(path.parent_path() / (Stem(path) + ".mat")))
  {
    header.notes.emplace_back("SPM's .mat file beside the input is not read, so SPM may put the output elsewhere");
  }

  // The fifth axis is a vector's components.
  const int planes = nifti->ndim >= 5 ? nifti->nu : 1;
  if ((planes > 1 && components > 1) ||
      std::any_of(nifti->dim + 6, nifti->dim + std::max(nifti->ndim + 1, 6), [](int n) { return n > 1; }))
  {
    throw Error("it has more than 4 dimensions besides its components");
  }
  header.components *= static_cast<unsigned int>(planes);
  const std::size_t least = headerFile == dataFile ? FirstOffset : 0;
  const std::size_t offset =
    std::max(least, fields.vox_offset > 0 ? static_cast<std::size_t>(std::min(fields.vox_offset, 1e18F)) : 0);
  const auto open = [=](const Header & part) { return OpenRaw(part, PerhapsGzip(dataFile, offset, swapped)); };
  const auto openAll = [&] { return planes > 1 ? OpenPlanes(header, open) : open(header); };
  std::unique_ptr<Reader> image = dataFile == path ? openAll() : About(dataFile.filename(), openAll);

  // SPM keeps Analyze's scale factor in the same fields.
  const double slope = std::isfinite(fields.scl_slope) && header.colour != Colour::Rgb ? fields.scl_slope : 0;
  const double intercept = std::isfinite(fields.scl_inter) ? fields.scl_inter : 0;
  const bool   scaled = slope != 0 && (slope != 1 || intercept != 0);
  return scaled ? Convert(std::move(image), IsInteger(type) ? PixelType::Float32 : type, slope, intercept)
                : std::move(image);
}

std::unique_ptr<Writer>
CreateNifti(const fs::path & path, const Header & header)
{
  CheckLengths(header.geometry, std::numeric_limits<short>::max());
  const auto *         original = std::any_cast<nifti_1_header>(&header.original);
  const nifti_1_header place = original != nullptr ? *original : FieldsOf(header.geometry);

  // Only the place is copied. The scale, the intent and the display range are those of other pixels.
  nifti_1_header fields{};
  std::memcpy(&fields.qform_code,
              &place.qform_code,
              offsetof(nifti_1_header, intent_name) - offsetof(nifti_1_header, qform_code));
  std::copy(place.pixdim, std::end(place.pixdim), fields.pixdim);
  fields.xyzt_units = place.xyzt_units;
  fields.toffset = place.toffset;
  fields.dim_info = place.dim_info;

  std::fill(fields.dim, std::end(fields.dim), 1);
  std::copy(header.geometry.size.begin(), header.geometry.size.end(), fields.dim + 1);
  fields.dim[0] = std::min<short>(place.dim[0], place.dim[0] > 4 && fields.dim[4] == 1 ? 3 : 4);
  const auto isType = [&](const auto & entry) { return entry.second == std::pair(header.type, 1U); };
  fields.datatype = static_cast<short>(std::find_if(Types.begin(), Types.end(), isType)->first);
  fields.bitpix = static_cast<short>(8 * SizeOf(header.type));
  fields.sizeof_hdr = sizeof(fields);
  fields.regular = 'r';
  fields.vox_offset = FirstOffset;
  fields.scl_slope = 1;
  std::memcpy(fields.magic, "n+1", sizeof(fields.magic));
  std::string bytes(reinterpret_cast<const char *>(&fields), sizeof(fields));
  bytes.resize(FirstOffset);
  return CreateRaw(header.type, { path, 0, false, Extension(path) == ".nii.gz" }, bytes);
}

} // namespace cudaintensity::io
