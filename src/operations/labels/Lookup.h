#ifndef cudaintensity_Lookup_h
#define cudaintensity_Lookup_h

#include "cudaintensity/Labels.h"
#include "operations/Search.h"
#include "passes/Numbers.h"

namespace cudaintensity
{

/** Throws InvalidArgument unless `labels` are scalar whole numbers. */
void
CheckAreLabels(const View & labels);

/** Finds a value for a label in a table. If the labels are close together, the table has an entry for each number in
 * their range. Otherwise it has the labels, for a binary search, and then their values. */
struct Lookup
{
  /** The bits of the least label. Labels of any type are handled as their distance from it. */
  std::uint64_t least = 0;
  bool          searches = false;
  /** The value of a label that is not in the table. */
  std::uint64_t missing = 0;

  template <typename TBits>
  CUDAINTENSITY_RULE std::uint64_t
                     operator()(TBits label, Table<std::uint64_t> table) const
  {
    const std::uint64_t key = static_cast<TBits>(label - least);
    if (!searches)
    {
      return key < table.size ? table[key] : missing;
    }
    const std::size_t first = LastAtOrBelow(table.size / 2, key, [&](std::size_t place) { return table[place]; });
    return table[first] == key ? table[table.size / 2 + first] : missing;
  }
};

/** Whether a table with an entry for each label from `least` to `greatest` costs no more than a pass over `pixels`, and
 * fits on `device`. */
bool
AreClose(Number least, Number greatest, std::size_t pixels, int device);

/** A Lookup, and its table, that give `values[i]` for `labels[i]`. The labels must be in increasing order. */
std::pair<Lookup, std::vector<std::uint64_t>>
MakeLookup(const std::vector<Number> &        labels,
           const std::vector<std::uint64_t> & values,
           std::uint64_t                      missing,
           const View &                       image,
           int                                device);

} // namespace cudaintensity

#endif
