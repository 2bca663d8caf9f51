#ifndef cudaintensity_CommonTypes_h
#define cudaintensity_CommonTypes_h

#include "itkBinaryBallStructuringElement.h"
#include "itkCudaOverrideList.h"

namespace itk::CudaDetail
{

template <typename TPixel, unsigned int VDimension>
void
OverridePixelType(CudaOverrideList & list)
{
  using Input = Image<TPixel, VDimension>;
  using Bytes = Image<unsigned char, VDimension>;
  using Floats = Image<float, VDimension>;
  list.Override<CudaMeasuringTwins<Input>, CudaCountingTwins<Input, Bytes>, CudaSameTypeTwins<Input>>();
  list
    .Override<CudaThresholdingTwins<Input, Input>, CudaLabellingTwins<Input, Input>, CudaMaskingTwins<Input, Input>>();
  list.Override<CudaFunctionTwins<Input, Input>, CudaConvertingTwins<Input, Input>>();
  if constexpr (!std::is_same_v<Input, Bytes>)
  {
    list.Override<CudaThresholdingTwins<Input, Bytes>,
                  CudaLabellingTwins<Input, Bytes>,
                  CudaMaskingTwins<Input, Bytes>>();
    list.Override<CudaConvertingTwins<Input, Bytes>>();
  }
  if constexpr (!std::is_same_v<Input, Floats>)
  {
    list.Override<CudaFunctionTwins<Input, Floats>, CudaConvertingTwins<Input, Floats>>();
  }
  if constexpr (!std::is_same_v<Input, Bytes> && !std::is_same_v<Input, Floats>)
  {
    list.Override<CudaConvertingTwins<Floats, Input>>();
  }
}

/** What programs do to get a label image from pixels of one type, and to use one as its mask. */
template <typename TPixel, typename TLabel, unsigned int VDimension>
void
OverrideLabelling(CudaOverrideList & list)
{
  using Input = Image<TPixel, VDimension>;
  using Labels = Image<TLabel, VDimension>;
  if constexpr (!std::is_same_v<TPixel, TLabel>)
  {
    list.Override<CudaOtsuThresholdImageFilter<Input, Labels>, CudaLabellingTwins<Input, Labels>>();
  }
  list.Override<CudaMaskedImageToHistogramFilter<Input, Labels>>();
}

/** Adds the filters that read a label image, unless its type is among the `TPixels` anyway. */
template <typename TLabel, unsigned int VDimension, typename... TPixels>
void
OverrideLabelType(CudaOverrideList & list)
{
  using Labels = Image<TLabel, VDimension>;
  (OverrideLabelling<TPixels, TLabel, VDimension>(list), ...);
  if constexpr (!(std::is_same_v<TPixels, TLabel> || ...))
  {
    list.Override<CudaMinimumMaximumImageFilter<Labels>,
                  CudaBinaryThresholdImageFilter<Labels, Labels>,
                  CudaBinaryThresholdImageFilter<Labels, Image<unsigned char, VDimension>>>();
  }
}

/** N4 as programs use it. ANTs' masks are float images. */
template <unsigned int VDimension>
void
OverrideCorrections(CudaOverrideList & list)
{
  using Bytes = Image<unsigned char, VDimension>;
  using Floats = Image<float, VDimension>;
  using Doubles = Image<double, VDimension>;
  list.Override<CudaCorrectingTwins<Floats, Floats, Bytes>,
                CudaCorrectingTwins<Floats, Floats, Floats>,
                CudaCorrectingTwins<Doubles, Doubles, Bytes>>();
}

/** Smoothing, morphology and labelling. SimpleITK's kernels are flat, and ANTs' are balls of its float pixels. */
template <unsigned int VDimension>
void
OverrideShapes([[maybe_unused]] CudaOverrideList & list)
{
#ifndef CUDAINTENSITY_FEW_TYPES
  using Bytes = Image<unsigned char, VDimension>;
  using Shorts = Image<short, VDimension>;
  using Words = Image<unsigned short, VDimension>;
  using Integers = Image<int, VDimension>;
  using Labels = Image<unsigned int, VDimension>;
  using WideLabels = Image<unsigned long, VDimension>;
  using Floats = Image<float, VDimension>;
  list.Override<CudaSmoothingTwins<Bytes>,
                CudaSmoothingTwins<Shorts>,
                CudaSmoothingTwins<Words>,
                CudaSmoothingTwins<Floats>,
                CudaSmoothingTwins<Image<double, VDimension>>>();
  list.Override<CudaSmoothingRecursiveGaussianImageFilter<Bytes, Floats>,
                CudaSmoothingRecursiveGaussianImageFilter<Shorts, Floats>,
                CudaSmoothingRecursiveGaussianImageFilter<Words, Floats>>();
  list.Override<CudaMorphologyTwins<Bytes>,
                CudaMorphologyTwins<Shorts>,
                CudaMorphologyTwins<Words>,
                CudaMorphologyTwins<Bytes, BinaryBallStructuringElement<unsigned char, VDimension>>,
                CudaMorphologyTwins<Floats, BinaryBallStructuringElement<float, VDimension>>>();
  list.Override<CudaObjectTwins<Bytes, Labels>, CudaObjectTwins<Shorts, Shorts>, CudaObjectTwins<Words, Words>>();
  list.Override<CudaConnectedComponentImageFilter<Bytes, Words>,
                CudaConnectedComponentImageFilter<Bytes, WideLabels>,
                CudaConnectedComponentImageFilter<Shorts, Labels, Bytes>,
                CudaConnectedComponentImageFilter<Words, Labels, Bytes>,
                CudaRelabelComponentImageFilter<WideLabels, WideLabels>>();
  // ITK's own filters and ANTs label images that are labels already.
  list.Override<CudaConnectedComponentImageFilter<Labels, Labels>,
                CudaConnectedComponentImageFilter<Integers, Integers>,
                CudaConnectedComponentImageFilter<WideLabels, WideLabels>,
                CudaRelabelComponentImageFilter<Integers, Floats>,
                CudaRelabelComponentImageFilter<WideLabels, Floats>>();
#endif
}

template <typename... TPixels>
struct PixelTypes
{
  template <unsigned int VDimension>
  static void
  OverrideImages(CudaOverrideList & list)
  {
    (OverridePixelType<TPixels, VDimension>(list), ...);
  }

  template <unsigned int VDimension, typename... TLabels>
  static void
  OverrideLabels(CudaOverrideList & list)
  {
    (OverrideLabelType<TLabels, VDimension, TPixels...>(list), ...);
  }
};

#ifdef CUDAINTENSITY_FEW_TYPES // For the sanitizers' build, whose tests need no more.
using CommonPixels = PixelTypes<short, float, double>;
#else
using CommonPixels = PixelTypes<unsigned char, signed char, short, unsigned short, int, float, double>;
#endif

template <unsigned int VDimension>
void
OverrideImages(CudaOverrideList & list)
{
  CommonPixels::OverrideImages<VDimension>(list);
}

template <unsigned int VDimension>
void
OverrideLabels(CudaOverrideList & list)
{
#ifndef CUDAINTENSITY_FEW_TYPES
  CommonPixels::OverrideLabels<VDimension, unsigned short, int, unsigned int, long, unsigned long>(list);
#endif
  OverrideCorrections<VDimension>(list); // It is here because this is the smaller half to compile.
}

// Each is compiled in a file of its own, which FactorySources.cmake writes.
extern template void
OverrideImages<2>(CudaOverrideList &);
extern template void
OverrideImages<3>(CudaOverrideList &);
extern template void
OverrideImages<4>(CudaOverrideList &);
extern template void
OverrideLabels<2>(CudaOverrideList &);
extern template void
OverrideLabels<3>(CudaOverrideList &);
extern template void
OverrideLabels<4>(CudaOverrideList &);
extern template void
OverrideShapes<2>(CudaOverrideList &);
extern template void
OverrideShapes<3>(CudaOverrideList &);
extern template void
OverrideShapes<4>(CudaOverrideList &);

} // namespace itk::CudaDetail

#endif
