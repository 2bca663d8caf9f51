#include "operations/labels/Runs.cuh"
#include "passes/Executor.h"

namespace cudaintensity
{

namespace
{

/** Turns the bits of what is not foreground into those of the filled foreground: all but the runs that reach outside.
 * The first run is outside. So is the last, which in 1-D is not joined to it. */
template <typename TRun>
struct DropOutside
{
  Runs<TRun>  runs;
  std::size_t first;
  TRun        last;
  Word *      filled;

  CUDAINTENSITY_RULE void
  operator()(std::size_t word) const
  {
    Word outside = 0;
    runs.ForEachIn(first + word,
                   [&](TRun run, Word bits) { outside |= runs.parents[run] == 0 || run == last ? bits : 0; });
    filled[word] = ~outside;
  }
};

} // namespace

void
FillHoles(Pixels & pixels, const Foreground & foreground, bool fully, const Output & output)
{
  const View & image = pixels.GetView();
  if (pixels.GetExecutor().GetOperands().mask)
  {
    throw InvalidArgument("holes are filled with no mask");
  }
  const auto fill = [&](auto & loops, const Tile & tile) {
    DispatchRuns(tile.held, [&](auto zero) {
      using Run = decltype(zero);
      const Components<Run> rest(loops, tile, image, foreground.value, true, fully);
      Word * const          filled = loops.template Take<Word>(rest.layout.words + 1);
      ForEach(loops,
              rest.layout.words + 1,
              DropOutside<Run>{ rest.runs, rest.first, static_cast<Run>(rest.count - 1), filled });
      Unpack(loops, tile, image.type, foreground, rest.layout, filled);
    });
  };
  Apply(pixels, WholeImage{ MakeLoopRule(image.type, ResultType(foreground, image.type), fill) }, output);
}

} // namespace cudaintensity
