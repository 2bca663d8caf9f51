// `threshold` with the steps around it.

#include "Command.h"
#include "Files.h"

#include "cudaintensity/Labels.h"
#include "cudaintensity/Morphology.h"
#include "cudaintensity/Maps.h"
#include "cudaintensity/Smoothing.h"

#include <random>

namespace cudaintensity::test
{

namespace
{

Words
With(Words words, const Words & more)
{
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Words
Cells(const std::string & line)
{
  Words              cells;
  std::istringstream stream(line + ",");
  for (std::string cell; std::getline(stream, cell, ',');)
  {
    cells.push_back(cell);
  }
  return cells;
}

/** A picture with one character for each pixel, whose digit is its value. */
Scan
Drawn(const Words & rows)
{
  Scan scan{ { rows[0].size(), rows.size() }, PixelType::UInt8, {} };
  for (const std::string & row : rows)
  {
    std::transform(row.begin(), row.end(), std::back_inserter(scan.values), [](char pixel) {
      return pixel == '.' ? 0 : pixel - '0';
    });
  }
  return scan;
}

/** Noise, which a threshold cuts into tangled objects with holes. */
Scan
Noise(const Size & size)
{
  Scan         scan = RandomScan(size, PixelType::Int16);
  std::mt19937 random(1);
  std::generate(scan.values.begin(), scan.values.end(), [&] { return random() % 1000; });
  return scan;
}

class Objects : public InFolder
{
protected:
  Objects()
  {
    Scan scan = Drawn({ "7.......", "..888...", "..8.8.56", "..888.78", ".....9.." });
    scan.spacing = { 0.5, 2, 1, 1 };
    scan.origin = { 10, 20, 0, 0 };
    Save("in.mha", scan);
  }

  /** What some options make of the picture. */
  static Values
  Result(const Words & options)
  {
    Succeed(With({ "threshold", "in.mha", "-o", "out.mha", "--value", "0" }, options));
    Values values = Load("out.mha").values;
    std::replace(values.begin(), values.end(), 255, 1);
    return values;
  }
};

TEST_F(Objects, EachOptionDoesItsStep)
{
  EXPECT_EQ(Result({ "--labels" }), Drawn({ "3.......", "..111...", "..1.1.22", "..111.22", ".....4.." }).values);
  EXPECT_EQ(Load("out.mha").type, PixelType::Int32);
  EXPECT_EQ(Result({ "--labels", "--fully-connected" }),
            Drawn({ "2.......", "..111...", "..1.1.11", "..111.11", ".....1.." }).values);
  EXPECT_EQ(Result({ "--min-size", "4" }),
            Drawn({ "........", "..111...", "..1.1.11", "..111.11", "........" }).values);
  EXPECT_EQ(Result({ "--fill-holes", "--largest", "1" }),
            Drawn({ "........", "..111...", "..111...", "..111...", "........" }).values);
  EXPECT_EQ(Load("out.mha").type, PixelType::UInt8);
  EXPECT_EQ(Result({ "--invert", "--labels", "--min-size", "1" })[19], 3);
}

TEST_F(Objects, TheStepsAreTheCoresInTheDocumentedOrder)
{
  Scan scan = Noise({ 37, 30, 9 });
  scan.spacing = { 0.5, 0.5, 2, 1 };
  Save("in.mha", scan);
  const Json report = Succeed({ "threshold",
                                "in.mha",
                                "out.mha",
                                "--labels",
                                "--min-size",
                                "3",
                                "--fill-holes",
                                "--close",
                                "1",
                                "--open",
                                "1",
                                "--smooth",
                                "0.6",
                                "--median",
                                "1" });

  const View  shape{ nullptr, {}, 1, { { 37 }, { 30 }, { 9 } } };
  std::string pixels = scan.Bytes();
  PixelType   type = scan.type;
  const auto  step = [&](PixelType resultType, const std::function<void(Pixels &, const Output &)> & operation) {
    std::string result(shape.Count() * SizeOf(resultType), 0);
    Pixels      bound(DenseLike(shape, pixels.data(), std::exchange(type, resultType)), {}, { Execution::Host });
    operation(bound, { result.data(), resultType });
    pixels = result;
  };
  const Index one{ { 1, 1, 1 } };
  step(type, [&](auto & from, auto & to) { Median(from, one, to); });
  step(PixelType::Float32,
       [&](auto & from, auto & to) { Convolve(from, GaussianWeights({ 0.6, 0.6, 0.6 }, { 0.5, 0.5, 2 }), to); });
  step(PixelType::UInt8, [&](auto & from, auto & to) { Classify(from, { report["threshold"].get<double>() }, to); });
  step(type, [&](auto & from, auto & to) { Morph(from, { Morphology::Opening, Ball(one) }, to); });
  step(type, [&](auto & from, auto & to) { Morph(from, { Morphology::Closing, Ball(one) }, to); });
  step(type, [&](auto & from, auto & to) { FillHoles(from, {}, false, to); });
  step(PixelType::Int32, [&](auto & from, auto & to) {
    EXPECT_EQ(report["objects"], LabelComponents(from, { false, Ranking{ true, 3 } }, to).kept);
  });
  EXPECT_GT(report["objects"], 1);
  EXPECT_TRUE(Load("out.mha").Bytes() == pixels);
  EXPECT_EQ(report["options"]["smooth"], 0.6);
}

TEST_F(Objects, TheTableIsInPhysicalUnitsAndHasTheInputsIntensities)
{
  const Ending ending = Execute({ "threshold", "in.mha", "--value", "0", "--table", "t.csv", "--largest", "3" });
  EXPECT_TRUE(Contains(ending.out, "32.5% foreground, 3 objects"));
  EXPECT_EQ(
    Lines(Contents("t.csv")),
    (Words{ "label,count,volume,unit,centroid_x,centroid_y,start_i,stop_i,start_j,stop_j,minimum,maximum,mean,sigma",
            "1,8,8,\"mm\",11.5,24,2,5,1,4,8,8,8,0",
            "2,4,4,\"mm\",13.25,25,6,8,2,4,5,8,6.5,1.2909944487358056",
            "3,1,1,\"mm\",10,20,0,1,0,1,7,7,7," }));
}

TEST_F(Objects, CentroidsFollowTheDirectionAndAxesOfOnePixelAreNoBorder)
{
  Scan scan = Drawn({ ".....", "..999", "..9.9", "..999" });
  scan.size = { 1, 5, 4 };
  scan.turn = std::acos(-1.0) / 2;
  Save("in.mha", scan);
  Succeed({ "threshold", "in.mha", "--fill-holes", "--table", "t.csv" });
  const Words cells = Cells(Lines(Contents("t.csv")).at(1));
  EXPECT_EQ(cells[1], "9");
  EXPECT_TRUE(Near({ std::stod(cells[4]), std::stod(cells[5]) + 1, std::stod(cells[6]) }, { -3, 1, 2 }));
  EXPECT_EQ(Words(cells.begin() + 7, cells.begin() + 13), (Words{ "0", "1", "2", "5", "1", "4" }));
}

TEST_F(Objects, ABatchSharesOneTableInWhichANameStaysText)
{
  fs::copy("in.mha", "=1+1.mha");
  WriteFile("bad.mha", "rubbish");
  Save("volume.mha", Noise({ 6, 5, 4 }));
  const Words options{ "--output-dir", "out", "--largest", "1", "--table" };
  EXPECT_EQ(Execute(With({ "threshold", "=1+1.mha", "bad.mha", "volume.mha" }, With(options, { "t.csv" }))).status, 1);
  const Words lines = Lines(Contents("t.csv"));
  ASSERT_EQ(lines.size(), 3U);
  EXPECT_EQ((Words{ Cells(lines[0])[0], Cells(lines[1])[0], Cells(lines[2])[0] }),
            (Words{ "input", "\"'=1+1.mha\"", "\"volume.mha\"" }));
  EXPECT_EQ(Cells(lines[1]).size(), Cells(lines[0]).size());
  EXPECT_EQ(Cells(lines[2]).size(), Cells(lines[0]).size());

  EXPECT_TRUE(Refuses(With({ "threshold", "bad.mha" }, With(options, { "t.csv" })), "bad.mha"));
  EXPECT_EQ(Execute(With({ "threshold", "in.mha", "volume.mha" }, With(options, { "out/{}.csv" }))).status, 0);
  EXPECT_EQ(Cells(Lines(Contents("out/in.csv"))[0])[0], "label");
}

TEST_F(Objects, EachFrameHasItsOwnObjects)
{
  Scan scan = Drawn({ "9.9", "...", "...", "99.", "...", "..." });
  scan.size = { 3, 2, 3 };
  scan.spacing = { 1, 1, 5, 1 };
  Save("in.mha", scan);
  const Json report = Succeed({ "threshold", "in.mha", "out.mha", "--per-frame", "--labels", "--table", "t.csv" });
  EXPECT_EQ(Load("out.mha").values, Drawn({ "1.2", "...", "...", "11.", "...", "..." }).values);
  EXPECT_EQ(report["frames"][2]["objects"], 0);
  EXPECT_TRUE(Contains(Contents("t.csv"), "frame,label,count,volume,unit,centroid_x,centroid_y,centroid_z,"));
  EXPECT_TRUE(Contains(Contents("t.csv"), "\n1,1,2,2,\"mm\",0.5,1,5,0,2,1,2,1,2,"));
}

TEST_F(Objects, TimeIsNoPartOfAVolume)
{
  Scan scan = Drawn({ "9.", "..", "..", "..", "9.", "..", "..", ".." });
  scan.size = { 2, 2, 2, 2 };
  scan.spacing = { 1, 1, 3, 2000 };
  Save("in.mha", scan);
  EXPECT_TRUE(Contains(Execute({ "threshold", "in.mha", "--table", "t.csv" }).err, "--per-frame"));
  EXPECT_TRUE(Contains(Contents("t.csv"), "\n1,2,6,"));
}

TEST_F(Objects, ASmallBudgetGivesTheSameFiles)
{
  for (const Size & size : { Size{ 40, 33, 60 }, Size{ 90, 500 } })
  {
    Save("in.mha", Noise(size));
    Scan mask = RandomScan(size, PixelType::UInt8);
    std::fill_n(mask.values.begin() + 9000, 3000, 0);
    Save("mask.mha", mask);
    for (const Words & steps :
         { Words{ "--value", "300", "--fill-holes" },
           Words{ "--value", "850", "--fully-connected", "--min-size", "2", "--mask", "mask.mha" },
           Words{
             "--median", "1", "--smooth", "0.5", "--open", "1", "--close", "1", "--fill-holes", "--largest", "9" } })
    {
      SCOPED_TRACE(testing::PrintToString(size) + testing::PrintToString(steps));
      const auto run = [&](const std::string & memory) {
        const Json report = Succeed(
          With({ "threshold", "in.mha", "-o", "out.mha", "--labels", "--table", "t.csv", "--memory", memory }, steps));
        return report.dump() + Contents("out.mha") + Contents("t.csv");
      };
      EXPECT_TRUE(run(size.size() == 3 ? "600K" : "100K") == run("1G"));
    }
  }
}

TEST_F(Objects, AVolumeLargerThanTheBudgetIsLabelledWithinIt)
{
  SaveSparse("large.mha", 256);
  const Ending ending =
    Execute({ "threshold", "large.mha", "--value", "0", "--invert", "--table", "t.csv", "--memory", "48M" },
            { { "ITK_CUDA_EXECUTION=host" } });
  EXPECT_TRUE(Contains(ending.out, "1 object"));
  EXPECT_LT(ending.peakBytes, std::size_t{ 120 } << 20);
  EXPECT_TRUE(Refuses({ "threshold", "large.mha", "--close", "9", "--memory", "1M" }, "--memory"));
}

TEST_F(Objects, EachFormatHoldsLabelsOrSaysThatThereAreTooMany)
{
  Save("in.mha", Noise({ 70, 60 }));
  const Words options{ "--value", "700", "--labels" };
  Succeed(With({ "threshold", "in.mha", "out.mha" }, options));
  for (const std::string name :
       { "out.png", "out.tif", "out.nii.gz", "out.nrrd", "out.vtk", "out.mrc", "out.mgz", "out.h5" })
  {
    Succeed(With({ "threshold", "in.mha", name }, options));
    EXPECT_EQ(ValuesRead(name), Load("out.mha").values) << name;
  }
  EXPECT_TRUE(Refuses(With({ "threshold", "in.mha", "out.bmp" }, options), "go up to 255"));
}

TEST_F(Objects, BadSettingsAreNamed)
{
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "--smooth", "-1" }, "negative"));
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "--smooth", "1e30" }, "--smooth"));
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "--close", "99999" }, "radius is too large"));
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "--table", "in.mha" }, "overwrite"));
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "--table", "t.xlsx" }, ".csv"));
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "--labels", "--method", "all" }, "one method"));
  EXPECT_TRUE(Contains(Execute({ "threshold", "in.mha", "--labels", "--classes", "3" }).err, "excludes"));
}

TEST_F(Objects, ThePictureGivesEachObjectItsOwnColour)
{
  Save("in.mha", Drawn({ "9.9.", "....", "9.99" }));
  Succeed({ "threshold", "in.mha", "--value", "0", "--preview", "plain.png" });
  Succeed({ "threshold", "in.mha", "--value", "0", "--labels", "--preview", "labels.png" });
  const auto colours = [](const std::string & file) {
    const Values                   red = ValuesRead(file, { "--channel", "0" });
    const Values                   green = ValuesRead(file, { "--channel", "1" });
    std::map<Values, unsigned int> areas;
    for (std::size_t i = 0; i < red.size(); ++i)
    {
      ++areas[{ red[i], green[i] }];
    }
    return std::count_if(
      areas.begin(), areas.end(), [](const auto & area) { return area.second > 45000; }); // Over half a pixel.
  };
  EXPECT_EQ(colours("labels.png"), colours("plain.png") + 3);
}

} // namespace

} // namespace cudaintensity::test
