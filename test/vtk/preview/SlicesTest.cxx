#include "Comparisons.h"
#include "Grids.h"

#include <numeric>

namespace cudaintensity::test
{
namespace
{

using preview::Slices;
using Offsets = std::vector<std::int32_t>;

/** The slices of an image whose pixels are their own offsets. It comes in pieces of five, last first. */
Slices
SlicesOfOffsets(const Geometry & geometry)
{
  Offsets pixels(std::accumulate(geometry.size.begin(), geometry.size.end(), 1UL, std::multiplies()));
  std::iota(pixels.begin(), pixels.end(), 0);
  Slices slices(geometry, PixelType::Int32);
  for (std::size_t end = pixels.size(), count = 0; end > 0; end -= count)
  {
    count = std::min<std::size_t>(end, 5);
    slices.Add(end - count, DenseView(&pixels[end - count], PixelType::Int32, count));
  }
  return slices;
}

Offsets
PixelsOf(const Slices::Plane & plane)
{
  const auto * first = reinterpret_cast<const std::int32_t *>(plane.pixels.data());
  return { first, first + plane.rows.size() * plane.columns.size() };
}

TEST(Slices, AreAxialCoronalAndSagittalThroughTheFirstVolume)
{
  Geometry geometry = Grid({ 3, 2, 2, 4 });
  geometry.spacing = { 1, 2, 5, 1 };
  const Slices slices = SlicesOfOffsets(geometry);
  ASSERT_EQ(slices.planes.size(), 3U);
  EXPECT_EQ(PixelsOf(slices.planes[0]), (Offsets{ 6, 7, 8, 9, 10, 11 }));
  EXPECT_EQ(PixelsOf(slices.planes[1]), (Offsets{ 9, 10, 11, 3, 4, 5 }));
  EXPECT_EQ(PixelsOf(slices.planes[2]), (Offsets{ 7, 10, 1, 4 }));
  EXPECT_EQ(slices.planes[2].extent, (std::array<double, 2>{ 4, 10 }));
}

TEST(Slices, FollowTheDirectionMatrix)
{
  // Stored sagittally: the axes run towards +y, -z and -x.
  Geometry geometry = Grid({ 3, 2, 2 });
  geometry.direction = { 0, 0, -1, 1, 0, 0, 0, -1, 0 };
  const Slices slices = SlicesOfOffsets(geometry);
  EXPECT_EQ(slices.planes[0].normal, 1U);
  EXPECT_EQ(PixelsOf(slices.planes[0]), (Offsets{ 9, 3, 10, 4, 11, 5 }));
  EXPECT_EQ(PixelsOf(slices.planes[2]), (Offsets{ 6, 7, 8, 9, 10, 11 }));
}

TEST(Slices, OfAnImageOneSliceThickAreThatSlice)
{
  for (const std::vector<std::size_t> & size : { std::vector<std::size_t>{ 3, 2 }, { 3, 2, 1 }, { 6, 1 } })
  {
    const Slices slices = SlicesOfOffsets(Grid(size));
    ASSERT_EQ(slices.planes.size(), 1U);
    EXPECT_EQ(PixelsOf(slices.planes[0]), (Offsets{ 0, 1, 2, 3, 4, 5 }));
  }
}

TEST(Slices, StaySmallForAHugeImageAndReachPastFourGigapixels)
{
  Slices slices(Grid({ 100000, 100000 }), PixelType::Int32);
  EXPECT_LE(slices.planes[0].pixels.size(), 4U << 20);
  slices.Add(slices.planes[0].rows.back(), ViewOf(Offsets(100000, 7)));
  EXPECT_GT(slices.planes[0].rows.back(), 9'990'000'000U);
  EXPECT_EQ(PixelsOf(slices.planes[0]).back(), 7);
  EXPECT_EQ(PixelsOf(slices.planes[0]).front(), 0);
}

TEST(Slices, TestAMaskInItsOwnType)
{
  Slices slices(Grid({ 2, 2 }), PixelType::Int32);
  slices.Add(0, ViewOf(Offsets(4)), Mask{ ViewOf(std::vector<float>{ 0, 0.25F, 256, -0.0F }) });
  EXPECT_EQ(slices.planes[0].mask, (std::vector<std::uint8_t>{ 0, 1, 1, 0 }));
}

TEST(Slices, RefuseAnEmptyImageAndPixelsOfAnotherType)
{
  EXPECT_TRUE(Throws<Error>([] { Slices(Grid({ 4, 0 }), PixelType::Int32); }, { "axis 1" }));
  EXPECT_TRUE(Throws<Error>([] { Slices(Grid({ 2, 2 }), PixelType::UInt8).Add(0, ViewOf(Offsets(4))); }, { "type" }));
}

} // namespace
} // namespace cudaintensity::test
