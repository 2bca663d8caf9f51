#ifndef cudaintensity_Gather_cuh
#define cudaintensity_Gather_cuh

#include "cudaintensity/detail/Launch.cuh"
#include "runtime/Layout.h"

namespace cudaintensity
{

/** A View, counted in words, as a kernel argument. */
struct WordLayout
{
  static constexpr std::size_t MostAxes = 48; // Simplified axes have 2 pixels or more, so this is never the limit.

  const char * data;
  std::size_t  dimensions;
  Axis         axes[MostAxes];
};

constexpr unsigned int GatherThreads = 256;
constexpr unsigned int GatherWordsPerThread = 16;

/** Each warp copies a stretch of 512 words, 32 at a time, so that both sides coalesce. Finding a row takes 64-bit
 * divisions, which a thread repeats only when it leaves its row. */
template <typename TWord>
__global__ void
GatherKernel(const __grid_constant__ WordLayout layout, std::size_t first, std::size_t count, TWord * __restrict__ to)
{
  const Axis        along = layout.axes[0];
  const std::size_t warp = detail::ThreadNumber() / detail::WarpSize;
  std::size_t       i = warp * detail::WarpSize * GatherWordsPerThread + threadIdx.x % detail::WarpSize;
  std::size_t       column = along.size;
  const char *      row = nullptr;
  for (unsigned int step = 0; step < GatherWordsPerThread && i < count; ++step)
  {
    if (column >= along.size)
    {
      column = (first + i) % along.size;
      row = layout.data + RowOffset(layout.axes, layout.dimensions, (first + i) / along.size);
    }
    to[i] = __ldg(reinterpret_cast<const TWord *>(row + static_cast<std::ptrdiff_t>(column) * along.stride));
    i += detail::WarpSize;
    column += detail::WarpSize;
  }
}

/** Queues the gather in words of `TWord`, if they tile every run of adjacent bytes. */
template <typename TWord>
bool
TryGather(const View & view, std::size_t first, std::size_t count, void * to, Stream stream)
{
  View bytes{ view.data, PixelType::UInt8, 1, view.axes };
  bytes.axes.insert(bytes.axes.begin(), { view.PixelBytes(), 1 });
  bytes = Simplify(bytes);
  if (bytes.axes[0].stride != 1)
  {
    bytes.axes.insert(bytes.axes.begin(), { 1, 1 });
  }
  first *= view.PixelBytes();
  count *= view.PixelBytes();
  std::size_t offsets = reinterpret_cast<std::uintptr_t>(view.data) | bytes.axes[0].size | first | count;
  for (std::size_t d = 1; d < bytes.axes.size(); ++d)
  {
    offsets |= static_cast<std::size_t>(bytes.axes[d].stride);
  }
  if (offsets % sizeof(TWord) != 0)
  {
    return false;
  }

  bytes.axes[0] = { bytes.axes[0].size / sizeof(TWord), sizeof(TWord) };
  const std::size_t skip = bytes.axes[0].size == 1 && bytes.axes.size() > 1 ? 1 : 0;
  WordLayout        layout{ static_cast<const char *>(view.data), bytes.axes.size() - skip, {} };
  std::copy_n(bytes.axes.data() + skip, std::min(layout.dimensions, WordLayout::MostAxes), layout.axes);
  const std::size_t words = count / sizeof(TWord);
  detail::Launch(GatherKernel<TWord>,
                 { detail::BlocksFor(words, GatherThreads * GatherWordsPerThread), GatherThreads },
                 stream,
                 layout,
                 first / sizeof(TWord),
                 words,
                 static_cast<TWord *>(to));
  return true;
}

/** Queues what GatherOnHost does, in the widest words that the layout allows. */
inline void
GatherOnDevice(const View & view, std::size_t first, std::size_t count, void * to, Stream stream)
{
  TryGather<uint4>(view, first, count, to, stream) || TryGather<uint2>(view, first, count, to, stream) ||
    TryGather<unsigned int>(view, first, count, to, stream) ||
    TryGather<unsigned short>(view, first, count, to, stream) ||
    TryGather<unsigned char>(view, first, count, to, stream);
}

} // namespace cudaintensity

#endif
