#include "Command.h"
#include "Files.h"

#include <tiffio.h>

namespace cudaintensity::test
{
namespace
{

using Tiff = InFolder;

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

std::string
Ome(const std::string & attributes, const std::string & children = "")
{
  return R"(<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image><Pixels )" +
         attributes + ">" + children + "</Pixels></Image></OME>";
}

/** Writes a uint16 stack that has a directory for its first page only. */
void
SaveWithOneDirectory(const Scan & scan, const TiffOptions & options)
{
  // All the pixels go in one tall page, whose height is then cut to a slice's.
  SaveTiff("in.tif", { { scan.size[0], scan.size[1] * scan.size[2] }, scan.type, scan.values }, options);
  Patch("in.tif", 8 + scan.Bytes().size() + 2 + 12 + 8, static_cast<std::uint16_t>(scan.size[1]));
}

/** A tag of the first page, in the type that libtiff gives it. */
template <typename T>
auto
TagOf(const std::string & file, std::uint32_t tag)
{
  const std::unique_ptr<TIFF, void (*)(TIFF *)> tiff(TIFFOpen(file.c_str(), "r"), TIFFClose);
  T                                             value{};
  TIFFGetField(tiff.get(), tag, &value);
  return std::conditional_t<std::is_pointer_v<T>, std::string, T>(value);
}

TEST_F(Tiff, ATiffIsReadInEveryLayout)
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

TEST_F(Tiff, ATiffFromTheBottomUpIsTurnedAsItkTurnsIt)
{
  TiffOptions options;
  options.bottomUp = true;
  SaveTiff("in.tif", RandomScan({ 20, 17, 2 }, PixelType::UInt16), options);
  EXPECT_EQ(ValuesRead("in.tif"), Load("in.tif").values);
}

TEST_F(Tiff, ATiffsColoursAreTheSameTogetherOrApart)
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

TEST_F(Tiff, ATiffsPaletteIsIgnored)
{
  const Scan  scan = RandomScan({ 20, 17 }, PixelType::UInt8);
  TiffOptions options;
  options.palette = true;
  SaveTiff("in.tif", scan, options);
  EXPECT_EQ(ValuesRead("in.tif"), scan.values);
}

TEST_F(Tiff, ATiffOfSingleBitsIsUnpacked)
{
  // The first two entries of the directory hold the width and the height, and the third the bits for each sample.
  SaveTiff("in.tif", { { 1, 2 }, PixelType::UInt8, { 0b10100000, 0b01100000 } });
  const std::size_t firstValue = Contents("in.tif")[4] + 2 + 8;
  Patch<std::uint16_t>("in.tif", firstValue, 3);
  Patch<std::uint16_t>("in.tif", firstValue + 24, 1);
  EXPECT_EQ(ValuesRead("in.tif"), (Values{ 1, 0, 1, 0, 1, 1 }));
}

TEST_F(Tiff, AnImageJHyperstackHasChannelsAndSpacing)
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

TEST_F(Tiff, AnOmeStackHasChannelsAndSpacing)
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

TEST_F(Tiff, AnOmeStacksPlanesMayBeInAnyPages)
{
  const Scan pages = RandomScan({ 9, 8, 2 }, PixelType::UInt16);
  SaveTiff("in.tif", pages, { "w", Ome(R"(SizeZ="2")", R"(<TiffData IFD="1"/><TiffData IFD="0" FirstZ="1"/>)") });
  EXPECT_EQ(ValuesRead("in.tif"), Pages(pages, { 1, 0 }));
}

TEST_F(Tiff, AStackThatLacksItsLastPagesIsRefused)
{
  SaveTiff("cut.tif", RandomScan({ 20, 17, 6 }, PixelType::UInt16));
  fs::resize_file("cut.tif", fs::file_size("cut.tif") / 2);
  SaveTiff("short.tif", RandomScan({ 20, 17, 3 }, PixelType::UInt16), { "w", "ImageJ=1.54f\nimages=6\n" });
  EXPECT_TRUE(Refuses({ "minmax", "cut.tif" }, "truncated"));
  EXPECT_TRUE(Refuses({ "minmax", "short.tif" }, "claims 6 pages"));
}

TEST_F(Tiff, TiffSlicesAreInNumericOrder)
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


TEST_F(Tiff, AStackWithOneDirectoryHasEverySlice)
{
  const Scan  scan = RandomScan({ 20, 14, 4 }, PixelType::UInt16);
  TiffOptions metaMorph;
  metaMorph.metaMorphSlices = 4;
  for (const TiffOptions & options : { TiffOptions{ "w", "ImageJ=1.54f\nimages=4\nslices=4\n" },
                                       { "w", R"({"shape": [4, 14, 20], "truncated": true})" },
                                       metaMorph })
  {
    SaveWithOneDirectory(scan, options);
    EXPECT_EQ(ValuesRead("in.tif"), scan.values) << options.description;
    EXPECT_EQ(Load("log.nrrd").size, (Size{ 20, 14, 4, 1 }));
  }
}

TEST_F(Tiff, TifffilesAxesSayWhatThePagesAre)
{
  const Scan pages = RandomScan({ 9, 8, 6 }, PixelType::UInt16);
  const auto save = [&](const std::string & description) { SaveTiff("in.tif", pages, { "w", description }); };
  save(R"({"shape": [3, 2, 8, 9], "axes": "ZCYX"})");
  EXPECT_TRUE(Refuses({ "minmax", "in.tif" }, "--channel"));
  EXPECT_EQ(ValuesRead("in.tif", { "--channel", "1" }), Pages(pages, { 1, 3, 5 }));
  save(R"({"shape": [2, 1, 3, 8, 9], "axes": "CZTYX"})");
  EXPECT_EQ(ValuesRead("in.tif", { "--channel", "1" }), Pages(pages, { 3, 4, 5 }));
  EXPECT_EQ(Load("log.nrrd").size, (Size{ 9, 8, 1, 3 }));
  save(R"({"shape": [2, 3, 8, 9]})");
  EXPECT_EQ(Succeed({ "minmax", "in.tif" })["size"], (Size{ 9, 8, 3, 2 }));
  save(R"({"shape": [6, 8, 9], "axes": "YXC"})");
  EXPECT_TRUE(Refuses({ "minmax", "in.tif" }, "axes YXC"));

  // Pages that were appended, and a description that another program left behind.
  for (const char * description : { R"({"shape": [8, 9]})",
                                    R"({"shape": [4, 8, 9]})",
                                    R"({"shape": [9, 8, 9]})",
                                    R"({"shape": [2, 50, 50], "axes": "CYX"})",
                                    "{" })
  {
    save(description);
    EXPECT_EQ(Succeed({ "minmax", "in.tif" })["size"], (Size{ 9, 8, 6 })) << description;
  }
}

TEST_F(Tiff, AnImageJCompositeMayKeepItsChannelsInOnePage)
{
  Scan scan = RandomScan({ 9, 8 }, PixelType::UInt16, 3);
  scan.colour = true;
  SaveTiff("in.tif", scan, { "w", "ImageJ=1.53c\nimages=3\nchannels=3\nmode=composite\n" });
  EXPECT_TRUE(Refuses({ "minmax", "in.tif" }, "--channel"));
  EXPECT_EQ(ValuesRead("in.tif", { "--channel", "2" }), scan.Channel(2));

  scan = RandomScan({ 9, 8, 3 }, PixelType::UInt16, 3);
  scan.colour = true;
  SaveTiff("in.tif", scan, { "w", "ImageJ=1.53c\nimages=3\nchannels=3\n" });
  EXPECT_TRUE(Refuses({ "minmax", "in.tif" }, "each of its channels is in colour"));
}

TEST_F(Tiff, ImageJsStraightCalibrationIsApplied)
{
  const Scan scan{ { 2, 1 }, PixelType::UInt16, { 31768, 34768 } };
  SaveTiff("in.tif", scan, { "w", "ImageJ=1.54f\ncf=0\nc0=-32768.0\nc1=1.0\n" });
  EXPECT_EQ(RangeRead("in.tif"), (Values{ -1000, 2000 }));
  EXPECT_EQ(Succeed({ "minmax", "in.tif" })["pixel_type"], "int16");
  SaveTiff("in.tif", scan, { "w", "ImageJ=1.54f\ncf=0\nc0=1\nc1=0.5\n" });
  EXPECT_EQ(RangeRead("in.tif"), (Values{ 15885, 17385 }));
  SaveTiff("in.tif", scan, { "w", "ImageJ=1.54f\ncf=4\nc0=1\nc1=0.5\n" });
  EXPECT_TRUE(Contains(Execute({ "minmax", "in.tif" }).err, "curve is not applied"));
}

TEST_F(Tiff, TimeStepsAreInSecondsAndEachAxisHasItsUnit)
{
  const Scan pages = RandomScan({ 9, 8, 4 }, PixelType::UInt16);
  for (const std::string & description :
       { Ome(R"(SizeZ="2" SizeT="2" PhysicalSizeX="1" PhysicalSizeZ="3" TimeIncrement="250" TimeIncrementUnit="ms")"),
         std::string(
           "ImageJ=1.54f\nslices=2\nframes=2\nunit=micron\nzunit=nm\nspacing=3000\nfinterval=250\ntunit=ms\n") })
  {
    SaveTiff("in.tif", pages, { "w", description });
    Succeed({ "threshold", "in.tif", "-o", "out.nii" });
    EXPECT_TRUE(Near(Load("out.nii").spacing, { 0.001, 0.001, 0.003, 0.25 })) << description;
  }
}

TEST_F(Tiff, TheWrittenPagesFollowOneAnother)
{
  for (const std::size_t slices : { 1, 2, 3 })
  {
    Save("in.mha", RandomScan({ 9, 7, slices }, PixelType::UInt8));
    Succeed({ "threshold", "in.mha", "-o", "out.mha" });
    Succeed({ "threshold", "in.mha", "-o", "out.tif" });
    EXPECT_TRUE(Contains(Contents("out.tif"), Load("out.mha").Bytes()));
    EXPECT_TRUE(Contains(Contents("out.tif"), "\nimages=" + std::to_string(slices) + "\n"));
  }
}

TEST_F(Tiff, AnOutputKeepsTheRowsOrientationAndResolutionOfItsInput)
{
  const Scan  scan = RandomScan({ 20, 17, 2 }, PixelType::UInt8);
  TiffOptions options{ "w", "ImageJ=1.54f\nunit=mm\n" };
  options.bottomUp = true;
  options.resolution = 8;
  SaveTiff("in.tif", scan, options);
  Succeed({ "threshold", "in.tif", "out.tif", "--value", "60", "--memory", "20K" });
  Scan mask = scan;
  std::transform(
    scan.values.begin(), scan.values.end(), mask.values.begin(), [](double value) { return value > 60 ? 255 : 0; });
  EXPECT_TRUE(Contains(Contents("out.tif"), mask.Bytes()));
  EXPECT_EQ(TagOf<std::uint16_t>("out.tif", TIFFTAG_ORIENTATION), ORIENTATION_BOTLEFT);
  EXPECT_EQ(TagOf<float>("out.tif", TIFFTAG_XRESOLUTION), 8);
  EXPECT_TRUE(Contains(TagOf<const char *>("out.tif", TIFFTAG_IMAGEDESCRIPTION), "\nunit=mm\n"));
}

TEST_F(Tiff, AnOmeOutputHasOmeXml)
{
  SaveTiff("in.ome.tif",
           RandomScan({ 9, 8, 6 }, PixelType::UInt16),
           { "w",
             Ome(R"(SizeZ="3" SizeT="2" PhysicalSizeX="0.5" PhysicalSizeY="0.5" PhysicalSizeZ="2" TimeIncrement="4")",
                 R"(<Plane PositionX="12.5" PositionXUnit="mm"/>)") });
  Succeed({ "threshold", "in.ome.tif", "mask.OME.TIF" });
  const std::string xml = TagOf<const char *>("mask.OME.TIF", TIFFTAG_IMAGEDESCRIPTION);
  for (const char * part : { "<OME ",
                             R"(Type="uint8")",
                             R"(SizeZ="3" PhysicalSizeZ="2" PhysicalSizeZUnit="&#181;m")",
                             R"(SizeT="2" TimeIncrement="4")",
                             R"(PositionX="12.5" PositionXUnit="mm")" })
  {
    EXPECT_TRUE(Contains(xml, part));
  }
  Succeed({ "log", "mask.OME.TIF", "back.mha" });
  EXPECT_EQ(Load("back.mha").spacing, (Values{ 0.5, 0.5, 2, 4 }));
}

TEST_F(Tiff, AResolutionWithNoUnitIsNoSpacingAndAnOmeOutputCopiesIt)
{
  TiffOptions options;
  options.resolution = 300;
  SaveTiff("in.tif", RandomScan({ 9, 8 }, PixelType::UInt8), options);
  ValuesRead("in.tif");
  EXPECT_EQ(Load("log.nrrd").spacing, Values(4, 1));
  options.description = Ome(R"(PhysicalSizeX="0.5" PhysicalSizeY="0.5")");
  SaveTiff("in.tif", RandomScan({ 9, 8 }, PixelType::UInt8), options);
  Succeed({ "threshold", "in.tif", "out.ome.tif" });
  EXPECT_EQ(TagOf<float>("out.ome.tif", TIFFTAG_XRESOLUTION), 300);
}

TEST_F(Tiff, AnOmeFileThatIsDescribedElsewhereIsRefused)
{
  SaveTiff("in.tif",
           RandomScan({ 9, 8, 2 }, PixelType::UInt8),
           { "w", R"(<OME><BinaryOnly MetadataFile="a.companion.ome"/></OME>)" });
  EXPECT_TRUE(Refuses({ "minmax", "in.tif" }, "described in another file"));
}

TEST_F(Tiff, ADeflatedBlockMustHaveTheRightChecksum)
{
  const Scan scan = RandomScan({ 500, 20 }, PixelType::UInt16);
  for (const std::uint32_t tile : { 0, 64 })
  {
    TiffOptions options{ "wb", "", tile };
    options.deflate = true;
    SaveTiff("in.tif", scan, options);
    EXPECT_EQ(ValuesRead("in.tif"), scan.values);
    Patch("in.tif", 300, std::array<char, 512>{});
    EXPECT_TRUE(Refuses({ "minmax", "in.tif" }, "damaged"));
  }
}

TEST_F(Tiff, APageWithFewerRowsThanItClaimsIsRefused)
{
  for (const std::size_t rows : { 5, 12 }) // In one strip, and in two.
  {
    const Scan scan = RandomScan({ 8, rows }, PixelType::UInt8);
    SaveTiff("in.tif", scan);
    Patch("in.tif", 8 + scan.values.size() + 2 + 12 + 8, static_cast<std::uint16_t>(rows + 1));
    EXPECT_TRUE(Refuses({ "minmax", "in.tif" }, "fewer than its 8 x"));
  }
}

TEST_F(Tiff, AHugeCompressedPageInASmallFileIsRefused)
{
  SaveTiff("in.tif", RandomScan({ 16, 16 }, PixelType::UInt16), { "w", "", 16, true });
  const std::size_t entries = Peek<std::uint32_t>("in.tif", 4) + 2;
  for (std::size_t entry = entries; entry < entries + std::size_t{ 12 } * Peek<std::uint16_t>("in.tif", entries - 2);
       entry += 12)
  {
    const std::set<int> sides{ TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH, TIFFTAG_TILEWIDTH, TIFFTAG_TILELENGTH };
    if (sides.count(Peek<std::uint16_t>("in.tif", entry)) > 0)
    {
      Patch<std::uint16_t>("in.tif", entry + 8, 32000);
    }
  }
  EXPECT_TRUE(RefusesInLittleMemory("in.tif", "32000 x 32000"));
}

} // namespace
} // namespace cudaintensity::test
