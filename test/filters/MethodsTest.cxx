// The twelve methods and a user's calculator, on real and random images, beside ITK's filters.

#include "Images.h"
#include "RealImages.h"

#include "itkGDCMImageIO.h"
#include "itkImageFileReader.h"
#include "itkMetaImageIO.h"
#include "itkNiftiImageIO.h"
#include "itkPNGImageIO.h"

#include <future>

namespace cudaintensity::test
{
namespace
{

template <typename TPixel>
using Series = itk::Image<TPixel, 4>;
using Labels = Series<std::uint8_t>;

/** The threshold and the output; or nothing, if the calculator gives up. */
using Outcome = std::optional<std::pair<Number, std::vector<std::uint8_t>>>;

template <typename TFilter, typename TImage>
Outcome
Run(const TImage * image, const Labels * mask)
{
  const auto filter = On<TFilter>(image);
  filter->SetMaskImage(mask);
  filter->SetMaskValue(1);
  try
  {
    const Samples output = OutputOf(filter);
    return { { filter->GetThreshold(), output.bytes } };
  }
  catch (const itk::ExceptionObject &)
  {
    return std::nullopt;
  }
}

template <template <typename...> class... TFilters, typename TImage>
void
ExpectEach(const std::string & name, const TImage * image, const Labels * mask)
{
  const auto expect = [&](const auto & filter) {
    using Filter = std::decay_t<decltype(*filter)>;
    static std::map<std::string, Outcome> itks; // ITK's filters are slow, and serve every executor.
    const Outcome &                       expected =
      itks.count(name) != 0 ? itks[name] : itks[name] = Run<typename Filter::Twin>(image, mask);
    EXPECT_TRUE(Run<Filter>(image, mask) == expected) << filter->GetNameOfClass() << " on " << name;
  };
  (expect(TFilters<TImage, Labels, Labels>::New()), ...);
}

template <typename TImage>
void
ExpectEveryMethod(const std::string & name, const itk::SmartPointer<TImage> & image, const Labels * mask = nullptr)
{
  itk::Object::GlobalWarningDisplayOff();
  ExpectEach<itk::CudaHuangThresholdImageFilter,
             itk::CudaIntermodesThresholdImageFilter,
             itk::CudaIsoDataThresholdImageFilter,
             itk::CudaKittlerIllingworthThresholdImageFilter,
             itk::CudaLiThresholdImageFilter,
             itk::CudaMaximumEntropyThresholdImageFilter,
             itk::CudaMomentsThresholdImageFilter,
             itk::CudaOtsuThresholdImageFilter,
             itk::CudaRenyiEntropyThresholdImageFilter,
             itk::CudaShanbhagThresholdImageFilter,
             itk::CudaTriangleThresholdImageFilter,
             itk::CudaYenThresholdImageFilter>(name, image.GetPointer(), mask);
  itk::Object::GlobalWarningDisplayOn();
}

template <typename TPixel, typename TIo>
typename Series<TPixel>::Pointer
ReadReal(const std::string & name)
{
  const auto reader = itk::ImageFileReader<Series<TPixel>>::New();
  reader->SetImageIO(TIo::New());
  reader->SetFileName(RealImage(name));
  typename Series<TPixel>::Pointer image = Updated(reader)->GetOutput();
  image->DisconnectPipeline();
  return image;
}

/** The published values, and then every method and the statistics beside ITK's. */
template <typename TPixel, typename TIo>
void
ExpectRealImage(const std::string & name, const Numbers & extrema, TPixel threshold, std::ptrdiff_t dark)
{
  SCOPED_TRACE(name);
  using Image = Series<TPixel>;
  const auto    image = ReadReal<TPixel, TIo>(name);
  const auto    otsu = On<itk::CudaOtsuThresholdImageFilter<Image, Labels>>(image);
  const Samples output = OutputOf(otsu);
  EXPECT_EQ(otsu->GetThreshold(), threshold);
  EXPECT_EQ(std::count(output.bytes.begin(), output.bytes.end(), 255), dark);
  EXPECT_TRUE(Same(ExtremaOf(On<itk::CudaMinimumMaximumImageFilter<Image>>(image)), extrema));
  ExpectSameHistogram(On<itk::CudaImageToHistogramFilter<Image>>(image),
                      On<itk::Statistics::ImageToHistogramFilter<Image>>(image));
  ExpectEveryMethod(name, image);

  using Multi = itk::CudaOtsuMultipleThresholdsImageFilter<Image, Labels>;
  const auto ours = On<Multi>(image);
  const auto twin = On<typename Multi::Twin>(image);
  ours->SetNumberOfThresholds(2);
  twin->SetNumberOfThresholds(2);
  EXPECT_TRUE(Same(OutputOf(ours), OutputOf(twin)));
  EXPECT_EQ(ours->GetThresholds(), twin->GetThresholds());
}

SUITE_ON_EACH_EXECUTOR(Methods);

TEST_P(Methods, MatchItkOnRealImages)
{
  SKIP_WITHOUT_REAL_IMAGES();
  ExpectRealImage<short, itk::NiftiImageIO>("head-t1.nii.gz", { 0, 255 }, 46, 816899);
  ExpectRealImage<std::uint8_t, itk::NiftiImageIO>("head-t1-brain-mask.nii.gz", { 0, 6 }, 0, 887336);
  ExpectRealImage<std::uint8_t, itk::PNGImageIO>("brain-pd-slice.png", { 0, 251 }, 98, 13566);
  ExpectRealImage<std::uint8_t, itk::PNGImageIO>("eye-rgb.png", { 16, 191 }, 91, 11489);
  ExpectRealImage<float, itk::MetaImageIO>("brain-magnitude.mha", { 1, 300.561127F }, 114.51001F, 13786);
  ExpectRealImage<int, itk::GDCMImageIO>("ct-slice.dcm", { -896, 1167 }, -347, 3626);
  ExpectRealImage<short, itk::NiftiImageIO>("epi-4d.nii.gz", { 0, 1162 }, 254, 390164);
}

TEST_P(Methods, MatchItkOnARealImageUnderItsMask)
{
  SKIP_WITHOUT_REAL_IMAGES();
  const auto head = ReadReal<short, itk::NiftiImageIO>("head-t1.nii.gz");
  const auto mask = ReadReal<std::uint8_t, itk::NiftiImageIO>("head-t1-brain-mask.nii.gz");
  mask->CopyInformation(head);
  std::replace_if(
    mask->GetBufferPointer(),
    mask->GetBufferPointer() + mask->GetPixelContainer()->Size(),
    [](int label) { return label > 3; },
    1);
  ExpectEveryMethod("the masked head", head, mask);
}

TEST_P(Methods, MatchItkOnRandomImages)
{
  const Labels::SizeType size{ { 11, 9, 7, 5 } };
  for (const Spread spread : { Spread::Uniform, Spread::ScanLike, Spread::FewValued })
  {
    const std::string name = "spread " + std::to_string(static_cast<int>(spread));
    const auto        random = [&](PixelType type) { return Random(type, size.CalculateProductOfElements(), spread); };
    ExpectEveryMethod(name, MakeImage<Series<std::uint8_t>>(random(PixelType::UInt8), size));
    ExpectEveryMethod(name, MakeImage<Series<short>>(random(PixelType::Int16), size));
    ExpectEveryMethod(name, MakeImage<Series<float>>(random(PixelType::Float32), size));
  }
}

TEST_P(Methods, IntermodesPassesItsSettingsOn)
{
  using Filter = itk::CudaIntermodesThresholdImageFilter<Series<float>, Labels>;
  const auto image =
    MakeImage<Series<float>>(Random(PixelType::Float32, 6000, Spread::ScanLike), { { 6000, 1, 1, 1 } });
  const auto ours = On<Filter>(image);
  const auto twin = On<Filter::Twin>(image);
  ours->UseInterModeOff();
  twin->UseInterModeOff();
  ours->SetMaximumSmoothingIterations(100000);
  twin->SetMaximumSmoothingIterations(100000);
  EXPECT_EQ(Updated(ours)->GetThreshold(), Updated(twin)->GetThreshold());
  ours->SetMaximumSmoothingIterations(1);
  EXPECT_TRUE(Refuses(ours, { "iterations" }));
}

class MedianCalculator : public itk::HistogramThresholdCalculator<itk::Statistics::Histogram<double>, float>
{
public:
  using Pointer = itk::SmartPointer<MedianCalculator>;
  itkFactorylessNewMacro(MedianCalculator);

private:
  void
  GenerateData() override
  {
    this->GetOutput()->Set(static_cast<float>(this->GetInput()->Quantile(0, 0.5)));
  }
};

TEST_P(Methods, AUsersCalculatorGetsItksHistogram)
{
  using Filter = itk::CudaHistogramThresholdImageFilter<Series<float>, Labels>;
  const auto image = MakeImage<Series<float>>(Random(PixelType::Float32, 999, Spread::Uniform), { { 999, 1, 1, 1 } });
  const auto ours = On<Filter>(image);
  const auto twin = On<Filter::Twin>(image);
  EXPECT_TRUE(Refuses(ours, { "calculator" }));
  ours->SetCalculator(MedianCalculator::New());
  twin->SetCalculator(MedianCalculator::New());
  EXPECT_TRUE(Same(OutputOf(ours), OutputOf(twin)));
  EXPECT_EQ(ours->GetThreshold(), twin->GetThreshold());
}

TEST_P(Methods, NoneReadsOutsideItsHistogram)
{
  using Li = itk::CudaLiThresholdImageFilter<Series<float>, Labels>;
  using Triangle = itk::CudaTriangleThresholdImageFilter<Series<float>, Labels>;
  EXPECT_EQ(Updated(On<Li>(Row<Series<float>>({ -5.25, -5.25 })))->GetThreshold(), -5.25);
  EXPECT_EQ(Updated(On<Triangle>(Row<Series<float>>({ 7.5, 7.5 })))->GetThreshold(), 7.5);
  EXPECT_EQ(
    Updated(On<itk::CudaRenyiEntropyThresholdImageFilter<Labels, Labels>>(Row<Labels>({ 0, 0 })))->GetThreshold(), 0);
  EXPECT_TRUE(Same(OutputOf(On<Li>(Row<Series<float>>({ 0.1, 0.15, 0.4 }))), Of(PixelType::UInt8, { 255, 255, 0 })));
}

TEST_P(Methods, TwoValuesOnWhichItkNeverEndsGetTheirOneSplit)
{
  EXPECT_TRUE(Same(OutputOf(On<itk::CudaLiThresholdImageFilter<Labels, Labels>>(Row<Labels>({ 1, 2 }))),
                   Of(PixelType::UInt8, { 255, 0 })));

  Numbers values(873, -1000);
  values.resize(1000, 1000);
  const auto filter = On<itk::CudaHistogramThresholdImageFilter<Series<short>, Labels>>(Row<Series<short>>(values));
  filter->SetCalculator(itk::KittlerIllingworthThresholdCalculator<itk::Statistics::Histogram<double>, short>::New());
  const Samples output = OutputOf(filter);
  EXPECT_EQ(std::count(output.bytes.begin(), output.bytes.end(), 0), 127);
}

TEST_P(Methods, SmallPixelsGetTheMaskOfLargeOnes)
{
  using Image = Series<float>;
  const auto expect = [](const auto & filter) {
    for (const Number scale : { 1.0L, 1.0L / 4095, 1e-13L })
    {
      Numbers values;
      for (int i = 0; i < 1000; ++i)
      {
        values.push_back(scale * ((i < 900 ? 250 : 800) + i * 37 % 101));
      }
      filter->SetInput(Row<Image>(values));
      const Samples output = OutputOf(filter);
      EXPECT_NEAR(std::count(output.bytes.begin(), output.bytes.end(), output.bytes.back()), 100, 15)
        << filter->GetNameOfClass() << " at " << ToString(scale);
    }
  };
  expect(itk::CudaHuangThresholdImageFilter<Image, Labels>::New());
  expect(itk::CudaLiThresholdImageFilter<Image, Labels>::New());
  expect(itk::CudaOtsuThresholdImageFilter<Image, Labels>::New());
  for (const bool valley : { false, true })
  {
    const auto multi = itk::CudaOtsuMultipleThresholdsImageFilter<Image, Labels>::New();
    multi->SetValleyEmphasis(valley);
    expect(multi);
  }
}

TEST_P(Methods, ALongCalculationCanBeAborted)
{
  const auto filter = On<itk::CudaIntermodesThresholdImageFilter<Series<float>, Labels>>(Row<Series<float>>({ 1, 1 }));
  filter->SetMaximumSmoothingIterations(std::numeric_limits<itk::SizeValueType>::max());
  auto update = std::async(std::launch::async, [&filter] { filter->Update(); });
  while (update.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout)
  {
    filter->AbortGenerateDataOn();
  }
  EXPECT_TRUE(Throws<itk::ProcessAborted>([&update] { update.get(); }));
}

TEST_P(Methods, NoneLosesAClassToTruncation)
{
  const auto filter =
    On<itk::CudaYenThresholdImageFilter<Series<short>, Labels>>(Row<Series<short>>({ -2, -2, -1, -1 }));
  EXPECT_TRUE(Same(OutputOf(filter), Of(PixelType::UInt8, { 255, 255, 0, 0 })));
  EXPECT_EQ(filter->GetModifiableCalculator()->GetThreshold(), -2);
}

} // namespace
} // namespace cudaintensity::test
