#ifndef cudaintensity_CommonTypes_h
#define cudaintensity_CommonTypes_h

#include "itkCudaIntensityFactory.h"

namespace itk::CudaDetail
{

template <typename TPixel, unsigned int VDimension>
void
OverridePixelType(CudaIntensityFactory & factory)
{
  using Input = Image<TPixel, VDimension>;
  using Bytes = Image<unsigned char, VDimension>;
  factory.OverrideStatistics<Input, Bytes>();
  factory.OverrideThresholds<Input, Bytes>();
  factory.OverrideLogAndExp<Input, Input>();
  if constexpr (!std::is_same_v<TPixel, unsigned char>)
  {
    factory.OverrideThresholds<Input, Input>();
  }
  if constexpr (!std::is_same_v<TPixel, float>)
  {
    factory.OverrideLogAndExp<Input, Image<float, VDimension>>();
  }
}

template <unsigned int VDimension>
void
OverrideDimension(CudaIntensityFactory & factory)
{
  OverridePixelType<unsigned char, VDimension>(factory);
  OverridePixelType<short, VDimension>(factory);
  OverridePixelType<unsigned short, VDimension>(factory);
  OverridePixelType<float, VDimension>(factory);
  OverridePixelType<double, VDimension>(factory);
}

// Each is compiled in a file of its own, so that they build in parallel.
extern template void
OverrideDimension<2>(CudaIntensityFactory &);
extern template void
OverrideDimension<3>(CudaIntensityFactory &);

} // namespace itk::CudaDetail

#endif
