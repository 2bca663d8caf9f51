#include "Command.h"
#include "Files.h"

namespace cudaintensity::test
{
namespace
{

using Streaming = InFolder;

TEST_F(Streaming, EveryStreamedFormatGivesTheUnstreamedResult)
{
  const Scan scan = RandomScan({ 61, 47, 9 }, PixelType::Float32);
  Save("whole.mha", scan);
  const Json expected = Succeed({ "threshold", "whole.mha", "expected.mha" });
  for (const std::string extension : { "mha", "z.mha", "mrc", "a.nii", "nii.gz", "vtk", "tif", "nrrd", "z.nrrd" })
  {
    Save("in." + extension, scan, extension[0] == 'z');
    const Json result = Succeed({ "threshold", "in." + extension, "out." + extension, "--memory", "20K" });
    EXPECT_EQ(result["threshold"], expected["threshold"]) << extension;
    EXPECT_EQ(result["foreground_fraction"], expected["foreground_fraction"]) << extension;
    EXPECT_EQ(Load("out." + extension).values, Load("expected.mha").values) << extension;
  }
}

TEST_F(Streaming, SliceFoldersStreamInAndOut)
{
  Save("in.mha", RandomScan({ 61, 47, 9 }, PixelType::Int16));
  Succeed({ "log", "in.mha", "whole.mha" });
  Succeed({ "log", "in.mha", "slices/", "--memory", "20K" });
  Succeed({ "threshold", "whole.mha", "expected.mha" });
  Succeed({ "threshold", "slices", "out.mha", "--memory", "20K" });
  EXPECT_EQ(Load("out.mha").values, Load("expected.mha").values);
}

TEST_F(Streaming, AMaskStreamsInStepWithItsImage)
{
  Save("in.mha", RandomScan({ 61, 47, 9 }, PixelType::Int32));
  Succeed({ "threshold", "in.mha", "mask.nii.gz" });
  for (const char * verb : { "threshold", "histogram", "minmax" })
  {
    EXPECT_EQ(Succeed({ verb, "in.mha", "--mask", "mask.nii.gz", "--memory", "20K" }),
              Succeed({ verb, "in.mha", "--mask", "mask.nii.gz" }));
  }
}

TEST_F(Streaming, FramesStreamWithTheirMask)
{
  Save("in.nii.gz", RandomScan({ 61, 47, 5 }, PixelType::Float32));
  Succeed({ "threshold", "in.nii.gz", "mask.mha" });
  const Json whole = Succeed({ "threshold", "in.nii.gz", "a.mha", "--per-frame", "--mask", "mask.mha" });
  const Json streamed =
    Succeed({ "threshold", "in.nii.gz", "b.mha", "--per-frame", "--mask", "mask.mha", "--memory", "20K" });
  EXPECT_EQ(streamed["frames"], whole["frames"]);
  EXPECT_EQ(Load("b.mha").values, Load("a.mha").values);
}

TEST_F(Streaming, ALargeFileTakesLittleMemoryWithOrWithoutABudget)
{
  SaveSparse("in.mha", 1024);
  for (const Words & words :
       { Words{ "threshold", "in.mha", "out.nii.gz", "--memory", "0.03GiB" }, { "minmax", "in.mha" } })
  {
    const Ending ending = Execute(words, { { "ITK_CUDA_EXECUTION=host" } });
    EXPECT_EQ(ending.status, 0) << ending.err;
    EXPECT_LT(ending.peakBytes, std::size_t{ 384 } << 20);
  }
}

TEST_F(Streaming, AFormatThatCannotStayInTheBudgetIsRefused)
{
  const Scan scan = RandomScan({ 400, 400 }, PixelType::Int16);
  Save("in.gipl", scan);
  Save("in.mha", scan);
  EXPECT_TRUE(Refuses({ "threshold", "in.gipl", "out.mha", "--memory", "100K" }, "one that streams, such as .mha"));
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "out.png", "--memory", "100K" }, "the output's format"));
  EXPECT_TRUE(Refuses({ "minmax", "in.mha", "--mask", "in.gipl", "--memory", "100K" }, "the mask's format"));
  EXPECT_TRUE(Refuses({ "minmax", "in.mha", "--memory", "512" }, "such as 512M"));
}

} // namespace
} // namespace cudaintensity::test
