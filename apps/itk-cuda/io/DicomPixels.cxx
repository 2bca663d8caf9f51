#include "io/Adapters.h"
#include "io/DicomFile.h"
#include "io/Geometry.h"
#include "io/Limits.h"
#include "io/Raw.h"

#include <gdcmImageChangePhotometricInterpretation.h>
#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGCodec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmPixmapReader.h>
#include <gdcmSequenceOfFragments.h>

namespace cudaintensity::io
{
namespace
{

using Photometric = gdcm::PhotometricInterpretation;

Error
TooFewPixels(const Header & header)
{
  return Truncated("it does not hold the " + SizeText(header.geometry) + " pixels that its header claims");
}

/** GDCM decodes into room for the size that the attributes claim, and does not say if the data fills less. */
void
CheckData(const gdcm::Pixmap & image, const Header & header)
{
  const Geometry &          grid = header.geometry;
  const gdcm::PixelFormat & format = image.GetPixelFormat();
  const gdcm::ByteValue *   plain = image.GetDataElement().GetByteValue();
  const auto *              fragments = image.GetDataElement().GetSequenceOfFragments();
  const std::size_t         samples =
    image.GetPhotometricInterpretation() == Photometric::YBR_FULL_422 ? 2 : format.GetSamplesPerPixel();
  bool fits = plain != nullptr
                ? std::size_t{ 8 } * plain->GetLength() >= header.Count() * samples * format.GetBitsAllocated()
                : fragments != nullptr && fragments->GetNumberOfFragments() >= grid.size[2];

  gdcm::JPEGCodec     jpeg;
  gdcm::JPEGLSCodec   jpegLs;
  gdcm::JPEG2000Codec jpeg2000;
  for (gdcm::ImageCodec * codec : std::array<gdcm::ImageCodec *, 3>{ &jpeg, &jpegLs, &jpeg2000 })
  {
    if (fits && fragments != nullptr && codec->CanDecode(image.GetTransferSyntax()))
    {
      std::stringstream    stream;
      gdcm::TransferSyntax syntax;
      grid.size[2] == 1 ? fragments->WriteBuffer(stream)
                        : (fragments->GetFragment(0).GetByteValue()->WriteBuffer(stream));
      codec->SetPixelFormat(format);
      fits = !codec->GetHeaderInfo(stream, syntax) ||
             (codec->GetDimensions()[0] == grid.size[0] && codec->GetDimensions()[1] == grid.size[1]);
    }
  }
  if (!fits)
  {
    throw TooFewPixels(header);
  }
}

/** The samples of each pixel together, in the header's type. GDCM's may be narrower, if the compressed data is. */
void
Arrange(const gdcm::Pixmap & image, const std::byte * decoded, const Header & header, std::byte * to)
{
  const std::size_t samples = image.GetPixelFormat().GetSamplesPerPixel();
  const std::size_t plane = image.GetPlanarConfiguration() == 1 ? header.geometry.size[0] * header.geometry.size[1] : 1;
  const std::size_t count = header.Count() * samples;
  WithWidth(image.GetPixelFormat().GetPixelSize() / samples, [&](auto from) {
    WithWidth(SizeOf(header.type), [&](auto zero) {
      for (std::size_t i = 0; i < count; ++i)
      {
        const std::size_t at =
          plane == 1 ? i : i / samples / plane * plane * samples + i % samples * plane + i / samples % plane;
        reinterpret_cast<decltype(zero) *>(to)[i] =
          static_cast<decltype(zero)>(reinterpret_cast<const decltype(from) *>(decoded)[at]);
      }
    });
  });
}

/** Clears all but the low `bits` of each value, or for a signed type fills the rest with its sign. */
std::unique_ptr<Reader>
KeepLowBits(std::unique_ptr<Reader> image, unsigned int bits)
{
  const PixelType     type = image->header.type;
  const unsigned int  components = image->header.components;
  const std::uint32_t top = 1U << (bits - 1);
  const Rule          rule = [=](const std::byte * from, std::size_t count, std::byte * to) {
    WithWidth(SizeOf(type), [=, mask = 2 * top - 1, sign = IsSigned(type) ? top : 0](auto zero) {
      using T = decltype(zero);
      const auto * values = reinterpret_cast<const T *>(from);
      std::transform(values, values + count * components, reinterpret_cast<T *>(to), [=](T value) {
        return static_cast<T>(((value & mask) ^ sign) - sign);
      });
    });
  };
  return bits == 8 * SizeOf(type) ? std::move(image) : Transform(std::move(image), type, components, rule);
}

void
Decode(const fs::path & path, std::size_t end, const Header & header, std::byte * pixels)
{
  gdcm::PixmapReader reader;
  std::istringstream trimmed; // GDCM would take any junk after the pixels for attributes, and believe their lengths.
  trimmed.str(FirstBytes(path, end < fs::file_size(path) ? end : 0));
  end < fs::file_size(path) ? reader.SetStream(trimmed) : reader.SetFileName(path.c_str());
  if (!reader.Read())
  {
    throw Truncated("GDCM cannot read its pixels");
  }
  const gdcm::Pixmap &      image = reader.GetPixmap();
  const gdcm::PixelFormat & format = image.GetPixelFormat();
  const std::size_t         count = header.Count();
  CheckData(image, header);
  if (const gdcm::ByteValue * packed = image.GetDataElement().GetByteValue();
      packed != nullptr && format.GetBitsAllocated() == 1 && format.GetSamplesPerPixel() == header.PixelBytes())
  {
    for (std::size_t i = 0; i < count * format.GetSamplesPerPixel(); ++i) // GDCM would start each row on a new byte.
    {
      pixels[i] = static_cast<std::byte>(packed->GetPointer()[i / 8] >> i % 8 & 1);
    }
    return;
  }
  const bool palette = image.GetPhotometricInterpretation() == Photometric::PALETTE_COLOR;
  const auto fits = [&] {
    return image.GetBufferLength() == count * format.GetPixelSize() &&
           format.GetSamplesPerPixel() == (palette ? 1 : header.components);
  };
  Buffer decoded;
  char * bytes = reinterpret_cast<char *>(decoded.Reserve(count * format.GetPixelSize()));

  // GDCM gives the bytes of these in the wrong order.
  const gdcm::TransferSyntax & syntax = image.GetTransferSyntax();
  const bool                   jumbled =
    (syntax == gdcm::TransferSyntax::ExplicitVRBigEndian && format.GetBitsAllocated() > 16) ||
    (syntax == gdcm::TransferSyntax::RLELossless && format.GetBitsAllocated() > 8 && format.GetSamplesPerPixel() > 1);
  if (jumbled || !fits() || !image.GetBuffer(bytes) || !fits() ||
      (palette &&
       !image.GetLUT().Decode(reinterpret_cast<char *>(pixels), header.Bytes(), bytes, count * format.GetPixelSize())))
  {
    throw Error(std::string("GDCM cannot decode its pixels, in the transfer syntax ") +
                gdcm::TransferSyntax::GetTSString(syntax) +
                ": convert it to plain little-endian, as with DCMTK or pydicom");
  }
  if (!palette)
  {
    Arrange(image, decoded.Data(), header, pixels);
  }
  const Photometric space = image.GetPhotometricInterpretation();
  for (std::size_t i = 0; (space == Photometric::YBR_FULL || space == Photometric::YBR_FULL_422) &&
                          header.colour == Colour::Rgb && i < count;
       ++i)
  {
    auto * const                      pixel = reinterpret_cast<std::uint8_t *>(pixels) + 3 * i;
    const std::array<std::uint8_t, 3> ybr{ pixel[0], pixel[1], pixel[2] };
    gdcm::ImageChangePhotometricInterpretation::YBR2RGB(pixel, ybr.data());
  }
}

/** Applies the slope and intercept, in the narrowest type that holds every result. */
std::unique_ptr<Reader>
Rescale(std::unique_ptr<Reader> image, const Attributes & attributes, unsigned int bits)
{
  std::set<std::pair<double, double>> all;
  for (const Attributes & frame : attributes.Group(PixelValueTransformationSequence))
  {
    all.emplace(frame.Real(RescaleSlope, 1) * attributes.Real(DoseGridScaling, 1), frame.Real(RescaleIntercept, 0));
  }
  if (all.size() > 1)
  {
    throw Unsupported("DICOM with a slope for each frame", "dcm2niix");
  }
  const double slope = all.begin()->first == 0 ? 1 : all.begin()->first;
  const double intercept = all.begin()->second;
  if ((slope == 1 && intercept == 0) || image->header.components > 1)
  {
    return image;
  }
  const double least = IsSigned(image->header.type) ? -std::ldexp(1, static_cast<int>(bits) - 1) : 0;
  const double greatest = least + std::ldexp(1, static_cast<int>(bits)) - 1;
  PixelType    type = PixelType::Float64;
  for (const PixelType narrower :
       { PixelType::Int32, PixelType::UInt32, PixelType::Int16, PixelType::UInt16, PixelType::Int8, PixelType::UInt8 })
  {
    const auto holds = [&](double value) {
      return Dispatch(narrower, [&](auto zero) {
        return value >= std::numeric_limits<decltype(zero)>::lowest() &&
               value <= static_cast<Number>(std::numeric_limits<decltype(zero)>::max());
      });
    };
    const bool whole = slope == std::trunc(slope) && intercept == std::trunc(intercept);
    type = whole && holds(least * slope + intercept) && holds(greatest * slope + intercept) ? narrower : type;
  }
  return Convert(std::move(image), type, slope, intercept);
}

} // namespace

std::unique_ptr<Reader>
OpenDicomPixels(const fs::path & path, const Attributes & attributes, const Header & grid)
{
  const auto         has = [&](DicomTag tag) { return attributes.data.FindDataElement(gdcm::Tag(tag)); };
  const unsigned int allocated = attributes.Short(BitsAllocated);
  const unsigned int stored = attributes.Short(BitsStored);
  const unsigned int bits = stored > 0 && stored < allocated ? stored : allocated;
  const std::string  space = attributes.Text(PhotometricInterpretation);
  const bool         palette = space == "PALETTE COLOR";
  if (attributes.Text(ImageType).find("MOSAIC") != std::string::npos)
  {
    throw Unsupported("a Siemens mosaic, which is a volume's slices side by side,", "dcm2niix");
  }
  if (has(FloatPixelData) || has(DoubleFloatPixelData) || allocated > 32 ||
      (space.rfind("YBR_FULL", 0) == 0 && allocated != 8))
  {
    throw Unsupported("DICOM of floats, 64-bit integers or 16-bit YBR", "pydicom");
  }
  if (!attributes.Items(ModalityLutSequence).empty())
  {
    throw Unsupported("DICOM with a modality LUT", "pydicom's apply_modality_lut");
  }
  if (allocated == 0 || (palette && !has(RedPaletteData) && !has(SegmentedRedPaletteData)))
  {
    throw Truncated(palette ? "its palette is missing" : "it does not say how many bits its pixels have");
  }
  Header header = grid;
  header.type = IntegerType(allocated, attributes.Short(PixelRepresentation) == 1 && !palette);
  header.components = palette ? 3 : std::max<unsigned int>(attributes.Short(SamplesPerPixel), 1);
  const bool rgb = palette || space == "RGB" || (space.rfind("YBR_", 0) == 0 && space.rfind("YBR_PARTIAL", 0) != 0);
  header.colour = rgb && header.components == 3 ? Colour::Rgb : Colour::None;

  // Plain grey pixels, which most files have, are read where they lie. That streams, and is several times faster.
  std::unique_ptr<Reader> image;
  if (attributes.plain && header.components == 1 && allocated == 8 * SizeOf(header.type) &&
      attributes.Short(HighBit) + 1U == bits)
  {
    if (attributes.end - attributes.start < header.Bytes())
    {
      throw TooFewPixels(header);
    }
    image = OpenRaw(header, { path, attributes.start });
  }
  else // GDCM holds the file, and up to two copies of what it decodes.
  {
    const std::size_t memory = fs::file_size(path) + 2 * header.Bytes();
    CheckExpansion(header, allocated == 1 ? header.Bytes() / 8 : memory, path);
    image = DecodeWhole(header, memory, [=, end = attributes.end](std::byte * pixels) {
      CallGdcm([&] { Decode(path, end, header, pixels); });
    });
  }
  return Rescale(palette ? std::move(image) : KeepLowBits(std::move(image), bits), attributes, bits);
}

} // namespace cudaintensity::io
