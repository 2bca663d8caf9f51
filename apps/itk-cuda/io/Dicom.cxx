// What makes DICOM files, or the frames of one, a volume.

#include "io/Adapters.h"
#include "io/DicomFile.h"
#include "io/Fields.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/Limits.h"
#include "vnl/vnl_cross.h"

#include <gdcmReader.h>

namespace cudaintensity::io
{
namespace
{

using Vector = vnl_vector_fixed<double, 3>;

struct Slice
{
  std::string         name;
  std::vector<double> position;
  fs::path            path{};
  std::vector<double> orientation{};
  Number              instance = 0;
};

bool
HavePositions(const std::vector<Slice> & slices)
{
  return slices.size() > 1 && std::all_of(slices.begin(), slices.end(), [](const Slice & slice) {
           return slice.position.size() == 3 && Vector(slice.position.data()).is_finite();
         });
}

/** Gives a volume's third axis the step between its slices, which a tilted gantry puts off their normal. */
void
SetSliceAxis(Geometry & geometry, const std::vector<Slice> & slices)
{
  const auto stepTo = [&](std::size_t i) {
    return Vector(slices[i].position.data()) - Vector(slices[i - 1].position.data());
  };
  std::vector<Vector> steps;
  for (std::size_t i = 1; i < slices.size(); ++i)
  {
    steps.push_back(stepTo(i));
    if (steps.back().magnitude() < 1e-6)
    {
      throw Error(slices[i - 1].name + " and " + slices[i].name +
                  " are at the same position: keep one time point or echo, or convert the series, as with dcm2niix");
    }
  }
  std::sort(
    steps.begin(), steps.end(), [](const Vector & a, const Vector & b) { return a.magnitude() < b.magnitude(); });
  const Vector usual = steps[(steps.size() - 1) / 2];
  const double rounding = std::min(0.02 + usual.magnitude() / 50, usual.magnitude() / 4);
  for (std::size_t i = 1; i < slices.size(); ++i)
  {
    if ((stepTo(i) - usual).magnitude() > rounding)
    {
      std::ostringstream text;
      text << "a slice is missing or out of place: " << slices[i - 1].name << " and " << slices[i].name << " are "
           << stepTo(i).magnitude() << " mm apart, and the others " << usual.magnitude()
           << ". Restore it, or keep only evenly spaced slices";
      throw Error(text.str());
    }
  }
  const Vector span = Vector(slices.back().position.data()) - Vector(slices[0].position.data());
  geometry.origin = slices[0].position;
  geometry.spacing[2] = span.magnitude() / static_cast<double>(steps.size());

  // A tilt that the rounding of the positions could explain is none.
  Vector normal(geometry.direction[2], geometry.direction[5], geometry.direction[8]);
  normal *= dot_product(normal, span) < 0 ? -1 : 1;
  const Vector axis = vnl_cross_3d(normal, span).magnitude() > rounding ? span / span.magnitude() : normal;
  for (unsigned int row = 0; row < 3; ++row)
  {
    geometry.direction[3 * row + 2] = axis[row];
  }
}

/** An attribute for each frame, or once for all. Nuclear medicine keeps its placement with the detector's. */
std::vector<std::vector<double>>
NumbersByFrame(const Attributes & file, DicomTag group, DicomTag tag)
{
  std::vector<std::vector<double>> values;
  for (const Attributes & frame : file.Group(group))
  {
    const std::vector<Attributes> detectors = frame.Items(DetectorInformationSequence);
    values.push_back((frame.Text(tag).empty() && !detectors.empty() ? detectors[0] : frame).Numbers(tag));
  }
  return values;
}

void
CheckOrientation(const Slice & slice, const Slice & first)
{
  const auto near = [](double a, double b) { return std::abs(a - b) < 1e-3; };
  if (!std::equal(
        first.orientation.begin(), first.orientation.end(), slice.orientation.begin(), slice.orientation.end(), near))
  {
    throw Error(slice.name + " has another orientation than " + first.name + ": keep only one volume's slices");
  }
}

/** The size and place of a file's frames. */
Header
GridOfFile(const Attributes & file)
{
  const double frames = file.Real(NumberOfFrames, 1);
  Header       header{ GridOf({ 1.0 * file.Short(Columns), 1.0 * file.Short(Rows), frames == 0 ? 1 : frames }) };
  Geometry &   geometry = header.geometry;
  const auto   positions = NumbersByFrame(file, PlanePositionSequence, ImagePositionPatient);
  const auto   orientations = NumbersByFrame(file, PlaneOrientationSequence, ImageOrientationPatient);
  header.stated = { false, positions[0].size() == 3, orientations[0].size() == 6 };
  geometry.origin = header.stated.origin ? positions[0] : geometry.origin;
  if (const double * cosines = orientations[0].data(); header.stated.direction)
  {
    const Vector normal = vnl_cross_3d(Vector(cosines), Vector(cosines + 3));
    const Vector row = vnl_cross_3d(Vector(cosines + 3), normal); // Square to the columns, despite their rounding.
    SetStep(geometry, 0, { row.begin(), row.end() });
    SetStep(geometry, 1, { cosines + 3, cosines + 6 });
    SetStep(geometry, 2, { normal.begin(), normal.end() });
  }
  // PixelSpacing is calibrated to the patient, so it comes last and wins. Each gives the rows' spacing first.
  const Attributes measures = file.Group(PixelMeasuresSequence)[0];
  geometry.spacing = { 1, 1, measures.Real(SpacingBetweenSlices, file.Real(SpacingBetweenSlices, 1)) };
  for (const DicomTag tag : { NominalScannedPixelSpacing, ImagePlanePixelSpacing, ImagerPixelSpacing, PixelSpacing })
  {
    if (const std::vector<double> spacing = measures.Numbers(tag); !spacing.empty() && spacing[0] > 0)
    {
      geometry.spacing = { spacing.back(), spacing[0], geometry.spacing[2] };
      header.stated.spacing = true;
    }
  }

  // A dose gives its frames' offsets along the normal, and an enhanced file their positions.
  const std::vector<double> offsets = file.Numbers(GridFrameOffsetVector);
  std::vector<Slice>        slices(std::min(std::max(positions.size(), offsets.size()), geometry.size[2]));
  for (std::size_t i = 0; i < slices.size(); ++i)
  {
    slices[i] = { "frame " + std::to_string(i + 1),
                  i < positions.size() ? positions[i] : geometry.origin,
                  {},
                  orientations[i % orientations.size()] };
    for (std::size_t row = 0; row < 3 && i < offsets.size(); ++row)
    {
      slices[i].position.resize(3);
      slices[i].position[row] = geometry.origin[row] + (offsets[i] - offsets[0]) * geometry.direction[3 * row + 2];
    }
    CheckOrientation(slices[i], slices[0]);
  }
  if (HavePositions(slices))
  {
    SetSliceAxis(geometry, slices);
  }
  return header;
}

struct Series
{
  std::string        number;
  std::string        description;
  std::vector<Slice> slices;
};

Series &
Choose(std::map<std::string, Series> & all, const std::string & wanted)
{
  std::vector<Series *>    matches;
  std::vector<std::string> list;
  for (auto & [uid, series] : all)
  {
    if (wanted.empty() || wanted == uid || wanted == series.number || wanted == series.description)
    {
      matches.push_back(&series);
    }
    list.push_back((series.number.empty() ? "" : series.number + " ") + '"' + series.description + "\" (" +
                   std::to_string(series.slices.size()) + (series.slices.size() == 1 ? " file" : " files") + ", UID " +
                   uid + ")");
  }
  if (matches.size() != 1)
  {
    throw Error(
      (matches.empty() ? "it holds no series " + wanted : "it holds " + std::to_string(all.size()) + " series") +
      ". Choose with --series from: " + Join(list, "; "));
  }
  return *matches[0];
}

/** By position along the normal. Slices with no position go by their numbers. */
void
Sort(std::vector<Slice> & slices)
{
  std::stable_sort(
    slices.begin(), slices.end(), [](const Slice & a, const Slice & b) { return a.instance < b.instance; });
  const std::vector<double> cosines = slices[0].orientation;
  for (const Slice & slice : slices)
  {
    CheckOrientation(slice, slices[0]);
  }
  if (HavePositions(slices) && cosines.size() == 6)
  {
    const Vector normal = vnl_cross_3d(Vector(cosines.data()), Vector(cosines.data() + 3));
    std::stable_sort(slices.begin(), slices.end(), [&](const Slice & a, const Slice & b) {
      return dot_product(normal, Vector(a.position.data())) < dot_product(normal, Vector(b.position.data()));
    });
  }
}

} // namespace

bool
IsDicom(const fs::path & path)
{
  // Old files lack the marker, and start with an element of group 8 or 2.
  std::string start = FirstBytes(path, 132);
  start.resize(132);
  const auto parses = [&] {
    gdcm::Reader reader;
    reader.SetFileName(path.c_str());
    return reader.ReadUpToTag(gdcm::Tag(BitsAllocated)) &&
           reader.GetFile().GetDataSet().FindDataElement(gdcm::Tag(Rows));
  };
  const bool bare = (start[0] == 8 || start[0] == 2) && start[1] == 0 && start[3] == 0;
  return start.substr(128) == "DICM" || (bare && WithinHeaderLimits(path, parses));
}

std::unique_ptr<Reader>
OpenDicom(const fs::path & path)
{
  const std::optional<Attributes> file = ReadAttributes(path);
  if (!file)
  {
    throw Error("it is DICOM, but not an image");
  }
  return OpenDicomPixels(path, *file, GridOfFile(*file));
}

std::unique_ptr<Reader>
OpenDicomSeries(const std::vector<fs::path> & files, const std::string & series)
{
  std::map<std::string, Series> all;
  for (const fs::path & file : files)
  {
    About(file.filename(), [&] {
      if (Extension(file) != ".dcm" && !IsDicom(file))
      {
        return;
      }
      if (const std::optional<Attributes> image = WithinHeaderLimits(file, [&] { return ReadAttributes(file); }))
      {
        const Attributes & data = *image;
        Series &           owner = all[data.Text(SeriesInstanceUid)];
        owner.number = data.Text(SeriesNumber);
        owner.description = data.Text(SeriesDescription);
        owner.slices.push_back({ file.filename(),
                                 NumbersByFrame(data, PlanePositionSequence, ImagePositionPatient)[0],
                                 file,
                                 NumbersByFrame(data, PlaneOrientationSequence, ImageOrientationPatient)[0],
                                 ToNumber(data.Text(InstanceNumber)).value_or(0) });
      }
    });
  }
  if (all.empty())
  {
    return nullptr;
  }
  std::vector<Slice> & slices = Choose(all, series).slices;
  if (slices.size() == 1)
  {
    std::unique_ptr<Reader> image = About(slices[0].name, [&] { return OpenDicom(slices[0].path); });
    image->header.files = { slices[0].path };
    return image;
  }
  Sort(slices);
  std::vector<fs::path> paths(slices.size());
  std::transform(slices.begin(), slices.end(), paths.begin(), [](const Slice & slice) { return slice.path; });
  std::unique_ptr<Reader> volume = Stack(paths, [paths](std::size_t index) { return OpenDicom(paths[index]); });
  if (HavePositions(slices))
  {
    SetSliceAxis(volume->header.geometry, slices);
  }
  return volume;
}

} // namespace cudaintensity::io
