#include "Command.h"
#include "Files.h"

#include <cmath>

namespace cudaintensity::test
{
namespace
{

using Reading = InFolder;

/** Some of a volume's slices. */
Values
Pages(const Scan & volume, const std::vector<std::size_t> & slices)
{
  Values values;
  for (const std::size_t slice : slices)
  {
    const Values part = SliceOf(volume, slice).values;
    values.insert(values.end(), part.begin(), part.end());
  }
  return values;
}

/** Overwrites a number in a file. */
template <typename T>
void
Patch(const std::string & file, std::size_t offset, T value)
{
  WriteFile(file, Contents(file).replace(offset, sizeof(T), reinterpret_cast<const char *>(&value), sizeof(T)));
}

std::string
Ome(const std::string & attributes, const std::string & children = "")
{
  return R"(<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image><Pixels )" +
         attributes + ">" + children + "</Pixels></Image></OME>";
}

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

TEST_F(Reading, ATiffIsReadInEveryLayout)
{
  const Scan scan = RandomScan({ 50, 37, 3 }, PixelType::UInt16);
  for (const char * mode : { "w", "w8", "wb" })
  {
    for (const std::uint32_t tile : { 0, 16 })
    {
      SaveTiff("in.tif", scan, { mode, "", tile, /*compress*/ std::string(mode) == "w8" });
      EXPECT_EQ(ValuesRead("in.tif", { "--memory", "24K" }), scan.values) << mode << tile;
    }
  }
}

TEST_F(Reading, ATiffFromTheBottomUpIsTurnedAsItkTurnsIt)
{
  TiffOptions options;
  options.bottomUp = true;
  SaveTiff("in.tif", RandomScan({ 20, 17, 2 }, PixelType::UInt16), options);
  EXPECT_EQ(ValuesRead("in.tif"), Load("in.tif").values);
}

TEST_F(Reading, ATiffsColoursAreTheSameTogetherOrApart)
{
  Scan scan = RandomScan({ 20, 17, 2 }, PixelType::UInt16, 3);
  scan.colour = true;
  TiffOptions apart;
  apart.separate = true;
  SaveTiff("together.tif", scan);
  SaveTiff("apart.tif", scan, apart);
  EXPECT_EQ(ValuesRead("apart.tif"), ValuesRead("together.tif"));
  EXPECT_EQ(ValuesRead("apart.tif", { "--channel", "1" }), scan.Channel(1));
}

TEST_F(Reading, ATiffsPaletteIsIgnored)
{
  const Scan  scan = RandomScan({ 20, 17 }, PixelType::UInt8);
  TiffOptions options;
  options.palette = true;
  SaveTiff("in.tif", scan, options);
  EXPECT_EQ(ValuesRead("in.tif"), scan.values);
}

TEST_F(Reading, ATiffOfSingleBitsIsUnpacked)
{
  // The first two entries of the directory hold the width and the height, and the third the bits for each sample.
  SaveTiff("in.tif", { { 1, 2 }, PixelType::UInt8, { 0b10100000, 0b01100000 } });
  const std::size_t firstValue = Contents("in.tif")[4] + 2 + 8;
  Patch<std::uint16_t>("in.tif", firstValue, 3);
  Patch<std::uint16_t>("in.tif", firstValue + 24, 1);
  EXPECT_EQ(ValuesRead("in.tif"), (Values{ 1, 0, 1, 0, 1, 1 }));
}

TEST_F(Reading, AnImageJStackWithOneDirectoryHasEverySlice)
{
  // All the pixels go in one tall page, whose height is then cut to a slice's.
  const Scan scan = RandomScan({ 20, 14, 4 }, PixelType::UInt16);
  SaveTiff("in.tif", { { 20, 14 * 4UL }, scan.type, scan.values }, { "w", "ImageJ=1.54f\nimages=4\nslices=4\n" });
  Patch<std::uint16_t>("in.tif", 8 + scan.Bytes().size() + 2 + 12 + 8, 14);
  EXPECT_EQ(ValuesRead("in.tif"), scan.values);
  EXPECT_EQ(Load("log.nrrd").size, (std::vector<std::size_t>{ 20, 14, 4, 1 }));
}

TEST_F(Reading, AnImageJHyperstackHasChannelsAndSpacing)
{
  const Scan  pages = RandomScan({ 9, 8, 12 }, PixelType::UInt16);
  TiffOptions options{ "w", "ImageJ=1.54f\nimages=12\nchannels=2\nslices=3\nframes=2\nunit=\\u00B5m\nspacing=1.5\n" };
  options.resolution = 4;
  SaveTiff("in.tif", pages, options);
  EXPECT_TRUE(Refuses({ "minmax", "in.tif" }, "--channel"));
  EXPECT_EQ(ValuesRead("in.tif", { "--channel", "1" }), Pages(pages, { 1, 3, 5, 7, 9, 11 }));
  EXPECT_EQ(Load("log.nrrd").size, (std::vector<std::size_t>{ 9, 8, 3, 2 }));
  EXPECT_EQ(Load("log.nrrd").spacing, (Values{ 0.25, 0.25, 1.5, 1 }));
}

TEST_F(Reading, AnOmeStackHasChannelsAndSpacing)
{
  const Scan pages = RandomScan({ 9, 8, 6 }, PixelType::UInt16);
  SaveTiff("in.ome.tif", pages, { "w", Ome(R"(DimensionOrder="XYZCT" SizeZ="3" SizeC="2" SizeT="1" PhysicalSizeX="0.5"
                                   PhysicalSizeY="0.5" PhysicalSizeZ="2000" PhysicalSizeZUnit="nm")") });
  EXPECT_EQ(ValuesRead("in.ome.tif", { "--channel", "1" }), Pages(pages, { 3, 4, 5 }));
  EXPECT_NEAR(Load("log.nrrd").spacing[2], 2, 1e-9);

  // NIfTI holds the unit, and ITK turns it into millimetres.
  Succeed({ "threshold", "in.ome.tif", "out.nii", "--channel", "0" });
  EXPECT_NEAR(Load("out.nii").spacing[0], 0.0005, 1e-9);
  EXPECT_NO_THROW(Succeed({ "minmax", "in.ome.tif", "--channel", "0", "--mask", "out.nii" }));
}

TEST_F(Reading, AnOmeStacksPlanesMayBeInAnyPages)
{
  const Scan pages = RandomScan({ 9, 8, 2 }, PixelType::UInt16);
  SaveTiff("in.tif", pages, { "w", Ome(R"(SizeZ="2")", R"(<TiffData IFD="1"/><TiffData IFD="0" FirstZ="1"/>)") });
  EXPECT_EQ(ValuesRead("in.tif"), Pages(pages, { 1, 0 }));
}

TEST_F(Reading, UnrelatedComponentsNeedAChannel)
{
  const Scan scan = RandomScan({ 9, 8, 3 }, PixelType::Int16, 2);
  for (const char * file : { "in.nrrd", "in.mha", "in.nii.gz" })
  {
    Save(file, scan);
    EXPECT_TRUE(Refuses({ "minmax", file }, "choose one with --channel"));
    EXPECT_TRUE(Refuses({ "minmax", file, "--channel", "2" }, "no channel 2"));
    EXPECT_EQ(ValuesRead(file, { "--channel", "1" }), scan.Channel(1)) << file;
  }
}

TEST_F(Reading, GreyWithAlphaIsGrey)
{
  Save("in.png", { { 2, 1 }, PixelType::UInt8, { 10, 0, 200, 0 }, 2 });
  EXPECT_EQ(ValuesRead("in.png"), (Values{ 10, 200 }));
}

TEST_F(Reading, NiftiKeepsNaNAndInfinities)
{
  Save("in.nii.gz", { { 4, 1 }, PixelType::Float32, { NAN, INFINITY, 5, 6 } });
  const Json result = Succeed({ "minmax", "in.nii.gz" });
  EXPECT_EQ(result["minimum"], 5);
  EXPECT_EQ(result["maximum"], "inf");
}

TEST_F(Reading, NiftiIsRescaledAsItkRescalesIt)
{
  Save("in.nii", RandomScan({ 9, 8, 3 }, PixelType::Int16));
  Patch("in.nii", 112, 3.0F);
  Patch("in.nii", 116, 10.0F);
  EXPECT_EQ(ValuesRead("in.nii"), Load("in.nii").values);
}

TEST_F(Reading, TheNamedNiftiIsReadAndNotItsSibling)
{
  Save("scan.nii.gz", { { 2, 1 }, PixelType::UInt8, { 1, 2 } });
  Save("scan.nii", { { 2, 1 }, PixelType::UInt8, { 3, 4 } });
  EXPECT_EQ(ValuesRead("scan.nii.gz"), (Values{ 1, 2 }));
  EXPECT_EQ(ValuesRead("scan.nii"), (Values{ 3, 4 }));
}

TEST_F(Reading, OtherFormatsAreReadAsItkReadsThem)
{
  for (const char * file : { "in.mhd", "in.hdr", "in.nhdr", "in.h5", "in.gipl", "in.bmp", "in.jpg" })
  {
    Save(file, RandomScan({ 20, 17 }, PixelType::UInt8));
    EXPECT_EQ(ValuesRead(file), Load(file).values) << file;
  }
}

TEST_F(Reading, ATruncatedFileIsRefused)
{
  for (const std::string extension :
       { "nii", "nii.gz", "mrc", "vtk", "tif", "mha", "z.mha", "nrrd", "png", "jpg", "bmp", "gipl" })
  {
    const std::string file = "in." + extension;
    Save(file, RandomScan({ 90, 80 }, PixelType::UInt8), extension == "z.mha");
    const std::string whole = Contents(file);
    for (const std::size_t length : { whole.size() - 20, whole.size() / 2, std::size_t{ 30 } })
    {
      WriteFile(file, whole.substr(0, length));
      EXPECT_TRUE(Refuses({ "threshold", file, "out.mha" }, "truncated")) << length;
    }
  }
}

TEST_F(Reading, AStackThatLacksItsLastPagesIsRefused)
{
  SaveTiff("cut.tif", RandomScan({ 20, 17, 6 }, PixelType::UInt16));
  fs::resize_file("cut.tif", fs::file_size("cut.tif") / 2);
  SaveTiff("short.tif", RandomScan({ 20, 17, 3 }, PixelType::UInt16), { "w", "ImageJ=1.54f\nimages=6\n" });
  EXPECT_TRUE(Refuses({ "minmax", "cut.tif" }, "truncated"));
  EXPECT_TRUE(Refuses({ "minmax", "short.tif" }, "claims 6 pages"));
}

TEST_F(Reading, AWrongChecksumIsRefused)
{
  Save("in.nii.gz", RandomScan({ 300, 300 }, PixelType::Int16));
  Patch("in.nii.gz", fs::file_size("in.nii.gz") - 8, 0);
  EXPECT_TRUE(Refuses({ "threshold", "in.nii.gz", "out.mha" }, "damaged"));
}

TEST_F(Reading, AnAbsurdSizeIsRefused)
{
  const std::string rest = "\nElementType = MET_SHORT\nElementDataFile = LOCAL\n1234";
  WriteFile("large.mha", "NDims = 3\nDimSize = 100000 100000 100000" + rest);
  WriteFile("overflowing.mha", "NDims = 3\nDimSize = 1073741824 1073741824 16" + rest);
  WriteFile("deep.mha", "NDims = 93\nDimSize = 1 1" + rest);
  WriteFile("negative.mha", "NDims = 2\nDimSize = -2 -1" + rest);
  WriteFile("large.nrrd",
            "NRRD0004\ntype: short\ndimension: 3\nsizes: 99999 99999 99999\nendian: little\nencoding: raw\n\n12");
  EXPECT_TRUE(Refuses({ "threshold", "large.mha", "out.mha" }, "100000 x 100000 x 100000"));
  EXPECT_TRUE(Refuses({ "threshold", "overflowing.mha", "out.mha" }, "impossible size"));
  EXPECT_TRUE(Refuses({ "threshold", "deep.mha", "out.mha" }, "93 dimensions"));
  EXPECT_TRUE(Refuses({ "threshold", "negative.mha", "out.mha" }, "impossible size"));
  EXPECT_TRUE(Refuses({ "threshold", "large.nrrd", "out.mha" }, "99999 x 99999 x 99999"));
}

TEST_F(Reading, WhatIsNoImageIsRefused)
{
  WriteFile("notes.txt", "hello");
  WriteFile("empty.nii", "");
  fs::create_directory("folder");
  EXPECT_TRUE(Refuses({ "minmax", "absent.nii" }, "absent.nii: No such file"));
  EXPECT_TRUE(Refuses({ "minmax", "notes.txt" }, "not an image"));
  EXPECT_TRUE(Refuses({ "minmax", "empty.nii" }, "it is empty"));
  EXPECT_TRUE(Refuses({ "minmax", "folder" }, "no DICOM series and no TIFF slices"));
}

TEST_F(Reading, TiffSlicesAreInNumericOrder)
{
  const Scan volume = RandomScan({ 9, 8, 12 }, PixelType::UInt16);
  fs::create_directory("in");
  for (std::size_t slice = 0; slice < 12; ++slice)
  {
    SaveTiff("in/slice" + std::to_string(slice) + ".TIF", SliceOf(volume, slice));
  }
  WriteFile("in/._slice0.TIF", "left by macOS");
  WriteFile("in/scan.log", "left by the scanner");
  EXPECT_EQ(ValuesRead("in"), volume.values);

  fs::remove("in/slice5.TIF");
  EXPECT_TRUE(Contains(Execute({ "minmax", "in" }).err, "slice6.TIF follows slice4.TIF"));
  SaveTiff("in/slice5.TIF", RandomScan({ 8, 9 }, PixelType::UInt16));
  EXPECT_TRUE(Refuses({ "minmax", "in" }, "slice5.TIF: it is 8 x 9"));
}

TEST_F(Reading, ADicomSeriesIsOrderedByPosition)
{
  const Scan volume = RandomScan({ 10, 8, 4 }, PixelType::Int16);
  SaveSeries(volume, { -3, -0.5, 2, 4.5 });
  WriteFile("dicom/README.txt", "not a slice");
  EXPECT_EQ(ValuesRead("dicom"), volume.values);
  EXPECT_EQ(Load("log.nrrd").spacing, (Values{ 0.5, 0.25, 2.5, 1 }));
  EXPECT_EQ(Load("log.nrrd").origin, (Values{ 5, 6, -3, 0 }));
}

TEST_F(Reading, EachDicomSliceHasItsOwnSlope)
{
  const Scan volume{ { 2, 1, 3 }, PixelType::Int16, { 1, 32760, 2, 21910, 4, 6 } };
  SaveSeries(volume, { 0, 1, 2 }, { 1, 4, 1 });
  EXPECT_EQ(ValuesRead("dicom"), (Values{ 1, 32760, 8, 87640, 4, 6 }));
  SaveSeries(volume, { 0, 1, 2 }, { 1, 4, 0.125 });
  EXPECT_EQ(Succeed({ "minmax", "dicom" })["minimum"], 0.5);
}

TEST_F(Reading, ADicomSeriesWithAMissingOrRepeatedSliceIsRefused)
{
  const Scan volume = RandomScan({ 10, 8, 4 }, PixelType::Int16);
  SaveSeries(volume, { 0, 2, 6, 8 });
  EXPECT_TRUE(Refuses({ "minmax", "dicom" }, "missing or out of place: IM8 and IM7 are 4 mm apart"));
  SaveSeries(volume, { 0, 2, 2, 4 });
  EXPECT_TRUE(Refuses({ "minmax", "dicom" }, "same position"));
}

TEST_F(Reading, ATruncatedDicomSliceIsRefused)
{
  SaveSeries(RandomScan({ 10, 8, 3 }, PixelType::Int16), { 0, 1, 2 });
  for (const std::size_t lost : { 20, 220 })
  {
    fs::resize_file("dicom/IM7", fs::file_size("dicom/IM7") - lost);
    EXPECT_TRUE(Refuses({ "minmax", "dicom" }, "IM7: it is truncated"));
  }
}

TEST_F(Reading, SeveralDicomSeriesAreListedToChooseFrom)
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

} // namespace
} // namespace cudaintensity::test
