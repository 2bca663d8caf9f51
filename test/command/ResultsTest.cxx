#include "Command.h"
#include "Files.h"
#include "RealImages.h"
#include "itkOtsuThresholdImageFilter.h"
#include "itkTriangleThresholdImageFilter.h"

namespace cudaintensity::test
{
namespace
{

using Results = InFolder;

/** Saves one row of pixels. */
void
SaveRow(const std::string & file, PixelType type, const Values & values)
{
  Save(file, { { values.size(), 1 }, type, values });
}

/** The output of thresholding in.mha. */
Values
Thresholded(Words options = {})
{
  options.insert(options.begin(), { "threshold", "in.mha", "-o", "out.mha" });
  Succeed(options);
  return Load("out.mha").values;
}

template <template <typename, typename, typename> class TFilter>
double
ItkThreshold(const Scan & scan, unsigned int bins)
{
  using Image = itk::Image<std::int16_t, 1>;
  const auto image = Image::New();
  image->SetRegions(Image::SizeType{ { scan.values.size() } });
  image->Allocate();
  std::copy(scan.values.begin(), scan.values.end(), image->GetBufferPointer());
  const auto filter = TFilter<Image, Image, Image>::New();
  filter->SetInput(image);
  filter->SetNumberOfHistogramBins(bins);
  filter->Update();
  return filter->GetThreshold();
}

TEST_F(Results, AMaskIs255AboveTheThresholdAndNeverAtNaN)
{
  SaveRow("in.mha", PixelType::Float32, { 1, 2, 90, 91, std::nan(""), HUGE_VAL, -HUGE_VAL });
  EXPECT_EQ(Thresholded(), (Values{ 0, 0, 255, 255, 0, 255, 0 }));
  EXPECT_EQ(Thresholded({ "--invert" }), (Values{ 255, 255, 0, 0, 0, 0, 255 }));
  EXPECT_EQ(Load("out.mha").type, PixelType::UInt8);
}

TEST_F(Results, StatsPrintsTextCsvOrJsonAndSkipsNaN)
{
  SaveRow("in.mha", PixelType::Float32, { 2, std::nan(""), 4, 6, 1000 });
  SaveRow("mask.mha", PixelType::UInt8, { 1, 1, 1, 9, 0 });
  fs::copy("in.mha", "=b.mha");
  EXPECT_EQ(Execute({ "stats", "--percentiles", "25,99.5", "in.mha", "--mask", "mask.mha" }).out,
            "count 3, minimum 2, maximum 6, mean 4, sigma 2, p25 3, p99.5 5.98\n");
  EXPECT_EQ(Execute({ "stats", "in.mha", "=b.mha", "--mask", "mask.mha", "--csv" }).out,
            "input,count,minimum,maximum,mean,sigma\n\"in.mha\",3,2,6,4,2\n\"'=b.mha\",3,2,6,4,2\n");
  const Json found = Succeed({ "stats", "in.mha", "--percentiles", "50" });
  EXPECT_EQ(found["count"], 4);
  EXPECT_EQ(found["maximum"], 1000);
  EXPECT_EQ(found["mean"], 253);
  EXPECT_EQ(found["percentiles"]["50"], 5);
  SaveRow("in.mha", PixelType::Float32, { HUGE_VAL, -HUGE_VAL });
  EXPECT_TRUE(Contains(Execute({ "stats", "in.mha" }).out, "mean nan, sigma nan"));
}

TEST_F(Results, StatsAreTheSameWhenStreamed)
{
  Values values(30000);
  std::generate(values.begin(), values.end(), [i = 0]() mutable { return 1000 * std::sin(++i); });
  SaveRow("in.mha", PixelType::Float32, values);
  EXPECT_EQ(Succeed({ "stats", "in.mha", "--percentiles", "1,50,99", "--memory", "16K" }),
            Succeed({ "stats", "in.mha", "--percentiles", "1,50,99" }));
}

TEST_F(Results, StatsNamesAnEmptyMaskAndABadPercentile)
{
  SaveRow("in.mha", PixelType::Int16, { 2, 4 });
  SaveRow("none.mha", PixelType::UInt8, { 0, 0 });
  EXPECT_TRUE(Refuses({ "stats", "in.mha", "--mask", "none.mha" }, "selects no pixel"));
  EXPECT_TRUE(Refuses({ "stats", "in.mha", "--percentiles", "5,101" }, "from 0 to 100, not 101"));
  EXPECT_TRUE(Refuses({ "stats", "in.mha", "--percentiles", "5,x" }, "'x' is not a finite number"));
}

TEST_F(Results, EveryPixelTypeIsComputedInItsOwn)
{
  for (int index = 0; index <= static_cast<int>(PixelType::Float64); ++index)
  {
    const auto type = static_cast<PixelType>(index);
    SaveRow("in.mha", type, { 1, 3, 100, 102 });
    EXPECT_EQ(Succeed({ "threshold", "in.mha", "-o", "out.mha" })["pixel_type"], NameOf(type));
    EXPECT_EQ(Load("out.mha").values, (Values{ 0, 0, 255, 255 })) << NameOf(type);
  }
}

TEST_F(Results, SixtyFourBitIntegersAreReportedExactly)
{
  WriteFile("in.mha",
            "NDims = 2\nDimSize = 1 1\nElementType = MET_ULONG_LONG\nElementDataFile = LOCAL\n" + std::string(8, -1));
  EXPECT_TRUE(Contains(Execute({ "minmax", "in.mha", "--json" }).out, "\"maximum\":18446744073709551615"));
}

TEST_F(Results, OneHotPixelDoesNotMoveOtsusThreshold)
{
  Scan scan = RandomScan({ 2000, 1500 }, PixelType::UInt8);
  scan.type = PixelType::UInt16;
  scan.values[0] = 30000;
  Save("in.mha", scan);
  const Json result = Succeed({ "threshold", "in.mha" });
  EXPECT_NEAR(result["threshold"].get<double>(), 60, 2);
  EXPECT_NEAR(result["foreground_fraction"].get<double>(), 1.0 / 3, 0.01);
}

TEST_F(Results, OutliersAreSetAsideAndCounted)
{
  Scan scan = RandomScan({ 60, 50 }, PixelType::Float32);
  scan.values[7] = scan.values[2000] = NAN;
  Save("in.mha", scan);
  const Json clean = Succeed({ "threshold", "in.mha", "--method", "li" });
  EXPECT_EQ(clean["outliers"], 0);

  scan.values[7] = 1e30;
  scan.values[2000] = -1e9;
  Save("in.mha", scan);
  for (const char * memory : { "1G", "20K" })
  {
    const Json result = Succeed({ "threshold", "in.mha", "--method", "li", "--memory", memory });
    EXPECT_EQ(result["outliers"], 2);
    EXPECT_EQ(result["threshold"], clean["threshold"]);
  }
  EXPECT_TRUE(Contains(Execute({ "threshold", "in.mha", "--preview", "in.svg" }).out, "2 outliers set aside"));
  EXPECT_TRUE(Contains(Contents("in.svg"), "outliers: 2"));
}

TEST_F(Results, AllMethodsSplitTwoValuesAndLeaveAFlatFrameEmpty)
{
  for (const auto & [values, fraction] : { std::pair(Values{ 1, 2 }, 0.5), { Values{ 200, 200 }, 0 } })
  {
    SaveRow("in.mha", PixelType::UInt8, values);
    const Json methods = Succeed({ "threshold", "in.mha", "--method", "all" })["methods"];
    ASSERT_EQ(methods.size(), 12U);
    for (const Json & row : methods)
    {
      EXPECT_EQ(row["foreground_fraction"], fraction) << row;
    }
  }
}

TEST_F(Results, JsonHasTheOptionsAndTheShareOfThePixelsThatCounted)
{
  for (const PixelType type : { PixelType::Int16, PixelType::Float32 })
  {
    SaveRow("in.mha", type, { -3000, 1, 1, 1, 9, 500, 500, 9, 9, 9 });
    SaveRow("mask.mha", PixelType::UInt8, { 1, 1, 1, 1, 1, 1, 1, 0, 0, 0 });
    Words      words{ "threshold", "in.mha", "--method", "Li", "--mask", "mask.mha", "--range", "0", "10" };
    const Json result = Succeed(words);
    EXPECT_EQ(result["options"], Json::parse(R"({"method": "li", "value": null, "classes": null, "invert": false,
      "per_frame": false, "bins": null, "range": [0, 10], "mask": "mask.mha", "channel": null, "series": null,
      "median": null, "smooth": null, "open": null, "close": null, "fill_holes": false, "min_size": null,
      "largest": null, "labels": false, "fully_connected": false})"));
    EXPECT_EQ(result["counted"], 4);
    EXPECT_EQ(result["minimum"], -3000);
    EXPECT_EQ(result["foreground_fraction"], 0.3);
    EXPECT_EQ(result["counted_foreground_fraction"], 0.25);
    words.emplace_back("--invert");
    EXPECT_EQ(Succeed(words)["counted_foreground_fraction"], 0.75);
  }
  SaveRow("in.mha", PixelType::Float32, { -HUGE_VAL, 1, 9, HUGE_VAL, HUGE_VAL, NAN });
  EXPECT_EQ(Succeed({ "threshold", "in.mha" })["counted_foreground_fraction"], 0.5);
  EXPECT_EQ(Succeed({ "threshold", "in.mha", "--invert" })["counted_foreground_fraction"], 0.5);
}

TEST_F(Results, SeparabilityTellsAnEmptyWellFromAFullOne)
{
  const auto separability = [](const Values & values, Words options = {}) {
    SaveRow("in.mha", PixelType::Int16, values);
    options.insert(options.begin(), { "threshold", "in.mha" });
    return Succeed(options)["separability"].get<double>();
  };
  EXPECT_EQ(separability({ 5, 5, 5 }), 0);
  EXPECT_EQ(separability({ 5, 5, 70 }), 1);
  EXPECT_DOUBLE_EQ(separability({ 0, 1, 2, 3 }), 0.8);
  Values noiseAndAStuckPixel{ 30000 };
  for (int i = 0; i < 400; ++i)
  {
    noiseAndAStuckPixel.push_back(i % 4);
  }
  EXPECT_DOUBLE_EQ(separability(noiseAndAStuckPixel), 0.8);
  EXPECT_DOUBLE_EQ(separability({ 0, 1, 2, 3 }, { "--bins", "4", "--method", "yen" }), 0.8);
}

TEST_F(Results, AValueIsUsedAsTheThreshold)
{
  SaveRow("in.mha", PixelType::UInt8, { 1, 2, 3, 200 });
  EXPECT_EQ(Thresholded({ "--value", "2" }), (Values{ 0, 0, 255, 255 }));
  EXPECT_EQ(Thresholded({ "--value", "1.5", "--invert" }), (Values{ 255, 0, 0, 0 }));
  EXPECT_EQ(Thresholded({ "--value", "-4" }), (Values{ 255, 255, 255, 255 }));
  EXPECT_EQ(Execute({ "threshold", "in.mha", "--value", "3" }).out, "threshold 3 (value), 25.0% foreground\n");
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "--value", "nan" }, "not a finite number"));
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "--value", "3", "--method", "li" }, "excludes"));
}

TEST_F(Results, AReportedThresholdGivesTheSameMaskAsAValue)
{
  for (const PixelType type : { PixelType::Float32, PixelType::Float64 })
  {
    SaveRow("in.mha", type, { 0.1, 0.1 });
    EXPECT_EQ(Thresholded({ "--value", Succeed({ "threshold", "in.mha" })["threshold"].dump() }), (Values{ 0, 0 }));
    EXPECT_EQ(Thresholded({ "--value", "0.1" }), (Values{ 0, 0 }));
  }
}

TEST_F(Results, EachFrameGetsItsOwnThresholdAndAnEmptyOneStopsNothing)
{
  const Values values{ 1, 2, 8, 9, NAN, NAN, NAN, NAN, 900, 100, 101, 102 };
  for (const std::vector<std::size_t> & size : { std::vector<std::size_t>{ 2, 2, 3 }, { 2, 1, 2, 3 } })
  {
    Save("in.mha", { size, PixelType::Float32, values });
    EXPECT_EQ(Thresholded({ "--per-frame" }), (Values{ 0, 0, 255, 255, 0, 0, 0, 0, 255, 0, 0, 0 }));
    const Json frames = Succeed({ "threshold", "in.mha", "--per-frame", "--preview", "frame.svg" })["frames"];
    ASSERT_EQ(frames.size(), 3U);
    EXPECT_EQ(frames[0]["threshold"], 2);
    EXPECT_TRUE(frames[1]["threshold"].is_null());
    EXPECT_EQ(frames[2]["foreground_fraction"], 0.25);
    EXPECT_TRUE(Contains(Contents("frame.svg"), "frame 1"));
    EXPECT_EQ(Lines(Execute({ "threshold", "in.mha", "--per-frame" }).out).at(2),
              "frame 2: threshold 102 (otsu), 25.0% foreground");
  }
  SaveRow("in.mha", PixelType::UInt8, { 1, 9 });
  EXPECT_EQ(Succeed({ "threshold", "in.mha", "--per-frame" })["frames"].size(), 1U);
}

TEST_F(Results, OtsusThresholdIsTheLowerClassesLargestValue)
{
  SaveRow("in.mha", PixelType::Int32, { -1000, -997, 4000, 4001 });
  EXPECT_EQ(Succeed({ "threshold", "in.mha" })["threshold"], -997);
}

TEST_F(Results, OtherBinsGiveWhatItksFiltersGive)
{
  const Scan scan = RandomScan({ 60, 50 }, PixelType::Int16);
  Save("in.mha", scan);
  EXPECT_EQ(Succeed({ "threshold", "in.mha", "--bins", "37" })["threshold"],
            ItkThreshold<itk::OtsuThresholdImageFilter>(scan, 37));
  EXPECT_EQ(Succeed({ "threshold", "in.mha", "--method", "TriAngle", "--bins", "256" })["threshold"],
            ItkThreshold<itk::TriangleThresholdImageFilter>(scan, 256));
}

TEST_F(Results, OnlyPixelsInTheRangeChooseTheThreshold)
{
  SaveRow("in.mha", PixelType::Int16, { -3024, -3024, -3024, -900, -890, 40, 50 });
  EXPECT_EQ(Thresholded(), (Values{ 0, 0, 0, 255, 255, 255, 255 }));
  EXPECT_EQ(Thresholded({ "--range", "-1024", "3000" }), (Values{ 0, 0, 0, 0, 0, 255, 255 }));
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "x.mha", "--range", "100", "200" }, "none is in the range"));
}

TEST_F(Results, AMaskSelectsWhereItIsNotZeroInItsOwnType)
{
  SaveRow("in.mha", PixelType::Int16, { 9000, 1, 2, 50, 51, -9000 });
  SaveRow("mask.mha", PixelType::Float32, { 0, 0.25, 256, -1, 1, 0 });
  EXPECT_EQ(Thresholded({ "--mask", "mask.mha" }), (Values{ 0, 0, 0, 255, 255, 0 }));
  EXPECT_EQ(Thresholded({ "--mask", "mask.mha", "--invert" }), (Values{ 0, 255, 255, 0, 0, 0 }));
  EXPECT_EQ(Succeed({ "minmax", "in.mha", "--mask", "mask.mha" })["maximum"], 51);
}

TEST_F(Results, AColourMaskSelectsEveryColourButBlack)
{
  SaveRow("in.mha", PixelType::Int16, { 9000, 7 });
  Save("mask.png", { { 2, 1 }, PixelType::UInt8, { 0, 0, 0, 255, 0, 0, 1, 255 }, 4, true });
  EXPECT_EQ(Succeed({ "minmax", "in.mha", "--mask", "mask.png" })["maximum"], 7);
}

TEST_F(Results, ClassesAreLabelledDarkestFirst)
{
  SaveRow("in.mha", PixelType::Float32, { 200, 1, 100, 2, 101, NAN, 201 });
  SaveRow("mask.mha", PixelType::UInt8, { 1, 1, 1, 1, 1, 1, 0 });
  EXPECT_EQ(Thresholded({ "--classes", "3", "--mask", "mask.mha" }), (Values{ 2, 0, 1, 0, 1, 0, 0 }));
  const Json result = Succeed({ "threshold", "in.mha", "--classes", "2" });
  EXPECT_EQ(result["thresholds"].size(), 1U);
  EXPECT_FALSE(result.contains("threshold"));
}

TEST_F(Results, ComparingAllMethodsGivesEachOnesOwnResult)
{
  Save("in.mha", RandomScan({ 60, 50 }, PixelType::Int16));
  const Json all = Succeed({ "threshold", "in.mha", "--method", "all" })["methods"];
  ASSERT_EQ(all.size(), 12U);
  for (const Json & row : all)
  {
    const Json alone = Succeed({ "threshold", "in.mha", "--method", row["method"].get<std::string>() });
    EXPECT_EQ(row["threshold"], alone["threshold"]) << row;
    EXPECT_EQ(row["foreground_fraction"], alone["foreground_fraction"]) << row;
  }
  EXPECT_EQ(Lines(Execute({ "threshold", "in.mha", "--method", "ALL" }).out).size(), 13U);
}

TEST_F(Results, LogWritesFloatsAndCountsPixelsThatAreNotPositive)
{
  for (const auto & [from, to] :
       { std::pair(PixelType::Int16, PixelType::Float32), std::pair(PixelType::Float64, PixelType::Float64) })
  {
    SaveRow("in.mha", from, { 1, 100, 0, -5 });
    EXPECT_EQ(Succeed({ "log", "in.mha", "-o", "out.mha" })["non_positive"], 2);
    const Scan log = Load("out.mha");
    EXPECT_EQ(log.type, to);
    EXPECT_NEAR(log.values[1], std::log(100), 1e-6);
    EXPECT_EQ(log.values[2], -INFINITY);
    EXPECT_TRUE(std::isnan(log.values[3]));
  }
}

TEST_F(Results, ColourIsLuminanceAndAlphaIsIgnored)
{
  Save("rgb.png", { { 3, 1 }, PixelType::UInt8, { 200, 0, 0, 0, 200, 0, 0, 0, 200 }, 3, true });
  Save("rgba.png", { { 3, 1 }, PixelType::UInt8, { 200, 0, 0, 0, 0, 200, 0, 9, 0, 0, 200, 255 }, 4, true });
  EXPECT_EQ(ValuesRead("rgb.png"), (Values{ 42, 143, 14 }));
  EXPECT_EQ(ValuesRead("rgba.png"), (Values{ 42, 143, 14 }));
  EXPECT_EQ(ValuesRead("rgb.png", { "--channel", "2" }), (Values{ 0, 0, 200 }));
}

TEST_F(Results, AJointHistogramCountsAllComponents)
{
  Save("in.nrrd", { { 3, 1 }, PixelType::Int16, { 1, 1, 9, 1, 9, 2 }, 2 });
  const Json result = Succeed({ "histogram", "in.nrrd", "--joint", "--bins", "2", "--range", "0", "10" });
  EXPECT_EQ(result["counts"], Json({ 1, 2, 0, 0 }));
  EXPECT_EQ(result["edges"], Json({ { 0, 5, 10 }, { 0, 5, 10 } }));
}

TEST_F(Results, AHistogramIsPrintedAsJsonOrCsv)
{
  SaveRow("in.mha", PixelType::Int16, { 0, 1, 7, 50 });
  Words      words{ "histogram", "in.mha", "--bins", "2", "--range", "0", "10" };
  const Json result = Succeed(words);
  EXPECT_EQ(result["counts"], Json({ 2, 1 }));
  EXPECT_EQ(result["edges"], Json({ 0, 5, 10 }));
  words.emplace_back("--csv");
  EXPECT_EQ(Execute(words).out, "lower,upper,count\n0,5,2\n5,10,1\n");
}

TEST_F(Results, JsonSpellsOutNaNAndInfinities)
{
  SaveRow("inf.mha", PixelType::Float32, { -HUGE_VAL, std::nan(""), HUGE_VAL });
  SaveRow("nan.mha", PixelType::Float32, { NAN });
  const Json result = Succeed({ "minmax", "inf.mha" });
  EXPECT_EQ(result["minimum"], "-inf");
  EXPECT_EQ(result["maximum"], "inf");
  EXPECT_EQ(Succeed({ "minmax", "nan.mha" })["minimum"], "nan");
}

TEST_F(Results, TheExecutorFollowsTheEnvironment)
{
  SaveRow("in.mha", PixelType::UInt8, { 1, 2 });
  const Words words{ "threshold", "in.mha", "--json" };
  EXPECT_EQ(Json::parse(Execute(words, { { "ITK_CUDA_EXECUTION=host" } }).out)["executor"], "host");
  EXPECT_TRUE(Refuses(words, "fastest", { { "ITK_CUDA_EXECUTION=fastest" } }));
  const Json info = Succeed({ "info" });
  if (info["gpu"].is_null())
  {
    EXPECT_TRUE(Refuses(words, info["why_no_gpu"].get<std::string>(), { { "ITK_CUDA_EXECUTION=gpu" } }));
  }
  else
  {
    EXPECT_EQ(Json::parse(Execute(words, { { "ITK_CUDA_EXECUTION=gpu" } }).out)["executor"], "gpu");
  }
}

TEST_F(Results, TheDemoAgreesWithItkAndWritesItsPhantom)
{
  const Json demo = Succeed({ "demo", "phantom.nii.gz", "--size", "48" });
  EXPECT_EQ(demo["agree"], true);
  EXPECT_EQ(demo["head_mask"]["agree"], true);
  EXPECT_GT(demo["head_mask"]["pixels"], 10000);
  EXPECT_EQ(Succeed({ "threshold", "phantom.nii.gz", "--bins", "256" })["threshold"], demo["itk"]["threshold"]);
}

TEST(RealFiles, GiveItksValues)
{
  SKIP_WITHOUT_REAL_IMAGES();
  const std::map<std::string, Values> expected{
    { "head-t1.nii.gz", { 0, 255, 46 } },  { "brain-pd-slice.png", { 0, 251, 98 } },
    { "eye-rgb.png", { 16, 191, 91 } },    { "ct-slice.dcm", { -896, 1167, -347 } },
    { "epi-4d.nii.gz", { 0, 1162, 254 } }, { "brain-magnitude.mha", { 1, 300.561127, 114.51001 } }
  };
  for (const auto & [name, values] : expected)
  {
    const Json result = Succeed({ "threshold", RealImage(name), "--bins", "256" });
    EXPECT_NEAR(result["minimum"].get<double>(), values[0], 1e-5) << name;
    EXPECT_NEAR(result["maximum"].get<double>(), values[1], 1e-5) << name;
    EXPECT_NEAR(result["threshold"].get<double>(), values[2], 1e-5) << name;
  }
  EXPECT_EQ(Succeed({ "threshold", RealImage("head-t1.nii.gz") })["threshold"], 46);
}

} // namespace
} // namespace cudaintensity::test
