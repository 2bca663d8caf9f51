#include "Frame.h"

#include <cmath>
#include <cstring>

namespace cudaintensity::preview
{
namespace
{

constexpr std::size_t MostSamples = 1024;

using Permutation = std::array<unsigned int, 3>;

/** For each physical axis, the image's axis that runs most nearly along it. */
Permutation
NearestAxes(const Frame & frame)
{
  const auto alignment = [&frame](const Permutation & axes) {
    return std::abs(frame.axes[axes[0]][0]) + std::abs(frame.axes[axes[1]][1]) + std::abs(frame.axes[axes[2]][2]);
  };
  Permutation candidate{ 0, 1, 2 };
  Permutation best = candidate;
  while (std::next_permutation(candidate.begin(), candidate.end()))
  {
    best = alignment(candidate) > alignment(best) ? candidate : best;
  }
  return best;
}

/** The offsets of evenly spread pixels along one axis. */
std::vector<std::size_t>
Offsets(std::size_t size, std::size_t stride, bool reversed)
{
  std::vector<std::size_t> offsets(std::min(size, MostSamples));
  for (std::size_t i = 0; i < offsets.size(); ++i)
  {
    const std::size_t index = (2 * i + 1) * size / (2 * offsets.size());
    offsets[i] = (reversed ? size - 1 - index : index) * stride;
  }
  return offsets;
}

/** The central plane across a physical axis, as radiologists view it in ITK's LPS space: x runs to the right, y down or
 * to the right, and z up. */
Slices::Plane
PlaneAcross(unsigned int physical, const Frame & frame)
{
  const Permutation  nearest = NearestAxes(frame);
  const std::array   strides{ std::size_t{ 1 }, frame.size[0], frame.size[0] * frame.size[1] };
  const unsigned int right = physical == 0 ? 1 : 0;
  const unsigned int down = physical == 2 ? 1 : 2;
  const unsigned int across = nearest[right];
  const unsigned int along = nearest[down];

  Slices::Plane plane;
  plane.normal = nearest[physical];
  plane.index = frame.size[plane.normal] / 2;
  plane.columns = Offsets(frame.size[across], strides[across], frame.axes[across][right] < 0);
  plane.rows = Offsets(frame.size[along], strides[along], (frame.axes[along][down] < 0) != (down == 2));
  for (std::size_t & row : plane.rows)
  {
    row += plane.index * strides[plane.normal];
  }
  plane.extent = { static_cast<double>(frame.size[across]) * frame.spacing[across],
                   static_cast<double>(frame.size[along]) * frame.spacing[along] };
  return plane;
}

/** Calls `take(index in the plane, index in the piece)` for each of a plane's pixels that a piece holds. */
template <typename TTake>
void
ForEachHeld(const Slices::Plane & plane, std::size_t first, std::size_t count, const TTake & take)
{
  const auto [least, greatest] = std::minmax(plane.columns.front(), plane.columns.back());
  for (std::size_t row = 0; row < plane.rows.size(); ++row)
  {
    if (plane.rows[row] + greatest < first || plane.rows[row] + least >= first + count)
    {
      continue;
    }
    for (std::size_t column = 0; column < plane.columns.size(); ++column)
    {
      if (const std::size_t offset = plane.rows[row] + plane.columns[column]; offset >= first && offset - first < count)
      {
        take(row * plane.columns.size() + column, offset - first);
      }
    }
  }
}

} // namespace

Slices::Slices(Geometry imageGeometry, PixelType pixelType)
  : geometry(std::move(imageGeometry))
  , type(pixelType)
{
  const Frame frame(geometry);
  for (const unsigned int physical : { 2U, 1U, 0U })
  {
    Plane plane = PlaneAcross(physical, frame);
    plane.pixels.resize(plane.rows.size() * plane.columns.size() * SizeOf(type));
    planes.push_back(std::move(plane));
  }
  // An image of one slice is 2-D, whatever its file says.
  for (const unsigned int axis : { 2U, 1U, 0U })
  {
    if (frame.size[axis] == 1)
    {
      const auto isEdgeOn = [axis](const Plane & plane) { return plane.normal != axis; };
      planes.erase(std::remove_if(planes.begin(), planes.end(), isEdgeOn), planes.end());
      break;
    }
  }
}

void
Slices::Add(std::size_t first, const View & pixels, const std::optional<Mask> & mask)
{
  if (pixels.type != type || pixels.components != 1 || (mask && mask->view.Count() != pixels.Count()))
  {
    throw InvalidArgument("a preview takes scalar pixels of the image's type, and one mask value for each");
  }
  const std::size_t bytes = SizeOf(type);
  for (Plane & plane : planes)
  {
    ForEachHeld(plane, first, pixels.Count(), [&](std::size_t to, std::size_t from) {
      std::memcpy(&plane.pixels[to * bytes], static_cast<const std::byte *>(pixels.data) + from * bytes, bytes);
    });
    if (mask)
    {
      plane.mask.resize(plane.pixels.size() / bytes);
      ForEachHeld(plane, first, pixels.Count(), [&](std::size_t to, std::size_t from) {
        plane.mask[to] = Dispatch(
          mask->view.type, [&](auto zero) { return static_cast<const decltype(zero) *>(mask->view.data)[from] != 0; });
      });
    }
  }
}

} // namespace cudaintensity::preview
