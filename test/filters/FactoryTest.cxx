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

SUITE_ON_EACH_EXECUTOR(Factory);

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
  using Integers = itk::Image<int, 3>;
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
