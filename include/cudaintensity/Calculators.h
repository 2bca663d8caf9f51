#ifndef cudaintensity_Calculators_h
#define cudaintensity_Calculators_h

#include "cudaintensity/Histogram.h"

/** \file
 * The twelve methods that choose a threshold from a scalar histogram. Each always ends, and can be interrupted. */

namespace cudaintensity
{

/** The methods, under the names of ITK's calculators. */
enum class Method : std::uint8_t
{
  Huang,
  Intermodes,
  IsoData,
  KittlerIllingworth,
  Li,
  MaximumEntropy,
  Moments,
  Otsu,
  RenyiEntropy,
  Shanbhag,
  Triangle,
  Yen
};

/** The methods' names in lower case, in the order of Method. */
CUDAINTENSITY_EXPORT const std::vector<std::string> &
MethodNames();

/** The method of a name in any letter case. Throws InvalidArgument, listing the names, if there is none. */
CUDAINTENSITY_EXPORT Method
MethodNamed(const std::string & name);

/** Called every few milliseconds during a long calculation, which it may stop by throwing. It may be empty. */
using Interrupt = std::function<void()>;

/** The settings that some of ITK's calculators have, with the defaults of ITK's filters. */
struct CalculatorSettings
{
  /** Otsu: return the centre of the chosen bin, not its upper edge. */
  bool binMidpoint = false;
  /** Intermodes: give up after smoothing the histogram this many times. */
  std::size_t smoothingIterations = 1000;
  /** Intermodes: choose the point halfway between the two modes, not the lowest one. */
  bool interMode = true;
};

/** The threshold that ITK's filter finds in this histogram, as a value of `type`. `histogram` must have its extrema.
 * It is ITK's to the last bit, except in the cases of docs/differences.md, where ITK hangs or its answer is garbage.
 * Throws InvalidArgument if the histogram is empty, or if the method cannot split it. */
CUDAINTENSITY_EXPORT Number
ItkThreshold(Method                     method,
             const Histogram &          histogram,
             PixelType                  type,
             const CalculatorSettings & settings = {},
             const Interrupt &          interrupt = {});

/** The last bin of the lower class, by the method's definition, for bins of equal width.
 *
 * Unlike ITK's calculators, this does not depend on the pixels' unit, and leaves pixels in both classes unless they are
 * all in one bin. `start` is the first bin's lower edge, in bin widths: Li's method takes logarithms, so it needs to
 * know where zero is. Throws InvalidArgument if the histogram is empty, or if Intermodes finds only one mode. */
CUDAINTENSITY_EXPORT std::size_t
SplitBins(Method method, const Counts & counts, double start = 0, const Interrupt & interrupt = {});

} // namespace cudaintensity

#endif
