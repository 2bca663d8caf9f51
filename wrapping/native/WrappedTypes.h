#ifndef cudaintensity_WrappedTypes_h
#define cudaintensity_WrappedTypes_h

#include "itkCudaOverrideList.h"
#include "itkRGBAPixel.h"
#include "itkRGBPixel.h"
#include "itkVectorImage.h"

/** \file
 * The type combinations that the itk wheels wrap for the twins. */

namespace cudaintensity::python
{

template <typename... TImages>
void
OverrideHistograms(itk::CudaOverrideList & list)
{
  list.Override<itk::CudaCountingTwins<TImages, itk::Image<unsigned char, TImages::ImageDimension>>...>();
}

/** The twins that take a second integer type, for their output or their mask. */
template <typename TInput, typename... TIntegers>
void
OverrideWithIntegers(itk::CudaOverrideList & list)
{
  list.Override<itk::CudaThresholdingTwins<TInput, TIntegers>...,
                itk::CudaMaskingTwins<TInput, TIntegers>...,
                itk::CudaConvertingTwins<TInput, TIntegers>...>();
  if constexpr (std::is_floating_point_v<typename TInput::PixelType>)
  {
    list.Override<itk::CudaBinaryThresholdImageFilter<TInput, TIntegers>...>();
  }
}

template <typename TPixel, unsigned int VDimension>
void
OverridePixelType(itk::CudaOverrideList & list)
{
  using Input = itk::Image<TPixel, VDimension>;
  using Bytes = itk::Image<unsigned char, VDimension>;
  using Floats = itk::Image<float, VDimension>;
  OverrideWithIntegers<Input, Bytes, itk::Image<short, VDimension>, itk::Image<unsigned short, VDimension>>(list);
  list.Override<itk::CudaMeasuringTwins<Input>,
                itk::CudaFunctionTwins<Input, Input>,
                itk::CudaLabellingTwins<Input, Input>,
                itk::CudaConvertingTwins<Input, Floats>,
                itk::CudaConvertingTwins<Input, itk::Image<double, VDimension>>,
                itk::CudaCorrectingTwins<Input, Input, Bytes>,
                itk::CudaCorrectingTwins<Input, Floats, Bytes>,
                itk::CudaBinaryThresholdImageFilter<Input, Bytes>>();
  list.Override<itk::CudaSmoothingTwins<Input>, itk::CudaMorphologyTwins<Input>>();
  if constexpr (std::is_floating_point_v<TPixel>)
  {
    list.Override<itk::CudaSameTypeTwins<Input>, itk::CudaBinaryThresholdImageFilter<Input, Floats>>();
  }
  else
  {
    using Wide = itk::Image<unsigned long, VDimension>;
    list.Override<itk::CudaBinaryFillholeImageFilter<Input>,
                  itk::CudaConnectedComponentImageFilter<Input, Wide>,
                  itk::CudaConnectedComponentImageFilter<Input, itk::Image<short, VDimension>>,
                  itk::CudaConnectedComponentImageFilter<Input, itk::Image<unsigned short, VDimension>>,
                  itk::CudaRelabelComponentImageFilter<Input, Input>,
                  itk::CudaRelabelComponentImageFilter<Wide, Input>>();
  }
  OverrideHistograms<Input, itk::VectorImage<TPixel, VDimension>>(list);
}

template <unsigned int VDimension, unsigned int... VLengths>
void
OverrideVectors(itk::CudaOverrideList & list)
{
  OverrideHistograms<itk::Image<itk::Vector<float, VLengths>, VDimension>...,
                     itk::Image<itk::CovariantVector<float, VLengths>, VDimension>...>(list);
}

template <unsigned int VDimension>
void
OverrideDimension(itk::CudaOverrideList & list)
{
  OverridePixelType<unsigned char, VDimension>(list);
#ifdef CUDAINTENSITY_FEW_TYPES // A build that is only for tests sets this for some dimensions.
  using Floats = itk::Image<float, VDimension>;
  list.Override<itk::CudaCorrectingTwins<Floats, Floats, itk::Image<unsigned char, VDimension>>>();
#else
  OverridePixelType<short, VDimension>(list);
  OverridePixelType<unsigned short, VDimension>(list);
  OverridePixelType<float, VDimension>(list);
  OverridePixelType<double, VDimension>(list);
  OverrideVectors<VDimension, 2, 3, 4>(list);
  OverrideHistograms<itk::Image<itk::RGBPixel<unsigned char>, VDimension>,
                     itk::Image<itk::RGBAPixel<unsigned char>, VDimension>>(list);
#endif
}

// Each is compiled in a file of its own, so that they build in parallel.
extern template void
OverrideDimension<2>(itk::CudaOverrideList &);
extern template void
OverrideDimension<3>(itk::CudaOverrideList &);
extern template void
OverrideDimension<4>(itk::CudaOverrideList &);

} // namespace cudaintensity::python

#endif
