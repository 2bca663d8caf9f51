#ifndef cudaintensity_Lines_cuh
#define cudaintensity_Lines_cuh

#include "operations/AnyPixels.h"
#include "passes/Rows.cuh"

/** \file
 * For filters that follow lines of pixels along one axis, with a column of the item for each line. */

namespace cudaintensity
{

/** The pixels of a line that are loaded or stored at once. */
constexpr int LineBlock = 16;

/** Up to 32 adjacent lines in one buffer. Places along them are counted from the item's first pixel.
 *
 * If the lines are rows, threads that each read their own would touch 32 cache lines with every load. So half a warp
 * reads a block of one row, and the values reach their threads through shared memory. Every thread of a warp must
 * therefore take part, even if it has no line. */
template <unsigned int VCount>
struct Lines
{
  Columns<VCount> columns;
  unsigned int    count;
  /** The item's first pixel; and the distances between the pixels of a line, and between lines. */
  std::ptrdiff_t first;
  std::ptrdiff_t along;
  std::ptrdiff_t across;

  /** Reads the block that starts at `place`. The pixels at `lowest` and `highest` stand in for those beyond them. */
  CUDAINTENSITY_RULE void
  Load(AnyInput input, std::ptrdiff_t place, std::ptrdiff_t lowest, std::ptrdiff_t highest, double (*block)[VCount])
    const
  {
    const std::ptrdiff_t nearest = lowest + Within(place - lowest, highest - lowest + 1);
    const auto           skipped = static_cast<int>(Within(nearest - place, LineBlock + 1));
    const auto           last = static_cast<int>(Within(highest - nearest, LineBlock));
    const std::ptrdiff_t start = first + nearest * along;
#ifdef __CUDA_ARCH__
    const Walk walk = WalkOf(start, -skipped, last);
    input.With([&](const auto * pixels) {
      walk.ForEach([&](int k, std::ptrdiff_t offset, bool) { block[k][0] = static_cast<double>(pixels[offset]); });
    });
    Exchange(block, true);
#else
    std::ptrdiff_t offsets[LineBlock];
    for (int k = 0; k < LineBlock; ++k)
    {
      offsets[k] = start + std::clamp(k - skipped, 0, last) * along;
    }
    input.With([&](const auto * pixels) {
      ForEachPixel(
        [&](int k, std::size_t i, std::size_t line) { block[k][i] = static_cast<double>(pixels[offsets[k] + line]); });
    });
#endif
  }

  /** Writes the block that starts at `place`, up to the line's `end`. It spoils `block`. */
  template <typename T>
  CUDAINTENSITY_RULE void
  Store(AnyOutput output, std::ptrdiff_t place, std::ptrdiff_t end, T (*block)[VCount]) const
  {
    const auto           last = static_cast<int>(Within(end - 1 - place, LineBlock));
    const std::ptrdiff_t start = first + place * along;
#ifdef __CUDA_ARCH__
    const Walk walk = WalkOf(start, 0, last);
    Exchange(block, false);
    output.With([&](const auto & store) {
      walk.ForEach([&](int k, std::ptrdiff_t offset, bool exists) {
        if (exists)
        {
          store(offset, block[k][0]);
        }
      });
    });
#else
    output.With([&, step = along](const auto & store) {
      ForEachPixel([&](int k, std::size_t i, std::size_t line) {
        if (k <= last)
        {
          store(start + k * step + line, block[k][i]);
        }
      });
    });
#endif
  }

private:
#ifdef __CUDA_ARCH__
  /** The pixels of a block that one thread reads or writes. Its `k`th is `start + k * pace` steps from `first`. */
  struct Walk
  {
    std::ptrdiff_t first;
    std::ptrdiff_t step;
    int            start;
    int            pace;
    /** The most steps that stay in the image. */
    int last;
    /** False if the thread's own pixels are all outside. `first` is then inside nonetheless. */
    bool exists;

    /** Calls `visit(k, offset, whether the pixel exists)`. If it does not, the offset is the nearest one's. */
    template <typename TVisit>
    __device__ void
    ForEach(const TVisit & visit) const
    {
      if (exists && start >= 0 && start + (LineBlock - 1) * pace <= last)
      {
        std::ptrdiff_t offset = first + start * step;
        ForFirst<LineBlock>(LineBlock, [&, stride = pace * step](int k) {
          visit(k, offset, true);
          offset += stride;
        });
        return;
      }
      ForFirst<LineBlock>(LineBlock, [&](int k) {
        visit(k, first + max(min(start + k * pace, last), 0) * step, exists && start + k * pace <= last);
      });
    }
  };

  /** The block's pixel `k` is `k + shift` from `start`, and `last` is the furthest that exists. */
  [[nodiscard]] __device__ Walk
  WalkOf(std::ptrdiff_t start, int shift, int last) const
  {
    const auto lane = static_cast<int>(columns.first);
    const auto lastLine = static_cast<int>(count) - 1;
    const int  pixel = lane % LineBlock + shift;
    return along == 1 ? Walk{ start + max(min(pixel, last), 0), across, lane / LineBlock, 2, lastLine, pixel <= last }
                      : Walk{ start + min(lane, lastLine) * across, along, shift, 1, last, lane <= lastLine };
  }

  /** Moves a block's values from the threads that walk them to those whose lines they are on, or back. */
  template <typename T>
  __device__ void
  Exchange(T (*block)[VCount], bool toOwners) const
  {
    if (along == 1)
    {
      __shared__ T       tiles[LoopWarps][ItemWidth][LineBlock + 1]; // With the padding, a column spans all the banks.
      const unsigned int lane = columns.first;
      const auto         slot = [&](int k, bool owned) -> T & {
        auto & tile = tiles[threadIdx.x / ItemWidth];
        return owned ? tile[lane][k] : tile[2 * k + lane / LineBlock][lane % LineBlock];
      };
      ForFirst<LineBlock>(LineBlock, [&](int k) { slot(k, !toOwners) = block[k][0]; });
      __syncwarp();
      ForFirst<LineBlock>(LineBlock, [&](int k) { block[k][0] = slot(k, toOwners); });
      __syncwarp();
    }
  }
#else
  /** Calls `visit(k, i, offset of line i)` for a block's pixels, in the order of memory. */
  template <typename TVisit>
  void
  ForEachPixel(const TVisit & visit) const
  {
    if (across == 1)
    {
      for (int k = 0; k < LineBlock; ++k)
      {
        ForFirst<VCount>(count, [&](std::size_t i) { visit(k, i, i); });
      }
      return;
    }
    for (std::size_t i = 0, lines = count, step = across; i < lines && i < VCount; ++i)
    {
      for (int k = 0; k < LineBlock; ++k)
      {
        visit(k, i, i * step);
      }
    }
  }
#endif
};

/** Numbers the items of a loop over the lines of a box. Each is `length` pixels of 32 lines.
 *
 * A slower axis than the second changes places with that one. Parts of a line then have near numbers, and a GPU finds
 * their overlap in its cache. */
class LineParts
{
public:
  LineParts(const Index & size, unsigned int axis, std::ptrdiff_t length)
    : m_Axis(axis)
    , m_Parts(Arrange(size), { { axis == 0 ? length : ItemWidth, axis == 0 ? ItemWidth : length, 1, 1 } })
  {}

  [[nodiscard]] std::size_t
  Count() const
  {
    return m_Parts.Count();
  }

  /** The strides that LinesOf takes. */
  [[nodiscard]] Strides
  Arrange(const Strides & strides) const
  {
    return { strides.first, Arrange(strides.along) };
  }

  /** How far along its lines an item starts. */
  [[nodiscard]] CUDAINTENSITY_RULE std::ptrdiff_t
                                   PlaceOf(unsigned int item) const
  {
    const Index start = m_Parts.StartOf(item);
    return m_Axis == 0 ? start[0] : start[1];
  }

  template <unsigned int VCount>
  [[nodiscard]] CUDAINTENSITY_RULE Lines<VCount>
                                   LinesOf(unsigned int item, Columns<VCount> columns, const Strides & strides) const
  {
    const Index start = m_Parts.StartOf(item);
    return m_Axis == 0
             ? Lines<VCount>{ columns, m_Parts.SizeAt(start, 1), strides.At(start), strides.along[0], strides.along[1] }
             : Lines<VCount>{
                 columns, m_Parts.SizeAt(start, 0), strides.At(start), strides.along[1], strides.along[0]
               };
  }

private:
  [[nodiscard]] Index
  Arrange(Index index) const
  {
    std::swap(index[1], index[std::max(m_Axis, 1U)]);
    return index;
  }

  unsigned int m_Axis;
  Parts        m_Parts;
};

} // namespace cudaintensity

#endif
