#ifndef cudaintensity_io_DicomFile_h
#define cudaintensity_io_DicomFile_h

#include "io/Image.h"

#include <gdcmDataSet.h>

/** \file
 * One DICOM file. GDCM parses it and decompresses its pixels. What they mean is taken from the attributes here, since
 * GDCM's and ITK's own reading of them depends on the kind of image, and inverts MONOCHROME1 before it rescales. */

namespace cudaintensity::io
{

/** A data set's attributes, by tags such as 0x00280010. */
struct Attributes // NOLINT(bugprone-exception-escape): GDCM's data sets are copied to be moved.
{
  gdcm::DataSet data;
  /** Whether the file's pixels are uncompressed and little-endian. */
  bool plain = false;
  /** Where in the file the pixels start and end, if that is known. */
  std::size_t start = 0;
  std::size_t end = std::string::npos;

  /** The value as it is stored, or nothing if it is absent. */
  [[nodiscard]] std::string
  Bytes(std::uint32_t tag) const;

  [[nodiscard]] std::string
  Text(std::uint32_t tag) const;

  /** The numbers in a text. */
  [[nodiscard]] std::vector<double>
  Numbers(std::uint32_t tag) const;

  /** The first number in a text. */
  [[nodiscard]] double
  Real(std::uint32_t tag, double absent) const;

  /** A binary number of 16 bits, or 0. */
  [[nodiscard]] std::uint16_t
  Short(std::uint32_t tag) const;

  [[nodiscard]] std::vector<Attributes>
  Items(std::uint32_t sequence) const;

  /** What an enhanced file's functional group holds for each frame, or once for all. Any other file has the group's
   * attributes at its top, so it gives itself. */
  [[nodiscard]] std::vector<Attributes>
  Group(std::uint32_t sequence) const;
};

/** The tags that we read, under the standard's keywords. */
enum DicomTag : std::uint32_t
{
  ImageType = 0x00080008,
  SeriesDescription = 0x0008103e,
  SpacingBetweenSlices = 0x00180088,
  ImagerPixelSpacing = 0x00181164,
  NominalScannedPixelSpacing = 0x00182010,
  SeriesInstanceUid = 0x0020000e,
  SeriesNumber = 0x00200011,
  InstanceNumber = 0x00200013,
  ImagePositionPatient = 0x00200032,
  ImageOrientationPatient = 0x00200037,
  PlanePositionSequence = 0x00209113,
  PlaneOrientationSequence = 0x00209116,
  SamplesPerPixel = 0x00280002,
  PhotometricInterpretation = 0x00280004,
  NumberOfFrames = 0x00280008,
  Rows = 0x00280010,
  Columns = 0x00280011,
  PixelSpacing = 0x00280030,
  BitsAllocated = 0x00280100,
  BitsStored = 0x00280101,
  HighBit = 0x00280102,
  PixelRepresentation = 0x00280103,
  RescaleIntercept = 0x00281052,
  RescaleSlope = 0x00281053,
  RedPaletteData = 0x00281201,
  SegmentedRedPaletteData = 0x00281221,
  ModalityLutSequence = 0x00283000,
  PixelMeasuresSequence = 0x00289110,
  PixelValueTransformationSequence = 0x00289145,
  DetectorInformationSequence = 0x00540022,
  ImagePlanePixelSpacing = 0x30020011,
  GridFrameOffsetVector = 0x3004000c,
  DoseGridScaling = 0x3004000e,
  SharedFunctionalGroupsSequence = 0x52009229,
  PerFrameFunctionalGroupsSequence = 0x52009230,
  SpectroscopyData = 0x56000020,
  FloatPixelData = 0x7fe00008,
  DoubleFloatPixelData = 0x7fe00009,
  PixelData = 0x7fe00010
};

/** Calls `use`. GDCM throws when one of its assertions fails, with a text that says nothing to a user. */
template <typename TUse>
auto
CallGdcm(const TUse & use)
{
  try
  {
    return use();
  }
  catch (const gdcm::Exception &)
  {
    throw Error(
      "GDCM cannot read it: unless it is damaged, convert it to plain little-endian, as with DCMTK or pydicom");
  }
}

/** Everything before the pixels, or nothing if the file is not an image. Throws if an image's file is cut short. */
std::optional<Attributes>
ReadAttributes(const fs::path & path);

/** The file's pixels in the modality's own unit, or its colours as RGB. `grid` is their geometry. */
std::unique_ptr<Reader>
OpenDicomPixels(const fs::path & path, const Attributes & attributes, const Header & grid);

} // namespace cudaintensity::io

#endif
