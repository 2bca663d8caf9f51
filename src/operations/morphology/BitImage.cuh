#ifndef cudaintensity_BitImage_cuh
#define cudaintensity_BitImage_cuh

#include "cudaintensity/Morphology.h"
#include "passes/Numbers.h"
#include "passes/Rows.cuh"

/** \file
 * A mask as one bit for each pixel. A 512³ one then fits a GPU's L2 cache, and an instruction handles 32 pixels. */

namespace cudaintensity
{

using Word = std::uint32_t;
constexpr unsigned int WordBits = 32;

/** The pixels of a row that one item packs or unpacks. */
constexpr std::ptrdiff_t RowPart = WordBits * ItemWidth;

/** The layout of a box's bits. Spare bits follow each row, spare rows each slice, and so on. So a neighbour is a fixed
 * number of bits away, and needs no test for the border. */
struct BitLayout
{
  /** Leaves at least `gap` spare pixels after each axis. */
  BitLayout(const Box & pixels, const Index & gap)
    : box(pixels)
  {
    std::ptrdiff_t stride = 1;
    for (unsigned int axis = 0; axis < BoxAxes; ++axis)
    {
      along[axis] = stride;
      stride = static_cast<std::ptrdiff_t>(PartsOf(stride * (box.size[axis] + gap[axis]), WordBits) * WordBits);
    }
    words = stride / WordBits;
  }

  /** The Strides, in bits, of a part of the box. */
  [[nodiscard]] Strides
  Of(const Box & part) const
  {
    return { BitsTo(part.start) - BitsTo(box.start), along };
  }

  /** The bits from a pixel to one at this distance. */
  [[nodiscard]] std::ptrdiff_t
  BitsTo(const Index & distance) const
  {
    return Strides{ 0, along }.At(distance);
  }

  Box   box;
  Index along{};
  /** The size of the rows and their gaps. */
  std::ptrdiff_t words = 0;
};

/** The word that has the bit numbered `bit`, which may be negative. */
CUDAINTENSITY_RULE std::ptrdiff_t
WordOf(std::ptrdiff_t bit)
{
  return bit >> 5;
}

/** 32 bits that start `shift` bits into `words`. It always reads two words. */
CUDAINTENSITY_RULE Word
Straddle(const Word * words, unsigned int shift)
{
#ifdef __CUDA_ARCH__
  return __funnelshift_r(words[0], words[1], shift);
#else
  return words[0] >> shift | words[1] << 1 << (WordBits - 1 - shift);
#endif
}

/** A word whose lowest `count` bits are set. */
CUDAINTENSITY_RULE Word
LowBits(unsigned int count)
{
  return count < WordBits ? (Word{ 1 } << count) - 1 : ~Word{};
}

/** Tests pixels of any type for one value, by their bits. */
template <typename TBits>
struct Match
{
  /** A float's zero may have either sign, and nothing equals NaN. */
  Match(Number value, PixelType type)
    : care(std::isnan(value) ? 0 : static_cast<TBits>(static_cast<TBits>(~TBits{}) >> (!IsInteger(type) && value == 0)))
    , pattern(std::isnan(value) ? 1 : static_cast<TBits>(BitsOf(value, type) & care))
  {}

  CUDAINTENSITY_RULE bool
  operator()(TBits pixel) const
  {
    return static_cast<TBits>(pixel & care) == pattern;
  }

  TBits care;
  TBits pattern;
};

/** Turns parts of rows into words. A warp reads 32 adjacent pixels at a time, and a vote makes them a word. */
template <typename TBits>
struct PackRows
{
  Parts         parts;
  const TBits * pixels;
  Strides       from;
  Match<TBits>  match;
  /** Is applied to the matches by exclusive or. */
  Word     flip;
  ByteMask mask;
  /** Gives the bits after the end of a row. */
  Word    spare;
  Word *  words;
  Strides to;

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns) const
  {
    const Index          start = parts.StartOf(item);
    const unsigned int   count = parts.SizeAt(start);
    const std::ptrdiff_t first = from.At(start) + columns.first;
    Word * const         row = words + WordOf(to.At(start));
    const Match<TBits>   matches = match;
    const auto           pack = [&](unsigned int x, const auto & exists) {
      Word bits = flip ^ columns.Where([&](std::size_t i) { return exists(i) && matches(pixels[first + x + i]); });
      if (mask.bytes != nullptr)
      {
        bits &= columns.Where([&](std::size_t i) { return exists(i) && mask.Selects(mask.bytes[first + x + i]); });
      }
      if (const Word inside = LowBits(count - x); columns.first == 0)
      {
        row[x / WordBits] = (bits & inside) | (spare & ~inside);
      }
    };
    unsigned int x = 0;
    CUDAINTENSITY_UNROLL_ON_GPU(4)
    for (; x + WordBits <= count; x += WordBits)
    {
      pack(x, [](std::size_t) { return true; });
    }
    if (x < count)
    {
      pack(x, [&](std::size_t i) { return x + columns.first + i < count; });
    }
  }
};

/** Writes a bit for each pixel of a tile: whether it is foreground and in any mask, or with `inverted` the opposite of
 * the first. `spare` fills each row's last word. The other gaps are left alone. */
template <typename TLoops>
void
Pack(const TLoops &                loops,
     const Tile &                  tile,
     PixelType                     type,
     const std::optional<Number> & foreground,
     bool                          inverted,
     Word                          spare,
     const BitLayout &             layout,
     Word *                        words)
{
  const Parts parts(tile.held.size, RowPart);
  DispatchBySize(type, [&](auto zero) {
    using Bits = decltype(zero);
    loops.Each(parts.Count(),
               tile.held.Count(),
               PackRows<Bits>{ parts,
                               static_cast<const Bits *>(tile.inputs[0]),
                               StridesOf(tile.held, tile.held),
                               Match<Bits>(foreground.value_or(0), type),
                               foreground.has_value() == inverted ? ~Word{} : 0,
                               tile.mask,
                               spare,
                               words,
                               layout.Of(tile.held) });
  });
}

/** Turns words into parts of rows, as Foreground says. A warp writes 32 adjacent pixels at a time. */
template <typename TBits>
struct UnpackRows
{
  Parts        parts;
  const Word * words;
  Strides      from;
  /** The pixels that pass through, or null for zeros. */
  const TBits * before;
  Strides       beside;
  Match<TBits>  match;
  TBits         set;
  TBits         cleared;
  TBits *       results;
  Strides       to;

  /** Gives each column a byte that is 0 unless its bit is set. */
  template <unsigned int VCount>
  CUDAINTENSITY_RULE static void
  Widen(Word bits, Columns<VCount> columns, std::uint8_t (&flags)[VCount])
  {
    if constexpr (VCount == 1)
    {
      flags[0] = bits >> columns.first & 1;
    }
    else
    {
      for (unsigned int byte = 0; byte < VCount / 8; ++byte) // Copies a byte eight times, and keeps one bit of each.
      {
        const std::uint64_t eight = (bits >> 8 * byte & 0xFF) * 0x0101010101010101ULL & 0x8040201008040201;
        memcpy(flags + 8 * byte, &eight, 8);
      }
    }
  }

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns) const
  {
    const UnpackRows     own = *this; // A byte that is written might be any member, for all that the compiler knows.
    const Index          start = parts.StartOf(item);
    const unsigned int   count = parts.SizeAt(start);
    const std::ptrdiff_t bit = from.At(start);
    const TBits *        old = before != nullptr ? before + beside.At(start) : nullptr;
    TBits * const        row = results + to.At(start);
    CUDAINTENSITY_UNROLL_ON_GPU(4)
    for (unsigned int x = columns.first; x < count; x += WordBits)
    {
      std::uint8_t flags[VCount];
      TBits        values[VCount]{};
      Widen(Straddle(own.words + WordOf(bit) + x / WordBits, bit & (WordBits - 1)), columns, flags);
      if (old != nullptr)
      {
        ForFirst<VCount>(count - x,
                         [&](std::size_t i) { values[i] = own.match(old[x + i]) ? own.cleared : old[x + i]; });
      }
      ForFirst<VCount>(count - x, [&](std::size_t i) {
        row[x + i] = values[i] ^ ((values[i] ^ own.set) &
                                  static_cast<TBits>(-static_cast<TBits>(flags[i] != 0))); // With no branch.
      });
    }
  }
};

/** The type of the result, for an image of `type`. */
inline PixelType
ResultType(const Foreground & foreground, PixelType type)
{
  return foreground.value ? type : PixelType::UInt8;
}

/** Writes a tile's results from their bits. It may read one word past the layout. */
template <typename TLoops>
void
Unpack(const TLoops &     loops,
       const Tile &       tile,
       PixelType          inputType,
       const Foreground & foreground,
       const BitLayout &  layout,
       const Word *       words)
{
  const Parts     parts(tile.work.size, RowPart);
  const PixelType type = ResultType(foreground, inputType);
  const Number    set = foreground.value.value_or(foreground.mark);
  DispatchBySize(type, [&](auto zero) {
    using Bits = decltype(zero);
    loops.Each(parts.Count(),
               tile.work.Count(),
               UnpackRows<Bits>{ parts,
                                 words,
                                 layout.Of(tile.work),
                                 foreground.value ? static_cast<const Bits *>(tile.inputs[0]) : nullptr,
                                 StridesOf(tile.work, tile.held),
                                 Match<Bits>(set, type),
                                 static_cast<Bits>(BitsOf(set, type)),
                                 static_cast<Bits>(BitsOf(foreground.background, type)),
                                 static_cast<Bits *>(tile.output),
                                 StridesOf(tile.work, tile.room) });
  });
}

} // namespace cudaintensity

#endif
