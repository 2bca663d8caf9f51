#ifndef cudaintensity_Methods_h
#define cudaintensity_Methods_h

#include "operations/threshold/Distribution.h"

namespace cudaintensity
{

/** What a calculator is given. */
struct Problem
{
  const Distribution &       pixels;
  Reading                    reading;
  const CalculatorSettings & settings;
  Pacer &                    pacer;
};

/** The bin that a calculator chooses. By Reading::Itk there is none where ITK finds no bin, or never ends. */
using Chosen = std::optional<std::size_t>;

/** The calculators that maximize or balance an entropy, in EntropyMethods.cxx. */
Chosen
Huang(const Problem & problem);
Chosen
MaximumEntropy(const Problem & problem);
Chosen
RenyiEntropy(const Problem & problem);
Chosen
Shanbhag(const Problem & problem);
Chosen
Yen(const Problem & problem);

/** The calculators that use the classes' means and variances, in MomentMethods.cxx. */
Chosen
IsoData(const Problem & problem);
Chosen
KittlerIllingworth(const Problem & problem);
Chosen
Li(const Problem & problem);
Chosen
Moments(const Problem & problem);

/** The calculators that use the histogram's shape, in ShapeMethods.cxx. */
Chosen
Intermodes(const Problem & problem);
Chosen
Triangle(const Problem & problem);

} // namespace cudaintensity

#endif
