#ifndef cudaintensity_CommonTypes_h
#define cudaintensity_CommonTypes_h

#include "itkCudaOverrideList.h"

namespace itk::CudaDetail
{

template <typename TPixel, unsigned int VDimension>
void
OverridePixelType(CudaOverrideList & list)
{
  using Input = Image<TPixel, VDimension>;
  using Bytes = Image<unsigned char, VDimension>;
  list.OverrideStatistics<Input, Bytes>();
  list.OverrideThresholds<Input, Bytes>();
  list.OverrideLogAndExp<Input, Input>();
  if constexpr (!std::is_same_v<TPixel, unsigned char>)
  {
    list.OverrideThresholds<Input, Input>();
  }
  if constexpr (!std::is_same_v<TPixel, float>)
  {
    list.OverrideLogAndExp<Input, Image<float, VDimension>>();
  }
}

template <unsigned int VDimension>
void
OverrideDimension(CudaOverrideList & list)
{
  OverridePixelType<unsigned char, VDimension>(list);
  OverridePixelType<short, VDimension>(list);
  OverridePixelType<unsigned short, VDimension>(list);
  OverridePixelType<float, VDimension>(list);
  OverridePixelType<double, VDimension>(list);
}

// Each is compiled in a file of its own, so that they build in parallel.
extern template void
OverrideDimension<2>(CudaOverrideList &);
extern template void
OverrideDimension<3>(CudaOverrideList &);

} // namespace itk::CudaDetail

#endif
