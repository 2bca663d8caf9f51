// Binary morphology and hole filling, beside ITK's.

#include "Masks.h"

#include "itkBinaryBallStructuringElement.h"

namespace cudaintensity::test
{

namespace
{

using Plane = itk::Image<float, 2>;
using Series = itk::Image<std::int16_t, 4>;
using Flat = itk::FlatStructuringElement<3>;
using Open = itk::CudaBinaryMorphologicalOpeningImageFilter<Bytes, Bytes, Flat>;
using Close = itk::CudaBinaryMorphologicalClosingImageFilter<Bytes, Bytes, Flat>;

/** A ball, a box, or random elements. Some reach beyond the image. */
template <typename TImage>
auto
RandomKernel(RandomShapes<TImage> & random, bool hasCentre)
{
  using Kernel = itk::FlatStructuringElement<TImage::ImageDimension>;
  auto radius = random.Radius(std::array{ 0, 6, 3, 1 }[TImage::ImageDimension - 1]);
  radius[0] = random.Below(8) == 0 ? 40 : radius[0];
  const std::size_t kind = random.Below(4);
  Kernel            kernel = kind == 0 ? Kernel::Box(radius) : Kernel::Ball(radius);
  if (kind >= 2)
  {
    std::generate(kernel.Begin(), kernel.End(), [&] { return random.Below(kind == 2 ? 5 : 2) == 0; });
    kernel[kernel.Size() / 2] |= hasCentre;
  }
  return kernel;
}

/** `configure(filter, seed)` calls the setters that not all four filters have. */
template <template <typename, typename, typename> class TFilter, typename TImage, typename TConfigure>
void
ExpectTwins(unsigned int seeds, bool kernelsHaveCentres, const TConfigure & configure)
{
  ForSeeds<TImage>(seeds, [&](auto & random, unsigned int seed) {
    const auto value = static_cast<typename TImage::PixelType>(seed % 5 == 0 ? 0 : 7);
    const auto kernel = RandomKernel(random, kernelsHaveCentres || value == 0); // ITK's closing needs that for 0.
    const auto set = [&](auto & filter) {
      filter.SetKernel(kernel);
      filter.SetForegroundValue(value);
      configure(filter, seed);
    };
    const auto mask = random.Mask(7, 3);
    ExpectTwinsPixels<TFilter<TImage, TImage, std::decay_t<decltype(kernel)>>>(
      mask, set, seed % 2 == 0 ? std::optional(random.Part()) : std::nullopt);
  });
}

template <template <typename, typename, typename> class TFilter, typename TConfigure>
void
ExpectTwinsInEachDimension(bool kernelsHaveCentres, const TConfigure & configure)
{
  ExpectTwins<TFilter, Plane>(80, kernelsHaveCentres, configure);
  ExpectTwins<TFilter, Bytes>(40, kernelsHaveCentres, configure);
  ExpectTwins<TFilter, Series>(8, kernelsHaveCentres, configure);
}

SUITE_ON_EACH_EXECUTOR(Morphing);

TEST_P(Morphing, DilationAndErosionHonourEverySetter)
{
  const auto configure = [](auto & filter, unsigned int seed) {
    filter.SetBackgroundValue(2);
    filter.SetBoundaryToForeground(filter.GetBoundaryToForeground() != (seed % 4 < 2));
  };
  ExpectTwinsInEachDimension<itk::CudaBinaryDilateImageFilter>(false, configure);
  ExpectTwinsInEachDimension<itk::CudaBinaryErodeImageFilter>(false, configure);
}

TEST_P(Morphing, OpeningHonoursEverySetter)
{
  ExpectTwinsInEachDimension<itk::CudaBinaryMorphologicalOpeningImageFilter>(
    true, [](auto & filter, unsigned int) { filter.SetBackgroundValue(2); });
}

TEST_P(Morphing, ClosingHonoursEverySetter)
{
  ExpectTwinsInEachDimension<itk::CudaBinaryMorphologicalClosingImageFilter>(
    false, [](auto & filter, unsigned int seed) { filter.SetSafeBorder(seed % 4 < 2); });
}

TEST_P(Morphing, HolesAreFilledAsItkFillsThem)
{
  const auto check = [](auto & random, unsigned int seed) {
    const auto mask = random.Mask(7, 3);
    ExpectTwinsPixels<itk::CudaBinaryFillholeImageFilter<std::decay_t<decltype(*mask)>>>(mask, [seed](auto & filter) {
      filter.SetForegroundValue(seed % 5 == 0 ? 0 : 7);
      filter.SetFullyConnected(seed % 2 == 0);
    });
  };
  ForSeeds<itk::Image<std::int16_t, 2>>(80, check);
  ForSeeds<Bytes>(80, check);
}

TEST_P(Morphing, AnyKindOfKernelWillDo)
{
  using Kernel = itk::BinaryBallStructuringElement<float, 2>;
  Kernel kernel;
  kernel.SetRadius(2);
  kernel.CreateStructuringElement();
  ExpectTwinsPixels<itk::CudaBinaryDilateImageFilter<Plane, Plane, Kernel>>(RandomShapes<Plane>(20).Mask(1),
                                                                            [&](auto & filter) {
                                                                              filter.SetKernel(kernel);
                                                                              filter.SetDilateValue(1);
                                                                            });
}

TEST_P(Morphing, AnOpeningThatCouldRemoveNothingIsRefused)
{
  const auto open = On<Open>(Row<Bytes>({ 1, 0, 1 }));
  open->SetForegroundValue(0);
  EXPECT_TRUE(Refuses(open, { "ForegroundValue", "BackgroundValue" }));
}

TEST(Ball, IsItks)
{
  for (const itk::Size<3> radius : { itk::Size<3>{ 0, 0, 0 }, { 1, 1, 1 }, { 3, 3, 3 }, { 12, 5, 0 }, { 2, 9, 17 } })
  {
    const Flat expected = Flat::Ball(radius);
    EXPECT_EQ(Ball(itk::CudaDetail::ToIndex(radius)).active, std::vector<bool>(expected.Begin(), expected.End()))
      << radius;
  }
}

SUITE_ON_EACH_DEVICE(MorphingInSlabs);

TEST_P(MorphingInSlabs, ASmallGpuGivesTheSamePixels)
{
  const Bytes::SizeType size{ { 256, 200, 190 } };
  const auto            mask = MakeImage<Bytes>(RandomMask(PixelType::UInt8, size.CalculateProductOfElements()), size);
  const auto            close = On<Close>(mask);
  close->SetKernel(Flat::Ball({ { 1, 1, 1 } }));
  close->SetForegroundValue(7);
  close->SetExecution(Execution::Host);
  const Samples expected = OutputOf(close);
  SetGpuMemoryLimit(std::size_t{ 21 } << 20);
  close->SetExecution(Execution::Gpu);
  EXPECT_TRUE(Same(OutputOf(close), expected));
  EXPECT_GT(GetTransferCounters().uploads, 1U);
}

} // namespace

} // namespace cudaintensity::test
