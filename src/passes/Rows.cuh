#ifndef cudaintensity_Rows_cuh
#define cudaintensity_Rows_cuh

#include "passes/Loops.cuh"

/** \file
 * For loops that go over a box of pixels row by row. */

namespace cudaintensity
{

/** Where a buffer holds each pixel of a box. */
struct Strides
{
  /** The box's first pixel. */
  std::ptrdiff_t first;
  Index          along;

  /** `place` is counted from the box's first pixel. */
  [[nodiscard]] CUDAINTENSITY_RULE std::ptrdiff_t
                                   At(const Index & place) const
  {
    return first + place[0] * along[0] + place[1] * along[1] + place[2] * along[2] + place[3] * along[3];
  }
};

/** The Strides of `box`, in a buffer that holds just the pixels of `held`. */
inline Strides
StridesOf(const Box & box, const Box & held)
{
  return { held.OffsetOf(box.start), { { 1, held.Stride(1), held.Stride(2), held.Stride(3) } } };
}

/** Numbers the items of a loop, each of which is a box of `step` pixels. Those at the far ends may be smaller. */
class Parts
{
public:
  Parts(const Index & size, const Index & step)
    : m_Size(size)
    , m_Step(step)
  {
    for (unsigned int axis = 0; axis < BoxAxes; ++axis)
    {
      const std::size_t parts = PartsOf(size[axis], step[axis]);
      m_Parts[axis] = static_cast<unsigned int>(parts);
      m_Reciprocals[axis] = ~std::uint64_t{} / std::max<std::size_t>(parts, 1);
      m_Count *= parts;
    }
    if (m_Count > ~0U - ItemWidth)
    {
      throw InvalidArgument("the image has more than the limit of 2^32 rows");
    }
  }

  /** Items that are parts of rows, of up to `length` pixels. */
  Parts(const Index & size, std::ptrdiff_t length)
    : Parts(size, { { length, 1, 1, 1 } })
  {}

  [[nodiscard]] std::size_t
  Count() const
  {
    return m_Count;
  }

  /** An item's first pixel. */
  [[nodiscard]] CUDAINTENSITY_RULE Index
  StartOf(unsigned int item) const
  {
    Index start;
    for (unsigned int axis = 0; axis < BoxAxes; ++axis)
    {
      const unsigned int rest = axis + 1 < BoxAxes ? Divide(item, m_Reciprocals[axis]) : 0;
      start[axis] = (item - rest * m_Parts[axis]) * m_Step[axis];
      item = rest;
    }
    return start;
  }

  /** The size, along an axis, of the item that begins at `start`. */
  [[nodiscard]] CUDAINTENSITY_RULE unsigned int
  SizeAt(const Index & start, unsigned int axis = 0) const
  {
    const std::ptrdiff_t left = m_Size[axis] - start[axis];
    return static_cast<unsigned int>(left < m_Step[axis] ? left : m_Step[axis]);
  }

private:
  /** A GPU has no instruction that divides. The top of this product is the exact quotient, for any 32-bit divisor. */
  CUDAINTENSITY_RULE static unsigned int
  Divide(unsigned int number, std::uint64_t reciprocal)
  {
    const std::uint64_t next = number + 1U;
    return static_cast<unsigned int>((next * (reciprocal >> 32) + (next * (reciprocal & ~0U) >> 32)) >> 32);
  }

  Index         m_Size;
  Index         m_Step;
  unsigned int  m_Parts[BoxAxes]{};
  std::uint64_t m_Reciprocals[BoxAxes]{};
  std::size_t   m_Count = 1;
};

/** `value`, or the nearest number from 0 to `size - 1`. */
CUDAINTENSITY_RULE std::ptrdiff_t
                   Within(std::ptrdiff_t value, std::ptrdiff_t size)
                   {
                     return value < 0 ? 0 : value < size ? value : size - 1;
                   }

} // namespace cudaintensity

#endif
