#ifndef cudaintensity_View_h
#define cudaintensity_View_h

#include "cudaintensity/Box.h"

#include <optional>
#include <vector>

namespace cudaintensity
{

/** A `cudaStream_t`. Null is CUDA's legacy default stream. */
using Stream = void *;

/** Where some bytes live. */
struct Location
{
  /** The value of `device` for ordinary memory. */
  static constexpr int Host = -1;

  /** A CUDA device number, or Host. */
  int device = Host;
  /** A stream whose queued work must finish before the bytes are touched. */
  std::optional<Stream> stream{};

  /** True for GPU memory. */
  [[nodiscard]] bool
  OnDevice() const
  {
    return device != Host;
  }
};

/** One dimension of a View. */
struct Axis
{
  /** In pixels. */
  std::size_t size = 0;
  /** In bytes; may be zero or negative. */
  std::ptrdiff_t stride = 0;
};

/** Someone else's pixels, read-only, in any strided layout. A pixel's components are adjacent. */
struct View
{
  /** The first pixel. */
  const void * data = nullptr;
  /** The type of each component. */
  PixelType type = PixelType::UInt8;
  /** Components in each pixel. */
  unsigned int components = 1;
  /** In the order in which pixels are visited: the first axis varies fastest. No axes means one pixel. */
  std::vector<Axis> axes{};
  /** Where `data` points. */
  Location location{};
  /** If the view is a piece of a larger image, the first pixel's place in that. */
  Index start{};

  /** The number of pixels. */
  [[nodiscard]] std::size_t
  Count() const
  {
    std::size_t count = 1;
    for (const Axis & axis : axes)
    {
      count *= axis.size;
    }
    return count;
  }

  /** The size of one pixel. */
  [[nodiscard]] std::size_t
  PixelBytes() const
  {
    return SizeOf(type) * components;
  }
};

/** A view of `count` adjacent pixels. */
inline View
DenseView(const void * data, PixelType type, std::size_t count, unsigned int components = 1, Location location = {})
{
  return { data, type, components, { { count, static_cast<std::ptrdiff_t>(SizeOf(type) * components) } }, location };
}

/** A view of adjacent pixels that have the extents of `shape`. */
inline View
DenseLike(View shape, const void * data, PixelType type, Location location = {})
{
  shape.data = data;
  shape.type = type;
  shape.location = location;
  std::size_t stride = shape.PixelBytes();
  for (Axis & axis : shape.axes)
  {
    axis.stride = static_cast<std::ptrdiff_t>(stride);
    stride *= axis.size;
  }
  return shape;
}

/** The pixels that a view covers. Throws InvalidArgument if it has more than BoxAxes axes. */
CUDAINTENSITY_EXPORT Box
BoxOf(const View & view);

/** The part of a view that `box` covers. */
inline View
Crop(View view, const Box & box)
{
  for (unsigned int axis = 0; axis < view.axes.size() && axis < BoxAxes; ++axis)
  {
    view.data = static_cast<const char *>(view.data) + (box.start[axis] - view.start[axis]) * view.axes[axis].stride;
    view.axes[axis].size = box.size[axis];
  }
  view.start = box.start;
  return view;
}

/** Selects some of an image's pixels. */
struct Mask
{
  /** Scalars of any type, with the image's extents. */
  View view;
  /** A pixel is selected where the mask has this value; with no value, where the mask is not zero. */
  std::optional<Number> value{};
  /** Selects the other pixels instead. */
  bool inverted = false;
};

/** Which of a map's results are kept, when its pixels have a mask. */
enum class Keep : std::uint8_t
{
  /** Those that the mask selects. */
  Selected,
  /** Those where the mask is not zero, whatever it selects. */
  NonZero,
  /** The mask is ignored. */
  All
};

/** Room for one result for each pixel, adjacent, in the order of the input's View. It may be the input itself. */
struct Output
{
  /** The first result. */
  void * data = nullptr;
  /** The type of the results. */
  PixelType type = PixelType::UInt8;
  /** Where `data` points. */
  Location location{};
  /** When `data` is on a device: host memory that gets the results too. */
  void * hostCopy = nullptr;
  /** The results to keep. */
  Keep keep = Keep::Selected;
  /** Is written in place of the others. */
  Number outside = 0;

  /** The same output, without its first `count` results. */
  [[nodiscard]] Output
  From(std::size_t count) const
  {
    const auto advance = [bytes = count * SizeOf(type)](void * first) {
      return first != nullptr ? static_cast<char *>(first) + bytes : first;
    };
    return { advance(data), type, location, advance(hostCopy), keep, outside };
  }
};

} // namespace cudaintensity

#endif
