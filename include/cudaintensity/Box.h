#ifndef cudaintensity_Box_h
#define cudaintensity_Box_h

#include "cudaintensity/Types.h"

#include <algorithm>
#include <vector>

namespace cudaintensity
{

/** The most axes that an image may have where positions matter: in stencils, and in rules that ask for an Index. */
constexpr unsigned int BoxAxes = 4;

/** A pixel's place in an image, or a distance between pixels. The first axis varies fastest in memory. */
struct Index
{
  /** Axes that the image lacks are 0. */
  std::ptrdiff_t along[BoxAxes]{};

  /** The coordinate on one axis. */
  ///@{
  CUDAINTENSITY_RULE std::ptrdiff_t &
                     operator[](unsigned int axis)
  {
    return along[axis];
  }

  CUDAINTENSITY_RULE std::ptrdiff_t
                     operator[](unsigned int axis) const
  {
    return along[axis];
  }
  ///@}
};

/** A rectangular part of an image. */
struct Box
{
  /** The first pixel. */
  Index start{};
  /** Axes that the image lacks are 1. */
  Index size{ { 1, 1, 1, 1 } };

  /** The number of pixels. */
  [[nodiscard]] CUDAINTENSITY_RULE std::size_t
                                   Count() const
  {
    return Stride(BoxAxes);
  }

  /** The distance in pixels between neighbours along `axis`, in a buffer that holds just this box. */
  [[nodiscard]] CUDAINTENSITY_RULE std::ptrdiff_t
                                   Stride(unsigned int axis) const
  {
    std::ptrdiff_t stride = 1;
    for (unsigned int lower = 0; lower < BoxAxes; ++lower)
    {
      stride *= lower < axis ? size[lower] : 1;
    }
    return stride;
  }

  /** Where such a buffer holds the pixel at `index`; or if that is outside, the nearest pixel of the box. */
  [[nodiscard]] CUDAINTENSITY_RULE std::ptrdiff_t
                                   OffsetOf(const Index & index) const
  {
    std::ptrdiff_t offset = 0;
    for (unsigned int axis = BoxAxes; axis-- > 0;)
    {
      const std::ptrdiff_t place = index[axis] - start[axis];
      offset = offset * size[axis] + (place < 0 ? 0 : place < size[axis] ? place : size[axis] - 1);
    }
    return offset;
  }

  /** The inverse of OffsetOf. */
  [[nodiscard]] CUDAINTENSITY_RULE Index
  IndexAt(std::size_t offset) const
  {
    Index index = start;
    for (unsigned int axis = 0; axis < BoxAxes; ++axis)
    {
      index[axis] += static_cast<std::ptrdiff_t>(offset % size[axis]);
      offset /= size[axis];
    }
    return index;
  }
};

/** The slab of `box` that is numbered `number`, when it is cut into slabs of `thickness` along `axis`. */
inline Box
Slab(Box box, unsigned int axis, std::ptrdiff_t thickness, std::ptrdiff_t number)
{
  box.start[axis] += number * thickness;
  box.size[axis] = std::min(thickness, box.size[axis] - number * thickness);
  return box;
}

/** All of those slabs. */
inline std::vector<Box>
SlabsOf(const Box & box, unsigned int axis, std::ptrdiff_t thickness)
{
  std::vector<Box> slabs;
  for (std::ptrdiff_t number = 0; number * thickness < box.size[axis]; ++number)
  {
    slabs.push_back(Slab(box, axis, thickness, number));
  }
  return slabs;
}

/** `box` and its halo, as far as `image` reaches. */
inline Box
WithHalo(Box box, const Index & radius, const Box & image)
{
  for (unsigned int axis = 0; axis < BoxAxes; ++axis)
  {
    const std::ptrdiff_t reach = std::min(radius[axis], image.size[axis]);
    const std::ptrdiff_t end = std::min(box.start[axis] + box.size[axis] + reach, image.start[axis] + image.size[axis]);
    box.start[axis] = std::max(box.start[axis] - reach, image.start[axis]);
    box.size[axis] = end - box.start[axis];
  }
  return box;
}

} // namespace cudaintensity

#endif
