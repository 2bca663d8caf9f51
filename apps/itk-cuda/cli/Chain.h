#ifndef cudaintensity_Chain_h
#define cudaintensity_Chain_h

#include "Threshold.h"
#include "cudaintensity/Morphology.h"
#include "cudaintensity/Smoothing.h"
#include "recipes/Maps.h"
#include "recipes/Stitching.h"

namespace cudaintensity::command
{

/** What all frames of an input share, when `threshold` has other steps. */
struct ChainPlan
{
  /** Sizes the slabs. Throws, before anything is read, if a step's setting is bad or the budget is too small. */
  ChainPlan(const Work & work, std::size_t writerMemory);

  /** A view of no pixels, with the extents and the start of `box`. */
  [[nodiscard]] View
  ShapeOf(const Box & box) const;

  /** The frame's axes that the steps see, which are those of more than one pixel. Slabs are cut across the last. */
  std::vector<unsigned int> axes{};
  Box                       image{};
  std::vector<Box>          slabs{};

  Index                           median{};
  Weights                         weights{};
  std::vector<MorphologySettings> morphology{};
  /** Of the pixels that are thresholded. */
  PixelType type{};
  /** How far beyond a slab the morphology reads; the blur, with that; and all the steps. */
  Index maskReach{};
  Index blurReach{};
  Index reach{};
};

/** The steps of `threshold` for one frame: smooth, threshold, clean and label.
 *
 * A frame that fits the budget is one slab. It is read once, each step runs once, and what passes between them stays on
 * the GPU. Any other is read again for each pass, and all steps up to that pass's are repeated, so nothing but one slab
 * and the list of fragments is held. */
class Chain
{
public:
  /** Some of the frame, at each stage. All are on the slab's own box. */
  struct Slab
  {
    /** The number of its first pixel. */
    std::size_t first;
    /** On the host. */
    View                original;
    std::optional<Mask> mask;
    /** On either executor. */
    View smoothed;
    View result;
  };

  Chain(const Work & work, const ChainPlan & plan);

  /** The smoothed pixels, with any mask. */
  Pieces
  Smoothed();

  /** Makes the passes that filling holes and numbering objects need. `type` is that of the objects' numbers. */
  void
  Prepare(std::vector<Number> thresholds, PixelType type);

  /** After Prepare, one pass. The result is numbers if any step finds objects, and otherwise bytes. */
  void
  ForEachSlab(const std::string & activity, const std::function<void(const Slab &)> & visit);

  /** After a pass: the objects that were kept, if any step finds them. */
  [[nodiscard]] std::optional<std::uint64_t>
  CountObjects() const
  {
    return m_Objects;
  }

private:
  /** Filling holes or numbering objects, with what its first pass has found. */
  struct Stage
  {
    recipes::Stitching stitching;
    PixelType          type;
    /** For each slab and one more, the fragments before its own; and each fragment's result. */
    std::vector<std::size_t>   firsts{};
    std::vector<std::uint64_t> results{};
  };

  /** Reads and smooths a slab with its halo, unless that was the last one. */
  void
  Load(std::size_t slab, const std::string & activity);

  /** The loaded slab after the threshold, the morphology and each of `m_Stages`. */
  recipes::Held
  Segment();

  /** Finds a new stage's fragments in the result of those before, and joins them. */
  void
  Stitch(Stage & stage);

  /** Runs `operation(pixels, output)`, with an output for `box` that stays on the executor. */
  template <typename TOperation>
  recipes::Held
  Step(const View &                input,
       const std::optional<Mask> & mask,
       const Box &                 box,
       PixelType                   type,
       const TOperation &          operation);

  const Work &      m_Work;
  const ChainPlan & m_Plan;
  Options           m_Options{};

  std::vector<Number>          m_Thresholds{};
  std::vector<Stage>           m_Stages{};
  std::optional<std::uint64_t> m_Objects{};

  /** The loaded slab. */
  std::optional<std::size_t>   m_Slab{};
  View                         m_Original{};
  std::optional<Mask>          m_Mask{};
  std::optional<recipes::Held> m_Smoothed{};
  std::optional<recipes::Held> m_Result{};
};

} // namespace cudaintensity::command

#endif
