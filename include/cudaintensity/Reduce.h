#ifndef cudaintensity_Reduce_h
#define cudaintensity_Reduce_h

#include "cudaintensity/Chunk.h"
#include "cudaintensity/Pixels.h"

namespace cudaintensity
{

/** A reduction's results, as a rule writes them: 64-bit words that start at 0, and are added to or raised. Neither of
 * those depends on order, so threads, chunks and executors cannot change a result. */
struct Totals
{
  /** The first word. */
  std::uint64_t * words;

  /** Adds to a word, modulo 2^64. */
  CUDAINTENSITY_RULE void
  Add(unsigned int word, std::uint64_t value) const
  {
#ifdef __CUDA_ARCH__
    if (value != 0)
    {
      atomicAdd(reinterpret_cast<unsigned long long *>(words + word), value);
    }
#else
    words[word] += value;
#endif
  }

  /** Makes a word at least `value`. */
  CUDAINTENSITY_RULE void
  Raise(unsigned int word, std::uint64_t value) const
  {
#ifdef __CUDA_ARCH__
    if (value != 0)
    {
      atomicMax(reinterpret_cast<unsigned long long *>(words + word), value);
    }
#else
    words[word] = value > words[word] ? value : words[word];
#endif
  }

  /** Takes in a word of other totals, of which the first `raised` are raised. */
  CUDAINTENSITY_RULE void
  Merge(unsigned int word, std::uint64_t value, unsigned int raised) const
  {
    word < raised ? Raise(word, value) : Add(word, value);
  }
};

/** A rule that accumulates pixels, compiled for both executors. MakeReduction, in Reduction.cuh, makes one. */
struct Reduction
{
  /** What the rule takes. */
  Signature signature{};
  /** The words in each group's Totals. */
  unsigned int words = 0;
  /** How many of those, from the first, are raised. The rest are added to. */
  unsigned int raised = 0;
  /** The number of groups, such as items or labels. */
  std::size_t groups = 1;
  /** Accumulates a chunk on the calling thread. */
  std::function<void(const Chunk &, Totals)> host{};
  /** Queues a kernel that does so. Empty if nvcc did not compile the rule. */
  std::function<void(const Chunk &, Totals)> gpu{};
};

/** Accumulates the pixels that the mask selects, and returns each group's words in turn. One pass. */
CUDAINTENSITY_EXPORT std::vector<std::uint64_t>
                     Reduce(const Pieces & pieces, const Reduction & reduction);

} // namespace cudaintensity

#endif
