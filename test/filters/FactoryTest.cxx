// ITK's New() returns our filters.

#include "Images.h"

#include "itkCudaIntensityFactory.h"

namespace cudaintensity::test
{
namespace
{

template <typename TTwin>
bool
IsSwapped()
{
  return dynamic_cast<itk::CudaFilterBase *>(TTwin::New().GetPointer()) != nullptr;
}

template <unsigned int VDimension, typename TPixel, typename TLabel>
bool
LabelsAreSwapped()
{
  using Input = itk::Image<TPixel, VDimension>;
  using Labels = itk::Image<TLabel, VDimension>;
  return IsSwapped<itk::OtsuThresholdImageFilter<Input, Labels>>() &&
         IsSwapped<itk::OtsuMultipleThresholdsImageFilter<Input, Labels>>() &&
         IsSwapped<itk::BinaryThresholdImageFilter<Labels, Labels>>();
}

template <unsigned int... VDimensions>
bool
CommonTypesAreSwapped()
{
  return ((LabelsAreSwapped<VDimensions, std::int8_t, std::uint8_t>() &&
           LabelsAreSwapped<VDimensions, std::int32_t, std::uint64_t>() &&
           LabelsAreSwapped<VDimensions, float, unsigned int>()) &&
          ...) &&
         LabelsAreSwapped<3, short, std::uint16_t>() && LabelsAreSwapped<3, float, int>() &&
         LabelsAreSwapped<3, double, std::int64_t>() && IsSwapped<itk::StatisticsImageFilter<Floats>>() &&
         IsSwapped<itk::CastImageFilter<itk::Image<short, 3>, Floats>>() &&
         IsSwapped<itk::MaskImageFilter<Floats, Floats>>() &&
         IsSwapped<itk::RescaleIntensityImageFilter<Floats, itk::Image<short, 3>>>() &&
         IsSwapped<itk::HistogramMatchingImageFilter<Floats, Floats>>() &&
         IsSwapped<itk::MedianImageFilter<Floats, Floats>>() &&
         IsSwapped<itk::BinaryMorphologicalClosingImageFilter<Bytes, Bytes, itk::FlatStructuringElement<3>>>() &&
         IsSwapped<itk::ConnectedComponentImageFilter<Bytes, itk::Image<unsigned int, 3>>>() &&
         IsSwapped<itk::N4BiasFieldCorrectionImageFilter<Floats, Floats>>();
}

SUITE_ON_EACH_EXECUTOR(Factory);

TEST_P(Factory, SwapsTheTypesThatProgramsUse)
{
  using Ct = itk::Image<std::int32_t, 3>;
  using Labels = itk::OtsuMultipleThresholdsImageFilter<Ct, itk::Image<std::uint64_t, 3>>;
  const auto    ct = Row<Ct>({ -1024, -1000, 30, 40, 3000 });
  const Samples expected = OutputOf(On<Labels>(ct));
  itk::CudaIntensityFactory::RegisterOneFactory();
  EXPECT_TRUE((CommonTypesAreSwapped<CUDAINTENSITY_DIMENSIONS>()));
  EXPECT_TRUE(Same(OutputOf(On<Labels>(ct)), expected));
  itk::CudaIntensityFactory::UnRegisterFactories();
}

TEST_P(Factory, EveryTwinOfTheListIsSwappedAndGivesItksPixelsByDefault)
{
  const auto image = Scan();
  itk::ForEachCudaTwin(static_cast<itk::CudaAllTwins<Floats, Bytes> *>(nullptr), [&](auto * ours) {
    using Filter = std::remove_pointer_t<decltype(ours)>;
    using Twin = typename Filter::Twin;
    const auto twin = Twin::New();
    SCOPED_TRACE(twin->GetNameOfClass());
    itk::CudaIntensityFactory::RegisterImageTypes<Floats, Bytes>();
    const auto swapped = Twin::New();
    itk::CudaIntensityFactory::UnRegisterFactories();
    EXPECT_EQ(swapped->GetNameOfClass(), "Cuda" + std::string(twin->GetNameOfClass()));
    // The base class of the thresholds has no default calculator. Log and exp are undefined for bytes out of range.
    if constexpr (std::is_base_of_v<itk::ImageToImageFilter<Floats, Bytes>, Twin> &&
                  !std::is_base_of_v<itk::UnaryGeneratorImageFilter<Floats, Bytes>, Twin> &&
                  !std::is_same_v<itk::HistogramThresholdImageFilter<Floats, Bytes>, Twin>)
    {
      twin->SetInput(image);
      swapped->SetInput(image);
      EXPECT_TRUE(Same(OutputOf(swapped), OutputOf(twin)));
      EXPECT_EQ(dynamic_cast<Filter &>(*swapped).GetLastExecution(), TestedExecution());
    }
  });
}

TEST_P(Factory, SwapsTheFamilyUntilItIsUnregistered)
{
  const Samples     expected = ItkOtsu(PixelsOf(Scan()));
  const std::size_t before = itk::ObjectFactoryBase::GetRegisteredFactories().size();
  itk::CudaIntensityFactory::RegisterOneFactory();
  itk::CudaIntensityFactory::RegisterOneFactory();
  EXPECT_EQ(itk::ObjectFactoryBase::GetRegisteredFactories().size(), before + 1);
  EXPECT_TRUE(IsSwapped<ToHistogram::Twin>() && IsSwapped<MinMax::Twin>() && IsSwapped<LogFilter::Twin>());
  const auto otsu = On<Otsu::Twin>(Scan());
  EXPECT_TRUE(Same(OutputOf(otsu), expected));
  EXPECT_EQ(dynamic_cast<itk::CudaFilterBase &>(*otsu).GetLastExecution(), TestedExecution());
  EXPECT_EQ(otsu->GetReferenceCount(), 1);
  itk::CudaIntensityFactory::UnRegisterFactories();
  EXPECT_FALSE(IsSwapped<Otsu::Twin>());
}

TEST_P(Factory, ASwappedSinkLeavesItsInputAsItsTwinDoes)
{
  itk::CudaIntensityFactory::RegisterOneFactory();
  const auto log = On<LogFilter::Twin>(Scan());
  log->ReleaseDataFlagOn();
  On<MinMax::Twin>(log->GetOutput())->Update();
  itk::CudaIntensityFactory::UnRegisterFactories();
  EXPECT_TRUE(Same(PixelsOf(log->GetOutput()), HostLog(PixelsOf(Scan()))));
}

TEST_P(Factory, TemplatesAddOtherTypes)
{
  using Integers = itk::Image<unsigned int, 3>;
  using Yen = itk::YenThresholdImageFilter<Integers, Bytes>;
  itk::CudaIntensityFactory::RegisterFilters<itk::CudaMinimumMaximumImageFilter<Integers>>();
  EXPECT_TRUE(IsSwapped<itk::MinimumMaximumImageFilter<Integers>>());
  EXPECT_FALSE(IsSwapped<Yen>());
  itk::CudaIntensityFactory::RegisterImageTypes<Integers, Bytes>();
  EXPECT_TRUE(IsSwapped<Yen>());
  itk::CudaIntensityFactory::UnRegisterFactories();
}

} // namespace
} // namespace cudaintensity::test
