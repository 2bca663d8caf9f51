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

/** Tests pixels of any type for one value, by their bits. */
template <typename TBits>
struct Match
{
  /** A float's zero may have either sign, and nothing equals NaN. */
  Match(Number value, PixelType type)
    : care(std::isnan(value) ? 0 : static_cast<TBits>(static_cast<TBits>(~TBits{}) >> (!IsInteger(type) && value == 0)))
    , pattern(std::isnan(value) ? 1 : static_cast<TBits>(BitsOf(value, type) & care))
  {}

  /** `pixel` may have been widened. */
  template <typename T>
  CUDAINTENSITY_RULE bool
  operator()(T pixel) const
  {
    return static_cast<T>(pixel & care) == pattern;
  }

  TBits care;
  TBits pattern;
};

/** One pixel from each of several words of a row. A GPU's thread asks for them all before it waits for any. */
template <typename T>
struct RowBatch
{
  static constexpr unsigned int Words = 16;
  static constexpr unsigned int Span = Words * WordBits;

  /** nvcc would pack narrower values into a register, and wait for each to arrive. */
  std::common_type_t<T, unsigned int> values[Words]{};

  /** `left` pixels of the row remain from `pixels` on. */
  CUDAINTENSITY_RULE void
  Load(const T * pixels, unsigned int left, unsigned int column)
  {
    ForEach(left, column, [&, own = pixels + column](std::size_t i) { values[i] = own[i * WordBits]; });
  }

  CUDAINTENSITY_RULE void
  Store(T * pixels, unsigned int left, unsigned int column) const
  {
    ForEach(left, column, [&, own = pixels + column](std::size_t i) { own[i * WordBits] = static_cast<T>(values[i]); });
  }

private:
  template <typename TVisit>
  CUDAINTENSITY_RULE static void
  ForEach(unsigned int left, unsigned int column, const TVisit & visit)
  {
    left >= Span ? ForFirst<Words>(Words, visit) : ForFirst<Words>((left + WordBits - 1 - column) / WordBits, visit);
  }
};

/** Gives each column one word of `holds(value, place)`, for up to RowPart values. Later bits mean nothing. */
template <unsigned int VCount, typename T, typename TTest>
CUDAINTENSITY_RULE void
Vote(Columns<VCount> columns, const T * values, unsigned int count, TTest holds, Word (&found)[VCount])
{
  if constexpr (VCount == 1)
  {
    for (unsigned int x = 0; x < count; x += RowBatch<T>::Span)
    {
      RowBatch<T> batch;
      batch.Load(values + x, count - x, columns.first);
      ForFirst<RowBatch<T>::Words>(RowBatch<T>::Words, [&, own = columns.first - x / WordBits](unsigned int word) {
        const Word bits =
          columns.Where([&](unsigned int) { return holds(batch.values[word], x + word * WordBits + columns.first); });
        found[0] = word == own ? bits : found[0];
      });
    }
  }
  else
  {
    unsigned int x = 0;
    for (; x + WordBits <= count; x += WordBits)
    {
      found[x / WordBits] = columns.Where([&, own = values + x](std::size_t i) { return holds(own[i], x + i); });
    }
    if (x < count)
    {
      found[x / WordBits] = columns.Where([&](std::size_t i) { return x + i < count && holds(values[x + i], x + i); });
    }
  }
}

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
    const std::ptrdiff_t first = from.At(start);
    Word                 matching[VCount]{};
    Word                 selected[VCount]{};
    Vote(columns, pixels + first, count, [own = match](auto pixel, unsigned int) { return own(pixel); }, matching);
    if (mask.bytes != nullptr)
    {
      Vote(
        columns,
        mask.bytes + first,
        count,
        [own = mask](std::uint8_t byte, unsigned int) { return own.Selects(byte); },
        selected);
    }
    Word * const row = words + WordOf(to.At(start));
    for (unsigned int i = 0, word = columns.first; i < VCount && word * WordBits < count; ++i, ++word)
    {
      const Word inside = LowBits(count - word * WordBits);
      row[word] = ((matching[i] ^ flip) & (mask.bytes != nullptr ? selected[i] : ~Word{}) & inside) | (spare & ~inside);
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

  /** What an old pixel becomes if its bit is not set. */
  template <typename T>
  [[nodiscard]] CUDAINTENSITY_RULE T
  Unset(T old) const
  {
    return match(old) ? cleared : old;
  }

  /** For the host: writes a word's pixels, of which there may be only `left`. */
  CUDAINTENSITY_RULE void
  WriteWord(Word bits, const TBits * old, unsigned int left, TBits * row) const
  {
    std::uint8_t flags[WordBits];
    for (unsigned int byte = 0; byte < WordBits / 8; ++byte) // Copies a byte eight times, and keeps one bit of each.
    {
      const std::uint64_t eight = (bits >> 8 * byte & 0xFF) * 0x0101010101010101ULL & 0x8040201008040201;
      memcpy(flags + 8 * byte, &eight, 8);
    }
    TBits values[WordBits]{};
    if (old != nullptr)
    {
      ForFirst<WordBits>(left, [&](std::size_t i) { values[i] = Unset(old[i]); });
    }
    ForFirst<WordBits>(left, [&](std::size_t i) {
      row[i] = values[i] ^ ((values[i] ^ set) & static_cast<TBits>(-static_cast<TBits>(flags[i] != 0))); // No branch.
    });
  }

  /** For a GPU: writes a batch of words, from the one that the thread numbered `first` has as its `bits`. */
  CUDAINTENSITY_RULE void
  WriteBatch(Columns<1> columns, Word bits, unsigned int first, const TBits * old, unsigned int left, TBits * row) const
  {
    constexpr unsigned int count = RowBatch<TBits>::Words;
    RowBatch<TBits>        batch;
    if (old != nullptr)
    {
      batch.Load(old, left, columns.first);
      ForFirst<count>(count, [&](unsigned int i) { batch.values[i] = Unset(batch.values[i]); });
    }
    ForFirst<count>(count, [&](unsigned int i) {
      batch.values[i] = (FromThread(first + i, bits) & 1U << columns.first) != 0 ? set : batch.values[i];
    });
    batch.Store(row, left, columns.first);
  }

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns) const
  {
    const UnpackRows     own = *this; // A byte that is written might be any member, for all that the compiler knows.
    const Index          start = parts.StartOf(item);
    const unsigned int   count = parts.SizeAt(start);
    const std::ptrdiff_t bit = from.At(start);
    const TBits * const  old = before != nullptr ? before + beside.At(start) : nullptr;
    TBits * const        row = results + to.At(start);
    const auto           oldAt = [old](unsigned int x) { return old != nullptr ? old + x : nullptr; };
    const auto           bitsAt = [&](unsigned int x) {
      return Straddle(own.words + WordOf(bit) + x / WordBits, bit & (WordBits - 1));
    };
    if constexpr (VCount == 1)
    {
      const Word bits = columns.first * WordBits < count ? bitsAt(columns.first * WordBits) : 0;
      for (unsigned int x = 0; x < count; x += RowBatch<TBits>::Span)
      {
        own.WriteBatch(columns, bits, x / WordBits, oldAt(x), count - x, row + x);
      }
    }
    else
    {
      for (unsigned int x = 0; x < count; x += WordBits)
      {
        own.WriteWord(bitsAt(x), oldAt(x), count - x, row + x);
      }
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
