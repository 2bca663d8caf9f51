#include "operations/morphology/BitImage.cuh"
#include "operations/morphology/Kernel.h"

/** \file
 * A dilation is the union of shifted copies of a mask's bits, and an erosion is the dilation of its complement.
 *
 * The kernel is cut into runs along the rows. The copies for the longest runs are joined first. That union is widened
 * to make up the difference to the next length, whose copies then join it, and so on, as in Horner's rule. So a run
 * costs one copy however long it is. */

namespace cudaintensity
{

namespace
{

/** A copy of a bit image, whose word `w` is Straddle at the image's word `w + word`. */
struct Shift
{
  std::ptrdiff_t word;
  unsigned int   bits;
};

/** The copy that is moved on by `distance` bits. */
Shift
MovedBy(std::ptrdiff_t distance)
{
  return { WordOf(-distance), static_cast<unsigned int>(-distance & (WordBits - 1)) };
}

/** The steps of a dilation, for one layout. */
struct Plan
{
  /** The shifts from `first` up to `middle` are of the last step's result, and from there to `end` of the mask. */
  struct Step
  {
    std::size_t first;
    std::size_t middle;
    std::size_t end;
  };

  Plan(std::vector<KernelRun> runs, const BitLayout & layout)
  {
    // A run is anchored at its middle, so the runs of a symmetric kernel move whole words.
    const auto before = [](std::ptrdiff_t length) { return (length - 1) / 2; };
    const auto after = [](std::ptrdiff_t length) { return length / 2; };
    std::stable_sort(
      runs.begin(), runs.end(), [](const KernelRun & a, const KernelRun & b) { return a.length > b.length; });
    auto run = runs.begin();
    for (std::ptrdiff_t longer = 0; longer != 1;)
    {
      const std::ptrdiff_t length = run != runs.end() ? run->length : 1;
      Step &               step = steps.emplace_back(Step{ shifts.size(), 0, 0 });
      for (std::ptrdiff_t x = before(length) - before(longer); longer > 0 && x <= after(longer) - after(length); ++x)
      {
        shifts.push_back(MovedBy(x));
      }
      step.middle = shifts.size();
      for (; run != runs.end() && run->length == length; ++run)
      {
        shifts.push_back(MovedBy(layout.BitsTo(run->start) + before(length)));
      }
      step.end = shifts.size();
      longer = length;
    }
  }

  std::vector<Shift> shifts{};
  std::vector<Step>  steps{};
};

/** One Step. An item is several times 32 adjacent words, so that each shift is looked up once for all of them. */
template <bool VOnGpu>
struct Unite
{
  static constexpr unsigned int Turns = VOnGpu ? 8 : 2;
  static constexpr unsigned int ItemWords = Turns * ItemWidth;

  const Shift * shifts;
  Plan::Step    step;
  const Word *  last;
  const Word *  mask;
  /** Is applied to the result by exclusive or. */
  Word   flip;
  Word * results;

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns) const
  {
    constexpr std::size_t count = Turns * VCount;
    constexpr std::size_t stride = ItemWidth / VCount;
    const std::size_t     first = std::size_t{ item } * ItemWords + columns.first;
    Word                  united[count]{};
    for (std::size_t term = step.first; term < step.end; ++term)
    {
      const Shift        shift = shifts[term];
      const Word * const from = (term < step.middle ? last : mask) + first + shift.word;
      if (shift.bits == 0)
      {
        ForFirst<count>(count, [&](std::size_t i) { united[i] |= from[i * stride]; });
      }
      else
      {
        ForFirst<count>(count, [&](std::size_t i) { united[i] |= Straddle(from + i * stride, shift.bits); });
      }
    }
    const Word flipped = flip;
    ForFirst<count>(count, [&](std::size_t i) { results[first + i * stride] = united[i] ^ flipped; });
  }
};

/** Copies the bits of the pixels, and leaves the gaps as they are, but for zeros in each row's last word. */
struct Confine
{
  Parts        parts;
  Strides      strides;
  const Word * from;
  Word *       to;

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns) const
  {
    const Index          start = parts.StartOf(item);
    const unsigned int   count = parts.SizeAt(start);
    const std::ptrdiff_t row = WordOf(strides.At(start));
    for (unsigned int word = columns.first; word < columns.first + VCount && word * WordBits < count; ++word)
    {
      to[row + word] = from[row + word] & LowBits(count - word * WordBits);
    }
  }
};

bool
PadsClosing(const MorphologySettings & settings)
{
  return settings.operation == Morphology::Closing && !settings.foregroundBeyond.value_or(false);
}

/** How far some runs reach from the centre, along each axis, times `factor`. */
Index
ReachOf(const std::vector<KernelRun> & runs, std::ptrdiff_t factor = 1)
{
  Index reach;
  for (const KernelRun & run : runs)
  {
    for (unsigned int axis = 0; axis < BoxAxes; ++axis)
    {
      const std::ptrdiff_t last = run.start[axis] + (axis == 0 ? run.length - 1 : 0);
      reach[axis] = std::max({ reach[axis], -factor * run.start[axis], factor * last });
    }
  }
  return reach;
}

/** Morphology of one tile. It takes the tile's pixels for the whole image, which changes no result within the halo. */
template <typename TLoops>
class Morpher
{
public:
  Morpher(TLoops & loops, const Tile & tile, const MorphologySettings & settings, const std::vector<KernelRun> & runs)
    : m_Loops(loops)
    , m_Tile(tile)
    , m_Settings(settings)
    , m_Layout(tile.held, ReachOf(runs, PadsClosing(settings) ? 2 : 1))
    , m_Plan(runs, m_Layout)
    , m_Shifts(Share(loops, m_Plan.shifts))
    , m_Reach(WordOf(m_Layout.BitsTo(ReachOf(runs))) + 1)
    , m_Fringe(WordOf(ReachOf(runs)[0]) + 2)
    , m_Guard((PadsClosing(settings) ? 2 : 1) * m_Reach + 2 * m_Fringe + Step::ItemWords)
  {
    Word * words = loops.template Take<Word>(3 * PlaneSize());
    for (Word *& plane : m_Planes)
    {
      plane = std::exchange(words, words + PlaneSize()) + m_Guard;
    }
  }

  void
  Run(PixelType type)
  {
    const Morphology operation = m_Settings.operation;
    const bool       erodesFirst = operation == Morphology::Erosion || operation == Morphology::Opening;
    const bool       twice = operation == Morphology::Opening || operation == Morphology::Closing;
    const bool       setBeyond = !twice && m_Settings.foregroundBeyond.value_or(erodesFirst) != erodesFirst;
    m_StepsToDo = m_Plan.steps.size() * (twice ? 2 : 1);

    m_Loops.Fill(m_Planes[0] - m_Guard, PlaneSize(), setBeyond ? 0xFF : 0);
    Pack(
      m_Loops, m_Tile, type, m_Settings.foreground.value, erodesFirst, setBeyond ? ~Word{} : 0, m_Layout, m_Planes[0]);
    if (PadsClosing(m_Settings))
    {
      Dilate(m_Tile.held, m_Reach, true);
      std::swap(m_Planes[0], m_Planes[1]);
    }
    else if (twice)
    {
      Dilate(m_Tile.held, 0, true);
      const Parts parts(m_Tile.held.size, RowPart);
      m_Loops.Each(parts.Count(), m_Layout.words, Confine{ parts, m_Layout.Of(m_Tile.held), m_Planes[1], m_Planes[0] });
    }
    Dilate(m_Tile.work, 0, erodesFirst != twice);

    Foreground foreground = m_Settings.foreground;
    foreground.background = operation == Morphology::Closing ? foreground.value.value_or(0) : foreground.background;
    Unpack(m_Loops, m_Tile, type, foreground, m_Layout, m_Planes[1]);
  }

private:
  using Step = Unite<TLoops::OnGpu>;

  [[nodiscard]] std::size_t
  PlaneSize() const
  {
    return m_Layout.words + 2 * m_Guard;
  }

  /** Dilates the first plane into the second, for the words of `box` and `more` on each side. `inverts` the result. */
  void
  Dilate(const Box & box, std::ptrdiff_t more, bool inverts)
  {
    const Strides strides = m_Layout.Of(box);
    const Index   corner{ { box.size[0] - 1, box.size[1] - 1, box.size[2] - 1, box.size[3] - 1 } };
    // Widening carries the rubbish at both ends inwards, but not through the fringe.
    const std::ptrdiff_t first = WordOf(strides.first) - more - m_Fringe;
    const std::size_t    count = WordOf(strides.At(corner)) + 1 + more + m_Fringe - first;
    for (const Plan::Step & step : m_Plan.steps)
    {
      const Word flip = inverts && &step == &m_Plan.steps.back() ? ~Word{} : 0;
      m_Loops.Each(PartsOf(count, Step::ItemWords),
                   count * (step.end - step.first) / 4,
                   Step{ m_Shifts, step, m_Planes[1] + first, m_Planes[0] + first, flip, m_Planes[2] + first });
      std::swap(m_Planes[1], m_Planes[2]);
      m_Tile.progress(static_cast<double>(++m_StepsDone) / static_cast<double>(m_StepsToDo + 1));
    }
  }

  TLoops &                   m_Loops;
  const Tile &               m_Tile;
  const MorphologySettings & m_Settings;
  const BitLayout            m_Layout;
  const Plan                 m_Plan;
  const Shift *              m_Shifts;
  /** In words: how far a dilation reads; how far its widening does; and the spare ones at each end of a plane. */
  std::ptrdiff_t m_Reach;
  std::ptrdiff_t m_Fringe;
  std::ptrdiff_t m_Guard;
  /** The mask, the last step's result, and room for the next. */
  Word *      m_Planes[3]{};
  std::size_t m_StepsDone = 0;
  std::size_t m_StepsToDo = 0;
};

} // namespace

void
Morph(Pixels & pixels, const MorphologySettings & settings, const Output & output, const std::optional<Box> & inner)
{
  const std::vector<KernelRun> runs = RunsOf(settings.kernel);
  const PixelType              type = pixels.GetView().type;
  const auto                   run = [&](auto & loops, const Tile & tile) {
    Morpher(loops, tile, settings, PadsClosing(settings) ? runs : Shrink(runs, tile.held.size)).Run(type);
  };
  Apply(pixels,
        Stencil{ MakeLoopRule(type, ResultType(settings.foreground, type), run), settings.Reach(), true },
        output,
        inner);
}

} // namespace cudaintensity
