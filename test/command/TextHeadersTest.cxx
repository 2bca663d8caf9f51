#include "Command.h"
#include "Files.h"

namespace cudaintensity::test
{
namespace
{

using MetaImage = InFolder;
using Nrrd = InFolder;
using LegacyVtk = InFolder;

/** A MetaImage of bytes, with `lines` at the end of its header. */
void
SaveMeta(const std::string & file, const std::string & size, const std::string & lines)
{
  const auto axes = std::count(size.begin(), size.end(), ' ') + 1;
  WriteFile(file, "NDims = " + std::to_string(axes) + "\nDimSize = " + size + "\nElementType = MET_UCHAR\n" + lines);
}

/** A NRRD of bytes, with `lines` at the end of its header. */
void
SaveNrrd(const std::string & file, const std::string & size, const std::string & lines)
{
  const auto axes = std::count(size.begin(), size.end(), ' ') + 1;
  WriteFile(file, "NRRD0005\ntype: uchar\ndimension: " + std::to_string(axes) + "\nsizes: " + size + "\n" + lines);
}

TEST_F(MetaImage, AHeaderMayBeAsEditorsAndOtherLocalesSaveIt)
{
  WriteFile("in.mha",
            "\xef\xbb\xbfNDims = 2\r\n\r\nName = " + std::string(700, 'n') +
              "\r\nDimSize=2 1\r\nElementType = MET_SHORT\r\nElementSpacing = 0,5 0,25\r\n# a comment\r\n"
              "ElementByteOrderMSB = True\r\n# Offset = 4 4\r\nElementDataFile = LOCAL\r\n\1\1\1\2");
  EXPECT_EQ(ValuesRead("in.mha"), (Values{ 257, 258 }));
  EXPECT_EQ(Load("log.nrrd").spacing, (Values{ 0.5, 0.25, 1, 1 }));
  EXPECT_EQ(Load("log.nrrd").origin, Values(4));
}

TEST_F(MetaImage, AFieldThatMakesNoSenseIsNamed)
{
  const std::map<std::string, std::string> causes{ { "NDims = -1", "claims -1 dimensions" },
                                                   { "ElementSpacing = 0.5,0.25", "ElementSpacing is '0.5,0.25'" },
                                                   { "Offset = 3", "should be 2 numbers" },
                                                   { "Offset = nan 0", "not finite" },
                                                   { "ElementType = MET_STRING", "MET_STRING" } };
  for (const auto & [line, cause] : causes)
  {
    SaveMeta("in.mha", "2 1", line + "\nElementDataFile = LOCAL\nab");
    EXPECT_TRUE(RefusesInLittleMemory("in.mha", cause));
  }
}

TEST_F(MetaImage, ItsUnitIsKeptOrConverted)
{
  SaveMeta("in.mha", "2 1", "DistanceUnits = cm\nElementSpacing = 2 2\nElementDataFile = LOCAL\n\1\2");
  Succeed({ "threshold", "in.mha", "out.mha" });
  Succeed({ "threshold", "out.mha", "out.nii" });
  EXPECT_EQ(Load("out.mha").spacing[0], 2);
  EXPECT_EQ(Load("out.nii").spacing[0], 20);
}

TEST_F(MetaImage, SlicesMayBeListedOrNumberedAndNoneMayBeMissing)
{
  WriteFile("a 02.raw", "\1\2");
  WriteFile("a 04.raw", "\3\4");
  for (const std::string files : { "LIST\na 02.raw\na 04.raw", "LIST 2D\na 02.raw\na 04.raw\n", "a %02d.raw 2 4 2\n" })
  {
    SaveMeta("in.mhd", "2 1 2", "ElementDataFile = " + files);
    EXPECT_EQ(ValuesRead("in.mhd"), (Values{ 1, 2, 3, 4 }));
    SaveMeta("in.mhd", "2 1 5", "ElementDataFile = " + files);
    EXPECT_TRUE(Refuses({ "minmax", "in.mhd" }, "names 2 data files, and its DimSize needs 5"));
    SaveMeta("in.mhd", "3 1 2", "ElementDataFile = " + files);
    EXPECT_TRUE(Refuses({ "minmax", "in.mhd" }, "a 02.raw: it is truncated"));
  }
}

TEST_F(MetaImage, APercentSignInAFilesNameStaysText)
{
  SaveMeta("in.mhd", "2 1", "ElementDataFile = 5%s%n.raw\n");
  EXPECT_TRUE(Refuses({ "minmax", "in.mhd" }, "5%s%n.raw does not exist"));
  WriteFile("5%s%n.raw", "\1\2");
  EXPECT_EQ(ValuesRead("in.mhd"), (Values{ 1, 2 }));
}

TEST_F(MetaImage, PixelsMayFollowAnotherHeaderOrBeText)
{
  WriteFile("in.raw", "xyz\1\2");
  for (const char * rest : { "HeaderSize = 3\nElementDataFile = in.raw",
                             "HeaderSize = -1\nElementDataFile = in.raw",
                             "BinaryData = False\nElementDataFile = LOCAL\n1\n2" })
  {
    SaveMeta("in.mhd", "2 1", rest);
    EXPECT_EQ(ValuesRead("in.mhd"), (Values{ 1, 2 })) << rest;
  }
  SaveMeta("in.mhd", "2 1", "BinaryData = False\nElementDataFile = LOCAL\n1 300");
  EXPECT_TRUE(Refuses({ "minmax", "in.mhd" }, "'300' is no uint8"));
  SaveMeta("in.mhd", "2 1", "BinaryData = False\nElementDataFile = LOCAL\n1,5 2");
  EXPECT_TRUE(Refuses({ "minmax", "in.mhd" }, "needs a decimal point"));
}

TEST_F(Nrrd, PixelsMayBeAnywhereAndInAnyCommonEncoding)
{
  WriteFile("all.raw", "a line\nxy\1\2\3\4");
  WriteFile("0.raw", "\1\2");
  WriteFile("1.raw", "\3\4");
  for (const char * rest : { "encoding: raw\n\n\1\2\3\4",
                             "encoding: ascii\r\n\r\n1, 2\n3 4",
                             "encoding: raw\nline skip: 1\nbyte skip: 2\ndata file: all.raw\n",
                             "encoding: raw\nbyte skip: -1\ndata file: all.raw\n",
                             "encoding: raw\ndata file: %d.raw 0 1 1\n",
                             "encoding: raw\ndata file: LIST\n0.raw\n1.raw\n" })
  {
    SaveNrrd("in.nrrd", "2 1 2", rest);
    EXPECT_EQ(ValuesRead("in.nrrd"), (Values{ 1, 2, 3, 4 })) << rest;
  }
  SaveNrrd("in.nrrd", "2 1", "encoding: hex\n\n0102");
  EXPECT_TRUE(Refuses({ "minmax", "in.nrrd" }, "encoding hex is not read"));
}

TEST_F(Nrrd, ComponentsMayBeTheFirstAxisOrTheLast)
{
  SaveNrrd("first.nrrd", "2 2 1", "space dimension: 2\nspace directions: none (1,0) (0,1)\nencoding: raw\n\n\1\2\3\4");
  SaveNrrd("last.nrrd", "2 1 2", "kinds: domain domain list\nencoding: raw\n\n\1\2\3\4");
  EXPECT_EQ(ValuesRead("first.nrrd", { "--channel", "1" }), (Values{ 2, 4 }));
  EXPECT_EQ(ValuesRead("last.nrrd", { "--channel", "1" }), (Values{ 3, 4 }));
}

TEST_F(Nrrd, ItsSpaceAndUnitsAreKept)
{
  for (const auto & [space, x] : { std::pair("right-anterior-superior", 1), { "left-anterior-superior", -1 } })
  {
    const Words lines{ std::string("space: ") + space,
                       "space directions: (2,0,0) (0,3,0) (0,0,4)",
                       R"(space units: "microns" "microns" "microns")",
                       "space origin: (5,6,7)" };
    SaveNrrd("in.nrrd",
             "2 1 2",
             lines[0] + "\n" + lines[1] + "\n" + lines[2] + "\n" + lines[3] + "\nencoding: raw\n\n\1\2\3\4");
    for (const char * output : { "out.nrrd", "out.nii", "out.mha", "out.mrc" })
    {
      Succeed({ "threshold", "in.nrrd", "-o", output });
    }
    for (const std::string & line : lines)
    {
      EXPECT_TRUE(Contains(Contents("out.nrrd"), line));
    }
    EXPECT_TRUE(Near(SformOf("out.nii"), { 2.0 * x, 0, 0, 5.0 * x, 0, 3, 0, 6, 0, 0, 4, 7 }));
    EXPECT_NEAR(Load("out.nii").spacing[0], 0.002, 1e-9);
    EXPECT_NEAR(Load("out.mrc").spacing[0], 20000, 1e-2);
    Succeed({ "log", "out.mha", "-o", "back.nrrd" });
    EXPECT_TRUE(Contains(Contents("back.nrrd"), lines[2]));
  }
}

TEST_F(Nrrd, EachAxisHasItsOwnUnitAndEnds)
{
  SaveNrrd("in.nrrd", "2 2", "axis mins: 10 1\naxis maxs: 18 2\nunits: \"nm\" \"um\"\nencoding: raw\n\n\1\2\3\4");
  Succeed({ "threshold", "in.nrrd", "out.mha" });
  EXPECT_TRUE(Near(Load("out.mha").spacing, { 4, 500 }));
  EXPECT_TRUE(Near(Load("out.mha").origin, { 12, 1250 }));
  EXPECT_EQ(Execute({ "threshold", "in.nrrd", "out.nrrd" }).err, "");
  EXPECT_TRUE(Contains(Contents("out.nrrd"), R"(units: "nm" "um")"));
}

TEST_F(LegacyVtk, TextGoesOnAfterNaNAndMustBeComplete)
{
  const std::string header = "# vtk DataFile Version 3.0\ntitle\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 3 2 1\n"
                             "POINT_DATA 6\nSCALARS original_vector_spacing float 1\nLOOKUP_TABLE default\n";
  WriteFile("in.vtk", header + "1 nan 3\n-nan 5 6e2\n");
  EXPECT_EQ(RangeRead("in.vtk"), (Values{ 1, 600 }));
  WriteFile("in.vtk", header + "1 nan 3\n-nan 5\n");
  EXPECT_TRUE(Refuses({ "minmax", "in.vtk" }, "truncated"));
}

} // namespace
} // namespace cudaintensity::test
