#include "Command.h"
#include "Files.h"

#include <gdcmFileExplicitFilter.h>
#include <gdcmImageChangeTransferSyntax.h>
#include <gdcmImageReader.h>
#include <gdcmWriter.h>

namespace cudaintensity::test
{
namespace
{

using Dicom = InFolder;

/** A volume as a series, with its slices at `heights`, and names that are in the opposite order. */
void
SaveSeries(const Scan & volume, const Values & heights, const Values & slopes = Values(9, 1))
{
  for (std::size_t slice = 0; slice < heights.size(); ++slice)
  {
    SaveDicom("dicom/IM" + std::to_string(9 - slice),
              SliceOf(volume, slice),
              { { 0x00200011, "1" },
                { 0x00200032, "5\\6\\" + std::to_string(heights[slice]) },
                { 0x00281053, std::to_string(slopes[slice]) } });
  }
}

std::string
Shorts(const Values & values)
{
  return Scan{ {}, PixelType::UInt16, values }.Bytes();
}

/** An attribute in implicit little-endian. The tag 0xfffee000 makes it an item of a sequence. */
std::string
Element(std::uint32_t tag, std::string value)
{
  value.resize(value.size() + value.size() % 2, ' ');
  const auto swapped = static_cast<double>(tag >> 16 | tag << 16);
  return Scan{ {}, PixelType::UInt32, { swapped, static_cast<double>(value.size()) } }.Bytes() + value;
}

/** A frame's or the shared functional groups: one sequence, of one item. */
std::string
Groups(std::uint32_t sequence, const std::string & contents)
{
  return Element(0xfffee000, Element(sequence, Element(0xfffee000, contents)));
}

/** Rewrites a file in another transfer syntax, and then makes it claim `rows` rows. */
void
Recode(const std::string & file, gdcm::TransferSyntax::TSType syntax, double rows)
{
  gdcm::ImageReader reader;
  reader.SetFileName(file.c_str());
  ASSERT_TRUE(reader.Read());
  gdcm::DataSet & data = reader.GetFile().GetDataSet();
  if (gdcm::TransferSyntax(syntax).IsEncapsulated())
  {
    gdcm::ImageChangeTransferSyntax change;
    change.SetTransferSyntax(syntax);
    change.SetInput(reader.GetImage());
    ASSERT_TRUE(change.Change());
    gdcm::DataElement pixels = change.GetOutput().GetDataElement();
    pixels.SetVR(gdcm::VR::OB);
    data.Replace(pixels);
  }
  gdcm::FileExplicitFilter explicitly;
  explicitly.SetFile(reader.GetFile());
  ASSERT_TRUE(explicitly.Change());
  gdcm::DataElement claim = data.GetDataElement(gdcm::Tag(0x00280010));
  claim.SetByteValue(Shorts({ rows }).data(), 2);
  data.Replace(claim);
  reader.GetFile().GetHeader().Clear();
  reader.GetFile().GetHeader().SetDataSetTransferSyntax(syntax);
  gdcm::Writer writer;
  writer.SetFile(reader.GetFile());
  writer.SetFileName(file.c_str());
  ASSERT_TRUE(writer.Write());
}

TEST_F(Dicom, ADicomSeriesIsOrderedByPosition)
{
  const Scan volume = RandomScan({ 10, 8, 4 }, PixelType::Int16);
  SaveSeries(volume, { -3, -0.5, 2, 4.5 });
  WriteFile("dicom/README.txt", "not a slice");
  EXPECT_EQ(ValuesRead("dicom"), volume.values);
  EXPECT_EQ(Load("log.nrrd").spacing, (Values{ 0.5, 0.25, 2.5, 1 }));
  EXPECT_EQ(Load("log.nrrd").origin, (Values{ 5, 6, -3, 0 }));
}

TEST_F(Dicom, EachDicomSliceHasItsOwnSlope)
{
  const Scan volume{ { 2, 1, 3 }, PixelType::Int16, { 1, 32760, 2, 21910, 4, 6 } };
  SaveSeries(volume, { 0, 1, 2 }, { 1, 4, 1 });
  EXPECT_EQ(ValuesRead("dicom"), (Values{ 1, 32760, 8, 87640, 4, 6 }));
  SaveSeries(volume, { 0, 1, 2 }, { 1, 4, 0.125 });
  EXPECT_EQ(Succeed({ "minmax", "dicom" })["minimum"], 0.5);
}

TEST_F(Dicom, ADicomSeriesWithAMissingOrRepeatedSliceIsRefused)
{
  const Scan volume = RandomScan({ 10, 8, 4 }, PixelType::Int16);
  SaveSeries(volume, { 0, 2, 6, 8 });
  EXPECT_TRUE(Refuses({ "minmax", "dicom" }, "missing or out of place: IM8 and IM7 are 4 mm apart"));
  SaveSeries(volume, { 0, 2, 2, 4 });
  EXPECT_TRUE(Refuses({ "minmax", "dicom" }, "same position"));
}

TEST_F(Dicom, ATruncatedDicomSliceIsRefused)
{
  SaveSeries(RandomScan({ 10, 8, 3 }, PixelType::Int16), { 0, 1, 2 });
  for (const std::size_t lost : { 20, 220 })
  {
    fs::resize_file("dicom/IM7", fs::file_size("dicom/IM7") - lost);
    EXPECT_TRUE(Refuses({ "minmax", "dicom" }, "IM7: it is truncated"));
  }
}

TEST_F(Dicom, SeveralDicomSeriesAreListedToChooseFrom)
{
  const Scan volume = RandomScan({ 10, 8, 3 }, PixelType::Int16);
  const Scan scout = RandomScan({ 6, 4 }, PixelType::Int16);
  SaveSeries(volume, { 0, 1, 2 });
  SaveDicom("dicom/more/a.dcm", scout, { { 0x0020000e, "1.2.9" }, { 0x00200011, "7" }, { 0x0008103e, "scout" } });
  EXPECT_TRUE(Refuses({ "minmax", "dicom" }, "7 \"scout\" (1 file, UID 1.2.9)"));
  EXPECT_TRUE(Refuses({ "minmax", "dicom", "--series", "3" }, "no series 3"));
  EXPECT_EQ(ValuesRead("dicom", { "--series", "1" }), volume.values);
  EXPECT_EQ(ValuesRead("dicom", { "--series", "1.2.9" }), scout.values);
  EXPECT_EQ(ValuesRead("dicom", { "--series", "scout" }), scout.values);
}


TEST_F(Dicom, Monochrome1IsOnlyForDisplay)
{
  SaveDicom("in.dcm",
            { { 2, 1 }, PixelType::Int16, { 100, 3000 } },
            { { 0x00280004, "MONOCHROME1" }, { 0x00281053, "2" }, { 0x00281052, "5" } });
  EXPECT_EQ(ValuesRead("in.dcm"), (Values{ 205, 6005 }));
}

TEST_F(Dicom, OnlyTheStoredBitsCount)
{
  SaveDicom("in.dcm",
            { { 2, 1 }, PixelType::UInt16, { 0x0fff, 0x7005 } },
            { { 0x00280101, Shorts({ 12 }) }, { 0x00280102, Shorts({ 11 }) } });
  EXPECT_EQ(RangeRead("in.dcm"), (Values{ -1, 5 }));
}

TEST_F(Dicom, SingleBitsRunOnFromRowToRow)
{
  SaveDicom("in.dcm",
            { { 3, 2 }, PixelType::UInt8, { 0b110101, 0 } },
            { { 0x00280100, Shorts({ 1 }) },
              { 0x00280101, Shorts({ 1 }) },
              { 0x00280102, Shorts({ 0 }) },
              { 0x00280103, Shorts({ 0 }) } });
  EXPECT_EQ(ValuesRead("in.dcm"), (Values{ 1, 0, 1, 0, 1, 1 }));
}

TEST_F(Dicom, ColoursMayBeInPlanes)
{
  SaveDicom("in.dcm",
            { { 2, 1 }, PixelType::Int16, { 1, 2, 3, 4, 5, 6 } },
            { { 0x00280002, Shorts({ 3 }) }, { 0x00280004, "RGB" }, { 0x00280006, Shorts({ 1 }) } });
  EXPECT_EQ(ValuesRead("in.dcm", { "--channel", "1" }), (Values{ 3, 4 }));
  Recode("in.dcm", gdcm::TransferSyntax::RLELossless, 1);
  EXPECT_TRUE(Refuses({ "minmax", "in.dcm" }, "transfer syntax 1.2.840.10008.1.2.5: convert"));
}

TEST_F(Dicom, ADoseIsScaledAndItsFramesMustBeEven)
{
  const auto save = [](const std::string & offsets) {
    SaveDicom("in.dcm",
              { { 1, 1 }, PixelType::Int16, { 4, 8, 400 } },
              { { 0x00080016, "1.2.840.10008.5.1.4.1.1.481.2" },
                { 0x00280008, "3" },
                { 0x3004000c, offsets },
                { 0x3004000e, "0.25" } });
  };
  save("0\\3\\6");
  EXPECT_EQ(ValuesRead("in.dcm"), (Values{ 1, 2, 100 }));
  EXPECT_EQ(Load("log.nrrd").spacing[2], 3);
  save("0\\3\\15");
  EXPECT_TRUE(Refuses({ "minmax", "in.dcm" }, "frame 2 and frame 3 are 12 mm apart"));
}

TEST_F(Dicom, TheCalibratedSpacingWinsInAnyKindOfImage)
{
  const Scan scan = RandomScan({ 6, 4 }, PixelType::Int16);
  SaveDicom("in.dcm", scan, { { 0x00080016, "1.2.840.10008.5.1.4.1.1.1" }, { 0x00181164, "2\\3" } });
  ValuesRead("in.dcm");
  EXPECT_EQ(Load("log.nrrd").spacing, (Values{ 0.5, 0.25, 1, 1 }));
  SaveDicom("in.dcm", scan, { { 0x00181164, "2\\3" }, { 0x00280030, "" } });
  ValuesRead("in.dcm");
  EXPECT_EQ(Load("log.nrrd").spacing, (Values{ 3, 2, 1, 1 }));
}

TEST_F(Dicom, AnEnhancedFileHasItsPlaceAndSlopeInFunctionalGroups)
{
  const auto at = [](const std::string & position) { return Groups(0x00209113, Element(0x00200032, position)); };
  const auto slope = [](const std::string & value) { return Groups(0x00289145, Element(0x00281053, value)); };
  const Scan scan{ { 1, 1 }, PixelType::Int16, { 4, 8 } };
  SaveDicom(
    "in.dcm", scan, { { 0x00280008, "2" }, { 0x52009229, slope("3") }, { 0x52009230, at("1\\2\\3") + at("1\\2\\7") } });
  EXPECT_EQ(ValuesRead("in.dcm"), (Values{ 12, 24 }));
  EXPECT_EQ(Load("log.nrrd").origin, (Values{ 1, 2, 3, 0 }));
  EXPECT_EQ(Load("log.nrrd").spacing[2], 4);
  SaveDicom("in.dcm", scan, { { 0x00280008, "2" }, { 0x52009230, slope("1") + slope("2") } });
  EXPECT_TRUE(Refuses({ "minmax", "in.dcm" }, "a slope for each frame"));
}

TEST_F(Dicom, ATiltedGantrysShearReachesTheSform)
{
  for (const int slice : { 0, 1, 2 })
  {
    SaveDicom("dicom/" + std::to_string(slice),
              RandomScan({ 6, 4 }, PixelType::Int16),
              { { 0x00200032, "10\\" + std::to_string(20 + slice) + "\\" + std::to_string(2 * slice) } });
  }
  EXPECT_EQ(Execute({ "threshold", "dicom", "out.nii" }).err, "");
  EXPECT_TRUE(Near(SformOf("out.nii"), { -0.5, 0, 0, -10, 0, -0.25, -1, -20, 0, 0, 2, 0 }));

  // ITK takes the qform, in which the slices keep their planes.
  EXPECT_TRUE(Near(Load("out.nii").spacing, { 0.5, 0.25, 2 }));
  EXPECT_EQ(Peek<float>("out.nii", 256), 0);
  Succeed({ "log", "out.nii", "back.mha" });
  EXPECT_TRUE(Near(Load("back.mha").spacing, { 0.5, 0.25, 2 }));
}

TEST_F(Dicom, RareKindsAreRefusedByName)
{
  const std::map<std::string, std::pair<std::uint32_t, std::string>> kinds{
    { "a Siemens mosaic", { 0x00080008, "ORIGINAL\\PRIMARY\\M\\MOSAIC" } },
    { "DICOM with a modality LUT", { 0x00283000, Element(0xfffee000, Element(0x00283002, Shorts({ 2, 0, 16 }))) } },
    { "DICOM of floats", { 0x7fe00008, std::string(96, 0) } },
    { "its palette is missing", { 0x00280004, "PALETTE COLOR" } }
  };
  for (const auto & [cause, attribute] : kinds)
  {
    SaveDicom("in.dcm", RandomScan({ 6, 4 }, PixelType::Int16), { attribute });
    EXPECT_TRUE(Refuses({ "minmax", "in.dcm" }, cause));
  }
}

TEST_F(Dicom, EveryTransferSyntaxIsReadButNotForMoreRowsThanItHolds)
{
  using Syntax = gdcm::TransferSyntax;
  const Scan scan = RandomScan({ 64, 48 }, PixelType::Int16);
  for (const auto syntax : { Syntax::ExplicitVRLittleEndian,
                             Syntax::DeflatedExplicitVRLittleEndian,
                             Syntax::RLELossless,
                             Syntax::JPEGLosslessProcess14_1,
                             Syntax::JPEGLSLossless,
                             Syntax::JPEG2000Lossless })
  {
    SCOPED_TRACE(Syntax::GetTSString(syntax));
    for (const double rows : { 48, 60, 65000 })
    {
      SaveDicom("in.dcm", scan, {});
      Recode("in.dcm", syntax, rows);
      EXPECT_TRUE(rows == 48 ? testing::AssertionResult(ValuesRead("in.dcm") == scan.values)
                             : RefusesInLittleMemory("in.dcm", "in.dcm: "))
        << rows;
    }
  }
}

TEST_F(Dicom, AnAttributeThatClaimsGigabytesIsRefused)
{
  SaveDicom("in.dcm", RandomScan({ 6, 4 }, PixelType::Int16), { { 0x0008103e, "marker" } });
  Patch<std::uint32_t>("in.dcm", Contents("in.dcm").find("marker") - 4, 0xf0000000);
  EXPECT_TRUE(RefusesInLittleMemory("in.dcm", "damaged"));
}

TEST_F(Dicom, CompressedFramesWithAGapAreRefusedButJunkAfterThemIsIgnored)
{
  const Scan scan = RandomScan({ 64, 48, 2 }, PixelType::Int16);
  SaveDicom("in.dcm", scan, { { 0x00280008, "2" } });
  Recode("in.dcm", gdcm::TransferSyntax::RLELossless, 48);
  WriteFile("in.dcm", Contents("in.dcm") + std::string(600, 'x'));
  EXPECT_EQ(ValuesRead("in.dcm"), scan.values);
  WriteFile("in.dcm", Contents("in.dcm").erase(2000, 512));
  EXPECT_TRUE(RefusesInLittleMemory("in.dcm", "do not follow one another"));
}

TEST_F(Dicom, ASliceThatIsALinkToNothingIsRefused)
{
  SaveSeries(RandomScan({ 10, 8, 3 }, PixelType::Int16), { 0, 1, 2 });
  fs::create_symlink("elsewhere", "dicom/IM6");
  EXPECT_TRUE(Refuses({ "minmax", "dicom" }, "IM6: it is a link to a file that is missing"));
}

} // namespace
} // namespace cudaintensity::test
