#include "Command.h"
#include "Files.h"

#include <csignal>

namespace cudaintensity::test
{
namespace
{

/** Starts with an oblique volume, in.mha. */
class Writing : public InFolder
{
protected:
  Writing() { Save("in.mha", m_Scan); }

  /** Thresholds it, checks the mask as ITK reads it, and returns standard error. */
  [[nodiscard]] std::string
  WriteMask(const std::string & file) const
  {
    const Ending ending = Execute({ "threshold", "in.mha", "-o", file, "--json" });
    const double threshold = Json::parse(ending.out)["threshold"];
    Values       expected = m_Scan.values;
    std::transform(
      expected.begin(), expected.end(), expected.begin(), [&](double value) { return value > threshold ? 255 : 0; });
    EXPECT_EQ(Load(file).values, expected) << file;
    return ending.err;
  }

  Scan m_Scan = Oblique(RandomScan({ 50, 40, 6 }, PixelType::Int16));
};

TEST_F(Writing, GeometryIsKeptFrom2To4Dimensions)
{
  for (const std::vector<std::size_t> & size : { std::vector<std::size_t>{ 9, 8 }, { 9, 8, 3 }, { 9, 8, 3, 2 } })
  {
    m_Scan = Oblique(RandomScan(size, PixelType::Int16));
    Save("in.mha", m_Scan);
    for (const char * file : { "out.mha", "out.mhd", "plain.nii", "out.nii.gz", "out.nrrd", "out.h5" })
    {
      EXPECT_EQ(WriteMask(file), "");
      const Scan mask = Load(file);
      EXPECT_TRUE(Near(mask.spacing, m_Scan.spacing, size.size())) << file;
      EXPECT_TRUE(Near(mask.origin, m_Scan.origin, size.size())) << file;
      EXPECT_NEAR(mask.turn, m_Scan.turn, 1e-5) << file;
    }
  }
}

TEST_F(Writing, AFormatKeepsWhatItCanAndTheRestIsSaid)
{
  for (const std::string file : { "out.vtk", "out.mrc", "out.tif" })
  {
    EXPECT_TRUE(Contains(WriteMask(file), file + " cannot hold the image's direction;"));
    EXPECT_TRUE(Near(Load(file).spacing, m_Scan.spacing, 2)) << file;
    Succeed({ "log", file, "-o", "back.mha" });
    EXPECT_TRUE(Near(Load("back.mha").spacing, m_Scan.spacing, 3)) << file;
    EXPECT_TRUE(Near(Load("back.mha").origin, m_Scan.origin, 3)) << file;
  }
}

TEST_F(Writing, FloatsSurviveEveryStreamedFormat)
{
  Succeed({ "log", "in.mha", "expected.mha" });
  for (const char * file : { "out.nii.gz", "out.nrrd", "out.vtk", "out.mrc", "out.tif" })
  {
    Succeed({ "log", "in.mha", file, "--memory", "20K" });
    EXPECT_EQ(Load(file).values, Load("expected.mha").values) << file;
  }
}

TEST_F(Writing, AFolderGetsOneTiffForEachSlice)
{
  ASSERT_EQ(WriteMask("whole.mha"), "");
  Succeed({ "threshold", "in.mha", "slices/" });
  EXPECT_EQ(Listing("slices").size(), 6U);
  EXPECT_EQ(Load("slices/slice0004.tif").values, SliceOf(Load("whole.mha"), 4).values);
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "slices" }, "new or empty folder"));

  fs::rename("slices/slice0005.tif", "slices/slice5.tif");
  Succeed({ "log", "slices", "logs" });
  EXPECT_EQ(Listing("logs"), Listing("slices"));
  Succeed({ "log", "logs", "back.mha" });
  EXPECT_TRUE(Near(Load("back.mha").spacing, m_Scan.spacing, 3));
}

TEST_F(Writing, AFormatThatWouldSpoilTheResultIsRefused)
{
  Save("flat.mha", SliceOf(m_Scan, 0));
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "out.png" }, "holds 2 dimensions"));
  EXPECT_TRUE(Refuses({ "log", "flat.mha", "out.png" }, "cannot hold float32"));
  EXPECT_TRUE(Refuses({ "threshold", "flat.mha", "out.JPG" }, "write .png"));
  EXPECT_TRUE(Refuses({ "threshold", "flat.mha", "out.dcm" }, "patient"));
  EXPECT_TRUE(Refuses({ "threshold", "flat.mha", "out.xyz" }, ".mha"));
  EXPECT_TRUE(Refuses({ "threshold", "flat.mha", "50%.mhd" }, "write .mha"));
  Save("wide.mha", RandomScan({ 40000, 1 }, PixelType::UInt8));
  EXPECT_TRUE(Refuses({ "threshold", "wide.mha", "out.nii" }, "up to 32767"));

  m_Scan = SliceOf(m_Scan, 0);
  Save("in.mha", m_Scan);
  EXPECT_EQ(WriteMask("out.png"), "");
  Succeed({ "threshold", "in.mha", "out.bmp" });
  EXPECT_EQ(Load("out.bmp").values, Load("out.png").values);
  Succeed({ "threshold", "in.mha", "out.mgz" });
  EXPECT_EQ(ValuesRead("out.mgz"), Load("out.png").values);
}

TEST_F(Writing, AMissingFolderIsRefused)
{
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "absent/out.mha" }, "there is no folder"));
}

TEST_F(Writing, AFullDiskLeavesOldOutputsAndNoNewOnes)
{
  Save("in.mha", RandomScan({ 400, 400 }, PixelType::Int16));
  WriteFile("out.mha", "an earlier result");
  for (const char * file : { "out.mha",
                             "out.mhd",
                             "out.nii.gz",
                             "out.tif",
                             "out.png",
                             "out.bmp",
                             "out/",
                             "out.h5",
                             "out.mnc",
                             "out.mgz",
                             "out.mrc",
                             "out.nrrd" })
  {
    for (const rlim_t room : { 100, 8000 })
    {
      EXPECT_TRUE(Refuses({ "threshold", "in.mha", "-o", file }, std::string(file) + ": File too large", { {}, room }));
    }
  }
}

TEST_F(Writing, CtrlCLeavesOneLineAndNoOutput)
{
  SaveSparse("in.mha", 2048);
  Conditions conditions;
  conditions.meanwhile = [](pid_t process) {
    AwaitScratch();
    kill(process, SIGINT);
  };
  const Ending ending = Execute({ "log", "in.mha", "out/", "--memory", "1M" }, conditions);
  EXPECT_EQ(ending.status, -SIGINT);
  EXPECT_EQ(ending.err, "itk-cuda: interrupted\n");
  EXPECT_EQ(Listing(), std::set<std::string>{ "in.mha" });
}

TEST_F(Writing, PathsMayHaveSpacesAccentsAndUpperCase)
{
  Succeed({ "log", "in.mha", "log.mha" });
  const Json expected = Succeed({ "minmax", "log.mha" })["maximum"];
  fs::create_directory("mes données");
  for (const std::string extension : { "NII.GZ", "NII.gz", "Nii", "MHA", "MHD", "TIF", "NRRD", "MRC", "VTK", "H5" })
  {
    const std::string file = "mes données/tête 1." + extension;
    Succeed({ "log", "in.mha", file });
    EXPECT_EQ(Succeed({ "minmax", file })["maximum"], expected) << file;
  }
}

TEST_F(Writing, PicturesAndSurfacesAreWrittenBesideTheMask)
{
  const Ending ending =
    Execute({ "threshold", "in.mha", "out.mha", "--preview", "{}.png", "--surface", "s.stl", "--json" });
  if (Contains(ending.err, " is missing: "))
  {
    GTEST_SKIP() << ending.err;
  }
  EXPECT_EQ(fs::file_size("s.stl"), 84 + 50 * Json::parse(ending.out)["triangles"].get<std::size_t>());
  Succeed({ "threshold", "in.mha", "--preview", "streamed.png", "--memory", "10K" });
  EXPECT_TRUE(Contents("streamed.png") == Contents("in.png"));
  Succeed({ "threshold", "in.mha", "--method", "all", "--preview", "all.png" });
  Succeed({ "histogram", "in.mha", "--plot", "plot.png" });
  for (const char * file : { "in.png", "all.png", "plot.png" })
  {
    EXPECT_GT(Load(file).size[0], 400U) << file;
  }
  EXPECT_TRUE(Refuses({ "threshold", "in.png", "--preview", "in.png" }, "overwrite the input"));
  EXPECT_TRUE(Refuses({ "histogram", "in.mha", "out.mha", "--plot", "plot.png" }, "put {} in that name"));
}

} // namespace
} // namespace cudaintensity::test
