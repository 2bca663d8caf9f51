#include "recipes/Stitching.h"

#include "cudaintensity/Maps.h"
#include "cudaintensity/Morphology.h"

#include <algorithm>
#include <numeric>

namespace cudaintensity::recipes
{

Part::Part(Pixels & mask, const Stitching & stitching)
  : m_Stitching(stitching)
  , m_Labels(mask.GetView(), PixelType::UInt32)
{
  const auto label = [this](Pixels & pixels) {
    m_Count = LabelComponents(pixels, { m_Stitching.fully }, m_Labels.GetOutput()).found;
  };
  if (stitching.ranking)
  {
    label(mask);
    return;
  }
  const Held zeros(mask.GetView(), PixelType::UInt8, mask.GetDevice());
  Threshold(mask, { 0, 0 }, zeros.GetOutput());
  Pixels rest(zeros.GetView(), {}, mask.GetOptions());
  label(rest);
}

std::vector<Fragment>
Part::Describe(const Index & image) const
{
  const View &          view = GetLabels();
  const Box             box = BoxOf(view);
  const Box             whole{ {}, image };
  const auto *          labels = static_cast<const std::uint32_t *>(view.data);
  std::vector<Fragment> fragments(m_Count);
  for (std::size_t row = 0; row < box.Count(); row += box.size[0])
  {
    const Index start = box.IndexAt(row);
    bool        onBorder = false;
    for (unsigned int axis = 1; axis < view.axes.size(); ++axis)
    {
      onBorder |= start[axis] == 0 || start[axis] + 1 == image[axis];
    }
    for (std::ptrdiff_t x = 0, end = 0; x < box.size[0]; x = end)
    {
      const std::uint32_t label = labels[row + x];
      while (end < box.size[0] && labels[row + end] == label)
      {
        ++end;
      }
      if (label != 0)
      {
        Fragment & fragment = fragments[label - 1];
        fragment.first = fragment.size == 0 ? whole.OffsetOf(start) + x : fragment.first;
        fragment.size += end - x;
        fragment.onBorder |= onBorder || start[0] + x == 0 || start[0] + end == image[0];
      }
    }
  }
  return fragments;
}

void
Part::Write(const std::uint64_t * results, std::size_t count, const Output & output) const
{
  if (count != m_Count)
  {
    throw InvalidArgument("the pixels changed between the two passes over them");
  }
  std::vector<Number> labels(m_Count + 1);
  std::iota(labels.begin(), labels.end(), 0);
  std::vector<std::uint64_t> values{ m_Stitching.ranking ? 0U : m_Stitching.mark.value() };
  values.insert(values.end(), results, results + m_Count);
  Pixels pixels(GetLabels(), {}, { Execution::Host });
  MapLabels(pixels, labels, values, output);
}

std::vector<Join>
FindJoins(const View & tags, bool fully)
{
  const Held pieces(tags, PixelType::UInt32);
  Pixels     pixels(tags, {}, { Execution::Host });
  // Each component of the box joins all its fragments to its first.
  std::vector<std::uint64_t> firsts(LabelComponents(pixels, { fully }, pieces.GetOutput()).found + 1);
  std::vector<Join>          joins;
  for (std::size_t i = 0; i < tags.Count(); ++i)
  {
    const std::uint64_t tag = static_cast<const std::uint64_t *>(tags.data)[i];
    std::uint64_t &     first = firsts[static_cast<const std::uint32_t *>(pieces.GetView().data)[i]];
    first = first == 0 ? tag : first;
    if (tag != first && (joins.empty() || joins.back() != Join{ first, tag }))
    {
      joins.push_back({ first, tag });
    }
  }
  std::sort(joins.begin(), joins.end());
  joins.erase(std::unique(joins.begin(), joins.end()), joins.end());
  return joins;
}

Stitched
Stitch(const std::vector<Fragment> & fragments, const std::vector<Join> & joins, const Stitching & stitching)
{
  std::vector<std::size_t> parents(fragments.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto find = [&parents](std::size_t fragment) {
    while (parents.at(fragment) != fragment)
    {
      fragment = parents[fragment] = parents[parents[fragment]];
    }
    return fragment;
  };
  const auto earlier = [&fragments](std::size_t a, std::size_t b) { return fragments[a].first < fragments[b].first; };

  // A component's root is the fragment that has its first pixel, and gathers its size.
  std::vector<Fragment> wholes = fragments;
  for (const auto & [one, other] : joins)
  {
    if (const auto [root, rest] = std::minmax({ find(one), find(other) }, earlier); root != rest)
    {
      parents[rest] = root;
      wholes[root].size += wholes[rest].size;
      wholes[root].onBorder |= wholes[rest].onBorder;
    }
  }
  std::vector<std::size_t> roots;
  for (std::size_t fragment = 0; fragment < fragments.size(); ++fragment)
  {
    if (parents[fragment] == fragment && (stitching.ranking || wholes[fragment].onBorder == 0))
    {
      roots.push_back(fragment);
    }
  }
  std::sort(roots.begin(), roots.end(), earlier);
  std::vector<std::uint64_t> sizes(roots.size());
  std::transform(roots.begin(), roots.end(), sizes.begin(), [&wholes](std::size_t root) { return wholes[root].size; });

  Stitched stitched{ std::vector<std::uint64_t>(fragments.size()) };
  for (const std::size_t place : Rank(sizes, stitching.ranking.value_or(Ranking{ false })))
  {
    ++stitched.kept;
    stitched.results[roots[place]] = stitching.mark ? *stitching.mark : stitched.kept;
  }
  for (std::size_t fragment = 0; fragment < fragments.size(); ++fragment)
  {
    stitched.results[fragment] = stitched.results[find(fragment)];
  }
  return stitched;
}

std::uint64_t
LabelOrFill(Pixels & mask, const Stitching & stitching, const Output & output)
{
  if (stitching.ranking)
  {
    return LabelComponents(mask, { stitching.fully, stitching.ranking, 0, stitching.mark }, output).kept;
  }
  FillHoles(mask, { {}, 0, stitching.mark.value() }, stitching.fully, output);
  return 0;
}

} // namespace cudaintensity::recipes
