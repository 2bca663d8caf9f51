#include "Command.h"
#include "Files.h"

namespace cudaintensity::test
{
namespace
{

using Usage = WithSmallImage;

TEST_F(Usage, AMaskOfAnotherSizeOrGeometryIsRefused)
{
  Save("small.mha", RandomScan({ 10, 20 }, PixelType::UInt8));
  Save("turned.mha", Oblique(m_Scan));
  Save("drawn.png", m_Scan);
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "out.mha", "--mask", "small.mha" }, "its size is 10 x 20"));
  EXPECT_TRUE(
    Refuses({ "threshold", "in.mha", "out.mha", "--mask", "turned.mha" }, "spacing and origin and direction"));
  EXPECT_NO_THROW(Succeed({ "threshold", "turned.mha", "--mask", "drawn.png" })); // A picture states no geometry.
}

TEST_F(Usage, BadArgumentsGetOneLine)
{
  const std::map<Words, std::string> causes{ { { "--bins", "-1" }, "whole number" },
                                             { { "--bins", "0" }, "bins" },
                                             { { "--bins", "99999999999" }, "bins" },
                                             { { "--range", "5", "5" }, "5" },
                                             { { "--range", "0", "nan" }, "nan" },
                                             { { "--method", "best" }, "choose from huang" },
                                             { { "--classes", "1" }, "classes" },
                                             { { "--classes", "3", "--invert" }, "--invert" },
                                             { { "--classes", "3", "--method", "li" }, "otsu" },
                                             { { "--classes", "3", "--method", "all" }, "otsu" },
                                             { { "--memory", "lots" }, "--memory" },
                                             { { "--mask", "" }, "--mask" },
                                             { { "--colour" }, "--colour" },
                                             { { "third.mha" }, "--output-dir" } };
  for (const auto & [options, cause] : causes)
  {
    Words words{ "threshold", "in.mha", "out.mha" };
    words.insert(words.end(), options.begin(), options.end());
    EXPECT_TRUE(Refuses(words, cause));
  }
}

TEST_F(Usage, HelpHasExamples)
{
  EXPECT_TRUE(Contains(Execute({ "--help" }).out, "\n  itk-cuda threshold scan.nii.gz"));
  for (const std::string verb : { "threshold", "histogram", "minmax", "log", "demo" })
  {
    EXPECT_TRUE(Contains(Execute({ verb, "--help" }).out, "\n  itk-cuda " + verb + " "));
  }
}

TEST_F(Usage, AFilesNameStaysText)
{
  const std::string name = "=1+1,\"a\"\n\033[2J\xff.mha";
  fs::copy("in.mha", name);
  const std::string shown = R"(\x0a\x1b[2J\xff.mha)";
  EXPECT_TRUE(Contains(Execute({ "minmax", name, "in.mha" }).out, shown + ": minimum"));
  EXPECT_TRUE(Refuses({ "minmax", "no" + name }, shown));
  EXPECT_TRUE(Contains(Execute({ "histogram", name, "in.mha", "--csv" }).out, "\n\"'=1+1,\"\"a\"\"" + shown + "\","));
  EXPECT_EQ(Succeed({ "minmax", name })["input"], "=1+1,\"a\"\n\033[2J\ufffd.mha");
}

TEST_F(Usage, OnlyATerminalGetsAProgressBarAndItIsErased)
{
  Conditions conditions;
  conditions.terminal = true;
  const std::string shown = Execute({ "threshold", "in.mha", "out.mha" }, conditions).err;
  EXPECT_TRUE(Contains(shown, "] 0% reading in.mha"));
  EXPECT_EQ(shown.substr(shown.rfind('\r')), "\r\033[K");
  EXPECT_EQ(Execute({ "threshold", "in.mha", "-o", "out.mha" }).err, "");
}

TEST_F(Usage, ASmallFileDoesNotLoadTheDriver)
{
  const std::string loaded =
    Execute({ "threshold", "in.mha", "out.mha", "--verbose" }, { { "ITK_CUDA_EXECUTION=auto", "LD_DEBUG=libs" } }).err;
  EXPECT_TRUE(Contains(loaded, "libCudaIntensityCore"));
  EXPECT_EQ(loaded.find("libcuda.so"), std::string::npos);
}

} // namespace
} // namespace cudaintensity::test
