#ifndef cudaintensity_Runs_cuh
#define cudaintensity_Runs_cuh

#include "operations/morphology/BitImage.cuh"
#include "passes/Scan.cuh"

/** \file
 * Connected components, by union and find on the runs of a bit image.
 *
 * Runs are numbered in raster order, and a set's root is always its lowest number. So the result does not depend on the
 * order in which threads join sets. A word's first run and a count of bits give any pixel's run, so the pixels
 * themselves need no labels until they are written. */

namespace cudaintensity
{

/** Reads and writes of a number that other threads may be changing. They need no order: any value that it has held is
 * an ancestor. */
template <typename T>
CUDAINTENSITY_RULE T
Peek(const T * number)
{
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile T *>(number);
#else
  return __atomic_load_n(number, __ATOMIC_RELAXED);
#endif
}

/** As Peek, but a GPU may answer from the multiprocessor's own cache, with an older value. Otherwise all threads would
 * queue for the root of a large object. */
template <typename T>
CUDAINTENSITY_RULE T
Recall(const T * number)
{
#ifdef __CUDA_ARCH__
  return __ldca(number);
#else
  return Peek(number);
#endif
}

template <typename T>
CUDAINTENSITY_RULE void
Poke(T * number, T value)
{
#ifdef __CUDA_ARCH__
  *static_cast<volatile T *>(number) = value;
#else
  __atomic_store_n(number, value, __ATOMIC_RELAXED);
#endif
}

/** Stores `value` if the number is still `expected`. Returns what it was. */
template <typename T>
CUDAINTENSITY_RULE T
Replace(T * number, T expected, T value)
{
#ifdef __CUDA_ARCH__
  return atomicCAS(number, expected, value);
#else
  __atomic_compare_exchange_n(number, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

/** The last run that starts at or before a bit of a word. `before` runs start in earlier words. */
template <typename TRun>
CUDAINTENSITY_RULE TRun
RunAt(TRun before, Word starts, unsigned int bit)
{
  return before + CountOnes(starts << (WordBits - 1 - bit)) - 1;
}

/** A bit image with its runs' numbers. `TRun` is one of CUDA's two unsigned types for atomics. */
template <typename TRun>
struct Runs
{
  /** A word of zeros comes before the first. */
  Word * words;
  /** For each word, and one more: the runs that start before it. */
  TRun * before;
  /** For each run: an earlier one of its component, or itself. */
  TRun * parents;

  /** The bits whose left neighbour is set. */
  [[nodiscard]] CUDAINTENSITY_RULE Word
  Following(std::size_t word) const
  {
    return Straddle(words + word - 1, WordBits - 1);
  }

  /** The bits at which a run starts. */
  [[nodiscard]] CUDAINTENSITY_RULE Word
  Starts(std::size_t word) const
  {
    return words[word] & ~Following(word);
  }

  /** Calls `visit(run, bits)` for each run that has bits in a word. */
  template <typename TVisit>
  CUDAINTENSITY_RULE void
  ForEachIn(std::size_t word, const TVisit & visit) const
  {
    Word left = words[word];
    for (TRun run = left != 0 ? before[word] - (left & Following(word) & 1) : 0; left != 0; ++run)
    {
      const Word rest = left & (left + (left & (0 - left))); // The sum carries through the lowest run.
      visit(run, left ^ rest);
      left = rest;
    }
  }

  /** A run's root, or one that was. It shortens the path that it follows, by pointing each run at its grandparent. */
  [[nodiscard]] CUDAINTENSITY_RULE TRun
  Find(TRun run) const
  {
    for (TRun parent = Recall(parents + run); parent != run;)
    {
      const TRun next = Recall(parents + parent);
      if (next != parent)
      {
        Poke(parents + run, next);
      }
      run = parent;
      parent = next;
    }
    return run;
  }

  CUDAINTENSITY_RULE void
  Join(TRun one, TRun other) const
  {
    one = Recall(parents + one);
    other = Recall(parents + other);
    if (one == other)
    {
      return;
    }
    one = Find(one);
    other = Find(other);
    while (one != other)
    {
      const TRun low = one < other ? one : other;
      const TRun high = one < other ? other : one;
      const TRun was = Replace(parents + high, high, low);
      one = low;
      other = was == high ? low : Find(was); // Another thread may have given `high` a parent meanwhile.
    }
  }
};

template <typename TRun>
struct CountStarts
{
  Runs<TRun> runs;

  CUDAINTENSITY_RULE void
  operator()(std::size_t word) const
  {
    runs.before[word] = CountOnes(runs.Starts(word));
  }
};

template <typename TRun>
struct StartAlone
{
  TRun * parents;

  CUDAINTENSITY_RULE void
  operator()(std::size_t run) const
  {
    parents[run] = static_cast<TRun>(run);
  }
};

/** The earlier rows that a row touches, each as the number of words back to it. */
struct Neighbours
{
  /** Half of the 26 rows around one in 4-D. */
  static constexpr unsigned int MostRows = 13;

  /** A contact with a row needs no join where the two rows of its `detour` both have a pixel, since those connect the
   * same runs by simpler steps: across fewer axes, or across an earlier axis and then the same one further back. */
  struct Row
  {
    std::size_t back;
    /** Both are 0 if there is none. */
    std::size_t detour[2];
  };

  /** `gaps` is 1 along the axes that have neighbours. */
  Neighbours(const BitLayout & layout, const Index & gaps, bool fully)
    : fully(fully)
  {
    const auto backTo = [&](const Index & to) { return static_cast<std::size_t>(WordOf(-layout.BitsTo(to))); };
    const auto backAlong = [&](std::size_t axis) { return static_cast<std::size_t>(WordOf(layout.along[axis])); };
    const std::size_t earliest = std::find(gaps.along + 1, gaps.along + BoxAxes, 1) - gaps.along;
    const Box         around{ { { 0, -gaps[1], -gaps[2], -gaps[3] } },
                              { { 1, 1 + 2 * gaps[1], 1 + 2 * gaps[2], 1 + 2 * gaps[3] } } };
    for (std::size_t row = around.Count() / 2; row-- > 0;)
    {
      const Index       to = around.IndexAt(row);
      const std::size_t back = backTo(to);
      const std::size_t latest = to[3] != 0 ? 3 : to[2] != 0 ? 2 : 1;
      if (std::abs(to[1]) + std::abs(to[2]) + std::abs(to[3]) == 1)
      {
        rows[count++] =
          latest == earliest ? Row{ back, {} } : Row{ back, { backAlong(earliest), back + backAlong(earliest) } };
      }
      else if (fully)
      {
        rows[count++] = { back, { backAlong(latest), backAlong(latest) } };
      }
    }
    std::for_each(
      rows, rows + count, [this](const Row & row) { furthest = std::max({ furthest, row.back, row.detour[1] }); });
  }

  /** Calls `visit(run, earlier run)` for the runs of a word, and enough of those that they touch to connect them all.
   * Two runs that touch do so where the later one starts. */
  template <typename TRun, typename TVisit>
  CUDAINTENSITY_RULE void
  ForEachContact(const Runs<TRun> & runs, std::size_t word, const TVisit & visit) const
  {
    const auto reachOf = [&](std::size_t each) { return runs.words[each] | (fully ? runs.Following(each) : 0); };
    const Word reach = reachOf(word);
    const Word starts = runs.Starts(word);
    const TRun before = runs.before[word];
    for (unsigned int number = 0; number < count && reach != 0; ++number)
    {
      const Row &       row = rows[number];
      const std::size_t other = word - row.back;
      const Word        otherStarts = runs.Starts(other);
      const TRun        otherBefore = runs.before[other];
      Word              contacts = (starts & reachOf(other)) | (otherStarts & reach);
      if (contacts != 0 && row.detour[0] != 0)
      {
        contacts &= ~(reachOf(word - row.detour[0]) & reachOf(word - row.detour[1]));
      }
      for (; contacts != 0; contacts &= contacts - 1)
      {
        const unsigned int bit = LowestOne(contacts);
        visit(RunAt(before, starts, bit), RunAt(otherBefore, otherStarts, bit));
      }
    }
  }

  bool         fully;
  Row          rows[MostRows]{};
  unsigned int count = 0;
  /** The most words back that it reads. */
  std::size_t furthest = 0;
};

/** Joins the runs of a word to those that they touch. With `VAdopts`, it only gives each one of those as its parent,
 * whichever is written last. */
template <typename TRun, bool VAdopts>
struct JoinRows
{
  Runs<TRun>  runs;
  Neighbours  neighbours;
  std::size_t first;

  CUDAINTENSITY_RULE void
  operator()(std::size_t word) const
  {
    neighbours.ForEachContact(runs, first + word, [this](TRun run, TRun earlier) {
      VAdopts ? Poke(runs.parents + run, earlier) : runs.Join(run, earlier);
    });
  }
};

/** Makes each run's parent its root. A thread writes only its own run, after each step, so long paths shorten for all.
 */
template <typename TRun>
struct Flatten
{
  /** Only a longer path than this needs to see the other threads' latest progress. */
  static constexpr unsigned int ShortPath = 64;

  TRun * parents;

  CUDAINTENSITY_RULE void
  operator()(std::size_t run) const
  {
    TRun parent = Recall(parents + run);
    for (unsigned int step = 0;; ++step)
    {
      const TRun next = step < ShortPath ? Recall(parents + parent) : Peek(parents + parent);
      if (next == parent)
      {
        return;
      }
      Poke(parents + run, parent = next);
    }
  }
};

/** The components of a tile's foreground, or of the rest. */
template <typename TRun>
struct Components
{
  /** With `inverted`, it finds the components of the rest, and all that is beyond the image belongs
   * to that too. */
  template <typename TLoops>
  Components(TLoops &                      loops,
             const Tile &                  tile,
             const View &                  image,
             const std::optional<Number> & foreground,
             bool                          inverted,
             bool                          fully)
    : gaps(GapsFor(tile.held, inverted ? image.axes.size() : 0))
    , layout(tile.held, gaps)
  {
    const Neighbours neighbours(layout, gaps, fully);
    first = neighbours.furthest + 1;
    size = first + layout.words;

    runs.words = loops.template Take<Word>(size + 2) + 1;
    runs.before = loops.template Take<TRun>(size + 1);
    loops.Fill(runs.words - 1, size + 2);
    if (inverted)
    {
      loops.Fill(runs.words, size, 0xFF);
    }
    Pack(loops, tile, image.type, foreground, inverted, inverted ? ~Word{} : 0, layout, runs.words + first);
    ForEach(loops, size + 1, CountStarts<TRun>{ runs });
    Scan(loops, runs.before, size + 1);
    count = *loops.Read(runs.before + size, 1);
    tile.progress(0.3);

    runs.parents = loops.template Take<TRun>(count);
    ForEach(loops, count, StartAlone<TRun>{ runs.parents });
    // A GPU's joins wait for atomics, and thousands at once make long paths. Adopting first leaves few to do.
    if constexpr (TLoops::OnGpu)
    {
      ForEach(loops, layout.words, JoinRows<TRun, true>{ runs, neighbours, first });
      ForEach(loops, count, Flatten<TRun>{ runs.parents });
    }
    ForEach(loops, layout.words, JoinRows<TRun, false>{ runs, neighbours, first });
    ForEach(loops, count, Flatten<TRun>{ runs.parents });
    tile.progress(0.6);
  }

  /** One spare pixel after each row, and after each other axis that has several pixels or is below `dimension`. */
  static Index
  GapsFor(const Box & box, std::size_t dimension)
  {
    Index gaps;
    for (unsigned int axis = 0; axis < BoxAxes; ++axis)
    {
      gaps[axis] = axis == 0 || axis < dimension || box.size[axis] > 1;
    }
    return gaps;
  }

  Index     gaps;
  BitLayout layout;
  /** Each run's parent is its root. */
  Runs<TRun> runs{};
  /** The words before the layout's first, which are the earlier rows of the first rows; and all the words. */
  std::size_t first = 0;
  std::size_t size = 0;
  /** The number of runs. */
  std::size_t count = 0;
};

/** Calls `function` with a zero of the narrowest type that can number the runs of any image of this size. */
template <typename TFunction>
void
DispatchRuns(const Box & box, const TFunction & function)
{
  const std::size_t mostRuns = box.Count() / box.size[0] * (box.size[0] / 2 + 2) + 1;
  mostRuns < ~0U ? function(0U) : function(0ULL);
}

} // namespace cudaintensity

#endif
