#include "../Folder.h"
#include "Comparisons.h"
#include "Grids.h"
#include "preview/Modules.h"
#include "preview/Palette.h"
#include "preview/Ticks.h"
#include "recipes/ThresholdPlan.h"

#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPNGReader.h>

#include <cmath>

namespace cudaintensity::test
{
namespace
{

using namespace preview;
using Texts = std::vector<std::string>;

/** An image, and what a preview needs of it. */
struct Scene
{
  template <typename T>
  Scene(const Geometry & geometry, const std::vector<T> & values)
    : slices(geometry, PixelTypeOf<T>())
  {
    Pixels                 pixels(ViewOf(values), {}, { Execution::Host });
    recipes::ThresholdPlan plan(slices.type, {});
    plan.Run(OnePiece(pixels));
    histogram = plan.GetHistogram();
    segmentation.thresholds = plan.Choose().thresholds;
    slices.Add(0, pixels.GetView());
  }

  Slices       slices;
  Histogram    histogram;
  Segmentation segmentation{ "otsu" };
};

/** 100 on a ground of -3, in 20 × 10 pixels that are a square of 20 mm. */
Scene
Square()
{
  Geometry geometry = Grid({ 40, 30 });
  geometry.spacing = { 1, 2 };
  std::vector<std::int16_t> values(std::size_t{ 40 } * 30, -3);
  for (std::size_t row = 5; row < 15; ++row)
  {
    std::fill_n(&values[40 * row + 10], 20, 100);
  }
  return { geometry, values };
}

class Pictures : public testing::Test
{
protected:
  [[nodiscard]] Picture
  Named(const std::string & name, const std::string & title = "scan") const
  {
    return { name, m_Path, title };
  }

  void
  Preview(const Scene & scene, const std::string & name = "p.svg", const std::string & title = "scan") const
  {
    DrawPreview(Named(name, title), scene.slices, scene.histogram, scene.segmentation);
  }

  /** Whether each of `texts` is a whole text element of the SVG file. */
  [[nodiscard]] testing::AssertionResult
  Shows(Texts texts) const
  {
    std::transform(texts.begin(), texts.end(), texts.begin(), [](auto & text) { return ">" + text + "</text>"; });
    const std::string bytes = BytesOf(m_Path);
    return Mentions(bytes.substr(bytes.find("<text")), texts);
  }

  /** The width and height of the dots of one colour in the PNG file, left of the histogram. */
  [[nodiscard]] std::array<Number, 2>
  SizeOfPatch(Colour colour) const
  {
    const vtkNew<vtkPNGReader> reader;
    reader->SetFileName(m_Path.c_str());
    reader->Update();
    Extrema columns;
    Extrema rows;
    for (int y = 0; y < reader->GetOutput()->GetDimensions()[1]; ++y)
    {
      const auto * dot = static_cast<std::uint8_t *>(reader->GetOutput()->GetScalarPointer(0, y, 0));
      for (int x = 0; x < 150 * DotsPerPoint; ++x, dot += 3)
      {
        if (static_cast<Colour>(dot[0] << 16 | dot[1] << 8 | dot[2]) == colour)
        {
          columns.Merge({ x + 0.0L, x + 1.0L });
          rows.Merge({ y + 0.0L, y + 1.0L });
        }
      }
    }
    return { std::max(columns.maximum - columns.minimum, 0.0L), std::max(rows.maximum - rows.minimum, 0.0L) };
  }

  Folder      m_Folder;
  std::string m_Path = m_Folder / "picture.tmp";
};

TEST_F(Pictures, TakeTheirFormatFromTheUsersName)
{
  for (const auto & [name, magic] : { std::pair{ "p.PNG", "\x89PNG" }, { "p.pdf", "%PDF" }, { "p.svg", "<?xm" } })
  {
    Preview(Square(), name);
    EXPECT_EQ(BytesOf(m_Path).substr(0, 4), magic);
  }
  EXPECT_TRUE(Throws<Error>([] { CheckPicture("p.jpg"); }, { ".png" }));
}

TEST_F(Pictures, OutlineTheMaskInTrueProportions)
{
  Preview(Square(), "p.png");
  const auto [width, height] = SizeOfPatch(ColourOf(1));
  EXPECT_GT(width, 200);
  EXPECT_LE(std::abs(width - height), 2);
}

TEST_F(Pictures, DrawTheFirstBarAsWideAsAnyOther)
{
  Counts counts(20);
  counts[0] = 8;
  DrawHistogram(Named("h.png"), { { MakeEdges({ 0, 1 }, 20) }, counts });
  const Number first = SizeOfPatch(Neutral)[0];
  std::swap(counts[0], counts[1]);
  DrawHistogram(Named("h.png"), { { MakeEdges({ 0, 1 }, 20) }, counts });
  EXPECT_GT(first, 50);
  EXPECT_LE(std::abs(SizeOfPatch(Neutral)[0] - first), 1);
}

TEST_F(Pictures, MarkNothingOutsideTheUsersMask)
{
  Scene scene = Square();
  scene.segmentation.invert = true;
  scene.slices.planes[0].mask.resize(std::size_t{ 40 } * 30);
  Preview(scene, "p.png");
  EXPECT_EQ(SizeOfPatch(ColourOf(1))[0], 0);
}

TEST_F(Pictures, StateTheRuleTheThresholdAndTheScale)
{
  Scene scene = Square();
  Preview(scene);
  EXPECT_TRUE(Shows({ "scan", "40 × 30 int16; otsu: foreground &gt; −3", "−3", "10 mm", "intensity", "100" }));
  scene.segmentation = { "otsu", { 10.5, 60.25 }, false, true };
  Preview(scene);
  EXPECT_TRUE(Shows({ "40 × 30 int16; otsu: 3 classes", "10.5", "60.25" }));
}

TEST_F(Pictures, KeepATitleAsPlainText)
{
  Preview(Square(), "p.svg", "<b>é & $x_1$\n\xff\xc0\xaf\xed\xa0\x80\xe2\x82");
  EXPECT_TRUE(Shows({ "&lt;b&gt;é &amp; $x_1$?????????" }));
  EXPECT_NO_THROW(Preview(Square(), "p.pdf", "\xff" + std::string(300, 'x')));
}

TEST_F(Pictures, ShowNanInItsOwnColour)
{
  const Scene scene(Grid({ 2, 3 }), std::vector<float>{ NAN, 1, 2, -INFINITY, 9, INFINITY });
  Preview(scene);
  EXPECT_TRUE(Shows({ "NaN" }));
  Preview(scene, "p.png");
  EXPECT_GT(SizeOfPatch(Missing)[1], 200);
}

TEST_F(Pictures, HaveAnAxisForConstantAndExtremeValues)
{
  Preview({ Grid({ 2, 1 }), std::vector<float>{ 7, 7 } });
  EXPECT_TRUE(Shows({ "7" }));
  Preview({ Grid({ 2, 1 }), std::vector<double>{ -1e300, 1e300 } });
  EXPECT_TRUE(Shows({ "−1e300", "0", "1e300" }));
  Preview({ Grid({ 2, 1 }), std::vector<std::uint64_t>{ UINT64_MAX - 9, UINT64_MAX } });
  EXPECT_TRUE(Shows({ "18446744073709551606" }));
}

TEST_F(Pictures, SayWhenAHotPixelIsOffTheAxis)
{
  std::vector<std::uint16_t> values(std::size_t{ 100 } * 100, 10);
  std::fill_n(values.begin(), 5000, 200);
  values.back() = 5000;
  Preview({ Grid({ 100, 100 }), values });
  EXPECT_TRUE(Shows({ "intensity (1 pixel off the axis)", "200" }));
}

TEST_F(Pictures, CompareMethodsIncludingOnesThatFail)
{
  const Scene scene = Square();
  DrawComparison(Named("c.svg"), scene.slices, scene.histogram, { { "li", { 40 } }, { "yen" }, { "otsu", { 40 } } });
  EXPECT_TRUE(Shows({ "(a) li", "&gt; 40", "(b) yen", "no threshold", "(c) otsu", "a", "c" }));
  EXPECT_FALSE(Shows({ "b" }));
}

TEST_F(Pictures, PlotEachComponentOfAJointHistogram)
{
  // The components' counts are 400 and 500, then 300 in each bin.
  const Histogram joint{ { MakeEdges({ 0, 1 }, 2), MakeEdges({ 0, 1 }, 3) }, { 200, 100, 100, 200, 100, 200 } };
  DrawHistogram(Named("h.svg"), joint);
  EXPECT_TRUE(Shows({ "pixels: 900; bins: 2 × 3", "component 0", "600", "component 1", "300" }));
}

TEST_F(Pictures, SayWhyTheyCouldNotBeWrittenOrLoaded)
{
  const Picture lost{ "h.png", m_Folder / "absent/h.tmp", "" };
  EXPECT_TRUE(Throws<Error>([&] { DrawHistogram(lost, Square().histogram); }, { "No such file" }));
  EXPECT_TRUE(Throws<Error>([] { LoadFunction("Absent", "f", "build it"); }, { "libAbsent.so", "build it" }));
}

Texts
LabelsOf(const std::vector<Tick> & ticks)
{
  Texts labels(ticks.size());
  std::transform(ticks.begin(), ticks.end(), labels.begin(), [](const Tick & tick) { return tick.label; });
  return labels;
}

TEST(Ticks, AreRoundAndHaveJustTheDigitsThatTellThemApart)
{
  EXPECT_EQ(LabelsOf(LinearTicks(-0.25, 0.4, 0.2L)), (Texts{ "−0.2", "0", "0.2", "0.4" }));
  EXPECT_EQ(LabelsOf(LinearTicks(1, 1 + 2e-9, 1e-9L)), (Texts{ "1", "1.000000001", "1.000000002" }));
  EXPECT_EQ(LabelsOf(LinearTicks(1e-8, 1.6e-7, 5e-8L)), (Texts{ "5e−8", "1e−7", "1.5e−7" }));
  EXPECT_EQ(LabelsOf(CountTicks(2400, false)), (Texts{ "0", "500", "1k", "1.5k", "2k", "2.5k" }));
  EXPECT_EQ(LabelsOf(CountTicks(100001, true)), (Texts{ "1", "10", "100", "1k", "10k", "100k", "1M" }));
  EXPECT_EQ(LabelsOf(CountTicks(0, false)), (Texts{ "0", "1" }));
}

} // namespace
} // namespace cudaintensity::test
