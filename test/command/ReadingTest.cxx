#include "Command.h"
#include "Files.h"

#include <cmath>

namespace cudaintensity::test
{
namespace
{

using Reading = InFolder;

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

TEST_F(Reading, MincsWorldIsRas)
{
  Save("in.mnc", Oblique(RandomScan({ 9, 8, 3 }, PixelType::Float32))); // ITK stores its numbers as they are.
  Succeed({ "threshold", "in.mnc", "out.nii" });
  const Values sform = SformOf("out.nii");
  EXPECT_TRUE(Near({ sform[0], sform[3], sform[7], sform[11] }, { 0.5 * std::cos(0.5), -10, 20.5, 7 }));
  Succeed({ "threshold", "out.nii", "out.mnc" });
  EXPECT_TRUE(Near(Load("out.mnc").origin, Load("in.mnc").origin));
}

TEST_F(Reading, DamagedHdf5IsRefused)
{
  Save("in.h5", RandomScan({ 200, 200 }, PixelType::Int16));
  WriteFile("in.h5", Contents("in.h5").replace(fs::file_size("in.h5") / 2, 500, 500, 'x'));
  EXPECT_TRUE(Refuses({ "minmax", "in.h5" }, "it is truncated or damaged"));
}

TEST_F(Reading, AWrongChecksumIsRefused)
{
  Save("in.nii.gz", RandomScan({ 300, 300 }, PixelType::Int16));
  Patch("in.nii.gz", fs::file_size("in.nii.gz") - 8, 0);
  EXPECT_TRUE(Refuses({ "threshold", "in.nii.gz", "out.mha" }, "damaged"));

  Save("in.nii.gz", RandomScan({ 300, 300 }, PixelType::Int16, 2));
  Patch("in.nii.gz", fs::file_size("in.nii.gz") - 8, 0);
  EXPECT_TRUE(Refuses({ "minmax", "in.nii.gz", "--channel", "0" }, "damaged"));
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

} // namespace
} // namespace cudaintensity::test
