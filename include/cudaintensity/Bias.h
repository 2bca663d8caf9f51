#ifndef cudaintensity_Bias_h
#define cudaintensity_Bias_h

#include "cudaintensity/Pixels.h"

#include <array>

namespace cudaintensity
{

/** Limits, far above real use. */
///@{
constexpr unsigned int MaximumSplineOrder = 7;
constexpr unsigned int MaximumBiasBins = 1 << 16;
constexpr std::size_t  MaximumControlPoints = std::size_t{ 1 } << 24;
constexpr std::size_t  MaximumBiasPixels = std::size_t{ 1 } << 31;
///@}

/** N4's parameters, as itk::N4BiasFieldCorrectionImageFilter has them. The defaults are SimpleITK's. */
struct BiasSettings
{
  /** The most iterations at each level. Each level has half the knot spacing of the one before. */
  std::vector<unsigned int> iterations{ 50, 50, 50, 50 };
  /** A level ends when the convergence measure has fallen to this. With 0 it runs all its iterations. */
  double threshold = 0.001;
  /** Along each axis, at the first level. */
  std::array<unsigned int, BoxAxes> controlPoints{ 4, 4, 4, 4 };
  /** The most times that the knot spacing is halved, along each axis. */
  std::array<unsigned int, BoxAxes> refinements{ ~0U, ~0U, ~0U, ~0U };
  /** The degree of the B-spline. */
  unsigned int splineOrder = 3;
  /** For the histogram of the pixels' logarithms. */
  unsigned int bins = 200;
  /** The full width at half maximum of the blur that the field is taken to have added to that histogram. */
  double width = 0.15;
  /** The noise term of the Wiener filter that removes the blur. */
  double noise = 0.01;
  /** Pixels of 0 or less have no logarithm, and are left out of the fit. With this, each stands for its own, as in ITK.
   */
  bool fitsNonPositive = false;
};

/** How far N4 has come. */
struct BiasEstimate
{
  /** The iterations that were run, at each level so far. */
  std::vector<unsigned int> iterations{};
  /** The convergence measure of this level's last iteration: the coefficient of variation of the field's change. */
  float measure = std::numeric_limits<float>::max();
  /** The number of pixels that the field is fitted to. */
  std::size_t fitted = 0;
  /** Where it runs. That is the host if Auto found no room on the GPU. */
  Execution execution = Execution::Host;
  /** The control points along each axis. */
  Box shape{};
  /** The control points of the field's logarithm. The first axis varies fastest. */
  std::vector<float> lattice{};
};

/** An image has no pixel that a field can be fitted to. */
class CUDAINTENSITY_EXPORT NothingToFit : public InvalidArgument
{
public:
  using InvalidArgument::InvalidArgument;
};

/** Throws InvalidArgument unless CorrectBias can use `settings` for an image of this many dimensions. */
CUDAINTENSITY_EXPORT void
Check(const BiasSettings & settings, std::size_t dimensions);

/** The most bytes that CorrectBias takes for an image of these extents, besides its inputs and outputs. */
CUDAINTENSITY_EXPORT std::size_t
MemoryToCorrect(const View & image, const BiasSettings & settings);

/** N4 bias correction: divides the pixels by a smooth field, which it fits so as to sharpen their histogram.
 *
 * The field is fitted to the finite, positive pixels that the mask selects, and NothingToFit is thrown if there are
 * none. Results are the same to the bit on both executors. An integer result is truncated and saturated.
 * \param pixels A scalar image in 2-D to 4-D. A second, float32 image gives each pixel's weight, if that is positive
 * and finite.
 * \param settings The parameters.
 * \param output Gets the corrected pixels. It cannot be the input.
 * \param field If given, gets the field, as float32.
 * \param observer If set, is called on the caller's thread after each iteration. It may change the threshold, the
 * width, the noise and each level's iterations in `settings`. */
CUDAINTENSITY_EXPORT BiasEstimate
CorrectBias(Pixels &                                          pixels,
            const BiasSettings &                              settings,
            const Output &                                    output,
            const std::optional<Output> &                     field = {},
            const std::function<void(const BiasEstimate &)> & observer = {});

} // namespace cudaintensity

#endif
