#include "../Folder.h"
#include "Comparisons.h"
#include "Grids.h"

#include <cstring>
#include <map>
#include <random>

namespace cudaintensity::test
{
namespace
{

using preview::SurfaceWriter;
using Bytes = std::vector<std::uint8_t>;
using Vertex = std::array<float, 3>;

struct Facet
{
  Vertex                normal;
  std::array<Vertex, 3> corners;
};
using Mesh = std::vector<Facet>;

Mesh
MeshOf(const Geometry & geometry, const Bytes & mask)
{
  constexpr std::size_t piece = 1001;
  const Folder          folder;
  const auto            writer = SurfaceWriter::Open(folder / "s.stl", geometry);
  for (std::size_t first = 0; first < mask.size(); first += piece)
  {
    writer->Add(&mask[first], std::min(piece, mask.size() - first));
  }
  Mesh mesh(writer->Finish());

  const std::string bytes = BytesOf(folder / "s.stl");
  std::uint32_t     count = 0;
  std::memcpy(&count, &bytes.at(80), sizeof(count));
  EXPECT_EQ(count, mesh.size());
  EXPECT_EQ(bytes.size(), 84 + 50 * mesh.size());
  for (std::size_t i = 0; i < mesh.size(); ++i)
  {
    std::memcpy(&mesh[i], &bytes.at(84 + 50 * i), sizeof(Facet));
  }
  return mesh;
}

/** Every edge is walked as often in one direction as in the other. */
bool
IsClosed(const Mesh & mesh)
{
  std::map<std::pair<Vertex, Vertex>, int> balance;
  for (const auto & [normal, corners] : mesh)
  {
    for (std::size_t i = 0; i < 3; ++i)
    {
      balance[std::minmax(corners[i], corners[(i + 1) % 3])] += corners[i] < corners[(i + 1) % 3] ? 1 : -1;
    }
  }
  return !mesh.empty() &&
         std::all_of(balance.begin(), balance.end(), [](const auto & edge) { return edge.second == 0; });
}

/** Negative if the triangles face inwards. */
double
VolumeOf(const Mesh & mesh)
{
  double sum = 0;
  for (const Facet & facet : mesh)
  {
    const auto & [a, b, c] = facet.corners;
    for (std::size_t i = 0; i < 3; ++i)
    {
      const std::size_t j = (i + 1) % 3;
      const std::size_t k = (i + 2) % 3;
      sum += a[i] * (double{ b[j] } * c[k] - double{ b[k] } * c[j]);
    }
  }
  return sum / 6;
}

TEST(Surface, OfOnePixelIsAnOutwardOctahedronInPhysicalSpace)
{
  for (const double handedness : { 1, -1 })
  {
    const Geometry geometry{ { 2, 2, 2 }, { 1, 2, 4 }, { 10, 20, 30 }, { 0, -1, 0, 1, 0, 0, 0, 0, handedness } };
    const Vertex   centre{ 8, 21, static_cast<float>(30 + 4 * handedness) };
    const Mesh     mesh = MeshOf(geometry, { 0, 0, 0, 0, 0, 0, 0, 3 });
    ASSERT_EQ(mesh.size(), 8U);
    EXPECT_NEAR(VolumeOf(mesh), 1 * 2 * 4 / 6.0, 1e-9);
    for (const auto & [normal, corners] : mesh)
    {
      EXPECT_NEAR(std::hypot(normal[0], normal[1], normal[2]), 1, 1e-6);
      for (std::size_t i = 0; i < 3; ++i)
      {
        const float reach = corners[0][i] + corners[1][i] + corners[2][i] - 3 * centre[i];
        EXPECT_EQ(reach, std::copysign(Vertex{ 1, 0.5, 2 }[i], normal[i]));
      }
    }
  }
}

TEST(Surface, HasNoSeamBetweenSlabs)
{
  // A rod from the first slice to the last, through several slabs, in a grid whose coordinates round.
  constexpr std::size_t side = 400;
  constexpr std::size_t slices = 20;
  Geometry              geometry = Grid({ side, side, slices });
  geometry.spacing = { 0.3, 0.7, 1.1 };
  geometry.direction = { 1, 0, 0, 0, 0.6, -0.8, 0, 0.8, 0.6 };
  Bytes mask(side * side * slices);
  for (std::size_t z = 0; z < slices; ++z)
  {
    mask[z * side * side] = 255;
  }
  const Mesh mesh = MeshOf(geometry, mask);
  EXPECT_TRUE(IsClosed(mesh));
  EXPECT_NEAR(VolumeOf(mesh), ((slices - 1) / 2.0 + 1 / 6.0) * 0.3 * 0.7 * 1.1, 1e-4);
}

TEST(Surface, OfNoiseIsClosed)
{
  std::mt19937 random(1);
  Bytes        mask(std::size_t{ 13 } * 12 * 11);
  std::generate(mask.begin(), mask.end(), [&] { return random() % 2; });
  EXPECT_TRUE(IsClosed(MeshOf(Grid({ 13, 12, 11 }), mask)));
}

TEST(Surface, OfA2dImageIsOneSliceThick)
{
  Geometry geometry = Grid({ 3, 2 });
  geometry.spacing = { 0.5, 2 };
  const Mesh mesh = MeshOf(geometry, Bytes(6, 1));
  EXPECT_TRUE(IsClosed(mesh));
  Extrema heights;
  for (const Facet & facet : mesh)
  {
    heights.Merge({ facet.corners[0][2], facet.corners[0][2] });
  }
  EXPECT_EQ(heights.maximum - heights.minimum, 0.5);
}

TEST(Surface, OfAnEmptyMaskHasNoTriangles)
{
  EXPECT_TRUE(MeshOf(Grid({ 3, 3, 3, 1 }), Bytes(27)).empty());
}

TEST(Surface, RefusesWhatItCannotWrite)
{
  const Folder folder;
  const auto   open = [&](const std::string & name, const std::vector<std::size_t> & size) {
    return SurfaceWriter::Open(folder / name, Grid(size));
  };
  EXPECT_NO_THROW(preview::CheckSurface("skull.STL"));
  EXPECT_TRUE(Throws<Error>([] { preview::CheckSurface("skull.obj"); }, { ".stl" }));
  EXPECT_TRUE(Throws<Error>([&] { open("s.stl", { 2, 2, 2, 5 }); }, { "one volume", "5" }));
  EXPECT_TRUE(Throws<Error>([&] { open("absent/s.stl", { 2, 2 }); }, { "No such file" }));
  EXPECT_TRUE(Throws<Error>([&] { open("s.stl", { 2, 2 })->Finish(); }, { "4 pixels" }));
  EXPECT_TRUE(Throws<Error>([&] { open("s.stl", { 2, 2 })->Add(Bytes(5).data(), 5); }, { "more pixels" }));
}

} // namespace
} // namespace cudaintensity::test
