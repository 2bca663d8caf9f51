// Every operation on every pixel type, over the sizes, alignments, strides and places that pixels can have.

#include "Operations.h"

namespace cudaintensity::test
{
namespace
{

SUITE_ON_EACH_EXECUTOR(Layout);

void
CheckInEachPlace(const Samples & samples, const std::optional<Selection> & selection = {})
{
  const Answers answers(samples, selection);
  for (const Place place : Places())
  {
    SCOPED_TRACE(place);
    const Buffer input(samples, place);
    const Buffer mask(selection ? selection->mask : Samples(), place);
    answers.Check(input.AsView(), selection ? std::optional(mask.AsView()) : std::nullopt, place);
  }
}

/** A layout within a block of pixels: where it starts, and its axes, all in pixels. */
struct Window
{
  const char *      name;
  std::ptrdiff_t    start;
  std::vector<Axis> axes;

  [[nodiscard]] View
  Over(View view) const
  {
    const auto pixelBytes = static_cast<std::ptrdiff_t>(view.PixelBytes());
    view.data = static_cast<const char *>(view.data) + start * pixelBytes;
    view.axes = axes;
    for (Axis & axis : view.axes)
    {
      axis.stride *= pixelBytes;
    }
    return view;
  }
};

void
CheckWindows(const Samples & block, const std::vector<Window> & windows)
{
  const Samples maskBlock = RandomMask(PixelType::UInt8, block.Count());
  for (const Window & window : windows)
  {
    const Samples visited = Gather(window.Over(block.AsView()));
    const Answers plain(visited);
    const Answers masked(visited, Selection{ Gather(window.Over(maskBlock.AsView())), 255 });
    for (const Place place : Places())
    {
      SCOPED_TRACE(Case(block.type, window.name, window.start, place));
      const Buffer input(block, place);
      const Buffer mask(maskBlock, place);
      plain.Check(window.Over(input.AsView()), {}, place);
      masked.Check(window.Over(input.AsView()), window.Over(mask.AsView()), place);
    }
  }
}

TEST_P(Layout, AnySizeGivesTheReferenceResults)
{
  for (const PixelType type : PixelTypes)
  {
    for (const std::size_t count : { 0, 1, 2, 3, 7, 15, 16, 17, 31, 33, 255, 257, 1023, 1024, 4097, 65537 })
    {
      SCOPED_TRACE(Case(type, count, "pixels"));
      const Samples samples = Random(type, count, Spread::Uniform, count);
      CheckInEachPlace(samples);
      CheckInEachPlace(samples, Selection{ RandomMask(PixelType::UInt8, count) });
    }
  }
}

TEST_P(Layout, AnySpreadOfValuesGivesTheReferenceResults)
{
  for (const PixelType type : PixelTypes)
  {
    for (const Spread spread : Spreads)
    {
      SCOPED_TRACE(Case(type, "spread", static_cast<int>(spread)));
      CheckInEachPlace(Random(type, 70001, spread));
    }
  }
}

TEST_P(Layout, HugeImagesOfSeveralChunksGiveTheReferenceResults)
{
  for (const PixelType type : PixelTypes)
  {
    SCOPED_TRACE(Case(type));
    const std::size_t count = 1000003 + 4000000 / SizeOf(type);
    const bool        masked = Lowest(type) == 0 || type == PixelType::Float64;
    CheckInEachPlace(Random(type, count, masked ? Spread::ScanLike : Spread::Uniform),
                     masked ? std::optional(Selection{ RandomMask(PixelType::UInt8, count) }) : std::nullopt);
  }
}

TEST_P(Layout, InputMaskAndOutputMayEachHaveAnyAlignment)
{
  for (const PixelType type : PixelTypes)
  {
    const Samples   samples = Random(type, 1531, Spread::Wild);
    const Selection selection{ RandomMask(PixelType::UInt8, samples.Count()), 255 };
    const Answers   plain(samples);
    const Answers   masked(samples, selection);
    const bool      onDevice = Places().back().onDevice;
    for (std::size_t offset = 0; offset <= 17; ++offset)
    {
      SCOPED_TRACE(Case(type, "offset", offset));
      const Buffer aligned(samples, { onDevice });
      const Buffer shifted(samples, { onDevice, offset });
      plain.Check(shifted.AsView(), {}, { onDevice });
      plain.Check(aligned.AsView(), {}, { onDevice, offset });
      masked.Check(aligned.AsView(), Buffer(selection.mask, { onDevice, offset }).AsView(), { onDevice });
      masked.Check(shifted.AsView(), Buffer(selection.mask, { onDevice, offset }).AsView(), { onDevice, offset });
      masked.Check(shifted.AsView(), Buffer(selection.mask, { onDevice, 3 }).AsView(), { onDevice, offset * 7 % 16 });
    }
  }
}

TEST_P(Layout, PixelsThatEndBeforeTheFirstAlignedAddressAreAllSeen)
{
  for (const PixelType type : PixelTypes)
  {
    for (const std::size_t count : { 1, 2, 5, 14, 18 })
    {
      SCOPED_TRACE(Case(type, count, "pixels"));
      const Samples samples = Random(type, count, Spread::Uniform);
      const Place   place{ Places().back().onDevice, 1 };
      Answers(samples).Check(Buffer(samples, place).AsView(), {}, place);
    }
  }
}

TEST_P(Layout, AnExtremeIsFoundAtAnyPosition)
{
  for (const PixelType type : PixelTypes)
  {
    for (const std::size_t position : { 0, 1, 12, 13, 31, 32, 1024, 9980, 9999, 10000 })
    {
      Samples samples = Repeated(type, 50, 10001);
      samples.Set(position, Highest(type));
      samples.Set(10000 - position, Lowest(type));
      const Extrema extrema = MinimumMaximum(Bound(samples, { Places().back().onDevice, 3 }).GetPieces());
      EXPECT_TRUE(Same({ extrema }, { Extrema{ Lowest(type), Highest(type) } })) << Case(type, position);
    }
  }
}

TEST_P(Layout, StridedViewsGiveTheResultsOfACleanCopy)
{
  const std::vector<Window> windows{
    { "one pixel", 77, {} },
    { "no pixel", 0, { { 5, 1 }, { 0, 50 }, { 3, 1000 } } },
    { "dense in three axes", 0, { { 50, 1 }, { 20, 50 }, { 6, 1000 } } },
    { "axes of one", 3, { { 1, 999 }, { 40, 1 }, { 1, 0 }, { 9, 50 } } },
    { "box", 1053, { { 37, 1 }, { 11, 50 }, { 4, 1000 } } },
    { "whole rows of some slices", 100, { { 50, 1 }, { 7, 50 }, { 5, 1000 } } },
    { "column", 9, { { 1, 1 }, { 120, 50 } } },
    { "every third", 1, { { 1900, 3 } } },
    { "reversed", 5999, { { 6000, -1 } } },
    { "flipped rows", 950, { { 50, 1 }, { 20, -50 }, { 6, 1000 } } },
    { "transposed", 0, { { 120, 50 }, { 50, 1 } } },
    { "broadcast row", 50, { { 50, 1 }, { 30, 0 } } },
    { "broadcast pixel", 50, { { 300, 0 }, { 4, 1 } } },
    { "overlapping", 0, { { 33, 1 }, { 40, 2 } } },
    { "nine axes",
      0,
      { { 2, 1 }, { 2, 3 }, { 2, 7 }, { 2, 15 }, { 2, 31 }, { 2, 63 }, { 2, 127 }, { 2, 255 }, { 3, 511 } } }
  };
  for (const PixelType type : PixelTypes)
  {
    CheckWindows(Random(type, 6000, Spread::Uniform), windows);
  }
}

TEST_P(Layout, ASubRegionMayStartAnywhereInARow)
{
  std::vector<Window> windows;
  for (std::ptrdiff_t start = 0; start <= 17; ++start)
  {
    windows.push_back({ "sub-region", start, { { 83, 1 }, { 9, 101 } } });
  }
  for (const PixelType type : { PixelType::UInt8, PixelType::Int16, PixelType::Float32, PixelType::Int64 })
  {
    CheckWindows(Random(type, 909, Spread::Uniform), windows);
  }
}

TEST_P(Layout, HugeStridedViewsAreCutIntoChunksInMidRow)
{
  CheckWindows(Random(PixelType::Float64, 1500000, Spread::Uniform),
               { { "box", 1005, { { 991, 1 }, { 97, 1000 }, { 14, 100000 } } } });
}

TEST_P(Layout, PixelsNeedNotBeAlignedToTheirOwnSize)
{
  const Samples bytes = Random(PixelType::UInt8, 9100, Spread::Uniform);
  for (const PixelType type : { PixelType::Int16, PixelType::UInt32, PixelType::Int64 })
  {
    for (const std::size_t padding : { 0, 1 })
    {
      const auto records = [&](View view) {
        view.data = static_cast<const char *>(view.data) + 1;
        view.type = type;
        view.axes = { { 1000, static_cast<std::ptrdiff_t>(SizeOf(type) + padding) } };
        return view;
      };
      for (const Place place : Places())
      {
        SCOPED_TRACE(Case(type, "padding", padding, place));
        Answers(Gather(records(bytes.AsView()))).Check(records(Buffer(bytes, place).AsView()), {}, place);
      }
    }
  }
}

TEST_P(Layout, InputMaskAndOutputMayEachBeOnTheHostOrTheDevice)
{
  const Samples   samples = Random(PixelType::Float32, 30011, Spread::ScanLike);
  const Selection selection{ RandomMask(PixelType::UInt8, samples.Count()), 7 };
  const Answers   answers(samples, selection);
  for (const Execution execution : { TestedExecution(), Execution::Host, Execution::Auto })
  {
    for (const Place input : Places())
    {
      for (const Place mask : Places())
      {
        for (const Place output : Places())
        {
          SCOPED_TRACE(Case(samples.type, execution, input, mask, output));
          answers.Check(Buffer(samples, input).AsView(), Buffer(selection.mask, mask).AsView(), output, { execution });
        }
      }
    }
  }
}

TEST_P(Layout, AMaskOfAnyTypeSelectsInItsOwnType)
{
  const Samples samples = Random(PixelType::Int16, 5003, Spread::Uniform);
  for (const PixelType type : PixelTypes)
  {
    // 256, 2^32 and 0.25 are all zero once narrowed to a byte.
    Samples mask = RandomMask(type, samples.Count());
    for (std::size_t i = 0; i < 900; ++i)
    {
      mask.Set(i, Numbers{ 256, 0x1p32, 0.25, -1, Step(type, Highest(type), -1), NaN, -0.0 }[i % 7]);
    }
    for (const auto & value : std::vector<std::optional<Number>>{ {}, Highest(type), 0, 7, -1, 263, 0.25 })
    {
      SCOPED_TRACE(Case(type, "mask, value", value ? ToString(*value) : "none"));
      CheckInEachPlace(samples, Selection{ mask, value });
    }
  }
}

TEST_P(Layout, AMaskOfAnotherSizeIsRefused)
{
  const Samples samples(PixelType::Float32, 100);
  EXPECT_TRUE(Throws<InvalidArgument>([&] { Bound(samples, {}, Selection{ { PixelType::UInt8, 99 } }); }, { "mask" }));
}

TEST_P(Layout, KeepingTheUploadOrChangingTheThreadsChangesNothing)
{
  const Samples   samples = Random(PixelType::Int32, 600011, Spread::ScanLike);
  const Selection selection{ RandomMask(PixelType::UInt8, samples.Count()), 1 };
  const Answers   answers(samples, selection);
  for (const unsigned int workUnits : { 1, 3, 64 })
  {
    for (const bool reuse : { false, true })
    {
      SCOPED_TRACE(Case(samples.type, workUnits, "work units, reuse", reuse));
      answers.Check(
        samples.AsView(), selection.mask.AsView(), {}, { TestedExecution(), Affinity::BySize, workUnits, reuse });
    }
  }
}

TEST_P(Layout, PiecesMergeToTheWhole)
{
  for (const PixelType type : PixelTypes)
  {
    const Samples samples = Random(type, 9000, Spread::Uniform);
    unsigned int  passes = 0;
    const Pieces  pieces = [&](const std::function<void(Pixels &)> & visit) {
      ++passes;
      std::size_t first = 0;
      for (const std::size_t count : { 1, 0, 4000, 4999 })
      {
        // Executors may alternate, as they do under Auto when pieces differ in size.
        const Execution execution = count == 4000 ? Execution::Host : TestedExecution();
        Pixels          pixels(DenseView(&samples.bytes[first * SizeOf(type)], type, count), {}, { execution });
        visit(pixels);
        first += count;
      }
    };
    const Histogram histogram = ComputeHistogram(pieces, type, 1, AutomaticEdges(300));
    EXPECT_TRUE(Same(histogram.extrema, ReferenceExtrema(samples, Infinities::Skip))) << Case(type);
    EXPECT_TRUE(Same(histogram.counts, ReferenceCounts(samples, histogram.edges))) << Case(type);
    EXPECT_EQ(passes, SizeOf(type) <= 2 ? 1U : 2U) << Case(type);
    EXPECT_EQ(passes, PassesForHistogram(type, 1)) << Case(type);
  }
}

} // namespace
} // namespace cudaintensity::test
