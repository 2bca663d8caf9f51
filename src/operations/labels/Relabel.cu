#include "cudaintensity/Extrema.h"
#include "cudaintensity/PixelMap.cuh"
#include "cudaintensity/Reduction.cuh"
#include "operations/labels/Lookup.h"
#include "passes/Executor.h"

#include <map>

namespace cudaintensity
{

namespace
{

/** Counts labels, with a group for each number from the least. It drops 0, whose counter all threads would fight for.
 */
template <typename TBits>
struct CountRule
{
  using Accumulator = std::uint64_t;
  static constexpr unsigned int Words = 1;
  static constexpr unsigned int Raised = 0;
  static constexpr bool         Overflows = false;

  TBits least;

  [[nodiscard]] CUDAINTENSITY_RULE std::size_t
                                   GroupOf(TBits label) const
  {
    return label == 0 ? ~std::size_t{} : static_cast<TBits>(label - least);
  }

  CUDAINTENSITY_RULE void
  operator()(Accumulator & count, bool selected, TBits) const
  {
    count += selected;
  }

  CUDAINTENSITY_RULE static Accumulator
  Merge(Accumulator a, Accumulator b)
  {
    return a + b;
  }

  CUDAINTENSITY_RULE void
  Flush(Accumulator count, Totals totals) const
  {
    totals.Add(0, count);
  }
};

LabelSizes
CountClose(Pixels & pixels, const Extrema & extrema)
{
  const PixelType type = pixels.GetView().type;
  Reduction       reduction = DispatchBySize(type, [&](auto zero) {
    using Bits = decltype(zero);
    return MakeReduction<Bits>(CountRule<Bits>{ static_cast<Bits>(BitsOf(extrema.minimum, type)) },
                               static_cast<std::size_t>(extrema.maximum - extrema.minimum) + 1);
  });
  reduction.signature.inputs[0].type = type;
  const std::vector<std::uint64_t> counts = Reduce(OnePiece(pixels), reduction);
  const std::size_t                used = counts.size() - std::count(counts.begin(), counts.end(), 0);
  LabelSizes                       found{ std::vector<Number>(used), std::vector<std::uint64_t>(used) };
  for (std::size_t i = 0, next = 0; next < used; ++i)
  {
    if (counts[i] > 0)
    {
      found.labels[next] = extrema.minimum + static_cast<std::int64_t>(i);
      found.sizes[next++] = counts[i];
    }
  }
  return found;
}

/** Labels that are far apart, such as hashes or a neuron's 64-bit name, are counted in maps on the host. So are
 * those whose counters do not fit the GPU. */
template <typename T>
LabelSizes
CountScattered(const Pixels & pixels)
{
  const auto                              executor = MakeHostExecutor({ { pixels.GetView() } }, pixels.GetOptions());
  std::vector<std::map<T, std::uint64_t>> counts(executor->Workers());
  executor->Run({ "labels", [&counts](const Chunk & chunk) {
                   const T * const end = static_cast<const T *>(chunk.inputs[0]) + chunk.count;
                   for (const T * run = end - chunk.count; run != end;)
                   {
                     const T * const next = std::find_if(run, end, [label = *run](T other) { return other != label; });
                     counts[chunk.worker][*run] += next - run;
                     run = next;
                   }
                 } });
  LabelSizes found;
  for (auto & own : counts)
  {
    own.erase(0);
    LabelSizes part;
    for (const auto & [label, size] : own)
    {
      part.labels.push_back(label);
      part.sizes.push_back(size);
    }
    found.Merge(part);
  }
  return found;
}

} // namespace

LabelSizes
CountLabels(const Pieces & pieces)
{
  LabelSizes all;
  pieces([&all](Pixels & pixels) {
    const View & view = pixels.GetView();
    CheckAreLabels(view);
    if (pixels.GetExecutor().GetOperands().mask)
    {
      throw InvalidArgument("labels are counted with no mask");
    }
    const Extrema         extrema = FindExtrema(OnePiece(pixels), 1, Infinities::Keep)[0];
    constexpr std::size_t mostPixels = std::size_t{ 1 } << 32; // A reduction has no more groups than this.
    const bool            close =
      !extrema.Empty() &&
      AreClose(extrema.minimum, extrema.maximum, std::min(view.Count(), mostPixels), pixels.GetDevice());
    LabelSizes more = close ? CountClose(pixels, extrema) : Dispatch(view.type, [&](auto zero) {
      return CountScattered<std::conditional_t<std::is_integral_v<decltype(zero)>, decltype(zero), int>>(pixels);
    });
    all.labels.empty() ? std::swap(all, more) : all.Merge(more);
  });
  return all;
}

void
MapLabels(Pixels &                           pixels,
          const std::vector<Number> &        labels,
          const std::vector<std::uint64_t> & values,
          const Output &                     output)
{
  const View & view = pixels.GetView();
  CheckAreLabels(view);
  std::vector<std::uint64_t> results(labels.size());
  Dispatch(output.type, [&](auto zero) {
    using T = decltype(zero);
    constexpr std::uint64_t most = Greatest<std::conditional_t<std::is_integral_v<T>, T, std::uint64_t>>;
    for (std::size_t i = 0; i < labels.size(); ++i)
    {
      results[i] = BitCast<Unsigned<sizeof(T)>>(static_cast<T>(std::min(values.at(i), most)));
    }
  });
  auto     made = MakeLookup(labels, results, 0, view, pixels.GetDevice());
  PixelMap map = DispatchBySize(view.type, [&](auto in) {
    return DispatchBySize(output.type, [&](auto out) {
      return MakePixelMap<Inputs<decltype(in), Table<std::uint64_t>>, decltype(out)>(made.first,
                                                                                     std::move(made.second));
    });
  });
  map.signature.inputs[0].type = view.type;
  map.result.type = output.type;
  Map(pixels, map, output);
}

void
Relabel(Pixels & pixels, const LabelSizes & sizes, const std::vector<std::size_t> & order, const Output & output)
{
  CheckLabelsFit(order.size(), output.type);
  std::vector<std::uint64_t> values(sizes.labels.size());
  for (std::size_t rank = 0; rank < order.size(); ++rank)
  {
    values.at(order[rank]) = rank + 1;
  }
  MapLabels(pixels, sizes.labels, values, output);
}

} // namespace cudaintensity
