#ifndef cudaintensity_Morphology_h
#define cudaintensity_Morphology_h

#include "cudaintensity/Pixels.h"

/** \file
 * Binary morphology, of scalar images in up to 4-D. The pixels can have no mask, and cannot be the output. */

namespace cudaintensity
{

/** The most elements that a kernel's box may have. */
constexpr std::size_t MaximumKernelSize = std::size_t{ 1 } << 27;

/** A flat structuring element. */
struct FlatKernel
{
  /** Its box reaches this far from the centre. */
  Index radius{};
  /** For each element of the box, with the first axis fastest: whether it is in the kernel. */
  std::vector<bool> active{ true };
};

/** ITK's `FlatStructuringElement::Ball`. Throws InvalidArgument for a radius that is negative or too large. */
CUDAINTENSITY_EXPORT FlatKernel
Ball(const Index & radius);

/** Says which pixels are an image's foreground, and so what the result holds. */
struct Foreground
{
  /** With a value, the result has the image's type: it is this in the new foreground, and elsewhere pixels of other
   * values pass through. With none, all but 0 is foreground, and the result is bytes. */
  std::optional<Number> value{};
  /** With a value: what a pixel becomes when it leaves the foreground. */
  Number background = 0;
  /** With none: the byte for the new foreground. The rest is 0. */
  std::uint8_t mark = 1;
};

/** The operations of Morph. */
enum class Morphology : std::uint8_t
{
  /** A pixel is set if any `pixel - element` was. */
  Dilation,
  /** A pixel is set if every `pixel - element` was. */
  Erosion,
  /** Erosion and then dilation. */
  Opening,
  /** Dilation and then erosion. With a Foreground::value it removes no pixel, whatever the kernel. */
  Closing
};

/** The arguments of Morph. */
struct MorphologySettings
{
  /** What to do. */
  Morphology operation = Morphology::Dilation;
  /** What with. */
  FlatKernel kernel{};
  /** What to. */
  Foreground foreground{};
  /** Whether what lies beyond the image counts as foreground. By default it does for erosion alone. An opening ignores
   * this. A closing pads the image with background unless it is set, and then erodes with foreground beyond. */
  std::optional<bool> foregroundBeyond{};

  /** How far from a pixel its result reads. */
  [[nodiscard]] Index
  Reach() const
  {
    const std::ptrdiff_t steps = operation == Morphology::Opening || operation == Morphology::Closing ? 2 : 1;
    return {
      { steps * kernel.radius[0], steps * kernel.radius[1], steps * kernel.radius[2], steps * kernel.radius[3] }
    };
  }
};

/** Writes the results for `inner`, or for every pixel. To stream, give it a piece with a halo of the settings' Reach,
 * and the piece as `inner`. */
CUDAINTENSITY_EXPORT void
Morph(Pixels &                   pixels,
      const MorphologySettings & settings,
      const Output &             output,
      const std::optional<Box> & inner = {});

/** Adds to the foreground each component of the rest that touches no border. Those are connected by faces, or with
 * `fully` by edges and corners too. An axis of one pixel is all border. */
CUDAINTENSITY_EXPORT void
FillHoles(Pixels & pixels, const Foreground & foreground, bool fully, const Output & output);

} // namespace cudaintensity

#endif
