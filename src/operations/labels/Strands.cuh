#ifndef cudaintensity_Strands_cuh
#define cudaintensity_Strands_cuh

#include "cudaintensity/Objects.h"
#include "cudaintensity/Reduce.h"
#include "operations/AnyPixels.h"
#include "operations/labels/Lookup.h"
#include "passes/Executor.h"
#include "passes/Rows.cuh"

/** \file
 * A reduction for each label, which sees where its pixels are.
 *
 * A thread follows a strand of pixels, keeps an accumulator while the label stays the same, and then flushes it to that
 * object's totals. On the host a strand is part of a row. On a GPU it goes down a column, so that a warp reads adjacent
 * pixels. A large object has several copies of its totals, or all threads would wait for the same few words.
 *
 * A rule has an `Accumulator`; `Start(object, totals)`, which makes one; `Take(accumulator, intensity)`;
 * `TakeAll`, for an array of them; and
 * `Flush(accumulator, totals, first, axis, length)`, whose last three say which pixels it has seen. */

namespace cudaintensity
{

/** The most pixels in a strand. */
constexpr std::ptrdiff_t LongestStrand = 2048;

template <typename TBits, typename TRule>
struct FollowStrands
{
  Parts         parts;
  const TBits * labels;
  /** Its data is null if there are none. */
  AnyInput intensities;
  Strides  strides;
  /** Gives a label's place among the objects. */
  Lookup               lookup;
  Table<std::uint64_t> table;
  /** For each object, and one more: the copies of the totals that come before its own. */
  const std::size_t * firstCopies;
  /** The words in each copy, and in all those of one worker. */
  std::size_t     words;
  std::size_t     workerWords;
  std::uint64_t * totals;
  TRule           rule;

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns, unsigned int worker) const
  {
    constexpr unsigned int axis = VCount == 1 ? 1 : 0;
    constexpr unsigned int block = VCount == 1 ? 8 : ItemWidth;
    Index                  place = parts.StartOf(item);
    if (columns.first >= parts.SizeAt(place))
    {
      return;
    }
    const unsigned int length = parts.SizeAt(place, axis);
    place[0] += columns.first;
    const std::ptrdiff_t first = strides.At(place);
    const std::ptrdiff_t stride = axis == 0 ? 1 : strides.along[axis];
    const unsigned int   thread = VCount == 1 ? item * ItemWidth + columns.first : item;

    TBits                       label{};
    Totals                      own{};
    typename TRule::Accumulator accumulator{};
    unsigned int                begun = 0;
    const auto                  begin = [&](TBits next) {
      const std::uint64_t object = lookup(label = next, table);
      own.words = nullptr;
      if (object != lookup.missing)
      {
        const auto copies = static_cast<unsigned int>(firstCopies[object + 1] - firstCopies[object]);
        own.words = totals + worker * workerWords + (firstCopies[object] + (copies > 1 ? thread % copies : 0)) * words;
        accumulator = rule.Start(object, own);
      }
    };
    const auto end = [&](unsigned int at) {
      if (own.words != nullptr)
      {
        rule.Flush(accumulator, own, place, axis, at - begun);
      }
      place[axis] += at - begun;
      begun = at;
    };

    double values[block]{};
    begin(labels[first]);
    for (unsigned int done = 0; done < length; done += block)
    {
      const std::ptrdiff_t offset = first + done * stride;
      TBits                changes = 0;
      ForFirst<block>(length - done, [&](std::size_t i) { changes |= labels[offset + i * stride] ^ label; });
      if (changes == 0 && (own.words == nullptr || intensities.data == nullptr))
      {
        continue;
      }
      if (intensities.data != nullptr)
      {
        intensities.With([&](const auto * pixels) {
          ForFirst<block>(length - done,
                          [&](std::size_t i) { values[i] = static_cast<double>(pixels[offset + i * stride]); });
        });
      }
      if (changes == 0 && done + block <= length)
      {
        rule.TakeAll(accumulator, values);
        continue;
      }
      for (unsigned int i = 0; i < block && done + i < length; ++i)
      {
        if (const TBits next = labels[offset + i * stride]; next != label)
        {
          end(done + i);
          begin(next);
        }
        if (own.words != nullptr)
        {
          rule.Take(accumulator, values[i]);
        }
      }
    }
    end(length);
  }
};

/** The images of a measurement. */
struct Measured
{
  explicit Measured(Pixels & pixels)
    : views(pixels.GetExecutor().GetOperands().inputs)
  {
    CheckAreLabels(Labels());
    if (views.size() > 2 || pixels.GetExecutor().GetOperands().mask)
    {
      throw InvalidArgument("objects are measured in labels, or in intensities and labels, with no mask");
    }
  }

  [[nodiscard]] const View &
  Labels() const
  {
    return views.back();
  }

  [[nodiscard]] bool
  HasIntensities() const
  {
    return views.size() > 1;
  }

  /** Calls `run(loops, tile)` with all the pixels. */
  template <typename TRun>
  void
  Visit(Pixels & pixels, const TRun & run) const
  {
    WholeImage whole{ MakeLoopRule(Labels().type, {}, run) };
    if (HasIntensities())
    {
      whole.rule.signature.inputs.insert(whole.rule.signature.inputs.begin(), { SizeOf(views[0].type), views[0].type });
    }
    Apply(pixels, whole);
  }

  const std::vector<View> & views;
};

/** Runs a rule over a tile, and calls `collect(object, words)` for each copy of each object's totals. */
template <typename TLoops, typename TRule, typename TCollect>
void
ReduceObjects(TLoops &         loops,
              const Tile &     tile,
              const Measured & images,
              const Objects &  objects,
              const TRule &    rule,
              std::size_t      words,
              const TCollect & collect)
{
  constexpr std::size_t      pixelsForOneCopy = std::size_t{ 1 } << 16;
  const std::size_t          pixels = tile.held.Count();
  std::vector<Number>        labels;
  std::vector<std::uint64_t> places;
  std::vector<std::size_t>   firstCopies{ 0 };
  for (const Object & object : objects)
  {
    places.push_back(labels.size());
    labels.push_back(object.label);
    firstCopies.push_back(firstCopies.back() + 1 + std::min<std::size_t>(object.count, pixels) / pixelsForOneCopy);
  }
  const auto made = MakeLookup(labels, places, objects.size(), images.Labels(), tile.location.device);

  // Another worker's totals must cost less to clear and merge than the pixels that it takes on.
  const std::size_t workerWords = firstCopies.back() * words + 8;
  const auto        workers =
    static_cast<unsigned int>(std::clamp<std::size_t>(pixels / 2 / workerWords, 1, loops.WorkersFor(pixels)));
  auto * const totals = loops.template Take<std::uint64_t>(workers * workerWords);
  loops.Fill(totals, workers * workerWords);

  const Parts parts(tile.held.size,
                    TLoops::OnGpu ? Index{ { ItemWidth, 128, 1, 1 } } : Index{ { LongestStrand, 1, 1, 1 } });
  DispatchBySize(images.Labels().type, [&](auto zero) {
    using Bits = decltype(zero);
    loops.EachBy(
      parts.Count(),
      workers,
      FollowStrands<Bits, TRule>{ parts,
                                  static_cast<const Bits *>(tile.inputs[images.views.size() - 1]),
                                  { images.HasIntensities() ? tile.inputs[0] : nullptr, images.views[0].type },
                                  StridesOf(tile.held, tile.held),
                                  made.first,
                                  { Share(loops, made.second), made.second.size() },
                                  Share(loops, firstCopies),
                                  words,
                                  workerWords,
                                  totals,
                                  rule });
  });
  const std::uint64_t * read = loops.Read(totals, workers * workerWords);
  for (unsigned int worker = 0; worker < workers; ++worker, read += workerWords)
  {
    for (std::size_t object = 0; object < objects.size(); ++object)
    {
      for (std::size_t copy = firstCopies[object]; copy < firstCopies[object + 1]; ++copy)
      {
        collect(object, read + copy * words);
      }
    }
  }
}

} // namespace cudaintensity

#endif
