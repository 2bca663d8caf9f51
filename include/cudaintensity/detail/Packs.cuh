#ifndef cudaintensity_detail_Packs_cuh
#define cudaintensity_detail_Packs_cuh

#include "cudaintensity/Chunk.h"
#include "cudaintensity/detail/Launch.cuh"

#include <cstring>

/** \file
 * Memory reaches its bandwidth only when each thread moves 16 bytes at a time, and has several such loads in flight. */

namespace cudaintensity::detail
{

/** How many `T` one 16-byte load holds: 1 if they do not tile it. */
template <typename T>
constexpr unsigned int PackSize = 16 % sizeof(T) == 0 ? 16 / sizeof(T) : 1;

/** Adjacent values that one instruction loads or stores. They stay packed in whole registers until they are used. */
template <typename T, unsigned int VSize>
class Pack
{
  static constexpr std::size_t Bytes = VSize * sizeof(T);
  static constexpr std::size_t Alignment = 16 % Bytes == 0 ? Bytes : alignof(T);

  using Word = std::
    conditional_t<Alignment % 4 == 0, std::uint32_t, std::conditional_t<Alignment == 2, std::uint16_t, std::uint8_t>>;

public:
  __device__ static bool
  IsAligned(const T * values)
  {
    return reinterpret_cast<std::uintptr_t>(values) % Alignment == 0;
  }

  /** `values` must be aligned. */
  __device__ static Pack
  Load(const T * values)
  {
    return *reinterpret_cast<const Pack *>(values);
  }

  /** For any address. In place of any value from `count` on, it loads the one numbered `spare`. */
  __device__ static Pack
  LoadEach(const T * values, unsigned int first, unsigned int count, unsigned int spare)
  {
    Pack pack{};
#pragma unroll
    for (unsigned int i = 0; i < VSize; ++i)
    {
      pack.Set(i, values[first + i < count ? first + i : spare]);
    }
    return pack;
  }

  /** `values` must be aligned. */
  __device__ void
  Store(T * values) const
  {
    *reinterpret_cast<Pack *>(values) = *this;
  }

  __device__ T
  operator[](unsigned int i) const
  {
    T value;
    if constexpr (sizeof(T) < sizeof(Word))
    {
      // One permutation, where a shift and a mask would be two instructions.
      const unsigned int zeros = sizeof(T) == 1 ? 0x4440 : 0x4410;
      const unsigned int first = i * sizeof(T) % sizeof(Word) * (sizeof(T) == 1 ? 0x01 : 0x11);
      const unsigned int bits = __byte_perm(m_Words[i * sizeof(T) / sizeof(Word)], 0, zeros + first);
      __builtin_assume(bits >> (8 * sizeof(T)) == 0);
      memcpy(&value, &bits, sizeof(T));
    }
    else
    {
      memcpy(&value, &m_Words[i * sizeof(T) / sizeof(Word)], sizeof(T));
    }
    return value;
  }

  /** The value must still be zero. */
  __device__ void
  Set(unsigned int i, const T & value)
  {
    if constexpr (sizeof(T) < sizeof(Word))
    {
      Word bits = 0;
      memcpy(&bits, &value, sizeof(T));
      m_Words[i * sizeof(T) / sizeof(Word)] |= bits << (i * sizeof(T) % sizeof(Word) * 8);
    }
    else
    {
      memcpy(&m_Words[i * sizeof(T) / sizeof(Word)], &value, sizeof(T));
    }
  }

private:
  alignas(Alignment) Word m_Words[Bytes / sizeof(Word)];
};

constexpr unsigned int PacksInFlight = 4;

/** Visits whole tiles of aligned pixels, which the blocks take in turn. A tile has PacksInFlight packs for each thread.
 * Each pack's successor is requested before the pack is visited, so the loads never pause for the arithmetic. */
template <bool VMasked, typename TPixel, typename TVisit>
__device__ void
VisitTiles(const TPixel * pixels, ByteMask mask, unsigned int tiles, TVisit & visit)
{
  constexpr unsigned int size = PackSize<TPixel>;
  using Values = Pack<TPixel, size>;
  using Bytes = Pack<std::uint8_t, size>;
  Values     values[PacksInFlight];
  Bytes      bytes[PacksInFlight]{};
  const auto request = [&, maskIsAligned = Bytes::IsAligned(mask.bytes)](unsigned int tile, unsigned int p) {
    const unsigned int i = ((tile * PacksInFlight + p) * blockDim.x + threadIdx.x) * size;
    if (tile < tiles)
    {
      values[p] = Values::Load(pixels + i);
      if constexpr (VMasked)
      {
        bytes[p] = maskIsAligned ? Bytes::Load(mask.bytes + i) : Bytes::LoadEach(mask.bytes + i, 0, size, 0);
      }
    }
  };
#pragma unroll
  for (unsigned int p = 0; p < PacksInFlight; ++p)
  {
    request(blockIdx.x, p);
  }
#pragma unroll 1
  for (unsigned int tile = blockIdx.x; tile < tiles; tile += gridDim.x)
  {
#pragma unroll
    for (unsigned int p = 0; p < PacksInFlight; ++p)
    {
      const Values pack = values[p];
      const Bytes  selection = bytes[p];
      request(tile + gridDim.x, p);
      const auto each = [&](auto && take) {
#pragma unroll
        for (unsigned int i = 0; i < size; ++i)
        {
          take(pack[i], !VMasked || mask.Selects(selection[i]));
        }
      };
      visit(each);
    }
  }
}

/** Gives each pixel to some thread along the grid's first axis, a few at a time. It calls `visit(each)`, and then
 * `each(take)` calls `take(pixel, selected)` for those few, which are in registers.
 * `pixels` is a pointer, which is read in packs from its first aligned pixel on, or anything else with `[]`. */
template <typename TPixels, typename TVisit>
__device__ void
VisitPacks(TPixels pixels, ByteMask mask, unsigned int count, TVisit && visit)
{
  unsigned int head = 0;
  unsigned int packed = 0;
  if constexpr (std::is_pointer_v<TPixels>)
  {
    using Pixel = std::remove_cv_t<std::remove_pointer_t<TPixels>>;
    const auto address = reinterpret_cast<std::uintptr_t>(pixels);
    if (16 % sizeof(Pixel) != 0 || address % sizeof(Pixel) == 0)
    {
      head = min(count, static_cast<unsigned int>(-address % 16 / sizeof(Pixel)));
      const unsigned int tile = PacksInFlight * blockDim.x * PackSize<Pixel>;
      const unsigned int tiles = (count - head) / tile;
      packed = tiles * tile;
      if (mask.bytes == nullptr)
      {
        VisitTiles<false>(pixels + head, mask, tiles, visit);
      }
      else
      {
        VisitTiles<true>(pixels + head, { mask.bytes + head, mask.value, mask.equal }, tiles, visit);
      }
    }
  }
  for (unsigned int rest = ThreadNumber(); rest < count - packed; rest += gridDim.x * blockDim.x)
  {
    const unsigned int i = rest < head ? rest : rest + packed;
    visit([&](auto && take) { take(pixels[i], mask.bytes == nullptr || mask.Selects(mask.bytes[i])); });
  }
}

/** As VisitPacks, but calls `take(pixel, selected)` once for each pixel. */
template <typename TPixels, typename TTake>
__device__ void
VisitPixels(TPixels pixels, ByteMask mask, unsigned int count, TTake && take)
{
  VisitPacks(pixels, mask, count, [&](const auto & each) { each(take); });
}

} // namespace cudaintensity::detail

#endif
