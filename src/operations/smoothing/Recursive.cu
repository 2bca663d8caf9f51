#include "cudaintensity/Smoothing.h"
#include "operations/smoothing/Lines.cuh"
#include "passes/Executor.h"

namespace cudaintensity
{

namespace
{

/** Filters 32 adjacent lines, with a thread for each.
 *
 * The two parts run in opposite directions, and their sum must be taken in double. Storing one of them would triple the
 * traffic. So the causal part is run twice: first to note its state before each block of pixels, and then a block at a
 * time from the far end, beside the anticausal part. A block is read before it is written, so this works in place. */
struct FilterLines
{
  static constexpr int Block = LineBlock;
  static constexpr int Order = 4;
  /** A block's inputs are kept with the three before them and the four after. */
  static constexpr int Lead = Order - 1;

  LineParts       parts;
  AnyInput        input;
  AnyOutput       output;
  Strides         strides;
  std::ptrdiff_t  size;
  RecursiveFilter filter;
  /** Room for the states of each host worker's lines, or of each of a GPU's items. */
  double * states;

  [[nodiscard]] CUDAINTENSITY_RULE std::size_t
                                   StatesOfOneItem() const
  {
    return PartsOf(size, Block) * Order * ItemWidth;
  }

  /** One result of a part, `done` pixels into it. `x` and `y` point to the nearest input and earlier result, and the
   * others follow at steps of `VStep`. */
  template <int VStep, unsigned int VCount>
  CUDAINTENSITY_RULE void
  Recur(const RecursiveFilter::Part & part, int done, const double (*x)[VCount], double (*y)[VCount]) const
  {
    double n[Order];
    double d[Order];
    for (int k = 0; k < Order; ++k)
    {
      n[k] = part.inputs[k];
      d[k] = k < done ? filter.feedback[k] : part.beyond[k];
    }
    for (unsigned int i = 0; i < VCount; ++i)
    {
      y[-VStep][i] = (x[0][i] * n[0] + x[VStep][i] * n[1] + x[2 * VStep][i] * n[2] + x[3 * VStep][i] * n[3]) -
                     (y[0][i] * d[0] + y[VStep][i] * d[1] + y[2 * VStep][i] * d[2] + y[3 * VStep][i] * d[3]);
    }
  }

  /** Copies `VRows` values of each line. */
  template <int VRows, unsigned int VCount>
  CUDAINTENSITY_RULE static void
  Copy(const double (*from)[VCount], double (*to)[VCount])
  {
    for (int k = 0; k < VRows; ++k)
    {
      ForFirst<VCount>(VCount, [&](std::size_t i) { to[k][i] = from[k][i]; });
    }
  }

  template <unsigned int VCount>
  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<VCount> columns, unsigned int worker) const
  {
    const Lines<VCount> lines = parts.LinesOf(item, columns, strides);
    double * const      saved = states + (VCount == 1 ? item : worker) * StatesOfOneItem() + columns.first;

    double     x[Lead + Block + Order][VCount]{};
    double     causal[Order + Block][VCount];
    double     anticausal[Block + Order][VCount];
    const auto forEachState = [](const auto & visit) {
      for (int k = 0; k < Order; ++k)
      {
        ForFirst<VCount>(VCount, [&](std::size_t i) { visit(k, i); });
      }
    };
    const auto runCausal = [&](std::ptrdiff_t place) {
      CUDAINTENSITY_UNROLL_ON_GPU(16)
      for (int k = 0; k < Block; ++k)
      {
        Recur<-1>(filter.causal, place > 0 ? Order : k, x + Lead + k, causal + Order - 1 + k);
      }
    };
    // `left` pixels remain from the block's first on.
    const auto runAnticausal = [&](int left) {
      CUDAINTENSITY_UNROLL_ON_GPU(16)
      for (int k = Block - 1; k >= 0; --k)
      {
        k < left ? Recur<1>(filter.anticausal, left - 1 - k, x + Lead + k + 1, anticausal + k + 1)
                 : Copy<1>(anticausal + k + 1, anticausal + k);
      }
    };

    std::ptrdiff_t place = 0;
    for (;; place += Block)
    {
      lines.Load(input, place, 0, size - 1, x + Lead);
      if (place == 0)
      {
        forEachState([&](int k, std::size_t i) { causal[k][i] = x[k][i] = x[Lead][i]; });
      }
      if (place + Block >= size)
      {
        break;
      }
      runCausal(place);
      forEachState([&](int k, std::size_t i) { saved[(place / Block * Order + k) * ItemWidth + i] = causal[k][i]; });
      Copy<Order>(causal + Block, causal);
      Copy<Lead>(x + Block, x);
    }

    // Loads stop at the line's last pixel, so the block's last input is that one.
    forEachState(
      [&](int k, std::size_t i) { x[Lead + Block + k][i] = anticausal[Block + k][i] = x[Lead + Block - 1][i]; });
    while (true)
    {
      runCausal(place);
      // With a constant, a GPU drops all the tests for the line's end.
      size - place >= Block + Order ? runAnticausal(Block + Order) : runAnticausal(static_cast<int>(size - place));
      float results[Block][VCount];
      CUDAINTENSITY_UNROLL_ON_GPU(16)
      for (int k = 0; k < Block; ++k)
      {
        ForFirst<VCount>(
          VCount, [&](std::size_t i) { results[k][i] = static_cast<float>(causal[Order + k][i] + anticausal[k][i]); });
      }
      lines.Store(output, place, size, results);
      place -= Block;
      if (place < 0)
      {
        return;
      }
      Copy<Lead + Order>(x, x + Block);
      Copy<Order>(anticausal, anticausal + Block);
      forEachState([&](int k, std::size_t i) { causal[k][i] = saved[(place / Block * Order + k) * ItemWidth + i]; });
      lines.Load(input, place - Lead, 0, size - 1, x);
    }
  }
};

template <typename TLoops>
void
FilterTile(TLoops &                             loops,
           const Tile &                         tile,
           PixelType                            inputType,
           const std::vector<RecursiveFilter> & filters,
           PixelType                            type)
{
  const Box &        box = tile.held;
  const auto         axes = static_cast<unsigned int>(filters.size());
  const unsigned int workers = loops.WorkersFor(16 * box.Count());
  void * const       floats = type == PixelType::Float32 ? tile.output : loops.template Take<float>(box.Count());

  std::vector<FilterLines> steps;
  std::size_t              states = 0;
  for (unsigned int step = 0; step < axes; ++step)
  {
    const unsigned int  axis = (step + axes - 1) % axes;
    const LineParts     parts(box.size, axis, box.size[axis]);
    const FilterLines & lines = steps.emplace_back(FilterLines{ parts,
                                                                { floats, PixelType::Float32 },
                                                                { floats, PixelType::Float32 },
                                                                parts.Arrange(StridesOf(box, box)),
                                                                box.size[axis],
                                                                filters[axis],
                                                                nullptr });
    states = std::max(states,
                      lines.StatesOfOneItem() *
                        (TLoops::OnGpu ? lines.parts.Count() : std::min<std::size_t>(workers, lines.parts.Count())));
  }
  steps.front().input = { tile.inputs[0], inputType };
  steps.back().output = { tile.output, type };
  auto * const room = loops.template Take<double>(states);
  for (unsigned int step = 0; step < axes; ++step)
  {
    steps[step].states = room;
    loops.EachBy(steps[step].parts.Count(), workers, steps[step]);
    tile.progress((step + 1.0) / axes);
  }
}

} // namespace

void
FilterRecursively(Pixels & pixels, const std::vector<RecursiveFilter> & filters, const Output & output)
{
  const View & image = pixels.GetView();
  if (filters.empty() || filters.size() != image.axes.size() || pixels.GetExecutor().GetOperands().mask)
  {
    throw InvalidArgument("there must be one recursive filter for each axis, and no mask");
  }
  const auto run = [&](auto & loops, const Tile & tile) { FilterTile(loops, tile, image.type, filters, output.type); };
  Apply(pixels, WholeImage{ MakeLoopRule(image.type, output.type, run) }, output);
}

} // namespace cudaintensity
