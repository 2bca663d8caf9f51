// The parts of smoothing and labelling that small images beside ITK do not reach.

#include "Comparisons.h"
#include "Executors.h"

#include "cudaintensity/Labels.h"
#include "cudaintensity/Morphology.h"
#include "cudaintensity/Objects.h"
#include "cudaintensity/Smoothing.h"
#include "passes/Rows.cuh"

#include <numeric>
#include <random>

namespace cudaintensity::test
{

namespace
{

TEST(Ranks, AreThoseOfAStableSort)
{
  std::mt19937_64 random(1);
  for (unsigned int trial = 0; trial < 200; ++trial)
  {
    std::vector<std::uint64_t> sizes(random() % 50);
    std::generate(sizes.begin(), sizes.end(), [&] { return random() % 4 << random() % (1 + trial % 60); });
    const Ranking ranking{ trial % 5 != 0, random() % 4, trial % 3 == 0 ? std::optional(random() % 9) : std::nullopt };

    std::vector<std::size_t> expected(sizes.size());
    std::iota(expected.begin(), expected.end(), 0);
    const auto isSmall = [&](std::size_t object) { return sizes[object] < ranking.minimumSize; };
    expected.erase(std::remove_if(expected.begin(), expected.end(), isSmall), expected.end());
    std::stable_sort(expected.begin(), expected.end(), [&](std::size_t a, std::size_t b) {
      return ranking.bySize && sizes[a] > sizes[b];
    });
    expected.resize(std::min<std::size_t>(expected.size(), ranking.most.value_or(expected.size())));
    ASSERT_EQ(Rank(sizes, ranking), expected) << "trial " << trial;
  }
}

TEST(Parts, FindTheirPlacesUpToTheLimitOfItems)
{
  for (const std::ptrdiff_t width : { 1L, 2L, 3L, 7L, 641L, 65535L, 65536L, 65537L, 2147483583L, 4294967263L })
  {
    const Parts parts({ { width, 4294967263L / width, 1, 1 } }, 1);
    const auto  last = static_cast<std::ptrdiff_t>(parts.Count()) - 1;
    for (const std::ptrdiff_t item : { 0L, width - 1, last / 2, last + 1 - width, std::max(last - width, 0L), last })
    {
      const Index start = parts.StartOf(static_cast<unsigned int>(item));
      EXPECT_EQ(std::pair(start[0], start[1]), std::pair(item % width, item / width)) << width;
    }
  }
}

SUITE_ON(LargeShapes, Executor::Gpu);

// A GPU takes this many pixels in two slabs, and this many runs in several turns.
TEST_P(LargeShapes, HaveTheHostsBits)
{
  const View    shape{ nullptr, {}, 1, { { 1101 }, { 1003 }, { 35 } } };
  const Samples noise = Random(PixelType::UInt8, shape.Count(), Spread::Uniform);
  Samples       mask = noise;
  std::for_each(mask.bytes.begin(), mask.bytes.end(), [](std::uint8_t & byte) { byte = byte < 100; });

  const auto check = [&](const Samples & input, PixelType type, const auto & operation) {
    const auto run = [&](Execution execution) {
      Samples result(type, input.Count());
      Pixels  pixels(DenseLike(shape, input.bytes.data(), input.type), {}, { execution });
      operation(pixels, result.AsOutput());
      return result;
    };
    EXPECT_TRUE(run(Execution::Gpu).bytes == run(Execution::Host).bytes) << NameOf(type);
  };
  check(noise, PixelType::Float32, [](Pixels & pixels, const Output & to) {
    Convolve(pixels, GaussianWeights({ 5, 1.5, 2 }, { 1, 1, 1 }), to);
  });
  check(noise, PixelType::UInt8, [](Pixels & pixels, const Output & to) { Median(pixels, { { 1, 1, 1 } }, to); });
  check(mask, PixelType::UInt8, [](Pixels & pixels, const Output & to) { FillHoles(pixels, {}, false, to); });
  for (const bool fully : { false, true })
  {
    check(mask, PixelType::Int32, [fully](Pixels & pixels, const Output & to) {
      LabelComponents(pixels, { fully, Ranking{ true, 2 } }, to);
    });
  }
}

SUITE_ON_EACH_EXECUTOR(MappingLabels);

TEST_P(MappingLabels, SaturatesItsValuesWithOrWithoutGapsBetweenLabels)
{
  const Samples labels = Of(PixelType::Int16, { -2, -1, 0, 1, 5 });
  const auto    map = [&](const std::vector<Number> & from, PixelType type) {
    Samples result(type, labels.Count());
    Pixels  pixels(labels.AsView(), {}, TestedOptions());
    MapLabels(pixels, from, { 7, 300, 9 }, result.AsOutput());
    return result;
  };
  EXPECT_TRUE(Same(map({ -1, 0, 1 }, PixelType::Int8), Of(PixelType::Int8, { 0, 7, 127, 9, 0 })));
  EXPECT_TRUE(Same(map({ -2, 1, 5 }, PixelType::Float32), Of(PixelType::Float32, { 7, 0, 0, 300, 9 })));
}

SUITE_ON_EACH_DEVICE(Measuring);

TEST_P(Measuring, UploadsEachImageOnceForBothPasses)
{
  const Samples intensities = Of(PixelType::Float32, { 1, 2, 6, 9, 5, 7 });
  const Samples labels = Of(PixelType::UInt8, { 1, 1, 1, 0, 2, 2 });
  Pixels        pixels({ intensities.AsView(), labels.AsView() }, {}, { Execution::Gpu, {}, 0, true });
  const Objects objects = MeasureObjects(OnePiece(pixels));
  ASSERT_EQ(objects.size(), 2U);
  EXPECT_EQ(objects[0].Intensities().mean, 3);
  EXPECT_EQ(objects[1].Intensities().mean, 6);
  EXPECT_EQ(GetTransferCounters().uploads, 2U);
}

} // namespace

} // namespace cudaintensity::test
