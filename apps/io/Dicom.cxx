// ITK decodes and rescales each file. What makes files a volume is checked here, from GDCM's view of their headers.

#include "Text.h"
#include "io/Adapters.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/Itk.h"
#include "io/Raw.h"
#include "itkGDCMImageIO.h"
#include "vnl/vnl_cross.h"

#include <cstring>
#include <fcntl.h>
#include <gdcmReader.h>
#include <gdcmSequenceOfItems.h>

namespace cudaintensity::io
{
namespace
{

using Vector = vnl_vector_fixed<double, 3>;

const gdcm::Tag SeriesDescription(0x0008, 0x103e);
const gdcm::Tag SeriesUid(0x0020, 0x000e);
const gdcm::Tag SeriesNumber(0x0020, 0x0011);
const gdcm::Tag InstanceNumber(0x0020, 0x0013);
const gdcm::Tag Position(0x0020, 0x0032);
const gdcm::Tag Orientation(0x0020, 0x0037);
const gdcm::Tag PlanePosition(0x0020, 0x9113);
const gdcm::Tag NumberOfFrames(0x0028, 0x0008);
const gdcm::Tag Rows(0x0028, 0x0010);
const gdcm::Tag Columns(0x0028, 0x0011);
const gdcm::Tag BitsAllocated(0x0028, 0x0100);
const gdcm::Tag RescaleIntercept(0x0028, 0x1052);
const gdcm::Tag RescaleSlope(0x0028, 0x1053);
const gdcm::Tag ValueTransformation(0x0028, 0x9145);
const gdcm::Tag FrameGroups(0x5200, 0x9230);
const gdcm::Tag PixelData(0x7fe0, 0x0010);

std::string
Text(const gdcm::DataSet & data, const gdcm::Tag & tag)
{
  const gdcm::ByteValue * value = data.FindDataElement(tag) ? data.GetDataElement(tag).GetByteValue() : nullptr;
  return value == nullptr ? "" : Trimmed({ value->GetPointer(), value->GetLength() });
}

std::vector<double>
Numbers(const gdcm::DataSet & data, const gdcm::Tag & tag)
{
  std::string text = Text(data, tag);
  std::replace(text.begin(), text.end(), '\\', ' ');
  std::istringstream numbers(text);
  return { std::istream_iterator<double>(numbers), {} };
}

double
UnsignedShort(const gdcm::DataSet & data, const gdcm::Tag & tag)
{
  const gdcm::ByteValue * value = data.GetDataElement(tag).GetByteValue();
  std::uint16_t           number = 0;
  if (value != nullptr && value->GetLength() >= sizeof(number))
  {
    std::memcpy(&number, value->GetPointer(), sizeof(number));
  }
  return number;
}

std::vector<gdcm::DataSet>
Items(const gdcm::DataSet & data, const gdcm::Tag & tag)
{
  std::vector<gdcm::DataSet> items;
  if (data.FindDataElement(tag))
  {
    const gdcm::SmartPointer<gdcm::SequenceOfItems> sequence = data.GetDataElement(tag).GetValueAsSQ();
    for (std::size_t item = 1; sequence && item <= sequence->GetNumberOfItems(); ++item)
    {
      items.push_back(sequence->GetItem(item).GetNestedDataSet());
    }
  }
  return items;
}

/** GDCM fills in the pixels that a file lacks, so follow the lengths from `offset`, where the pixels start. */
void
CheckComplete(const fs::path &             path,
              std::size_t                  offset,
              const gdcm::DataSet &        data,
              const gdcm::TransferSyntax & syntax)
{
  const bool   bigEndian = syntax == gdcm::TransferSyntax::ExplicitVRBigEndian;
  const double bits = UnsignedShort(data, BitsAllocated);
  if (bigEndian && bits > 16)
  {
    throw Error("GDCM misreads big-endian pixels of this width: make it little-endian, as with dcmconv +te");
  }
  const File file(path, O_RDONLY);
  const auto wordAt = [&](std::size_t place) {
    std::uint32_t word = 0;
    file.Read(place, sizeof(word), &word);
    return bigEndian ? __builtin_bswap32(word) : word;
  };
  constexpr std::uint32_t undefinedLength = 0xffffffff;
  constexpr std::uint32_t fragmentTag = 0xe000fffe;
  if (const std::uint32_t length = wordAt(offset - 4); length != undefinedLength)
  {
    const std::vector<double> frames = Numbers(data, NumberOfFrames);
    const double pixels = UnsignedShort(data, Rows) * UnsignedShort(data, Columns) * (frames.empty() ? 1 : frames[0]);
    if ((length < pixels * bits / 8 && !syntax.IsEncapsulated()) || offset + length > fs::file_size(path))
    {
      throw Truncated("it has fewer pixels than its header claims");
    }
    return;
  }
  while (wordAt(offset) == fragmentTag)
  {
    offset += std::size_t{ 8 } + wordAt(offset + 4);
  }
}

/** Everything before the pixels. Throws if an image's file is cut short. */
gdcm::DataSet
ReadAttributes(const fs::path & path)
{
  std::ifstream stream(path, std::ios::binary);
  gdcm::Reader  reader;
  reader.SetStream(stream);
  const bool                        read = reader.ReadUpToTag(PixelData, { PixelData });
  const gdcm::DataSet &             data = reader.GetFile().GetDataSet();
  const gdcm::FileMetaInformation & meta = reader.GetFile().GetHeader();
  const bool image = data.FindDataElement(Rows) || gdcm::MediaStorage::IsImage(meta.GetMediaStorage());
  if (!read || (image && !data.FindDataElement(Rows)))
  {
    throw Truncated();
  }
  const gdcm::TransferSyntax & syntax = meta.GetDataSetTransferSyntax();
  if (image && syntax != gdcm::TransferSyntax::DeflatedExplicitVRLittleEndian)
  {
    if (!stream.good())
    {
      throw Truncated("it has no pixels");
    }
    CheckComplete(path, static_cast<std::size_t>(stream.tellg()), data, syntax);
  }
  return data;
}

struct Slice
{
  std::string         name;
  std::vector<double> position;
  fs::path            path{};
  std::vector<double> orientation{};
  std::vector<double> instance{};
};

bool
HavePositions(const std::vector<Slice> & slices)
{
  return slices.size() > 1 &&
         std::all_of(slices.begin(), slices.end(), [](const Slice & slice) { return slice.position.size() == 3; });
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

/** The frames of an enhanced file, which GDCM assumes to be evenly spaced and to share the first one's slope. */
std::vector<Slice>
FramesOf(const gdcm::DataSet & data)
{
  std::vector<Slice>                           frames;
  std::set<std::array<std::vector<double>, 2>> rescalings;
  for (const gdcm::DataSet & frame : Items(data, FrameGroups))
  {
    frames.push_back({ "frame " + std::to_string(frames.size() + 1), {} });
    for (const gdcm::DataSet & plane : Items(frame, PlanePosition))
    {
      frames.back().position = Numbers(plane, Position);
    }
    for (const gdcm::DataSet & rescaling : Items(frame, ValueTransformation))
    {
      rescalings.insert({ Numbers(rescaling, RescaleSlope), Numbers(rescaling, RescaleIntercept) });
    }
  }
  if (rescalings.size() > 1)
  {
    throw Error("each of its frames has a slope of its own: convert it, as with dcm2niix");
  }
  return frames;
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
  std::vector<double> cosines = slices[0].orientation;
  for (const Slice & slice : slices)
  {
    const auto near = [](double a, double b) { return std::abs(a - b) < 1e-3; };
    if (!std::equal(cosines.begin(), cosines.end(), slice.orientation.begin(), slice.orientation.end(), near))
    {
      throw Error(slice.name + " has another orientation than " + slices[0].name + ": keep only one volume's slices");
    }
  }
  if (HavePositions(slices) && cosines.size() == 6)
  {
    const Vector normal = vnl_cross_3d(Vector(cosines.data()), Vector(cosines.data() + 3));
    std::stable_sort(slices.begin(), slices.end(), [&](const Slice & a, const Slice & b) {
      return dot_product(normal, Vector(a.position.data())) < dot_product(normal, Vector(b.position.data()));
    });
  }
}

std::unique_ptr<Reader>
OpenWithItk(const fs::path & path)
{
  const auto io = itk::GDCMImageIO::New();
  return ReadWhole(io, ReadHeader(*io, path));
}

} // namespace

bool
IsDicom(const fs::path & path)
{
  // Old files lack the marker, and start with an element of group 8 or 2.
  std::string start(132, 0);
  std::ifstream(path, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  const bool bare = (start[0] == 8 || start[0] == 2) && start[1] == 0 && start[3] == 0;
  return start.substr(128) == "DICM" || (bare && itk::GDCMImageIO::New()->CanReadFile(path.c_str()));
}

std::unique_ptr<Reader>
OpenDicom(const fs::path & path)
{
  const std::vector<Slice> frames = FramesOf(ReadAttributes(path));
  std::unique_ptr<Reader>  image = OpenWithItk(path);
  if (HavePositions(frames))
  {
    SetSliceAxis(image->header.geometry, frames);
  }
  return image;
}

std::unique_ptr<Reader>
OpenDicomSeries(const std::vector<fs::path> & files, const std::string & series)
{
  std::map<std::string, Series> all;
  for (const fs::path & file : files)
  {
    if (!IsDicom(file) && Extension(file) != ".dcm")
    {
      continue;
    }
    const gdcm::DataSet data = About(file.filename(), [&] { return ReadAttributes(file); });
    if (data.FindDataElement(Rows))
    {
      Series & owner = all[Text(data, SeriesUid)];
      owner.number = Text(data, SeriesNumber);
      owner.description = Text(data, SeriesDescription);
      owner.slices.push_back(
        { file.filename(), Numbers(data, Position), file, Numbers(data, Orientation), Numbers(data, InstanceNumber) });
    }
  }
  if (all.empty())
  {
    return nullptr;
  }
  std::vector<Slice> & slices = Choose(all, series).slices;
  if (slices.size() == 1)
  {
    return OpenDicom(slices[0].path);
  }
  Sort(slices);
  std::vector<fs::path> paths(slices.size());
  std::transform(slices.begin(), slices.end(), paths.begin(), [](const Slice & slice) { return slice.path; });
  std::unique_ptr<Reader> volume = Stack(std::move(paths), OpenWithItk);
  if (HavePositions(slices))
  {
    SetSliceAxis(volume->header.geometry, slices);
  }
  return volume;
}

} // namespace cudaintensity::io
