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

  /** The last run that starts at or before a bit of a word. */
  [[nodiscard]] CUDAINTENSITY_RULE TRun
  RunAt(std::size_t word, Word starts, unsigned int bit) const
  {
    return before[word] + CountOnes(starts << (WordBits - 1 - bit)) - 1;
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

  /** Shortens the path that it follows, by pointing each run on it at its grandparent. */
  [[nodiscard]] CUDAINTENSITY_RULE TRun
  Find(TRun run) const
  {
    for (TRun parent = Peek(parents + run); parent != run;)
    {
      const TRun next = Peek(parents + parent);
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

/** Joins the runs of a word to those that they touch in earlier rows. Two runs that touch do so where the later one
 * starts, so each pair is joined once. */
template <typename TRun>
struct JoinRows
{
  /** Half of the 26 rows around one in 4-D. */
  static constexpr unsigned int MostRows = 13;

  Runs<TRun>  runs;
  bool        fully;
  std::size_t first;
  /** How many words back each neighbouring row is. */
  std::size_t  back[MostRows];
  unsigned int rows;

  CUDAINTENSITY_RULE void
  operator()(std::size_t number) const
  {
    const std::size_t word = first + number;
    const auto reachOf = [this](std::size_t each) { return runs.words[each] | (fully ? runs.Following(each) : 0); };
    const Word reach = reachOf(word);
    const Word starts = runs.Starts(word);
    for (unsigned int row = 0; row < rows && reach != 0; ++row)
    {
      const std::size_t other = word - back[row];
      const Word        otherStarts = runs.Starts(other);
      for (Word contacts = (starts & reachOf(other)) | (otherStarts & reach); contacts != 0; contacts &= contacts - 1)
      {
        const unsigned int bit = LowestOne(contacts);
        runs.Join(runs.RunAt(word, starts, bit), runs.RunAt(other, otherStarts, bit));
      }
    }
  }
};

/** Makes each run's parent its root. A thread writes only its own run, after each step, so long paths shorten for all.
 */
template <typename TRun>
struct Flatten
{
  TRun * parents;

  CUDAINTENSITY_RULE void
  operator()(std::size_t run) const
  {
    for (TRun parent = Peek(parents + run), next = Peek(parents + parent); next != parent;
         next = Peek(parents + parent))
    {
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
    : layout(tile.held, GapsFor(tile.held, inverted ? image.axes.size() : 0))
  {
    JoinRows<TRun> join{ {}, fully, 0, {}, 0 };
    const Index    gaps = GapsFor(tile.held, inverted ? image.axes.size() : 0);
    const Box      around{ { { 0, -gaps[1], -gaps[2], -gaps[3] } },
                           { { 1, 1 + 2 * gaps[1], 1 + 2 * gaps[2], 1 + 2 * gaps[3] } } };
    for (std::size_t row = 0; row < around.Count() / 2; ++row)
    {
      if (const Index to = around.IndexAt(row); fully || std::abs(to[1]) + std::abs(to[2]) + std::abs(to[3]) == 1)
      {
        join.first = std::max(join.first, join.back[join.rows++] = WordOf(-layout.BitsTo(to)));
      }
    }
    first = join.first + 1;
    size = first + layout.words;
    join.first = first;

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
    join.runs = runs;
    ForEach(loops, count, StartAlone<TRun>{ runs.parents });
    ForEach(loops, layout.words, join);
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
