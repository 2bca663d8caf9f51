#include "Chain.h"
#include "Table.h"
#include "io/Geometry.h"

#include <utility>

namespace cudaintensity::command
{

namespace
{

using recipes::Held;

Held
OnHost(const View & view)
{
  if (!view.location.OnDevice())
  {
    return Held(view);
  }
  Held copy(view, view.type);
  Transfer(view, copy.GetOutput());
  return copy;
}

/** Bytes on the host, which are 0 in the background of a chain's result. */
Held
MaskOf(const View & result, bool hasObjects)
{
  if (!hasObjects)
  {
    return OnHost(result);
  }
  Held   mask(result, PixelType::UInt8);
  Pixels pixels(result, {}, { DefaultExecution(), Affinity::Host });
  Threshold(pixels, { 0, 0, 0, UINT8_MAX }, mask.GetOutput());
  return mask;
}

const std::byte *
BytesOf(const Held & held)
{
  return static_cast<const std::byte *>(held.GetView().data);
}

TableLayout
LayoutOf(const Work & work)
{
  const Geometry grid = work.source.FrameGeometry();
  if (!work.job.table.empty())
  {
    return { false, work.arguments.perFrame, work.source.GetHeader().geometry.size.size() };
  }
  const TableLayout layout = SharedLayout(work.arguments.perFrame);
  if (!work.arguments.steps.table.empty() && io::UsedDimension(grid) > layout.axes)
  {
    throw Error("a batch's table has no columns for a fourth axis: give --per-frame, or put {} in the table's name");
  }
  return layout;
}

Objects
Measure(const Work & work, Chain & chain)
{
  return MeasureObjects([&](const std::function<void(Pixels &)> & visit) {
    chain.ForEachSlab("measuring", [&](const Chain::Slab & slab) {
      Pixels pixels({ slab.original, slab.result }, {}, { DefaultExecution(), Affinity::Host });
      work.Note(pixels.GetExecution());
      visit(pixels);
    });
  });
}

} // namespace

void
RunWithSteps(const Work & work, PixelType type, std::size_t writerMemory, const ResultWriter & write)
{
  const ObjectSteps & steps = work.arguments.steps;
  const TableLayout   layout = LayoutOf(work);
  const ChainPlan     plan(work, writerMemory);
  const PixelType     labelType = steps.writesLabels ? type : PixelType::Int32;
  if (plan.axes.back() == 3)
  {
    work.report.notes.emplace_back("the steps also run along the fourth axis; --per-frame treats each volume apart");
  }
  work.ForEachFrame([&](std::size_t index) {
    Chain                  chain(work, plan);
    recipes::ThresholdPlan thresholds(plan.type, work.arguments.request);
    Frame & frame = work.report.frames.emplace_back(Choose(work, thresholds, chain.Smoothed(), plan.type));
    chain.Prepare(frame.outcomes[0].choice.thresholds, labelType);

    const Geometry                 grid = work.source.FrameGeometry();
    std::optional<preview::Slices> smoothed;
    std::optional<preview::Slices> result;
    if (work.Pictures(index))
    {
      smoothed.emplace(grid, plan.type);
      result.emplace(grid, steps.FindsObjects() ? labelType : PixelType::UInt8);
    }
    chain.ForEachSlab("thresholding", [&](const Chain::Slab & slab) {
      const Held mask = MaskOf(slab.result, steps.FindsObjects());
      const Held labels = steps.FindsObjects() && (steps.writesLabels || result) ? OnHost(slab.result) : mask;
      frame.outcomes[0].foreground += CountNonZero(BytesOf(mask), slab.result.Count());
      std::size_t done = 0;
      work.source.Deliver(BytesOf(steps.writesLabels ? labels : mask),
                          slab.result.Count(),
                          type,
                          [&](const std::byte * pixels, std::size_t count) {
                            write(pixels, BytesOf(mask) + std::exchange(done, done + count), count);
                          });
      if (result)
      {
        smoothed->Add(slab.first, OnHost(slab.smoothed).GetView(), slab.mask);
        result->Add(slab.first, labels.GetView());
      }
    });
    frame.objects = chain.CountObjects();
    if (!steps.table.empty())
    {
      work.report.rows +=
        TableRows(layout,
                  { work.job.input, index, work.source.GetHeader().geometry, grid.size.size(), plan.axes },
                  Measure(work, chain));
    }
    if (result)
    {
      Draw(work, *smoothed, thresholds.GetHistogram(), frame, &*result);
    }
  });
  if (const std::string & table = work.job.table; !table.empty())
  {
    About("cannot write " + table, [&] { WriteTable(work.staging.Add(table), layout.Heading() + work.report.rows); });
  }
}

} // namespace cudaintensity::command
