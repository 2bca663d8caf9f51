// A pipeline with branches uploads its input once, downloads only its results, and meets no stale pixel.

#include "Images.h"
#include "Operations.h"

#include "itkAbsImageAdaptor.h"
#include "itkAbsImageFilter.h"
#include "itkCudaIntensityFactory.h"
#include "itkImageFileReader.h"
#include "itkImageFileWriter.h"
#include "itkMetaImageIO.h"
#include "itkStreamingImageFilter.h"

#include <filesystem>
#include <random>

namespace cudaintensity::test
{

namespace
{

using Masker = itk::CudaMaskImageFilter<Floats, Bytes>;
using Window = itk::CudaIntensityWindowingImageFilter<Floats, Floats>;

/** An image feeds Otsu, and then both feed a mask filter. */
template <typename TOtsu = Otsu, typename TMasker = Masker>
struct Diamond
{
  explicit Diamond(Floats * image)
    : otsu(On<TOtsu>(image))
    , masker(On<TMasker>(image))
  {
    otsu->ReleaseDataFlagOn();
    masker->SetMaskImage(otsu->GetOutput());
  }

  typename TOtsu::Pointer   otsu;
  typename TMasker::Pointer masker;
};

Samples
ItkDiamond(const Samples & pixels)
{
  return OutputOf(Diamond<Otsu::Twin, Masker::Twin>(MakeImage<Floats>(pixels, { { pixels.Count(), 1, 1 } })).masker);
}

SUITE_ON_EACH_DEVICE(Branches);

TEST_P(Branches, AnImageThatFeedsOtsuAndAMaskFilterIsUploadedOnce)
{
  const auto    image = Scan();
  const Diamond diamond(image);
  EXPECT_TRUE(Same(OutputOf(diamond.masker), ItkDiamond(PixelsOf(image))));
  EXPECT_EQ(TransfersSoFar(), Transfers(1, 1));
  EXPECT_TRUE(diamond.otsu->GetOutput()->GetDataReleased());

  image->SetPixel({ { 3, 4, 5 } }, 1e6);
  diamond.otsu->Modified();
  EXPECT_TRUE(Same(OutputOf(diamond.masker), ItkDiamond(PixelsOf(image))));
}

TEST_P(Branches, AReleasedImageLastsUntilItsLastReaderAndIsComputedOnce)
{
  const auto reader = On<Reader<Floats>>(Scan());
  const auto log = On<LogFilter>(reader->GetOutput());
  reader->AddObserver(itk::ProgressEvent(), [](const itk::EventObject &) {});
  reader->ReleaseDataFlagOn();
  log->ReleaseDataFlagOn();
  const Diamond diamond(log->GetOutput());
  diamond.masker->ReleaseDataFlagOn();
  const auto statistics = Updated(On<itk::CudaStatisticsImageFilter<Floats>>(diamond.masker->GetOutput()));
  EXPECT_EQ(TransfersSoFar(), Transfers(1, 0));
  EXPECT_EQ(reader->runs, 1);
  EXPECT_TRUE(log->GetOutput()->GetDataReleased() && reader->GetOutput()->GetDataReleased());
  const Samples expected = ItkDiamond(HostLog(PixelsOf(Scan())));
  EXPECT_EQ(statistics->GetSum(), Summarize(AddUp(Bound(expected).GetPieces())).sum);
}

TEST_P(Branches, AMaskedThresholdTakesBothItsInputsOnTheGpu)
{
  const auto image = Scan();
  const auto mask = On<Otsu>(image);
  const auto second = On<Otsu>(image);
  const auto twin = On<Otsu::Twin>(image);
  mask->ReleaseDataFlagOn();
  second->SetMaskImage(mask->GetOutput());
  twin->SetMaskImage(MakeImage<Bytes>(ItkOtsu(PixelsOf(image)), image->GetBufferedRegion().GetSize()));
  EXPECT_TRUE(Same(OutputOf(second), OutputOf(twin)));
  EXPECT_EQ(TransfersSoFar(), Transfers(1, 1));
}

TEST_P(Branches, AnObserverInOneBranchMayEditWhatTheOtherReads)
{
  const auto log = On<LogFilter>(Scan());
  const auto mask =
    On<Reader<Bytes>>(MakeImage<Bytes>(Repeated(PixelType::UInt8, 1, 37 * 29 * 24), { { 37, 29, 24 } }));
  const auto masker = On<Masker>(log->GetOutput());
  log->ReleaseDataFlagOn();
  masker->SetMaskImage(mask->GetOutput());
  mask->AddObserver(itk::EndEvent(), [&](const itk::EventObject &) { log->GetOutput()->FillBuffer(3); });
  EXPECT_TRUE(Same(OutputOf(masker), Repeated(PixelType::Float32, 3, 37 * 29 * 24)));
}

TEST_P(Branches, AFilterThatReadsAnImageThroughAnAdaptorGetsItsPixels)
{
  using Adaptor = itk::AbsImageAdaptor<Floats, float>;
  const auto log = On<LogFilter>(Row<Floats>({ 1, 20, 300 }));
  const auto window = On<Window>(log->GetOutput());
  const auto adaptor = Adaptor::New();
  window->SetWindowLevel(8, 4);
  window->SetOutputMinimum(0);
  window->SetOutputMaximum(8);
  log->ReleaseDataFlagOn();
  window->ReleaseDataFlagOn();
  window->UpdateOutputInformation();
  adaptor->SetImage(window->GetOutput());
  const auto mask = On<itk::AbsImageFilter<Adaptor, Bytes>>(adaptor);
  const auto masker = On<Masker>(window->GetOutput());
  masker->SetMaskImage(mask->GetOutput());
  masker->SetOutsideValue(-1);
  const Samples logs = HostLog(PixelsOf(log->GetInput()));
  EXPECT_TRUE(Same(OutputOf(masker), Of(logs.type, { -1, logs[1], logs[2] })));
  EXPECT_EQ(TransfersSoFar(), Transfers(3, 2)); // The logarithms still stay on the GPU.
}

TEST_P(Branches, AMaskFromAFileLeavesTheOtherBranchOnTheGpu)
{
  const std::string file = std::filesystem::temp_directory_path() / ("mask" + std::to_string(getpid()) + ".mha");
  const auto        mask = Row<Bytes>({ 1, 0, 1 });
  const auto        image = Row<Floats>({ 1, 20, 300 });
  mask->SetRegions(mask->GetBufferedRegion().GetSize());
  image->SetRegions(mask->GetBufferedRegion());
  const auto writer = On<itk::ImageFileWriter<Bytes>>(mask);
  const auto reader = itk::ImageFileReader<Bytes>::New();
  writer->SetImageIO(itk::MetaImageIO::New());
  writer->SetFileName(file);
  writer->Update();
  reader->SetImageIO(itk::MetaImageIO::New());
  reader->SetFileName(file);
  const auto log = On<LogFilter>(image);
  const auto masker = On<Masker>(log->GetOutput());
  log->ReleaseDataFlagOn();
  masker->SetMaskImage(reader->GetOutput());
  EXPECT_TRUE(Same(OutputOf(masker), HostLog(Of(PixelType::Float32, { 1, 1, 300 }))));
  EXPECT_EQ(TransfersSoFar(), Transfers(2, 1));
  std::filesystem::remove(file);
}

TEST_P(Branches, ASwappedFilterThatLeavesItsWorkToItkGetsRealPixels)
{
  // Ours refuses to match an image of NaN, and ITK's returns.
  using Matcher = itk::CudaHistogramMatchingImageFilter<Floats, Floats>;
  const auto log = On<LogFilter>(Row<Floats>({ 1, 20, 300 }));
  const auto threshold = On<itk::CudaBinaryThresholdImageFilter<Floats, Bytes>>(log->GetOutput());
  itk::CudaIntensityFactory::RegisterFilters<Matcher>();
  const auto matcher = On<Matcher::Twin>(Row<Floats>({ NaN, NaN, NaN }));
  itk::CudaIntensityFactory::UnRegisterFactories();
  const auto masker = On<Masker>(matcher->GetOutput());
  matcher->SetReferenceImage(log->GetOutput());
  threshold->SetLowerThreshold(1);
  masker->SetMaskImage(threshold->GetOutput());
  log->ReleaseDataFlagOn();
  matcher->ReleaseDataFlagOn();
  EXPECT_TRUE(Same(OutputOf(masker), Of(PixelType::Float32, { 0, NaN, NaN })));
  EXPECT_EQ(matcher->GetReferenceHistogram()->GetMaxs()[0].back(), HostLog(Of(PixelType::Float32, { 300 }))[0]);
  EXPECT_EQ(dynamic_cast<Matcher &>(*matcher).GetLastExecution(), Execution::Host);
}

/** A random pipeline. Whatever the seed makes of release flags, in-place operation, executors, observers, ITK's own
 * filters and streaming, the pixels must be those of the plain one. */
class RandomPipeline
{
public:
  RandomPipeline(std::uint64_t seed, bool plain)
    : m_Shape(seed)
    , m_Options(seed + 1000)
    , m_Plain(plain)
  {
    m_Images.push_back(this->Add(On<Reader<Floats>>(input)));
    for (int step = 0; step < 6; ++step)
    {
      m_Images.push_back(this->Extend());
    }
  }

  Samples
  Run()
  {
    const auto streamer = On<itk::StreamingImageFilter<Floats, Floats>>(m_Images.back());
    streamer->SetNumberOfStreamDivisions(this->Chance(3) ? 3 : 1);
    return OutputOf(streamer);
  }

  const Floats::Pointer input = Scan(1, { { 9, 8, 7 } });

private:
  bool
  Chance(unsigned int oneIn)
  {
    return m_Options() % oneIn == 0 && !m_Plain;
  }

  /** One of the last three images, so that most are used. */
  Floats *
  Pick()
  {
    return m_Images[m_Images.size() - 1 - m_Shape() % std::min<std::size_t>(m_Images.size(), 3)];
  }

  template <typename TFilter>
  typename TFilter::OutputImageType *
  Add(const itk::SmartPointer<TFilter> & filter)
  {
    m_Filters.emplace_back(filter);
    filter->SetReleaseDataFlag(!m_Plain && !this->Chance(4));
    if (this->Chance(12))
    {
      filter->AddObserver(itk::EndEvent(), [](const itk::EventObject &) {});
    }
    if constexpr (std::is_base_of_v<itk::CudaFilterBase, TFilter>)
    {
      filter->SetExecution(m_Plain || this->Chance(10) ? Execution::Host : Execution::Gpu);
    }
    if constexpr (std::is_base_of_v<itk::CudaTwoStepFilterBase, TFilter>)
    {
      filter->SetNumberOfStreamDivisions(this->Chance(5) ? 2 : 1);
    }
    if constexpr (std::is_same_v<TFilter, Window>)
    {
      filter->SetInPlace(this->Chance(2));
    }
    return filter->GetOutput();
  }

  Floats *
  Extend()
  {
    const auto kind = m_Shape() % 7;
    if (kind == 0)
    {
      return this->Add(On<itk::AbsImageFilter<Floats, Floats>>(this->Pick()));
    }
    if (kind <= 2)
    {
      const auto window = On<Window>(this->Pick());
      window->SetWindowLevel(4000, 900);
      window->SetOutputMinimum(-300);
      window->SetOutputMaximum(2000);
      return this->Add(window);
    }
    if (kind == 3)
    {
      const auto matcher = On<itk::CudaHistogramMatchingImageFilter<Floats, Floats>>(this->Pick());
      matcher->SetReferenceImage(this->Pick());
      return this->Add(matcher);
    }
    const auto masker = On<Masker>(this->Pick());
    masker->SetMaskImage(this->Add(On<Otsu>(this->Pick())));
    masker->SetOutsideValue(static_cast<float>(m_Shape() % 500));
    return this->Add(masker);
  }

  std::mt19937_64                          m_Shape;
  std::mt19937_64                          m_Options;
  bool                                     m_Plain;
  std::vector<itk::ProcessObject::Pointer> m_Filters;
  std::vector<Floats *>                    m_Images;
};

TEST_P(Branches, RandomPipelinesGiveThePlainOnesPixelsBeforeAndAfterAnEdit)
{
  for (std::uint64_t seed = 0; seed < 150; ++seed)
  {
    RandomPipeline plain(seed, true);
    RandomPipeline varied(seed, false);
    for (int edit = 0; edit < 2; ++edit)
    {
      ASSERT_TRUE(Same(varied.Run(), plain.Run())) << "seed " << seed << ", edit " << edit;
      for (Floats * input : { plain.input.GetPointer(), varied.input.GetPointer() })
      {
        std::reverse(input->GetBufferPointer(), input->GetBufferPointer() + 300);
        input->Modified();
      }
    }
  }
}

} // namespace

} // namespace cudaintensity::test
