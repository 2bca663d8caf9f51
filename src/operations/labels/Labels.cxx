#include "operations/labels/Lookup.h"
#include "operations/labels/Ranks.cuh"

#include <algorithm>

namespace cudaintensity
{

std::vector<std::size_t>
Rank(const std::vector<std::uint64_t> & sizes, const Ranking & ranking)
{
  HostLoops           loops{ Tile{} };
  const std::uint64_t largest = sizes.empty() ? 0 : *std::max_element(sizes.begin(), sizes.end());
  const Ranks         ranks = RankSizes(loops, sizes.data(), sizes.size(), largest, ranking);
  return { ranks.order, ranks.order + ranks.kept };
}

void
LabelSizes::Merge(const LabelSizes & other)
{
  LabelSizes both;
  for (std::size_t i = 0, j = 0; i < labels.size() || j < other.labels.size();)
  {
    const bool own = i < labels.size() && (j == other.labels.size() || labels[i] <= other.labels[j]);
    const bool theirs = j < other.labels.size() && (!own || labels[i] == other.labels[j]);
    both.labels.push_back(own ? labels[i] : other.labels[j]);
    both.sizes.push_back((own ? sizes[i++] : 0) + (theirs ? other.sizes[j++] : 0));
  }
  *this = std::move(both);
}

void
CheckLabelsFit(std::uint64_t objects, PixelType type)
{
  const int digits = Dispatch(type, [](auto zero) { return std::numeric_limits<decltype(zero)>::digits; });
  if (const Number most = std::ldexp(Number{ 1 }, digits) - 1; objects > most)
  {
    throw InvalidArgument("there are " + std::to_string(objects) + " objects, but labels of " + NameOf(type) +
                          " go up to " + ToString(most) + ": use a wider type, or a file format that has one");
  }
}

void
CheckAreLabels(const View & labels)
{
  if (!IsInteger(labels.type) || labels.components != 1)
  {
    throw InvalidArgument(std::string("labels must be scalars of an integer type, but these are of ") +
                          NameOf(labels.type) + (labels.components != 1 ? ", with components" : ""));
  }
}

bool
AreClose(Number least, Number greatest, std::size_t pixels, int device)
{
  constexpr std::size_t small = 1 << 15; // Operations always have room for this many.
  const Number          entries = greatest - least + 1;
  return entries <= std::max<std::size_t>(pixels / 2, 256) &&
         (device == Location::Host || entries <= small ||
          TryAllocate(device, static_cast<std::size_t>(entries) * sizeof(std::uint64_t)));
}

std::pair<Lookup, std::vector<std::uint64_t>>
MakeLookup(const std::vector<Number> &        labels,
           const std::vector<std::uint64_t> & values,
           std::uint64_t                      missing,
           const View &                       image,
           int                                device)
{
  if (labels.empty())
  {
    return { { 0, false, missing }, { missing } };
  }
  // Components' labels have no gaps, and their values are then the table.
  if (labels.back() - labels.front() + 1 == labels.size())
  {
    return { { BitsOf(labels.front(), image.type), false, missing }, values };
  }
  const Lookup lookup{ BitsOf(labels.front(), image.type),
                       !AreClose(labels.front(), labels.back(), image.Count() + 2 * labels.size(), device),
                       missing };
  const auto   keyOf = [&labels](Number label) { return static_cast<std::uint64_t>(label - labels.front()); };
  std::vector<std::uint64_t> table(lookup.searches ? 2 * labels.size() : keyOf(labels.back()) + 1, missing);
  for (std::size_t i = 0; i < labels.size(); ++i)
  {
    if (lookup.searches)
    {
      table[i] = keyOf(labels[i]);
    }
    table[lookup.searches ? labels.size() + i : keyOf(labels[i])] = values[i];
  }
  return { lookup, std::move(table) };
}

} // namespace cudaintensity
