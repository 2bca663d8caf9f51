#include "Chain.h"

#include "cudaintensity/Maps.h"

#include <utility>

namespace cudaintensity::command
{

namespace
{

using recipes::Held;

Index
operator+(Index one, const Index & other)
{
  std::transform(one.along, one.along + BoxAxes, other.along, one.along, std::plus<>());
  return one;
}

std::optional<Mask>
CropMask(const std::optional<Mask> & mask, const Box & box)
{
  return mask ? std::optional(Mask{ Crop(mask->view, box) }) : std::nullopt;
}

} // namespace

ChainPlan::ChainPlan(const Work & work, std::size_t writerMemory)
{
  const ObjectSteps & steps = work.arguments.steps;
  const Geometry      grid = work.source.FrameGeometry();
  std::vector<double> spacing;
  for (unsigned int axis = 0; axis < grid.size.size(); ++axis)
  {
    if (grid.size[axis] > 1 || (axis == 0 && work.source.FramePixels() == 1))
    {
      image.size[axes.size()] = static_cast<std::ptrdiff_t>(grid.size[axis]);
      axes.push_back(axis);
      spacing.push_back(grid.spacing[axis]);
    }
  }
  const auto alongEach = [this](std::ptrdiff_t radius) {
    Index index;
    std::fill_n(index.along, axes.size(), radius);
    return index;
  };
  median = alongEach(steps.median);
  type = steps.sigma > 0 ? recipes::LogType(work.report.type) : work.report.type;
  weights = About("--smooth", [&] { return GaussianWeights(std::vector(axes.size(), steps.sigma), spacing); });
  for (const auto & [operation, radius] :
       { std::pair(Morphology::Opening, steps.open), { Morphology::Closing, steps.close } })
  {
    if (radius > 0)
    {
      maskReach =
        maskReach +
        morphology.emplace_back(MorphologySettings{ operation, Ball(alongEach(radius)), { {}, 0, UINT8_MAX } }).Reach();
    }
  }
  blurReach = maskReach + RadiusOf(weights);
  reach = blurReach + median;

  // For each pixel: a step's result and its scratch; three masks and their bits; and two sets of labels, and their
  // runs.
  const bool        hasFragments = steps.fillsHoles || steps.FindsObjects();
  const std::size_t bytes = (steps.median > 0 ? 2 * SizeOf(work.report.type) : 0) +
                            (steps.sigma > 0 ? 2 * SizeOf(type) : 0) + 4 + (hasFragments ? 11 : 0);
  const auto        cut = static_cast<unsigned int>(axes.size() - 1);
  const auto        thickness =
    static_cast<std::ptrdiff_t>(work.source.PlanSlabs(bytes, writerMemory, image.size[cut], reach[cut]));
  slabs = SlabsOf(image, cut, thickness);
}

View
ChainPlan::ShapeOf(const Box & box) const
{
  View shape;
  shape.start = box.start;
  for (unsigned int axis = 0; axis < axes.size(); ++axis)
  {
    shape.axes.push_back({ static_cast<std::size_t>(box.size[axis]) });
  }
  return shape;
}

Chain::Chain(const Work & work, const ChainPlan & plan)
  : m_Work(work)
  , m_Plan(plan)
{}

template <typename TOperation>
Held
Chain::Step(const View &                input,
            const std::optional<Mask> & mask,
            const Box &                 box,
            PixelType                   type,
            const TOperation &          operation)
{
  Pixels pixels(input, mask, m_Options);
  m_Work.Note(pixels.GetExecution());
  Held result(m_Plan.ShapeOf(box), type, pixels.GetDevice());
  operation(pixels, result.GetOutput());
  return result;
}

void
Chain::Load(std::size_t slab, const std::string & activity)
{
  const Box &       box = m_Plan.slabs[slab];
  const std::size_t first = m_Plan.image.OffsetOf(box.start);
  m_Work.source.ShowFraction(activity, first);
  if (std::exchange(m_Slab, slab) == slab)
  {
    return;
  }
  m_Smoothed.reset();
  m_Result.reset();
  const auto around = [&](const Index & reach) { return WithHalo(box, reach, m_Plan.image); };
  std::tie(m_Original, m_Mask) =
    m_Work.source.ReadShaped(m_Plan.ShapeOf(around(m_Plan.reach)), m_Plan.image.OffsetOf(around(m_Plan.reach).start));

  // Only smoothing takes long enough for its own progress to be worth showing.
  m_Options.progress = [&](double fraction) {
    m_Work.source.ShowFraction(m_Plan.slabs.size() > 1 ? activity : "smoothing",
                               first + static_cast<std::size_t>(fraction * static_cast<double>(box.Count())));
  };
  Held pixels(m_Original);
  if (const Box inner = around(m_Plan.blurReach); m_Work.arguments.steps.median > 0)
  {
    pixels = Step(pixels.GetView(), {}, inner, m_Original.type, [&](Pixels & from, const Output & to) {
      Median(from, m_Plan.median, to, inner);
    });
  }
  if (const Box inner = around(m_Plan.maskReach); m_Work.arguments.steps.sigma > 0)
  {
    pixels = Step(pixels.GetView(), {}, inner, m_Plan.type, [&](Pixels & from, const Output & to) {
      Convolve(from, m_Plan.weights, to, inner);
    });
  }
  m_Options.progress = nullptr;
  m_Smoothed = pixels;
}

Pieces
Chain::Smoothed()
{
  return [this](const std::function<void(Pixels &)> & visit) {
    for (std::size_t slab = 0; slab < m_Plan.slabs.size(); ++slab)
    {
      Load(slab, "counting");
      Pixels pixels(Crop(m_Smoothed->GetView(), m_Plan.slabs[slab]), CropMask(m_Mask, m_Plan.slabs[slab]));
      m_Work.Note(pixels.GetExecution());
      visit(pixels);
    }
  };
}

Held
Chain::Segment()
{
  const Box & slab = m_Plan.slabs[*m_Slab];
  Held        mask = Step(m_Smoothed->GetView(),
                          CropMask(m_Mask, BoxOf(m_Smoothed->GetView())),
                          BoxOf(m_Smoothed->GetView()),
                          PixelType::UInt8,
                          [this](Pixels & from, const Output & to) {
                     recipes::Segment(from, m_Thresholds, MarkingOf(m_Work.arguments), to);
                          });
  for (const MorphologySettings & settings : m_Plan.morphology)
  {
    const Box inner =
      &settings == &m_Plan.morphology.back() ? slab : WithHalo(slab, m_Plan.morphology.back().Reach(), m_Plan.image);
    mask = Step(mask.GetView(), {}, inner, PixelType::UInt8, [&](Pixels & from, const Output & to) {
      Morph(from, settings, to, inner);
    });
  }
  for (const Stage & stage : m_Stages)
  {
    mask = Step(mask.GetView(), {}, slab, stage.type, [&](Pixels & from, const Output & to) {
      if (m_Plan.slabs.size() > 1)
      {
        const std::size_t first = stage.firsts[*m_Slab];
        recipes::Part(from, stage.stitching).Write(stage.results.data() + first, stage.firsts[*m_Slab + 1] - first, to);
      }
      else if (const std::uint64_t kept = LabelOrFill(from, stage.stitching, to); stage.stitching.ranking)
      {
        m_Objects = kept;
      }
    });
  }
  return mask;
}

void
Chain::Stitch(Stage & stage)
{
  const auto        cut = static_cast<unsigned int>(m_Plan.axes.size() - 1);
  const std::size_t layer = m_Plan.image.Stride(cut);
  Box               seam = m_Plan.image;
  seam.size[cut] = 2;

  std::vector<recipes::Fragment> fragments;
  std::vector<recipes::Join>     joins;
  std::vector<std::uint64_t>     tags(2 * layer); // The last layer of one slab, and the first of the next.
  for (std::size_t slab = 0; slab < m_Plan.slabs.size(); ++slab)
  {
    Load(slab, stage.stitching.ranking ? "finding the objects of" : "finding the holes of");
    const Held          mask = Segment();
    Pixels              pixels(mask.GetView());
    const recipes::Part part(pixels, stage.stitching);
    const auto *        labels = static_cast<const std::uint32_t *>(part.GetLabels().data);
    const auto          tag = [before = stage.firsts.emplace_back(fragments.size())](std::uint32_t label) {
      return label == 0 ? 0 : before + label;
    };

    std::transform(labels, labels + layer, &tags[layer], tag);
    for (const auto & [one, other] :
         recipes::FindJoins(DenseLike(m_Plan.ShapeOf(seam), tags.data(), PixelType::UInt64), stage.stitching.fully))
    {
      joins.push_back({ one - 1, other - 1 });
    }
    std::transform(labels + part.GetLabels().Count() - layer, labels + part.GetLabels().Count(), tags.begin(), tag);
    const std::vector<recipes::Fragment> own = part.Describe(m_Plan.image.size);
    fragments.insert(fragments.end(), own.begin(), own.end());
  }
  stage.firsts.push_back(fragments.size());
  recipes::Stitched stitched = recipes::Stitch(fragments, joins, stage.stitching);
  CheckLabelsFit(stage.stitching.mark ? 0 : stitched.kept, stage.type);
  stage.results = std::move(stitched.results);
  m_Objects = stage.stitching.ranking ? std::optional(stitched.kept) : m_Objects;
}

void
Chain::Prepare(std::vector<Number> thresholds, PixelType type)
{
  m_Thresholds = std::move(thresholds);
  const ObjectSteps & steps = m_Work.arguments.steps;
  const auto          add = [this](Stage stage) {
    if (m_Plan.slabs.size() > 1)
    {
      Stitch(stage);
    }
    m_Stages.push_back(std::move(stage));
  };
  if (steps.fillsHoles)
  {
    add({ { false, {}, UINT8_MAX }, PixelType::UInt8 });
  }
  if (steps.FindsObjects())
  {
    add({ { steps.fully, Ranking{ true, steps.minimumSize.value_or(0), steps.largest } }, type });
  }
}

void
Chain::ForEachSlab(const std::string & activity, const std::function<void(const Slab &)> & visit)
{
  for (std::size_t slab = 0; slab < m_Plan.slabs.size(); ++slab)
  {
    Load(slab, activity);
    if (!m_Result)
    {
      m_Result = Segment();
    }
    const Box & box = m_Plan.slabs[slab];
    visit({ static_cast<std::size_t>(m_Plan.image.OffsetOf(box.start)),
            Crop(m_Original, box),
            CropMask(m_Mask, box),
            Crop(m_Smoothed->GetView(), box),
            m_Result->GetView() });
  }
}

} // namespace cudaintensity::command
