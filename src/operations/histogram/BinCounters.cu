#include "cudaintensity/BinCounter.cuh"
#include "operations/histogram/BinRule.h"
#include "operations/histogram/Counting.h"
#include "passes/Executor.h"

namespace cudaintensity
{
namespace
{

/** A pixel of one or two bytes, at any address. */
template <std::size_t VBytes>
struct Raw
{
  std::uint8_t bytes[VBytes];
};

struct RawRule
{
  template <std::size_t VBytes>
  CUDAINTENSITY_RULE unsigned int
  operator()(Raw<VBytes> pixel) const
  {
    return BitCast<Unsigned<VBytes>>(pixel);
  }
};

/** One component's share of a joint bin. */
template <typename T>
struct Component
{
  BinRule<T>   rule;
  unsigned int stride;
};

template <typename T>
CUDAINTENSITY_RULE unsigned int
JointBin(const Component<T> * components, const T * values, unsigned int size)
{
  unsigned int joint = 0;
  bool         dropped = false;
  for (unsigned int c = 0; c < size; ++c)
  {
    const unsigned int bin = components[c].rule(values[c]);
    dropped |= bin == Dropped;
    joint += bin * components[c].stride;
  }
  return dropped ? Dropped : joint;
}

/** The commonest joint pixel, whose size is known, so that it can be read in packs. */
template <typename T>
struct Pair
{
  T values[2];
};

template <typename T>
struct PairRule
{
  Component<T> components[2];

  CUDAINTENSITY_RULE unsigned int
  operator()(const Pair<T> & pixel) const
  {
    return JointBin(components, pixel.values, 2);
  }
};

/** Pixels with any number of components. */
template <typename T>
struct Tuples
{
  const T *    values;
  unsigned int size;

  CUDAINTENSITY_RULE const T *
  operator[](std::size_t i) const
  {
    return values + i * size;
  }
};

template <typename T>
struct TupleRule
{
  const Component<T> * components;
  unsigned int         size;

  CUDAINTENSITY_RULE unsigned int
  operator()(const T * values) const
  {
    return JointBin(components, values, size);
  }
};

template <typename T>
void
AddPiece(Pixels & pixels, const std::vector<BinTable<T>> & tables, Counts & totals)
{
  std::vector<std::shared_ptr<const void>> shared;
  const auto                               share = [&](const auto & table) {
    return shared.emplace_back(pixels.GetExecutor().Share(table.data(), table.size() * sizeof(table[0]))).get();
  };
  std::vector<Component<T>> components;
  unsigned int              bins = 1;
  for (const BinTable<T> & table : tables)
  {
    components.push_back({ table.Rule(share(table.Starts())), bins });
    bins *= static_cast<unsigned int>(table.Starts().size() - 1);
  }

  const auto size = static_cast<unsigned int>(tables.size());
  if constexpr (sizeof(T) >= 4)
  {
    if (size == 1)
    {
      return AddCounts(pixels, MakeBinCounter<T>(bins, components[0].rule), totals);
    }
  }
  if constexpr (sizeof(T) == 2 || std::is_same_v<T, float>)
  {
    if (size == 2)
    {
      BinCounter counter = MakeBinCounter<Pair<T>>(bins, PairRule<T>{ { components[0], components[1] } });
      counter.pixel.type = PixelTypeOf<T>();
      return AddCounts(pixels, counter, totals);
    }
  }
  const TupleRule<T> rule{ static_cast<const Component<T> *>(share(components)), size };
  const auto         tuplesAt = [size](const void * data) { return Tuples<T>{ static_cast<const T *>(data), size }; };
  AddCounts(pixels, detail::MakeCounter({ sizeof(T) * size, PixelTypeOf<T>() }, bins, tuplesAt, rule), totals);
}

} // namespace

BinCounter
RawCounter(std::size_t pixelBytes)
{
  return pixelBytes == 1 ? MakeBinCounter<Raw<1>>(1 << 8, RawRule{}) : MakeBinCounter<Raw<2>>(1 << 16, RawRule{});
}

Counts
CountByEdges(const Pieces & pieces, PixelType type, const std::vector<Edges> & edges)
{
  Counts totals;
  Dispatch(type, [&](auto zero) {
    const std::vector<BinTable<decltype(zero)>> tables(edges.begin(), edges.end());
    pieces([&](Pixels & pixels) { AddPiece(pixels, tables, totals); });
  });
  totals.resize(CheckBins(BinsOf(edges), "bins"));
  return totals;
}

} // namespace cudaintensity
