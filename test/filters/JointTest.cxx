// Masked and joint histograms.

#include "Images.h"

#include "itkRGBPixel.h"
#include "itkVectorImage.h"

namespace cudaintensity::test
{
namespace
{

using Pairs = itk::Image<itk::Vector<float, 2>, 3>;
using Colours = itk::Image<itk::RGBPixel<std::uint8_t>, 3>;

template <typename TImage>
void
ExpectItksHistograms(unsigned int components, std::size_t bins)
{
  const Bytes::SizeType size{ { 23, 11, 7 } };
  const std::size_t     count = size.CalculateProductOfElements();
  const auto            image = MakeImage<TImage>(Random(TypeOf<TImage>, count, Spread::ScanLike, 3, components), size);
  using Plain = itk::CudaImageToHistogramFilter<TImage>;
  ExpectSameHistogram(WithBins(On<Plain>(image), bins), WithBins(On<typename Plain::Twin>(image), bins));

  using Masked = itk::CudaMaskedImageToHistogramFilter<TImage, Bytes>;
  const auto mask = MakeImage<Bytes>(RandomMask(PixelType::UInt8, count), size);
  const auto ours = WithBins(On<Masked>(image), bins);
  const auto twin = WithBins(On<typename Masked::Twin>(image), bins);
  ours->SetMaskImage(mask);
  twin->SetMaskImage(mask);
  ExpectSameHistogram(ours, twin);
  ours->SetNumberOfStreamDivisions(3);
  ours->SetMaskValue(7);
  twin->SetMaskValue(7);
  ExpectSameHistogram(ours, twin);
}

SUITE_ON_EACH_EXECUTOR(JointHistogram);

TEST_P(JointHistogram, IsItksForEveryKindOfPixelWithAndWithoutAMask)
{
  ExpectItksHistograms<Floats>(1, 100);
  ExpectItksHistograms<Pairs>(2, 37);
  ExpectItksHistograms<Colours>(3, 16);
  ExpectItksHistograms<itk::VectorImage<short, 3>>(2, 40);
  ExpectItksHistograms<itk::VectorImage<short, 3>>(5, 4);
}

TEST_P(JointHistogram, DropsASampleWithOneComponentOutOfRange)
{
  const auto image = Row<Pairs>({ 0.5, 0.5, 1.5, 9, -1, 1.5, 1.5, 0.5, NaN, 0.5 }, 2);
  EXPECT_EQ(CountsOf(WithBins(On<itk::CudaImageToHistogramFilter<Pairs>>(image), 2, Range{ 0, 2 })),
            (Counts{ 1, 1, 0, 0 }));
}

TEST_P(JointHistogram, TakesEveryColourAndRefusesMoreBins)
{
  const auto filter =
    On<itk::CudaImageToHistogramFilter<Colours>>(Row<Colours>({ 1, 2, 3, 255, 255, 255, 1, 2, 3 }, 3));
  const auto * histogram = Updated(filter)->GetOutput();
  EXPECT_EQ(histogram->Size(), MaximumBins);
  EXPECT_EQ(histogram->GetFrequency(0x030201), 2U);
  EXPECT_EQ(histogram->GetFrequency(0xFFFFFF), 1U);
  EXPECT_TRUE(Refuses(WithBins(filter, 257), { "HistogramSize", "16777216" }));
}

TEST_P(JointHistogram, RefusesSettingsWithTooFewComponents)
{
  const auto filter = On<itk::CudaImageToHistogramFilter<Pairs>>(Row<Pairs>({ 1, 2 }, 2));
  filter->SetHistogramSize(itk::Array<itk::SizeValueType>(1, 8));
  EXPECT_TRUE(Refuses(filter, { "HistogramSize", "2 components" }));
}

} // namespace
} // namespace cudaintensity::test
