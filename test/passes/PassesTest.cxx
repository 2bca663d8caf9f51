// The four passes, with rules that only the tests have.

#include "Operations.h"
#include "Rules.h"

#include "cudaintensity/Intensity.h"

namespace cudaintensity::test
{

namespace
{

using Sizes = std::vector<std::size_t>;

/** A dense view, given extents. */
View
Shaped(View view, const Sizes & sizes)
{
  view.axes.clear();
  for (const std::size_t size : sizes)
  {
    view.axes.push_back({ size });
  }
  return DenseLike(view, view.data, view.type, view.location);
}

Box
BoxOf(const Sizes & sizes)
{
  Box box;
  std::copy(sizes.begin(), sizes.end(), box.size.along);
  return box;
}

/** `rule` of each index of `box`. */
Samples
Tabulated(PixelType type, const Box & box, const std::function<Number(Index)> & rule)
{
  Samples samples(type, box.Count());
  for (std::size_t i = 0; i < samples.Count(); ++i)
  {
    samples.Set(i, rule(box.IndexAt(i)));
  }
  return samples;
}

SUITE_ON_EACH_EXECUTOR(Operands);

TEST_P(Operands, AMaskOrAnInputOfAnotherShapeIsRefused)
{
  const Samples samples(PixelType::UInt8, 6);
  const View    wide = Shaped(samples.AsView(), { 3, 2 });
  const View    tall = Shaped(samples.AsView(), { 2, 3 });
  EXPECT_TRUE(
    Throws<InvalidArgument>([&] { Pixels(wide, Mask{ tall }, TestedOptions()); }, { "mask", "2 x 3", "3 x 2" }));
  EXPECT_TRUE(
    Throws<InvalidArgument>([&] { Pixels({ wide, tall }, {}, TestedOptions()); }, { "input", "2 x 3", "3 x 2" }));
}

TEST_P(Operands, AnotherTypeOfTheSameSizeIsRefused)
{
  Bound   integers(Of(PixelType::Int32, { 1 }));
  Bound   signedBytes(Of(PixelType::Int8, { -1 }));
  Bound   bytes(Of(PixelType::UInt8, { 1 }));
  Samples floats(PixelType::Float32, 1);
  EXPECT_TRUE(Throws<InvalidArgument>([&] { Copy(integers.GetPixels(), floats.AsOutput()); }, { "int32", "float32" }));
  EXPECT_TRUE(Throws<InvalidArgument>([&] { CountBins(integers.GetPieces(), floats.type, { MakeEdges({}, 4) }); },
                                      { "int32", "float32" }));
  EXPECT_TRUE(Throws<InvalidArgument>([&] { CountValues(signedBytes.GetPieces(), PixelType::UInt8); },
                                      { "of uint8", "are int8" }));
  EXPECT_TRUE(Throws<InvalidArgument>([&] { Map(bytes.GetPixels(), LookUpAndPlace({ 0, 0 }), floats.AsOutput()); },
                                      { "results of int32", "float32" }));
  EXPECT_TRUE(
    Throws<InvalidArgument>([&] { Map(bytes.GetPixels(), MultiplyAdd(), floats.AsOutput()); }, { "3 images" }));
}

TEST_P(Operands, TheCallerSaysWhichResultsAMaskKeeps)
{
  const Samples samples = Of(PixelType::Int16, { 10, 20, 30 });
  for (const PixelType type : { PixelType::UInt8, PixelType::Float64 })
  {
    const Samples mask = Of(type, { 0, 1, 2 });
    const auto    kept = [&](bool inverted, Keep keep) {
      Pixels  pixels(samples.AsView(), Mask{ mask.AsView(), 2, inverted }, TestedOptions());
      Samples results(PixelType::Float32, 3);
      cudaintensity::Cast(pixels, { results.bytes.data(), results.type, {}, nullptr, keep, -0.5 });
      return Numbers{ results[0], results[1], results[2] };
    };
    EXPECT_EQ(kept(false, Keep::Selected), (Numbers{ -0.5, -0.5, 30 }));
    EXPECT_EQ(kept(true, Keep::Selected), (Numbers{ 10, 20, -0.5 }));
    EXPECT_EQ(kept(false, Keep::NonZero), (Numbers{ -0.5, 20, 30 }));
    EXPECT_EQ(kept(false, Keep::All), (Numbers{ 10, 20, 30 }));
  }
}

TEST_P(Operands, AThirdValueOutsideAMaskSurvivesWhereTwoWouldTravelAsBits)
{
  const Samples samples = Random(PixelType::UInt8, 600001, Spread::Uniform);
  const Samples mask = RandomMask(PixelType::UInt8, samples.Count());
  Samples       results(PixelType::UInt8, samples.Count());
  Threshold(Bound(samples, {}, Selection{ mask }).GetPixels(),
            { 100 },
            { results.bytes.data(), results.type, {}, nullptr, Keep::Selected, 9 });
  EXPECT_TRUE(Same(results, Tabulated(results.type, BoxOf({ samples.Count() }), [&](Index i) {
                     return mask[i[0]] == 0 ? 9 : samples[i[0]] >= 100;
                   })));
}

TEST_P(Operands, TheDeviceIsAnOptionOfEachCall)
{
  const Samples samples(PixelType::UInt8, 4);
  Options       options = TestedOptions();
  SetDevice(99);
  options.device = 0;
  EXPECT_EQ(Pixels(samples.AsView(), {}, options).GetDevice(), GetParam() == Executor::Host ? Location::Host : 0);
}

SUITE_ON_EACH_EXECUTOR(MapPass);

TEST_P(MapPass, TakesAPixelOfEachInputWhereverEachIs)
{
  for (const std::size_t count : { 0, 5, 150001 })
  {
    const Samples a = Random(PixelType::Float32, count, Spread::Uniform, 1);
    const Samples b = Random(PixelType::Int16, count, Spread::Uniform, 2);
    const Samples c = Random(PixelType::UInt8, count, Spread::Uniform, 3);
    const Samples expected = Tabulated(PixelType::Float64, BoxOf({ count }), [&](Index i) {
      return static_cast<double>(a[i[0]]) + static_cast<double>(b[i[0]] * c[i[0]]);
    });
    for (const Place place : Places())
    {
      const Buffer first(a, place);
      const Buffer second(b, { Places().back().onDevice, 1 });
      Pixels       pixels({ first.AsView(), second.AsView(), c.AsView() }, {}, TestedOptions());
      const auto   map = [](Pixels & from, const Output & to) { Map(from, MultiplyAdd(), to); };
      EXPECT_TRUE(Same(Mapped(map, pixels, expected.type, place), expected)) << place;
    }
  }
}

TEST_P(MapPass, GivesARuleItsPositionAndItsTable)
{
  const Sizes               sizes{ 83, 61, 37 };
  const Box                 box{ { { 5, -3, 2 } }, BoxOf(sizes).size };
  const Samples             samples = Random(PixelType::UInt8, box.Count(), Spread::Uniform);
  std::vector<std::int32_t> table(256);
  std::generate(table.begin(), table.end(), [entry = 0]() mutable { return entry += 1000000; });
  const Samples expected = Tabulated(PixelType::Int32, box, [&](Index i) {
    return table[static_cast<std::size_t>(samples[box.OffsetOf(i)])] + i[0] + 100 * i[1] + 10000 * i[2];
  });
  for (const Place place : Places())
  {
    const Buffer input(samples, place);
    View         view = Shaped(input.AsView(), sizes);
    view.start = box.start;
    Pixels     pixels(view, {}, TestedOptions());
    const auto map = [&](Pixels & from, const Output & to) { Map(from, LookUpAndPlace(table), to); };
    EXPECT_TRUE(Same(Mapped(map, pixels, expected.type, place), expected)) << place;
  }
}

SUITE_ON_EACH_EXECUTOR(ReducePass);

TEST_P(ReducePass, KeepsTotalsForEachLabelOrItem)
{
  const Sizes   sizes{ 101, 99, 40 };
  const Box     box = BoxOf(sizes);
  const Samples values = Random(PixelType::UInt16, box.Count(), Spread::Uniform);
  const Samples labels = RandomMask(PixelType::UInt8, box.Count(), 2);
  const Samples mask = RandomMask(PixelType::UInt8, box.Count(), 3);
  const auto    expected = [&](std::size_t groups, const std::function<std::size_t(std::size_t)> & groupOf) {
    Counts words(3 * groups);
    for (std::size_t i = 0; i < box.Count(); ++i)
    {
      if (const std::size_t at = 3 * groupOf(i); mask[i] != 0 && at < words.size())
      {
        words[at] = std::max(words[at], static_cast<std::uint64_t>(values[i]));
        words[at + 1] += 1;
        words[at + 2] += static_cast<std::uint64_t>(values[i]);
      }
    }
    return words;
  };
  for (const Place place : Places())
  {
    const Buffer input(values, place);
    const Mask   selection{ Shaped(mask.AsView(), sizes) };
    Pixels labelled({ Shaped(input.AsView(), sizes), Shaped(labels.AsView(), sizes) }, selection, TestedOptions());
    Pixels alone(Shaped(input.AsView(), sizes), selection, TestedOptions());
    for (const std::size_t groups : { 8, 100000 }) // The first drops the label 255. The second's totals come in parts.
    {
      EXPECT_TRUE(
        Same(Reduce(OnePiece(labelled), ByLabel(groups)), expected(groups, [&](std::size_t i) { return labels[i]; })));
    }
    EXPECT_TRUE(
      Same(Reduce(OnePiece(alone), BySlice(40)), expected(40, [&](std::size_t i) { return box.IndexAt(i)[2]; })));
  }
  EXPECT_TRUE(Throws<InvalidArgument>([&] { Reduce(Bound(values).GetPieces(), BySlice(0)); }, { "groups" }));
}

/** Random int16, and the right results of the stencils. */
struct Volume
{
  Sizes   sizes;
  Box     box = BoxOf(sizes);
  Samples samples = Random(PixelType::Int16, box.Count(), Spread::Uniform);

  [[nodiscard]] Samples
  CornersOf(const Index & radius, const Box & inner) const
  {
    return Tabulated(PixelType::Int32, inner, [&](Index i) {
      Number sum = 0;
      for (const int sign : { -1, 0, 1 })
      {
        Index other = i;
        for (unsigned int axis = 0; axis < BoxAxes; ++axis)
        {
          other[axis] = std::clamp<std::ptrdiff_t>(i[axis] + sign * radius[axis], 0, box.size[axis] - 1);
        }
        sum += samples[box.OffsetOf(other)];
      }
      return sum;
    });
  }

  [[nodiscard]] Samples
  RunningSums(unsigned int axis) const
  {
    Samples sums(PixelType::Int32, box.Count());
    for (std::size_t i = 0; i < box.Count(); ++i)
    {
      sums.Set(i, samples[i] + (box.IndexAt(i)[axis] > 0 ? sums[i - box.Stride(axis)] : 0));
    }
    return sums;
  }

  template <typename TRule>
  [[nodiscard]] Samples
  Applied(const TRule & rule, Place from = {}, Place to = {}, const Options & options = TestedOptions()) const
  {
    const Buffer input(samples, from);
    Pixels       pixels(Shaped(input.AsView(), sizes), {}, options);
    return Mapped([&](Pixels & in, const Output & out) { Apply(in, rule, out); }, pixels, PixelType::Int32, to);
  }
};

SUITE_ON_EACH_EXECUTOR(TilePass);

TEST_P(TilePass, AStencilSeesItsNeighboursAndTheNearestPixelBeyondABorder)
{
  for (const Sizes & sizes : { Sizes{ 9 }, Sizes{ 31, 1, 7 }, Sizes{ 53, 47, 41 }, Sizes{ 5, 4, 3, 6 }, Sizes{ 4, 0 } })
  {
    const Volume volume{ sizes };
    for (const Index & radius : { Index{ { 1, 2, 3, 1 } }, Index{ { 60, 0, 1, 9 } } })
    {
      const Samples expected = volume.CornersOf(radius, volume.box);
      for (const Place from : Places())
      {
        for (const Place to : Places())
        {
          EXPECT_TRUE(Same(volume.Applied(Corners(radius), from, to), expected)) << sizes.size() << from << to;
        }
      }
    }
  }
}

TEST_P(TilePass, ALineStencilSeesWholeLinesAlongAnyAxis)
{
  const Volume volume{ { 53, 47, 41 } };
  for (unsigned int axis = 0; axis < BoxAxes; ++axis)
  {
    EXPECT_TRUE(Same(volume.Applied(RunningSum(axis), Places().back()), volume.RunningSums(axis))) << axis;
  }
}

TEST_P(TilePass, APieceWithItsHaloGivesThatPieceOfTheWhole)
{
  const Volume volume{ { 30, 20, 12 } };
  const Index  radius{ { 2, 1, 2 } };
  const Box    inner{ { { 4, 0, 5 } }, { { 20, 7, 3, 1 } } };
  for (const Place place : Places())
  {
    const Buffer input(volume.samples, place);
    View         piece = Shaped(input.AsView(), volume.sizes);
    piece.start = { { 2, 0, 3 } };
    piece.data = static_cast<const std::int16_t *>(piece.data) + volume.box.OffsetOf(piece.start);
    piece.axes[0].size = 24;
    piece.axes[1].size = 8;
    piece.axes[2].size = 7;
    Pixels       pixels(piece, {}, TestedOptions());
    const Buffer output(PixelType::Int32, inner.Count(), place);
    Apply(pixels, Corners(radius), output.AsOutput(), inner);
    EXPECT_TRUE(Same(output.Read(), volume.CornersOf(radius, inner))) << place;
  }
}

TEST_P(TilePass, StencilsGoThroughASmallGpuInSlabs)
{
  const Volume volume{ { 80, 70, 61 } };
  const Index  radius{ { 1, 1, 3 } };
  SetGpuMemoryLimit(2650 << 10);
  EXPECT_TRUE(Same(volume.Applied(Corners(radius)), volume.CornersOf(radius, volume.box)));
  EXPECT_TRUE(GetParam() == Executor::Host || GetTransferCounters().uploads > 2);
  for (const unsigned int axis : { 0, 2 })
  {
    EXPECT_TRUE(Same(volume.Applied(RunningSum(axis)), volume.RunningSums(axis))) << axis;
  }
}

TEST_P(TilePass, SlabsOfAResidentImageThatAreNotAdjacentPixelsAreGathered)
{
  // The halo of a slab of rows reaches every row, but that of the first and the last slab does not.
  const Volume  volume{ { 4096, 16, 3 } };
  const Index   radius{ { 1, 4, 1 } };
  const Box     slice{ { { 0, 0, 1 } }, { { 4096, 16, 1, 1 } } };
  const Buffer  input(volume.samples, Places().back());
  const Samples expected = volume.CornersOf(radius, slice);
  for (const std::size_t room : { 200 << 10, 460 << 10 })
  {
    SetGpuMemoryLimit(GetGpuMemoryUsage().inUse + (2 << 20) + room);
    Pixels  pixels(Shaped(input.AsView(), volume.sizes), {}, { Execution::Auto });
    Samples results(PixelType::Int32, slice.Count());
    Apply(pixels, Corners(radius), results.AsOutput(), slice);
    EXPECT_TRUE(Same(results, expected)) << room;
  }
}

TEST_P(TilePass, AWholeImageThatDoesNotFitRunsOnTheHostUnlessTheGpuWasDemanded)
{
  const Volume  volume{ { 80, 70, 61 } };
  const auto    rule = Reversal(volume.box.Count());
  const Samples expected = Tabulated(PixelType::Int32, volume.box, [&](Index i) {
    return volume.samples[volume.box.Count() - 1 - volume.box.OffsetOf(i)];
  });
  for (const Place place : Places())
  {
    EXPECT_TRUE(Same(volume.Applied(rule, place, place), expected)) << place;
  }
  if (GetParam() != Executor::Host)
  {
    SetGpuMemoryLimit(3 << 20);
    EXPECT_TRUE(Same(volume.Applied(rule, {}, {}, { Execution::Auto, Affinity::Gpu }), expected));
    EXPECT_TRUE(Throws<Error>([&] { std::ignore = volume.Applied(rule); }, { "memory" }));
  }
}

TEST_P(TilePass, RefusesWhatWouldGiveWrongPixels)
{
  Samples    samples(PixelType::Int16, 64);
  Samples    results(PixelType::Int32, 64);
  const View view = Shaped(samples.AsView(), { 8, 4 });
  const auto refuses = [&](Pixels &&                  pixels,
                           const Stencil &            stencil,
                           const Output &             output,
                           const std::optional<Box> & inner,
                           const char *               word) {
    return Throws<InvalidArgument>([&] { Apply(pixels, stencil, output, inner); }, { word });
  };
  const Box tooWide{ {}, { { 9, 4, 1, 1 } } };
  const Box halfLines{ {}, { { 4, 4, 1, 1 } } };
  EXPECT_TRUE(refuses(Pixels(view), Corners({}), { samples.bytes.data(), results.type }, {}, "cannot be its input"));
  EXPECT_TRUE(refuses(Pixels(view), Corners({ { -1 } }), results.AsOutput(), {}, "negative"));
  EXPECT_TRUE(refuses(Pixels(view), Corners({}), results.AsOutput(), tooWide, "outside"));
  EXPECT_TRUE(refuses(Pixels(view), RunningSum(0), results.AsOutput(), halfLines, "line"));
  EXPECT_TRUE(refuses(Pixels(view, Mask{ view }), Corners({}), results.AsOutput(), {}, "mask"));
  EXPECT_TRUE(refuses(Pixels(Shaped(view, { 2, 2, 2, 2, 2 })), Corners({}), results.AsOutput(), {}, "4 dimensions"));
}

} // namespace

} // namespace cudaintensity::test
