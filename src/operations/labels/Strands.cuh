#ifndef cudaintensity_Strands_cuh
#define cudaintensity_Strands_cuh

#include "cudaintensity/Reduce.h"
#include "operations/AnyPixels.h"
#include "operations/labels/Lookup.h"
#include "passes/Executor.h"
#include "passes/Rows.cuh"

/** \file
 * A reduction for each label, which sees where its pixels are.
 *
 * A thread follows a strand of pixels, and keeps an accumulator for one object. When it meets another, it flushes that
 * to the object's totals. On the host a strand is part of a row. On a GPU it goes down a column, so that a warp reads
 * adjacent pixels. The pixels come in blocks, and a block's are taken a label at a time, so that a warp's threads flush
 * together. A large object has several copies of its totals, or all threads would wait for the same few words.
 *
 * A rule has an `Accumulator`; `Start(object, totals)`, which makes one; `Take(accumulator, intensity)`;
 * `TakeAll`, for an array of them; and `Flush(accumulator, totals, seen)`. */

namespace cudaintensity
{

/** The most pixels in a strand. */
constexpr std::ptrdiff_t LongestStrand = 2048;

/** The pixels of a strand that an accumulator has taken. Their places are counted from `start`, along `axis`. */
struct Seen
{
  Index        start;
  unsigned int axis;
  unsigned int count = 0;
  unsigned int first = 0;
  unsigned int last = 0;
  unsigned int sum = 0;

  /** Adds `offset + i` for each set bit `i`. */
  CUDAINTENSITY_RULE void
  Add(unsigned int offset, std::uint32_t bits)
  {
    first = count == 0 ? offset + LowestOne(bits) : first;
    last = offset + HighestOne(bits);
    count += CountOnes(bits);
    // Each mask has the bits whose places have one binary digit set.
    sum += offset * CountOnes(bits) + CountOnes(bits & 0xAAAAAAAA) + 2 * CountOnes(bits & 0xCCCCCCCC) +
           4 * CountOnes(bits & 0xF0F0F0F0) + 8 * CountOnes(bits & 0xFF00FF00) + 16 * CountOnes(bits & 0xFFFF0000);
  }
};

template <typename TBits, typename TRule>
struct FollowStrands
{
  Parts         parts;
  const TBits * labels;
  /** Its data is null if there are none. */
  AnyInput intensities;
  Strides  strides;
  /** Gives a label's place among the objects. */
  Lookup               lookup;
  Table<std::uint64_t> table;
  /** For each object, and one more: the copies of the totals that come before its own. */
  const std::size_t * firstCopies;
  /** The words in each copy, and in all those of one worker. */
  std::size_t     words;
  std::size_t     workerWords;
  std::uint64_t * totals;
  TRule           rule;

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns, unsigned int worker) const
  {
    constexpr unsigned int axis = VCount == 1 ? 1 : 0;
    constexpr unsigned int block = VCount == 1 ? 8 : ItemWidth;
    Seen                   seen{ parts.StartOf(item), axis };
    if (columns.first >= parts.SizeAt(seen.start))
    {
      return;
    }
    const unsigned int length = parts.SizeAt(seen.start, axis);
    seen.start[0] += columns.first;
    const std::ptrdiff_t stride = axis == 0 ? 1 : strides.along[axis];
    const unsigned int   thread = VCount == 1 ? item * ItemWidth + columns.first : item;

    TBits                       label{};
    Totals                      own{};
    typename TRule::Accumulator accumulator{};
    const auto                  flush = [&] {
      if (seen.count > 0)
      {
        rule.Flush(accumulator, own, seen);
      }
      seen.count = seen.sum = 0;
    };
    const auto begin = [&](TBits next) {
      const std::uint64_t object = lookup(label = next, table);
      own.words = nullptr;
      if (object != lookup.missing)
      {
        const auto copies = static_cast<unsigned int>(firstCopies[object + 1] - firstCopies[object]);
        own.words = totals + worker * workerWords + (firstCopies[object] + (copies > 1 ? thread % copies : 0)) * words;
        accumulator = rule.Start(object, own);
      }
    };

    begin(0);
    double         values[block]{};
    const bool     takesZero = own.words != nullptr;
    std::ptrdiff_t offset = strides.At(seen.start);
    for (unsigned int done = 0; done < length; done += block, offset += block * stride)
    {
      TBits found[block]{};
      TBits any = 0;
      ForFirst<block>(length - done, [&](std::size_t i) { any |= found[i] = labels[offset + i * stride]; });
      if (any == 0 && !takesZero)
      {
        continue;
      }
      if (intensities.data != nullptr)
      {
        intensities.With([&](const auto * pixels) {
          ForFirst<block>(length - done,
                          [&](std::size_t i) { values[i] = static_cast<double>(pixels[offset + i * stride]); });
        });
      }
      const auto where = [&](TBits wanted) {
        return BitsWhere<block>([&](std::size_t i) { return found[i] == wanted; });
      };
      std::uint32_t left = LowBits(length - done) & LowBits(block) & (takesZero ? ~0U : ~where(0));
      while (left != 0)
      {
        std::uint32_t bits = left & where(label);
        if (bits == 0)
        {
          flush();
          TBits next{};
          ForEachBit<block>(left & (0 - left), [&](unsigned int i) { next = found[i]; });
          begin(next);
          bits = left & where(label);
        }
        left ^= bits;
        if (own.words == nullptr)
        {
          continue;
        }
        seen.Add(done, bits);
        VCount > 1 && bits == ~0U ? rule.TakeAll(accumulator, values)
                                  : ForEachBit<block>(bits, [&](unsigned int i) { rule.Take(accumulator, values[i]); });
      }
    }
    flush();
  }
};

/** The images of a measurement. */
struct Measured
{
  explicit Measured(Pixels & pixels)
    : views(pixels.GetExecutor().GetOperands().inputs)
  {
    CheckAreLabels(Labels());
    if (views.size() > 2 || pixels.GetExecutor().GetOperands().mask)
    {
      throw InvalidArgument("objects are measured in labels, or in intensities and labels, with no mask");
    }
  }

  [[nodiscard]] const View &
  Labels() const
  {
    return views.back();
  }

  [[nodiscard]] bool
  HasIntensities() const
  {
    return views.size() > 1;
  }

  /** Calls `run(loops, tile)` with all the pixels. */
  template <typename TRun>
  void
  Visit(Pixels & pixels, const TRun & run) const
  {
    WholeImage whole{ MakeLoopRule(Labels().type, {}, run) };
    if (HasIntensities())
    {
      whole.rule.signature.inputs.insert(whole.rule.signature.inputs.begin(), { SizeOf(views[0].type), views[0].type });
    }
    Apply(pixels, whole);
  }

  const std::vector<View> & views;
};

/** Runs a rule over a tile, and calls `collect(object, words)` for each copy of each object's totals. */
template <typename TLoops, typename TRule, typename TCollect>
void
ReduceObjects(TLoops &           loops,
              const Tile &       tile,
              const Measured &   images,
              const LabelSizes & objects,
              const TRule &      rule,
              std::size_t        words,
              const TCollect &   collect)
{
  constexpr std::size_t      pixelsForOneCopy = std::size_t{ 1 } << 16;
  const std::size_t          pixels = tile.held.Count();
  const std::size_t          count = objects.labels.size();
  std::vector<std::uint64_t> places(count);
  std::vector<std::size_t>   firstCopies(count + 1);
  for (std::size_t object = 0; object < count; ++object)
  {
    places[object] = object;
    firstCopies[object + 1] =
      firstCopies[object] + 1 + std::min<std::size_t>(objects.sizes[object], pixels) / pixelsForOneCopy;
  }
  const auto made = MakeLookup(objects.labels, places, count, images.Labels(), tile.location.device);

  // Another worker's totals must cost less to clear and merge than the pixels that it takes on.
  const std::size_t workerWords = firstCopies.back() * words + 8;
  const auto        workers =
    static_cast<unsigned int>(std::clamp<std::size_t>(pixels / 2 / workerWords, 1, loops.WorkersFor(pixels)));
  auto * const totals = loops.template Take<std::uint64_t>(workers * workerWords);
  loops.Fill(totals, workers * workerWords);

  const Parts parts(tile.held.size,
                    TLoops::OnGpu ? Index{ { ItemWidth, 128, 1, 1 } } : Index{ { LongestStrand, 1, 1, 1 } });
  DispatchBySize(images.Labels().type, [&](auto zero) {
    using Bits = decltype(zero);
    loops.EachBy(
      parts.Count(),
      workers,
      FollowStrands<Bits, TRule>{ parts,
                                  static_cast<const Bits *>(tile.inputs[images.views.size() - 1]),
                                  { images.HasIntensities() ? tile.inputs[0] : nullptr, images.views[0].type },
                                  StridesOf(tile.held, tile.held),
                                  made.first,
                                  { Share(loops, made.second), made.second.size() },
                                  Share(loops, firstCopies),
                                  words,
                                  workerWords,
                                  totals,
                                  rule });
  });
  const std::uint64_t * read = loops.Read(totals, workers * workerWords);
  for (unsigned int worker = 0; worker < workers; ++worker, read += workerWords)
  {
    for (std::size_t object = 0; object < count; ++object)
    {
      for (std::size_t copy = firstCopies[object]; copy < firstCopies[object + 1]; ++copy)
      {
        collect(object, read + copy * words);
      }
    }
  }
}

} // namespace cudaintensity

#endif
