// Indices and counts beyond 32 bits.

#include "Comparisons.h"
#include "Executors.h"

#include "cudaintensity/Labels.h"
#include "cudaintensity/Objects.h"

#include <unistd.h>

namespace cudaintensity::test
{

namespace
{

SUITE_ON(HugeLabels, Executor::Host, Executor::Gpu);

TEST_P(HugeLabels, AnObjectOfMoreThanTwoToThe32PixelsIsNumberedAndMeasured)
{
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "It would take minutes under the sanitizers.";
#endif
  constexpr std::size_t width = (std::size_t{ 1 } << 16) + 5;
  constexpr std::size_t height = (std::size_t{ 1 } << 16) + 3;
  constexpr std::size_t count = width * height;
  if (static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) < 3 * count ||
      (GetParam() == Executor::Gpu && GetDeviceProperties().memory < 3 * count))
  {
    GTEST_SKIP() << "It needs 12 GiB of memory.";
  }
  // A small object comes first, and another last. The large one has all but two rows at each end.
  const std::shared_ptr<void> memory = Allocate(Location::Host, 2 * count);
  auto * const                mask = static_cast<std::uint8_t *>(memory.get());
  std::fill_n(mask, count, 1);
  std::fill(mask + 2, mask + 2 * width, 0);
  std::fill(mask + count - 2 * width, mask + count - 3, 0);
  const View shape{ nullptr, {}, 1, { { width }, { height } } };

  Pixels pixels(DenseLike(shape, mask, PixelType::UInt8), {}, TestedOptions());
  EXPECT_EQ(LabelComponents(pixels, { false, Ranking{} }, { mask + count }).kept, 3U);
  Pixels        labels(DenseLike(shape, mask + count, PixelType::UInt8), {}, TestedOptions());
  const Objects objects = MeasureObjects(OnePiece(labels));
  ASSERT_EQ(objects.size(), 3U);
  static_assert(count - 4 * width > std::size_t{ 1 } << 32);
  EXPECT_EQ(objects[0].count, count - 4 * width);
  EXPECT_EQ(objects[0].Centroid(1), (height - 1) / 2.0);
  EXPECT_EQ(objects[1].count, 3U);
  EXPECT_EQ(objects[1].Centroid(0), width - 2);
  EXPECT_EQ(objects[1].first[1], height - 1);
  EXPECT_EQ(objects[2].count, 2U);
}

} // namespace

} // namespace cudaintensity::test
