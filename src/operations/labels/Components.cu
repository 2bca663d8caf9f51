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

  /** Finds the flags of 32 runs, and their count. */
  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns) const
  {
    const std::size_t first = std::size_t{ item } * WordBits + columns.first;
    const Word        found =
      columns.Where([&](std::size_t i) { return first + i < runs && parents[first + i] == first + i; });
    if (columns.first == 0)
    {
      flags[item] = found;
      before[item] = CountOnes(found);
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

/** Writes parts of rows. A warp writes 32 adjacent pixels at a time, and each thread finds the run of its own. */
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
  LabelOf(TRun run) const
  {
    const TRun object = runs.parents[run];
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
    CUDAINTENSITY_UNROLL_ON_GPU(4)
    for (unsigned int x = columns.first; x < count; x += WordBits, ++word)
    {
      if constexpr (VCount == 1)
      {
        const bool set = (runs.words[word] >> columns.first & 1) != 0;
        row[x] = set ? LabelOf(runs.RunAt(word, runs.Starts(word), columns.first)) : none;
      }
      else
      {
        ForFirst<VCount>(count - x, [&](std::size_t i) { row[x + i] = none; });
        runs.ForEachIn(word, [&](TRun run, Word bits) {
          ForFirst<VCount>(CountOnes(bits), [first = row + x + LowestOne(bits), label = LabelOf(run)](std::size_t i) {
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
  const std::size_t words = PartsOf(components.count, WordBits) + 1;
  const Roots<TRun> roots{
    components.runs.parents, components.count, loops.template Take<Word>(words), loops.template Take<TRun>(words)
  };
  loops.Each(words, components.count, roots);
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
