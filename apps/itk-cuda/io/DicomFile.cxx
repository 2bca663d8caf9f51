#include "io/DicomFile.h"

#include "io/Fields.h"
#include "io/File.h"

#include <cstring>
#include <fcntl.h>
#include <gdcmMediaStorage.h>
#include <gdcmReader.h>
#include <gdcmSequenceOfItems.h>

namespace cudaintensity::io
{
namespace
{

/** GDCM fills in the pixels that a file lacks, so follow their lengths from their start to their end. */
void
FindEndOfPixels(Attributes & attributes, const fs::path & path, bool bigEndian)
{
  std::size_t offset = attributes.start;
  const File  file(path, O_RDONLY);
  const auto  wordAt = [&](std::size_t place) {
    std::uint32_t word = 0;
    file.Read(place, sizeof(word), &word);
    return bigEndian ? __builtin_bswap32(word) : word;
  };
  constexpr std::uint32_t undefinedLength = 0xffffffff;
  constexpr std::uint32_t fragmentTag = 0xe000fffe;
  constexpr std::uint32_t endTag = 0xe0ddfffe;
  if (const std::uint32_t length = wordAt(offset - 4); length != undefinedLength)
  {
    if (offset + length > file.Size())
    {
      throw Truncated("it has fewer pixels than its header claims");
    }
    attributes.end = offset + length;
    return;
  }
  while (wordAt(offset) == fragmentTag)
  {
    offset += std::size_t{ 8 } + wordAt(offset + 4);
  }
  attributes.plain = false;
  attributes.end =
    wordAt(offset) == endTag ? offset + 8 : throw Truncated("its compressed frames do not follow one another");
}

} // namespace

std::string
Attributes::Bytes(std::uint32_t tag) const
{
  const gdcm::ByteValue * value = data.GetDataElement(gdcm::Tag(tag)).GetByteValue();
  return value == nullptr || value->GetLength() == 0 ? "" : std::string(value->GetPointer(), value->GetLength());
}

std::string
Attributes::Text(std::uint32_t tag) const
{
  return Trimmed(Bytes(tag));
}

std::vector<double>
Attributes::Numbers(std::uint32_t tag) const
{
  std::string text = Text(tag);
  std::replace(text.begin(), text.end(), '\\', ' ');
  return ToNumbers(text, "attribute " + gdcm::Tag(tag).PrintAsPipeSeparatedString());
}

double
Attributes::Real(std::uint32_t tag, double absent) const
{
  const std::vector<double> numbers = Numbers(tag);
  return numbers.empty() ? absent : numbers[0];
}

std::uint16_t
Attributes::Short(std::uint32_t tag) const
{
  std::string bytes = Bytes(tag);
  bytes.resize(2);
  std::uint16_t number = 0;
  std::memcpy(&number, bytes.data(), sizeof(number));
  return number;
}

std::vector<Attributes>
Attributes::Items(std::uint32_t sequence) const
{
  std::vector<Attributes>                         items;
  const gdcm::SmartPointer<gdcm::SequenceOfItems> found = data.GetDataElement(gdcm::Tag(sequence)).GetValueAsSQ();
  for (std::size_t item = 1; found && item <= found->GetNumberOfItems(); ++item)
  {
    items.push_back({ found->GetItem(item).GetNestedDataSet() });
  }
  return items;
}

std::vector<Attributes>
Attributes::Group(std::uint32_t sequence) const
{
  std::vector<Attributes> found;
  for (const DicomTag groups : { PerFrameFunctionalGroupsSequence, SharedFunctionalGroupsSequence })
  {
    for (const Attributes & frame : found.empty() ? Items(groups) : std::vector<Attributes>())
    {
      const std::vector<Attributes> items = frame.Items(sequence);
      found.insert(found.end(), items.begin(), items.end());
    }
  }
  return found.empty() ? std::vector{ *this } : found;
}

std::optional<Attributes>
ReadAttributes(const fs::path & path)
{
  std::ifstream stream(path, std::ios::binary);
  gdcm::Reader  reader;
  reader.SetStream(stream);
  const bool read = CallGdcm([&] { return reader.ReadUpToTag(gdcm::Tag(PixelData), { gdcm::Tag(PixelData) }); });
  const gdcm::DataSet &             data = reader.GetFile().GetDataSet();
  const gdcm::FileMetaInformation & meta = reader.GetFile().GetHeader();
  const auto                        has = [&](DicomTag tag) { return data.FindDataElement(gdcm::Tag(tag)); };
  if (!read || (gdcm::MediaStorage::IsImage(meta.GetMediaStorage()) && !has(Rows)))
  {
    throw Truncated();
  }
  if (!has(Rows) || has(SpectroscopyData))
  {
    return std::nullopt;
  }
  Attributes                   attributes{ data };
  const gdcm::TransferSyntax & syntax = meta.GetDataSetTransferSyntax();
  if (!has(FloatPixelData) && !has(DoubleFloatPixelData) &&
      syntax != gdcm::TransferSyntax::DeflatedExplicitVRLittleEndian)
  {
    if (!stream.good())
    {
      throw Truncated("it has no pixels");
    }
    attributes.plain =
      syntax == gdcm::TransferSyntax::ImplicitVRLittleEndian || syntax == gdcm::TransferSyntax::ExplicitVRLittleEndian;
    attributes.start = static_cast<std::size_t>(stream.tellg());
    FindEndOfPixels(attributes, path, syntax == gdcm::TransferSyntax::ExplicitVRBigEndian);
  }
  return attributes;
}

} // namespace cudaintensity::io
