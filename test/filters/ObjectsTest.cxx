// Components, relabelling and each label's statistics, beside ITK's.

#include "Masks.h"

#include "itkLabelStatisticsImageFilter.h"

namespace cudaintensity::test
{

namespace
{

using Labels = itk::Image<std::uint32_t, 3>;
using Components = itk::CudaConnectedComponentImageFilter<Bytes, Labels>;

template <typename TInput, typename TOutput, unsigned int VDimension>
void
ExpectComponents(unsigned int seeds)
{
  using Input = itk::Image<TInput, VDimension>;
  ForSeeds<Input>(seeds, [](auto & random, unsigned int seed) {
    const auto mask = seed % 4 == 1 ? random.Mask(9) : nullptr;
    const auto [ours, twin] =
      ExpectTwinsPixels<itk::CudaConnectedComponentImageFilter<Input, itk::Image<TOutput, VDimension>>>(
        random.Mask(7, seed % 5 == 0 ? 3 : 0), [&](auto & filter) {
          filter.SetFullyConnected(seed / 2 % 2 == 0);
          filter.SetBackgroundValue(static_cast<TOutput>(std::array{ 0, 0, 2, -1 }[seed / 3 % 4]));
          filter.SetMaskImage(mask);
        });
    EXPECT_EQ(ours->GetObjectCount(), twin->GetObjectCount());
  });
}

/** Labels in runs: small ones, or with `scattered` any of the type. */
template <typename TImage>
typename TImage::Pointer
RandomLabels(RandomShapes<TImage> & random, bool scattered)
{
  const Samples values = Random(TypeOf<TImage>, 40, Spread::Wild);
  const auto    labels = random.Mask(1);
  auto * const  pixels = labels->GetBufferPointer();
  for (std::size_t i = 0, choice = 0; i < labels->GetBufferedRegion().GetNumberOfPixels(); ++i)
  {
    choice = random.Below(4) == 0 ? random.Below(values.Size()) : choice;
    pixels[i] *= static_cast<typename TImage::PixelType>(scattered ? values[choice] : choice);
  }
  return labels;
}

template <typename TInput, typename TOutput, unsigned int VDimension>
void
ExpectRelabelling(unsigned int seeds)
{
  using Input = itk::Image<TInput, VDimension>;
  ForSeeds<Input>(seeds, [](auto & random, unsigned int seed) {
    const auto set = [seed](auto & filter) {
      filter.SetMinimumObjectSize(seed % 3 * 4);
      filter.SetSortByObjectSize(seed % 5 != 0);
    };
    const auto labels = RandomLabels(random, seed % 2 == 0);
    const auto [ours, twin] =
      ExpectTwinsPixels<itk::CudaRelabelComponentImageFilter<Input, itk::Image<TOutput, VDimension>>>(
        labels, set, seed % 4 == 1 ? std::optional(random.Part()) : std::nullopt);
    EXPECT_EQ(ours->GetNumberOfObjects(), twin->GetNumberOfObjects());
    EXPECT_EQ(ours->GetOriginalNumberOfObjects(), twin->GetOriginalNumberOfObjects());
    EXPECT_EQ(ours->GetNumberOfObjectsToPrint(), twin->GetNumberOfObjectsToPrint());
    EXPECT_EQ(ours->GetSizeOfObjectsInPixels(), twin->GetSizeOfObjectsInPixels());
    EXPECT_EQ(ours->GetSizeOfObjectsInPhysicalUnits(), twin->GetSizeOfObjectsInPhysicalUnits());
    EXPECT_EQ(ours->GetSizeOfObjectInPixels(1), twin->GetSizeOfObjectInPixels(1));
    EXPECT_EQ(ours->GetSizeOfObjectInPhysicalUnits(2), twin->GetSizeOfObjectInPhysicalUnits(2));
  });
}

template <typename TOurs, typename TTheirs, typename TLabel>
void
ExpectSameLabel(const TOurs & ours, const TTheirs & theirs, TLabel label)
{
  EXPECT_EQ(ours.HasLabel(label), theirs.HasLabel(label));
  EXPECT_EQ(ours.GetCount(label), theirs.GetCount(label));
  EXPECT_EQ(ours.GetBoundingBox(label), theirs.GetBoundingBox(label));
  EXPECT_EQ(ours.GetRegion(label), theirs.GetRegion(label));
  EXPECT_TRUE(Same(Numbers{ ours.GetMinimum(label), ours.GetMaximum(label), ours.GetMedian(label) },
                   { theirs.GetMinimum(label), theirs.GetMaximum(label), theirs.GetMedian(label) }));
  EXPECT_NEAR(ours.GetSum(label), theirs.GetSum(label), 1e-6);
  EXPECT_NEAR(ours.GetMean(label), theirs.GetMean(label), 1e-9);
  EXPECT_NEAR(ours.GetVariance(label), theirs.GetVariance(label), 1e-4);
  EXPECT_DOUBLE_EQ(ours.GetSigma(label), std::sqrt(ours.GetVariance(label)));
  const auto histogram = ours.GetHistogram(label);
  ASSERT_EQ(histogram.IsNull(), theirs.GetHistogram(label).IsNull());
  for (unsigned int bin = 0; histogram && bin < histogram->Size(); ++bin)
  {
    EXPECT_EQ(histogram->GetFrequency(bin), theirs.GetHistogram(label)->GetFrequency(bin));
  }
}

template <typename TPixel, typename TLabel, unsigned int VDimension>
void
ExpectStatistics(unsigned int seeds)
{
  using Image = itk::Image<TPixel, VDimension>;
  using LabelImage = itk::Image<TLabel, VDimension>;
  ForSeeds<LabelImage>(seeds, [](auto & random, unsigned int seed) {
    const auto labels = RandomLabels(random, seed % 2 == 0);
    const auto image = RandomShapes<Image>(seed).Intensities(Spread::ScanLike);
    image->CopyInformation(labels);
    const auto run = [&](const auto & filter) {
      filter->SetLabelInput(labels);
      filter->SetNumberOfStreamDivisions(1 + seed % 3);
      if (seed % 4 == 0)
      {
        filter->SetHistogramParameters(17, -100, 20000);
      }
      return Updated(filter);
    };
    const auto ours = run(On<itk::CudaLabelStatisticsImageFilter<Image, LabelImage>>(image));
    const auto theirs = run(On<itk::LabelStatisticsImageFilter<Image, LabelImage>>(image));
    auto       valid = theirs->GetValidLabelValues();
    std::sort(valid.begin(), valid.end());
    EXPECT_EQ(ours->GetValidLabelValues(), valid);
    EXPECT_EQ(ours->GetNumberOfLabels(), theirs->GetNumberOfLabels());
    valid.push_back(99); // One that does not occur.
    std::for_each(valid.begin(), valid.end(), [&](TLabel label) { ExpectSameLabel(*ours, *theirs, label); });
  });
}

SUITE_ON_EACH_EXECUTOR(Labelling);

TEST_P(Labelling, ComponentsHonourEverySetter)
{
  ExpectComponents<std::uint8_t, std::uint32_t, 3>(100);
  ExpectComponents<float, std::int16_t, 2>(100);
  ExpectComponents<std::int16_t, std::uint64_t, 4>(40);
}

TEST_P(Labelling, ManyThreadsJoinLargeTangledObjectsAsItkDoes)
{
  const Bytes::SizeType size{ { 1100, 40, 12 } };
  const auto            noise =
    MakeImage<Bytes>(Random(PixelType::UInt8, size.CalculateProductOfElements(), Spread::Uniform), size);
  for (const bool fully : { false, true })
  {
    const auto mask = On<itk::BinaryThresholdImageFilter<Bytes, Bytes>>(noise);
    mask->SetUpperThreshold(fully ? 28 : 85); // At these densities the objects are about to merge into one.
    ExpectTwinsPixels<Components>(Bytes::Pointer(Updated(mask)->GetOutput()),
                                  [fully](auto & filter) { filter.SetFullyConnected(fully); });
  }
}

TEST_P(Labelling, ASpiralIsOneObject)
{
  constexpr long side = 301;
  const auto     spiral = MakeImage<Bytes>({ PixelType::UInt8, side * side }, { { side, side, 1 } });
  long           place = 0;
  for (long turn = 0, length = side - 1; length > 0; length -= turn >= 2 && turn % 2 == 0 ? 2 : 0, ++turn)
  {
    for (long step = 0; step < length; ++step, place += std::array{ 1L, side, -1L, -side }[turn % 4])
    {
      spiral->GetBufferPointer()[place] = 1;
    }
  }
  EXPECT_EQ(ExpectTwinsPixels<Components>(spiral, [](auto &) {}).first->GetObjectCount(), 1U);
}

TEST_P(Labelling, RelabellingHonoursEverySetterAndGetter)
{
  ExpectRelabelling<std::uint32_t, std::uint32_t, 3>(30);
  ExpectRelabelling<std::int16_t, std::uint8_t, 2>(30);
  ExpectRelabelling<std::int64_t, std::int16_t, 2>(30);
}

TEST_P(Labelling, RelabellingStreamsAndRunsInPlace)
{
  using Relabel = itk::CudaRelabelComponentImageFilter<Labels, Labels>;
  const auto labels = [] { return Row<Labels>({ 4, 9, 9, 0, 2, 9, 2 }); };
  const auto streamed = On<Relabel>(labels());
  streamed->SetNumberOfStreamDivisions(3);
  const auto inPlace = On<Relabel>(labels());
  inPlace->InPlaceOn();
  EXPECT_TRUE(Same(OutputOf(streamed), Of(PixelType::UInt32, { 3, 1, 1, 0, 2, 1, 2 })));
  EXPECT_TRUE(Same(OutputOf(inPlace), OutputOf(streamed)));
}

TEST_P(Labelling, LabelsThatOverflowTheirTypeAreRefused)
{
  Numbers dots(2 * 255);
  std::generate(dots.begin(), dots.end(), [set = false]() mutable { return set = !set; });
  using Narrow = itk::CudaConnectedComponentImageFilter<Bytes, Bytes>;
  EXPECT_EQ(Updated(On<Narrow>(Row<Bytes>(dots)))->GetObjectCount(), 255U);
  dots.push_back(1);
  EXPECT_TRUE(Refuses(On<Narrow>(Row<Bytes>(dots)), { "256 objects", "uint8" }));
  const auto wide = On<Components>(Row<Bytes>(dots));
  EXPECT_TRUE(
    Refuses(On<itk::CudaRelabelComponentImageFilter<Labels, Bytes>>(wide->GetOutput()), { "256 objects", "uint8" }));
}

TEST_P(Labelling, EachLabelsStatisticsAreItks)
{
  ExpectStatistics<float, std::uint32_t, 3>(30);
  ExpectStatistics<std::int16_t, std::int8_t, 2>(30);
}

TEST_P(Labelling, AVarianceStaysRightFarFromZeroAndNaNIsSkipped)
{
  using Doubles = itk::Image<double, 3>;
  const auto filter = On<itk::CudaLabelStatisticsImageFilter<Doubles, Labels>>(
    Row<Doubles>({ 1e15, 1e15 + 1, NaN, 1e15 + 2, Inf, 1, NaN, -1e308, 1e308 }));
  filter->SetLabelInput(Row<Labels>({ 1, 1, 1, 1, 2, 2, 3, 4, 4 }));
  EXPECT_EQ(Updated(filter)->GetCount(1), 4U);
  EXPECT_TRUE(Same(
    Numbers{
      filter->GetMean(1), filter->GetVariance(1), filter->GetMean(2), filter->GetMean(3), filter->GetMaximum(4) },
    { 1e15 + 1, 1, Inf, NaN, 1e308 }));
  EXPECT_NEAR(filter->GetMean(4), 0, 1e293);
}

SUITE_ON_EACH_DEVICE(WholeJob);

TEST_P(WholeJob, LabelsWhoseTableDoesNotFitTheGpuAreStillRelabelled)
{
  const auto labels = MakeImage<Labels>({ PixelType::UInt32, 1 << 23 }, { { 256, 256, 128 } });
  std::copy_n(std::array{ 1, 4000000, 4000000 }.begin(), 3, labels->GetBufferPointer());
  SetGpuMemoryLimit(std::size_t{ 24 } << 20);
  const auto           relabel = Updated(On<itk::CudaRelabelComponentImageFilter<Labels, Bytes>>(labels));
  const std::uint8_t * pixels = relabel->GetOutput()->GetBufferPointer();
  EXPECT_EQ(std::vector(pixels, pixels + 4), (std::vector<std::uint8_t>{ 2, 1, 1, 0 }));
}

TEST_P(WholeJob, AHeadMaskIsItksAndTakesOneUploadAndOneDownload)
{
  using Kernel = itk::FlatStructuringElement<3>;
  const auto image = Scan();
  const auto run = [&](auto && smooth, auto && otsu, auto && close, auto && fill, auto && components, auto && relabel) {
    smooth->SetInput(image);
    otsu->SetInput(smooth->GetOutput());
    close->SetInput(otsu->GetOutput());
    close->SetKernel(Kernel::Ball({ { 1, 1, 1 } }));
    fill->SetInput(close->GetOutput());
    components->SetInput(fill->GetOutput());
    relabel->SetInput(components->GetOutput());
    for (itk::ProcessObject * step :
         std::initializer_list<itk::ProcessObject *>{ smooth, otsu, close, fill, components })
    {
      step->ReleaseDataFlagOn();
    }
    return OutputOf(relabel);
  };
  const auto both = [&](auto *... ours) {
    EXPECT_TRUE(Same(run(std::decay_t<decltype(*ours)>::New()...), run(std::decay_t<decltype(*ours)>::Twin::New()...)));
  };
  both(static_cast<itk::CudaSmoothingRecursiveGaussianImageFilter<Floats> *>(nullptr),
       static_cast<Otsu *>(nullptr),
       static_cast<itk::CudaBinaryMorphologicalClosingImageFilter<Bytes, Bytes, Kernel> *>(nullptr),
       static_cast<itk::CudaBinaryFillholeImageFilter<Bytes> *>(nullptr),
       static_cast<Components *>(nullptr),
       static_cast<itk::CudaRelabelComponentImageFilter<Labels, Labels> *>(nullptr));
  EXPECT_EQ(TransfersSoFar(), Transfers(1, 1));
}

} // namespace

} // namespace cudaintensity::test
