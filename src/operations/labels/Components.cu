#include "operations/labels/Lookup.h"
#include "operations/labels/Ranks.cuh"
#include "operations/labels/Runs.cuh"

namespace cudaintensity
{

namespace
{

/** Which runs are roots, as bits, and for each word of those how many roots come before it. */
template <typename TRun>
struct Roots
{
  TRun *      parents;
  std::size_t runs;
  Word *      flags;
  TRun *      before;

  /** Finds 32 words of flags, and their counts. */
  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns) const
  {
    const std::size_t first = std::size_t{ item } * RowPart;
    const auto count = static_cast<unsigned int>(first >= runs ? 0 : runs - first < RowPart ? runs - first : RowPart);
    Word       found[VCount]{};
    Vote(
      columns,
      parents + first,
      count,
      [first](TRun parent, unsigned int place) { return parent == first + place; },
      found);
    for (unsigned int i = 0, word = columns.first; i < VCount; ++i, ++word)
    {
      const Word own = word * WordBits < count ? found[i] & LowBits(count - word * WordBits) : 0;
      flags[first / WordBits + word] = own;
      before[first / WordBits + word] = CountOnes(own);
    }
  }

  /** Replaces a run's root with the number of that root, from 0. */
  CUDAINTENSITY_RULE void
  operator()(std::size_t run) const
  {
    const TRun root = parents[run];
    parents[run] = before[root / WordBits] + CountOnes(flags[root / WordBits] & LowBits(root % WordBits));
  }
};

/** Counts each object's pixels. Additions to one large object wait for each other. So a thread takes several words, and
 * keeps counts for two objects. When it meets a third, it adds the smaller count. */
template <typename TRun>
struct AddSizes
{
  static constexpr std::size_t ItemWords = 16 * ItemWidth;

  /** Each run's parent is its object's number. */
  Runs<TRun>      runs;
  std::size_t     size;
  std::uint64_t * sizes;

  struct Tally
  {
    TRun         object = 0;
    unsigned int pixels = 0;
  };

  CUDAINTENSITY_RULE void
  Add(Tally tally) const
  {
    if (tally.pixels != 0)
    {
#ifdef __CUDA_ARCH__
      atomicAdd(reinterpret_cast<unsigned long long *>(sizes + tally.object), tally.pixels);
#else
      __atomic_fetch_add(sizes + tally.object, tally.pixels, __ATOMIC_RELAXED);
#endif
    }
  }

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns) const
  {
    Tally             larger;
    Tally             latest;
    const std::size_t end = (item + std::size_t{ 1 }) * ItemWords;
    for (std::size_t word = end - ItemWords + columns.first; word < end && word < size; word += ItemWidth / VCount)
    {
      runs.ForEachIn(word, [&](TRun run, Word bits) {
        const TRun object = runs.parents[run];
        if (object != larger.object && object != latest.object)
        {
          const bool overtaken = latest.pixels > larger.pixels;
          Add(overtaken ? larger : latest);
          larger = overtaken ? latest : larger;
          latest = { object, 0 };
        }
        larger.pixels += object == larger.object ? CountOnes(bits) : 0;
        latest.pixels += object == larger.object ? 0 : CountOnes(bits);
      });
    }
    Add(larger);
    Add(latest);
  }
};

/** Gives each object its place in the order, or `dropped`. */
template <typename TRun>
struct NoteRanks
{
  Ranks  ranked;
  TRun   dropped;
  TRun * ranks;

  CUDAINTENSITY_RULE void
  operator()(std::size_t rank) const
  {
    ranks[ranked.order[rank]] = rank < ranked.kept ? static_cast<TRun>(rank) : dropped;
  }
};

/** Replaces each run's object with that object's rank. */
template <typename TRun>
struct Renumber
{
  TRun *       objects;
  const TRun * ranks;

  CUDAINTENSITY_RULE void
  operator()(std::size_t run) const
  {
    objects[run] = ranks[objects[run]];
  }
};

/** Writes parts of rows. A GPU's thread loads one word for the warp, and then finds the run of one pixel in each. */
template <typename TRun, typename TBits>
struct Paint
{
  Parts parts;
  /** Each run's parent is its object's number, or `dropped`. */
  Runs<TRun> runs;
  Strides    from;
  TRun       dropped;
  /** Numbers from this one on are raised by 1. */
  std::uint64_t skipped;
  TBits         background;
  bool          marks;
  TBits         mark;
  TBits *       results;
  Strides       to;

  [[nodiscard]] CUDAINTENSITY_RULE TBits
  LabelOf(TRun object) const
  {
    return object == dropped ? background : marks ? mark : static_cast<TBits>(object + (object >= skipped));
  }

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns) const
  {
    const Index        start = parts.StartOf(item);
    const unsigned int count = parts.SizeAt(start);
    TBits * const      row = results + to.At(start);
    std::size_t        word = WordOf(from.At(start));
    const TBits        none = background;
    if constexpr (VCount == 1)
    {
      word += columns.first * WordBits < count ? columns.first : 0;
      const Word bits = runs.words[word];
      const Word starts = runs.Starts(word);
      const TRun before = runs.before[word];
      for (unsigned int x = 0; x < count; x += RowBatch<TBits>::Span)
      {
        RowBatch<TBits> batch;
        TRun            objects[RowBatch<TBits>::Words];
        ForFirst<RowBatch<TBits>::Words>(RowBatch<TBits>::Words, [&](unsigned int i) {
          const unsigned int owner = x / WordBits + i;
          const TRun         run = RunAt(FromThread(owner, before), FromThread(owner, starts), columns.first);
          objects[i] = (FromThread(owner, bits) >> columns.first & 1) != 0 ? runs.parents[run] : dropped;
        });
        ForFirst<RowBatch<TBits>::Words>(RowBatch<TBits>::Words,
                                         [&](unsigned int i) { batch.values[i] = LabelOf(objects[i]); });
        batch.Store(row + x, count - x, columns.first);
      }
    }
    else
    {
      for (unsigned int x = 0; x < count; x += WordBits, ++word)
      {
        ForFirst<VCount>(count - x, [&](std::size_t i) { row[x + i] = none; });
        runs.ForEachIn(word, [&](TRun run, Word bits) {
          ForFirst<VCount>(CountOnes(bits),
                           [first = row + x + LowestOne(bits), label = LabelOf(runs.parents[run])](std::size_t i) {
                             first[i] = label;
                           });
        });
      }
    }
  }
};

/** Gives each run the number of its object, and returns how many objects there are. */
template <typename TLoops, typename TRun>
std::size_t
NumberObjects(TLoops & loops, const Components<TRun> & components)
{
  const std::size_t items = PartsOf(components.count + WordBits, RowPart); // The last word has no run.
  const std::size_t words = items * ItemWidth;
  const Roots<TRun> roots{
    components.runs.parents, components.count, loops.template Take<Word>(words), loops.template Take<TRun>(words)
  };
  loops.Each(items, components.count, roots);
  Scan(loops, roots.before, words);
  ForEach(loops, components.count, roots);
  return *loops.Read(roots.before + words - 1, 1);
}

/** Numbers the objects anew, and returns how many are kept. The others get the number `objects`. */
template <typename TLoops, typename TRun>
std::size_t
RankObjects(TLoops & loops, const Components<TRun> & components, std::size_t objects, const Ranking & ranking)
{
  auto * const sizes = loops.template Take<std::uint64_t>(objects);
  loops.Fill(sizes, objects);
  loops.Each(PartsOf(components.size, AddSizes<TRun>::ItemWords),
             components.size,
             AddSizes<TRun>{ components.runs, components.size, sizes });
  const Ranks  ranked = RankSizes(loops, sizes, objects, components.layout.box.Count(), ranking);
  auto * const ranks = loops.template Take<TRun>(objects);
  ForEach(loops, objects, NoteRanks<TRun>{ ranked, static_cast<TRun>(objects), ranks });
  ForEach(loops, components.count, Renumber<TRun>{ components.runs.parents, ranks });
  return ranked.kept;
}

template <typename TRun, typename TLoops>
ComponentCounts
LabelTile(TLoops & loops, const Tile & tile, const View & image, const ComponentSettings & settings, PixelType type)
{
  const Components<TRun> components(loops, tile, image, std::nullopt, false, settings.fully);
  const std::size_t      found = NumberObjects(loops, components);
  const std::size_t      kept =
    settings.ranking && found > 0 ? RankObjects(loops, components, found, *settings.ranking) : found;
  CheckLabelsFit(settings.mark ? 0 : kept, type);

  const Parts parts(tile.work.size, RowPart);
  Strides     from = components.layout.Of(tile.work);
  from.first += static_cast<std::ptrdiff_t>(components.first * WordBits);
  DispatchBySize(type, [&](auto zero) {
    using Bits = decltype(zero);
    loops.Each(parts.Count(),
               tile.work.Count(),
               Paint<TRun, Bits>{ parts,
                                  components.runs,
                                  from,
                                  static_cast<TRun>(found),
                                  settings.background < 0 ? ~0ULL : static_cast<std::uint64_t>(settings.background),
                                  static_cast<Bits>(BitsOf(settings.background, type)),
                                  settings.mark.has_value(),
                                  static_cast<Bits>(BitsOf(settings.mark.value_or(0), type)),
                                  static_cast<Bits *>(tile.output),
                                  StridesOf(tile.work, tile.room) });
  });
  return { found, kept };
}

} // namespace

ComponentCounts
LabelComponents(Pixels & pixels, const ComponentSettings & settings, const Output & output)
{
  CheckAreLabels({ nullptr, output.type });
  const View &    image = pixels.GetView();
  ComponentCounts counts;
  const auto      label = [&](auto & loops, const Tile & tile) {
    DispatchRuns(tile.held,
                 [&](auto zero) { counts = LabelTile<decltype(zero)>(loops, tile, image, settings, output.type); });
  };
  Apply(pixels, WholeImage{ MakeLoopRule(image.type, output.type, label) }, output);
  return counts;
}

} // namespace cudaintensity
