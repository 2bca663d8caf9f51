#include "Command.h"
#include "Files.h"

#include "Phantom.h"
#include "cudaintensity/Bias.h"

namespace cudaintensity::test
{
namespace
{

Scan
ScanOf(const Phantom & phantom, const Samples & samples)
{
  Values values(samples.Count());
  for (std::size_t i = 0; i < values.size(); ++i)
  {
    values[i] = static_cast<double>(samples[i]);
  }
  return Oblique({ phantom.size, samples.type, values });
}

class Correct : public InFolder
{
protected:
  Correct()
  {
    Save("in.mha", ScanOf(m_Phantom, m_Phantom.pixels));
    Save("mask.mha", ScanOf(m_Phantom, m_Phantom.mask));
  }

  const Phantom m_Phantom{ { 30, 26, 14 } };
};

TEST_F(Correct, WritesTheCoresImageAndFieldOnTheInputsGridUnderEveryOption)
{
  const Json         result = Succeed({ "correct",
                                        "in.mha",
                                        "out.nrrd",
                                        "--mask",
                                        "mask.mha",
                                        "--field",
                                        "field.nii.gz",
                                        "--iterations",
                                        "9,3",
                                        "--convergence",
                                        "0.004",
                                        "--control-points",
                                        "5",
                                        "--spline-order",
                                        "2",
                                        "--bins",
                                        "90",
                                        "--fwhm",
                                        "0.2",
                                        "--noise",
                                        "0.03" });
  const BiasSettings settings{ { 9, 3 }, 0.004, { 5, 5, 5 }, { 9, 9, 9 }, 2, 90, 0.2, 0.03 };
  Samples            corrected = m_Phantom.pixels;
  Samples            field = m_Phantom.pixels;
  Pixels             pixels(m_Phantom.Shaped(m_Phantom.pixels.AsView()),
                            Mask{ m_Phantom.Shaped(m_Phantom.mask.AsView()) },
                            { Execution::Host });
  const BiasEstimate estimate = CorrectBias(pixels, settings, corrected.AsOutput(), field.AsOutput());
  EXPECT_EQ(Load("out.nrrd").values, ScanOf(m_Phantom, corrected).values);
  EXPECT_EQ(Load("field.nii.gz").values, ScanOf(m_Phantom, field).values);
  EXPECT_TRUE(Near(Load("field.nii.gz").origin, Load("in.mha").origin, 3));
  EXPECT_EQ(result["iterations"], Json(estimate.iterations));
  EXPECT_EQ(result["fitted"], estimate.fitted);
  EXPECT_EQ(result["options"]["fwhm"], 0.2);
}

TEST_F(Correct, TheDefaultMaskIsThatOfThreshold)
{
  Succeed({ "threshold", "in.mha", "otsu.mha" });
  Succeed({ "correct", "in.mha", "masked.mha", "--mask", "otsu.mha" });
  EXPECT_TRUE(Contains(Execute({ "correct", "in.mha", "out.mha" }).out, "field fitted to "));
  EXPECT_EQ(Contents("out.mha"), Contents("masked.mha"));
}

TEST_F(Correct, ABatchNamesEachFieldAndPreviewAndGoesOnPastABlankImage)
{
  Save("blank.mha", { { 4, 4 }, PixelType::Int16, Values(16) });
  Save("photo.png", RandomScan({ 20, 20 }, PixelType::UInt8));
  const Ending ending = Execute({ "correct",
                                  "blank.mha",
                                  "in.mha",
                                  "photo.png",
                                  "--output-dir",
                                  "out",
                                  "--field",
                                  "out/{}-field.mha",
                                  "--preview",
                                  "out/{}.svg" });
  EXPECT_EQ(ending.status, 1);
  EXPECT_TRUE(Contains(ending.err, "blank.mha: the image has no positive"));
  EXPECT_EQ(Listing("out"),
            (std::set<std::string>{ "in.mha", "in-field.mha", "in.svg", "photo.tif", "photo-field.mha", "photo.svg" }));
}

TEST_F(Correct, EachFrameIsCorrectedAloneAndABlankOneIsCopied)
{
  Scan series = ScanOf(m_Phantom, m_Phantom.pixels);
  series.size.push_back(2);
  series.values.insert(series.values.begin(), series.values.size(), -3);
  Save("series.mha", series);
  Succeed({ "correct", "in.mha", "one.mha" });
  const Json frames = Succeed({ "correct", "series.mha", "out.mha", "--per-frame", "--field", "field.mha" })["frames"];
  Values     expected = Load("one.mha").values;
  expected.insert(expected.begin(), expected.size(), -3);
  EXPECT_EQ(Load("out.mha").values, expected);
  EXPECT_EQ(Load("field.mha").values[0], 1);
  EXPECT_EQ(frames[0]["fitted"], 0);
  EXPECT_EQ(frames[1]["iterations"].size(), 4U);
}

TEST_F(Correct, BadInputIsRefusedAndNothingIsOverwritten)
{
  Save("small.mha", RandomScan({ 30, 26, 13 }, PixelType::UInt8));
  Save("empty.mha", ScanOf(m_Phantom, Samples(PixelType::UInt8, m_Phantom.mask.Count())));
  const auto refuses = [](Words options, const std::string & cause) {
    options.insert(options.begin(), { "correct", "in.mha", "out.mha" });
    return Refuses(options, cause);
  };
  EXPECT_TRUE(refuses({ "--mask", "small.mha" }, "its size is"));
  EXPECT_TRUE(refuses({ "--mask", "empty.mha" }, "mask is empty"));
  EXPECT_TRUE(refuses({ "--field", "in.mha" }, "would overwrite the input"));
  EXPECT_TRUE(refuses({ "--field", "out.mha" }, "would overwrite another output"));
  EXPECT_TRUE(refuses({ "--control-points", "3" }, "at least 4 control points"));
  EXPECT_TRUE(refuses({ "--memory", "100K" }, "all the pixels at once"));
  EXPECT_TRUE(refuses({ "--memory", "10M", "--control-points", "20" }, "all the pixels at once"));
  EXPECT_TRUE(Refuses({ "correct", "in.mha" }, "one input and one output"));
}

TEST_F(Correct, ATerminalSeesItsProgress)
{
  Conditions conditions;
  conditions.terminal = true;
  const Words slowly{ "correct", "in.mha", "out.mha", "--convergence", "0", "--iterations", "15000" };
  EXPECT_TRUE(Contains(Execute(slowly, conditions).err, "% correcting in.mha"));
}

} // namespace
} // namespace cudaintensity::test
