// The Gaussians and the median, beside ITK's.

#include "Masks.h"

#include "itkConstantBoundaryCondition.h"

namespace cudaintensity::test
{

namespace
{

using Discrete = itk::CudaDiscreteGaussianImageFilter<Floats>;
using Recursive = itk::CudaSmoothingRecursiveGaussianImageFilter<Floats>;

template <typename TRandom>
auto
SometimesAPart(TRandom & random, unsigned int seed)
{
  return seed % 2 == 0 ? std::optional(random.Part()) : std::nullopt;
}

template <typename TInput, typename TOutput, unsigned int VDimension>
void
ExpectDiscrete(unsigned int seeds)
{
  using Input = itk::Image<TInput, VDimension>;
  ForSeeds<Input>(seeds, [](auto & random, unsigned int seed) {
    itk::FixedArray<double, VDimension> variance;
    std::generate(variance.begin(), variance.end(), [&] {
      return random.Below(9) == 0 ? 150 : 0.4 * static_cast<double>(random.Below(12));
    });
    const auto set = [&](auto & filter) {
      filter.SetVariance(variance);
      filter.SetMaximumError(seed % 3 == 0 ? 0.001 : 0.01);
      filter.SetMaximumKernelWidth(seed % 4 == 0 ? 50 : 5);
      filter.SetUseImageSpacing(seed % 3 != 1);
      filter.SetFilterDimensionality(seed % 5 == 4 ? seed % 6 : VDimension);
    };
    const auto image = random.Intensities(seed % 3 == 0 ? Spread::Uniform : Spread::ScanLike);
    ExpectTwinsPixels<itk::CudaDiscreteGaussianImageFilter<Input, itk::Image<TOutput, VDimension>>>(
      image, set, SometimesAPart(random, seed));
  });
}

template <typename TInput, typename TOutput, unsigned int VDimension>
void
ExpectRecursive(unsigned int seeds)
{
  using Input = itk::Image<TInput, VDimension>;
  const auto check = [](auto & random, unsigned int seed) {
    itk::FixedArray<double, VDimension> sigma;
    std::generate(sigma.begin(), sigma.end(), [&] { return 0.3 * static_cast<double>(1 + random.Below(30)); });
    ExpectTwinsPixels<itk::CudaSmoothingRecursiveGaussianImageFilter<Input, itk::Image<TOutput, VDimension>>>(
      random.Intensities(Spread::ScanLike), [&](auto & filter) {
        filter.SetSigmaArray(sigma);
        filter.SetNormalizeAcrossScale(seed % 2 == 0);
      });
  };
  ForSeeds<Input>(seeds, check, 4);
}

template <typename TPixel, unsigned int VDimension>
void
ExpectMedians(unsigned int seeds)
{
  using Image = itk::Image<TPixel, VDimension>;
  ForSeeds<Image>(seeds, [](auto & random, unsigned int seed) {
    // Windows of 9, 25 and 27 pixels have kernels of their own.
    const auto radius =
      seed % 3 == 0 ? random.Radius(VDimension == 2 ? 9 : 2) : Image::SizeType::Filled(VDimension == 2 ? seed % 3 : 1);
    const auto image =
      random.Intensities(seed % 4 == 0 && std::is_integral_v<TPixel> ? Spread::Wild : Spreads.at(1 + seed % 3));
    ExpectTwinsPixels<itk::CudaMedianImageFilter<Image, Image>>(
      image, [&](auto & filter) { filter.SetRadius(radius); }, SometimesAPart(random, seed));
  });
}

SUITE_ON_EACH_EXECUTOR(Smoothing);

TEST_P(Smoothing, TheDiscreteGaussianHonoursEverySetter)
{
  ExpectDiscrete<float, float, 3>(30);
  ExpectDiscrete<std::int16_t, std::int16_t, 2>(30);
  ExpectDiscrete<std::uint8_t, double, 4>(8);
}

TEST_P(Smoothing, TheRecursiveGaussianHonoursEverySetter)
{
  ExpectRecursive<float, float, 3>(20);
  ExpectRecursive<std::int16_t, std::int16_t, 2>(40);
  ExpectRecursive<double, double, 4>(6);
}

TEST_P(Smoothing, MediansAreItks)
{
  ExpectMedians<std::uint8_t, 2>(30);
  ExpectMedians<std::int16_t, 3>(20);
  ExpectMedians<float, 3>(20);
  ExpectMedians<double, 2>(20);
}

TEST_P(Smoothing, AnImageOfSeveralSlabsGivesWhatItsPartsDo)
{
  const auto image = Scan(1, { { 300, 290, 51 } });
  const auto check = [&](const auto & filter) {
    const Region  seam({ { -2, 100, 42 } }, { { 300, 9, 7 } });
    const Samples expected = PixelsIn(Updated(filter)->GetOutput(), seam);
    filter->Modified();
    filter->GetOutput()->SetRequestedRegion(seam);
    EXPECT_TRUE(Same(OutputOf(filter), expected));
  };
  const auto gaussian = On<Discrete>(image);
  gaussian->SetVariance(0.3);
  check(gaussian);
  check(On<itk::CudaMedianImageFilter<Floats, Floats>>(image));
}

TEST_P(Smoothing, NaNRanksAboveEveryNumberInAMedian)
{
  const auto median = On<itk::CudaMedianImageFilter<Floats, Floats>>(Row<Floats>({ 1, -NaN, 2, NaN, Inf, -Inf, -3 }));
  EXPECT_TRUE(Same(OutputOf(median), Of(PixelType::Float32, { 1, 2, NaN, Inf, Inf, -3, -3 })));
}

TEST_P(Smoothing, TheRecursiveGaussianKeepsItsInputEvenInPlace)
{
  const auto image = Scan();
  const auto filter = On<Recursive>(image);
  filter->InPlaceOn();
  EXPECT_TRUE(Same(OutputOf(filter), OutputOf(On<Recursive::Twin>(Scan()))));
  EXPECT_TRUE(Same(PixelsOf(image), PixelsOf(Scan())));
}

TEST_P(Smoothing, TheRecursiveGaussianLeavesAnEarlierResultAsItsTwinDoes)
{
  const auto filter = Updated(On<Recursive>(Scan()));
  const auto kept = Floats::New();
  kept->Graft(filter->GetOutput());
  const Samples first = PixelsOf(kept);
  filter->SetInput(kept);
  EXPECT_TRUE(Same(OutputOf(filter), OutputOf(On<Recursive::Twin>(kept))));
  EXPECT_TRUE(Same(PixelsOf(kept), first));
}

TEST_P(Smoothing, AnotherBoundaryConditionIsLeftToTheTwinUnlessTheGpuIsRequired)
{
  itk::ConstantBoundaryCondition<Floats> zeros;
  const auto                             ours = On<Discrete>(Scan());
  const auto                             twin = On<Discrete::Twin>(Scan());
  for (Discrete::Twin * filter : std::initializer_list<Discrete::Twin *>{ ours, twin })
  {
    filter->SetVariance(2);
    filter->SetInputBoundaryCondition(&zeros);
  }
  EXPECT_TRUE(TestedExecution() == Execution::Gpu ? Refuses(ours, { "BoundaryCondition" })
                                                  : Same(OutputOf(ours), OutputOf(twin)));
}

TEST_P(Smoothing, BadSettingsAreNamed)
{
  for (const double variance : { -1.0, 1000.0 })
  {
    const auto discrete = On<Discrete>(Scan());
    discrete->SetVariance(variance);
    EXPECT_TRUE(Refuses(discrete, { "variance", "axis 0" }));
  }
  for (const double sigma : { -1.0, 0.0, std::nan("") })
  {
    const auto recursive = On<Recursive>(Scan());
    recursive->SetSigma(sigma);
    EXPECT_TRUE(Refuses(recursive, { "sigma", "positive" }));
  }
  EXPECT_TRUE(Refuses(On<Recursive>(Scan(1, { { 9, 3, 9 } })), { "4 pixels", "axis 1" }));
  const auto median = On<itk::CudaMedianImageFilter<Floats, Floats>>(Scan());
  median->SetRadius(1000);
  EXPECT_TRUE(Refuses(median, { "radius", "too large" }));
}

} // namespace

} // namespace cudaintensity::test
