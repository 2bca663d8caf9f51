#ifndef cudaintensity_Labels_h
#define cudaintensity_Labels_h

#include "cudaintensity/Pixels.h"

/** \file
 * Finding objects in a mask, and numbering them by size. */

namespace cudaintensity
{

/** Which objects to keep, and how to number them from 1. */
struct Ranking
{
  /** The largest comes first, and of equal ones the earlier. Otherwise they keep their order. */
  bool bySize = true;
  /** The fewest pixels that an object may have. */
  std::uint64_t minimumSize = 0;
  /** Only this many are kept, from the first. */
  std::optional<std::uint64_t> most{};
};

/** The objects that a Ranking keeps, in their new order, as places in `sizes`. */
CUDAINTENSITY_EXPORT std::vector<std::size_t>
Rank(const std::vector<std::uint64_t> & sizes, const Ranking & ranking);

/** The arguments of LabelComponents. */
struct ComponentSettings
{
  /** Whether pixels that share only an edge or a corner are connected. */
  bool fully = false;
  /** With none, objects are numbered in the order of their first pixels. */
  std::optional<Ranking> ranking{};
  /** The result where there is no object. The numbers start at 0, and leave this one out. */
  Number background = 0;
  /** Is written for every object that is kept, in place of its number. */
  std::optional<Number> mark{};
};

/** What LabelComponents found. */
struct ComponentCounts
{
  /** The components. */
  std::uint64_t found = 0;
  /** Those that were kept. */
  std::uint64_t kept = 0;
};

/** Numbers the connected components of the scalar pixels that are not 0 and that any mask selects, in up to 4-D. The
 * output has an integer type, and is not the input. Throws InvalidArgument if the numbers do not fit that type. */
CUDAINTENSITY_EXPORT ComponentCounts
LabelComponents(Pixels & pixels, const ComponentSettings & settings, const Output & output);

/** The labels of an image, other than 0, with their numbers of pixels. */
struct CUDAINTENSITY_EXPORT LabelSizes
{
  /** In increasing order. */
  std::vector<Number> labels{};
  /** For each label. */
  std::vector<std::uint64_t> sizes{};

  /** Takes in another piece's labels. */
  void
  Merge(const LabelSizes & other);
};

/** Counts the pixels of each label. They must have an integer type, and no mask. Two reads of each piece. */
CUDAINTENSITY_EXPORT LabelSizes
CountLabels(const Pieces & pieces);

/** Gives the pixels of `labels[i]` the value `values[i]`, and all others 0. The labels are in increasing order. One
 * pass. */
CUDAINTENSITY_EXPORT void
MapLabels(Pixels &                           pixels,
          const std::vector<Number> &        labels,
          const std::vector<std::uint64_t> & values,
          const Output &                     output);

/** Throws InvalidArgument unless a type can hold `objects` labels from 1. */
CUDAINTENSITY_EXPORT void
CheckLabelsFit(std::uint64_t objects, PixelType type);

/** Gives the pixels of `sizes.labels[order[i]]` the label `i + 1`, and all others 0. Throws InvalidArgument, before it
 * writes anything, if the new labels do not fit the output's type. One pass. */
CUDAINTENSITY_EXPORT void
Relabel(Pixels & pixels, const LabelSizes & sizes, const std::vector<std::size_t> & order, const Output & output);

} // namespace cudaintensity

#endif
