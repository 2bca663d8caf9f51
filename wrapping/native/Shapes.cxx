#include "Conversions.h"

#include "cudaintensity/Morphology.h"
#include "cudaintensity/Smoothing.h"

namespace cudaintensity::python
{

namespace
{

using Radius = std::vector<std::ptrdiff_t>;

Weights
WeightsOf(const std::vector<double> & sigma, const std::vector<double> & spacing)
{
  return GaussianWeights({ sigma.rbegin(), sigma.rend() }, { spacing.rbegin(), spacing.rend() });
}

void
MorphArray(const Layout & mask, Morphology operation, const Radius & radius, const Layout & output)
{
  const MorphologySettings settings{ operation, Ball(ToIndex(radius)) };
  Write(mask, {}, output, Affinity::BySize, [&](Pixels & pixels, const Output & to) { Morph(pixels, settings, to); });
}

} // namespace

void
BindShapes(nb::module_ & module)
{
  nb::enum_<Morphology>(module, "Morphology")
    .value("dilation", Morphology::Dilation)
    .value("erosion", Morphology::Erosion)
    .value("opening", Morphology::Opening)
    .value("closing", Morphology::Closing);
  module.def("morph", MorphArray);
  module.def("median", [](const Layout & array, const Radius & radius, const Layout & output) {
    Write(array, {}, output, Affinity::BySize, [&](Pixels & pixels, const Output & to) {
      Median(pixels, ToIndex(radius), to);
    });
  });
  module.def("gaussian_radius", [](const std::vector<double> & sigma, const std::vector<double> & spacing) {
    const Index radius = RadiusOf(WeightsOf(sigma, spacing));
    return Radius(std::make_reverse_iterator(radius.along + std::min<std::size_t>(sigma.size(), BoxAxes)),
                  std::rend(radius.along));
  });
  module.def("gaussian",
             [](const Layout &              array,
                const std::vector<double> & sigma,
                const std::vector<double> & spacing,
                const Layout &              output) {
               const Weights weights = WeightsOf(sigma, spacing);
               Write(array, {}, output, Affinity::BySize, [&](Pixels & pixels, const Output & to) {
                 Convolve(pixels, weights, to);
               });
             });
}

} // namespace cudaintensity::python
