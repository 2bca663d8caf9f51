#ifndef cudaintensity_View_h
#define cudaintensity_View_h

#include "cudaintensity/Types.h"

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

/** Chooses the pixels that statistics cover. */
struct Mask
{
  /** One scalar of any type for each pixel, in the same order. */
  View view;
  /** A pixel counts where the mask has this value; with no value, where the mask is not zero. */
  std::optional<Number> value{};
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
  /** Whether results are 0 wherever the pixels' mask is 0. */
  bool masked = true;
};

} // namespace cudaintensity

#endif
