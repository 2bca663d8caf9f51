#ifndef cudaintensity_WrappedTypes_h
#define cudaintensity_WrappedTypes_h

#include "itkCudaIntensityFactory.h"
#include "itkRGBAPixel.h"
#include "itkRGBPixel.h"
#include "itkVectorImage.h"

/** \file
 * The type combinations that the itk wheels wrap for the twins. */

namespace cudaintensity::python
{

template <typename... TImages>
void
OverrideHistograms(itk::CudaIntensityFactory & factory)
{
  factory.Override<itk::CudaImageToHistogramFilter<TImages>...,
                   itk::CudaMaskedImageToHistogramFilter<TImages, itk::Image<unsigned char, TImages::ImageDimension>>...>();
}

template <typename TPixel, unsigned int VDimension>
void
OverridePixelType(itk::CudaIntensityFactory & factory)
{
  using Input = itk::Image<TPixel, VDimension>;
  using Bytes = itk::Image<unsigned char, VDimension>;
  using Shorts = itk::Image<short, VDimension>;
  using UnsignedShorts = itk::Image<unsigned short, VDimension>;
  factory.OverrideHistogramThresholds<Input, Bytes>();
  factory.OverrideHistogramThresholds<Input, Shorts>();
  factory.OverrideHistogramThresholds<Input, UnsignedShorts>();
  factory.OverrideLogAndExp<Input, Input>();
  factory.Override<itk::CudaMinimumMaximumImageFilter<Input>,
                   itk::CudaOtsuMultipleThresholdsImageFilter<Input, Input>,
                   itk::CudaBinaryThresholdImageFilter<Input, Input>,
                   itk::CudaBinaryThresholdImageFilter<Input, Bytes>>();
  if constexpr (std::is_floating_point_v<TPixel>)
  {
    factory.Override<itk::CudaBinaryThresholdImageFilter<Input, Shorts>,
                     itk::CudaBinaryThresholdImageFilter<Input, UnsignedShorts>,
                     itk::CudaBinaryThresholdImageFilter<Input, itk::Image<float, VDimension>>>();
  }
  OverrideHistograms<Input, itk::VectorImage<TPixel, VDimension>>(factory);
}

template <unsigned int VDimension, unsigned int... VLengths>
void
OverrideVectors(itk::CudaIntensityFactory & factory)
{
  OverrideHistograms<itk::Image<itk::Vector<float, VLengths>, VDimension>...,
                     itk::Image<itk::CovariantVector<float, VLengths>, VDimension>...>(factory);
}

template <unsigned int VDimension>
void
OverrideDimension(itk::CudaIntensityFactory & factory)
{
  OverridePixelType<unsigned char, VDimension>(factory);
  OverridePixelType<short, VDimension>(factory);
  OverridePixelType<unsigned short, VDimension>(factory);
  OverridePixelType<float, VDimension>(factory);
  OverridePixelType<double, VDimension>(factory);
  OverrideVectors<VDimension, 2, 3, 4>(factory);
  OverrideHistograms<itk::Image<itk::RGBPixel<unsigned char>, VDimension>,
                     itk::Image<itk::RGBAPixel<unsigned char>, VDimension>>(factory);
}

// Each is compiled in a file of its own, so that they build in parallel.
extern template void
OverrideDimension<2>(itk::CudaIntensityFactory &);
extern template void
OverrideDimension<3>(itk::CudaIntensityFactory &);
extern template void
OverrideDimension<4>(itk::CudaIntensityFactory &);

} // namespace cudaintensity::python

#endif
