#ifndef itkCudaTwins_h
#define itkCudaTwins_h

#include "itkCudaBinaryDilateImageFilter.h"
#include "itkCudaBinaryErodeImageFilter.h"
#include "itkCudaBinaryFillholeImageFilter.h"
#include "itkCudaBinaryMorphologicalClosingImageFilter.h"
#include "itkCudaBinaryMorphologicalOpeningImageFilter.h"
#include "itkCudaBinaryThresholdImageFilter.h"
#include "itkCudaCastImageFilter.h"
#include "itkCudaConnectedComponentImageFilter.h"
#include "itkCudaDiscreteGaussianImageFilter.h"
#include "itkCudaExpImageFilter.h"
#include "itkCudaHistogramMatchingImageFilter.h"
#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkCudaHuangThresholdImageFilter.h"
#include "itkCudaImageToHistogramFilter.h"
#include "itkCudaIntensityWindowingImageFilter.h"
#include "itkCudaIntermodesThresholdImageFilter.h"
#include "itkCudaIsoDataThresholdImageFilter.h"
#include "itkCudaKittlerIllingworthThresholdImageFilter.h"
#include "itkCudaLiThresholdImageFilter.h"
#include "itkCudaLogImageFilter.h"
#include "itkCudaMaskImageFilter.h"
#include "itkCudaMaskedImageToHistogramFilter.h"
#include "itkCudaMaximumEntropyThresholdImageFilter.h"
#include "itkCudaMedianImageFilter.h"
#include "itkCudaMinimumMaximumImageFilter.h"
#include "itkCudaMomentsThresholdImageFilter.h"
#include "itkCudaN4BiasFieldCorrectionImageFilter.h"
#include "itkCudaOtsuMultipleThresholdsImageFilter.h"
#include "itkCudaOtsuThresholdImageFilter.h"
#include "itkCudaRelabelComponentImageFilter.h"
#include "itkCudaRenyiEntropyThresholdImageFilter.h"
#include "itkCudaRescaleIntensityImageFilter.h"
#include "itkCudaShanbhagThresholdImageFilter.h"
#include "itkCudaSmoothingRecursiveGaussianImageFilter.h"
#include "itkCudaStatisticsImageFilter.h"
#include "itkCudaTriangleThresholdImageFilter.h"
#include "itkCudaYenThresholdImageFilter.h"

/** \file
 * The one list of twins, in families that take the same template arguments. The factory, the Python package and the
 * generic tests all read it. */

namespace itk
{

/** A list of CUDA filters. */
template <typename... TFilters>
struct CudaTwins
{};

/** Twins that measure a scalar image. */
template <typename TImage>
using CudaMeasuringTwins = CudaTwins<CudaMinimumMaximumImageFilter<TImage>, CudaStatisticsImageFilter<TImage>>;

/** Twins that count pixels, which may have components. */
template <typename TImage, typename TMask>
using CudaCountingTwins =
  CudaTwins<CudaImageToHistogramFilter<TImage>, CudaMaskedImageToHistogramFilter<TImage, TMask>>;

/** Twins that choose one threshold. */
template <typename TInput, typename TOutput, typename TMask = TOutput>
using CudaThresholdingTwins = CudaTwins<CudaHistogramThresholdImageFilter<TInput, TOutput, TMask>,
                                        CudaHuangThresholdImageFilter<TInput, TOutput, TMask>,
                                        CudaIntermodesThresholdImageFilter<TInput, TOutput, TMask>,
                                        CudaIsoDataThresholdImageFilter<TInput, TOutput, TMask>,
                                        CudaKittlerIllingworthThresholdImageFilter<TInput, TOutput, TMask>,
                                        CudaLiThresholdImageFilter<TInput, TOutput, TMask>,
                                        CudaMaximumEntropyThresholdImageFilter<TInput, TOutput, TMask>,
                                        CudaMomentsThresholdImageFilter<TInput, TOutput, TMask>,
                                        CudaOtsuThresholdImageFilter<TInput, TOutput, TMask>,
                                        CudaRenyiEntropyThresholdImageFilter<TInput, TOutput, TMask>,
                                        CudaShanbhagThresholdImageFilter<TInput, TOutput, TMask>,
                                        CudaTriangleThresholdImageFilter<TInput, TOutput, TMask>,
                                        CudaYenThresholdImageFilter<TInput, TOutput, TMask>>;

/** Twins that write labels, and take no mask. */
template <typename TInput, typename TOutput>
using CudaLabellingTwins =
  CudaTwins<CudaBinaryThresholdImageFilter<TInput, TOutput>, CudaOtsuMultipleThresholdsImageFilter<TInput, TOutput>>;

/** Twins that apply a mathematical function. */
template <typename TInput, typename TOutput>
using CudaFunctionTwins = CudaTwins<CudaExpImageFilter<TInput, TOutput>, CudaLogImageFilter<TInput, TOutput>>;

/** Twins that programs use to change the pixel type. */
template <typename TInput, typename TOutput>
using CudaConvertingTwins = CudaTwins<CudaCastImageFilter<TInput, TOutput>,
                                      CudaIntensityWindowingImageFilter<TInput, TOutput>,
                                      CudaRescaleIntensityImageFilter<TInput, TOutput>>;

/** Twins that apply a mask. */
template <typename TImage, typename TMask>
using CudaMaskingTwins = CudaTwins<CudaMaskImageFilter<TImage, TMask>>;

/** Twins whose output has the input's type. Histogram matching takes no 64-bit integers. */
template <typename TImage>
using CudaSameTypeTwins =
  std::conditional_t<std::is_integral_v<typename TImage::PixelType> && sizeof(typename TImage::PixelType) == 8,
                     CudaTwins<>,
                     CudaTwins<CudaHistogramMatchingImageFilter<TImage, TImage>>>;

/** Twins that correct a bias field. */
template <typename TInput, typename TOutput, typename TMask>
using CudaCorrectingTwins = CudaTwins<CudaN4BiasFieldCorrectionImageFilter<TInput, TMask, TOutput>>;

/** Twins that smooth a scalar image. */
template <typename TImage>
using CudaSmoothingTwins = CudaTwins<CudaDiscreteGaussianImageFilter<TImage>,
                                     CudaMedianImageFilter<TImage, TImage>,
                                     CudaSmoothingRecursiveGaussianImageFilter<TImage>>;

/** Twins that apply a kernel to a mask. */
template <typename TImage, typename TKernel = FlatStructuringElement<TImage::ImageDimension>>
using CudaMorphologyTwins = CudaTwins<CudaBinaryDilateImageFilter<TImage, TImage, TKernel>,
                                      CudaBinaryErodeImageFilter<TImage, TImage, TKernel>,
                                      CudaBinaryMorphologicalClosingImageFilter<TImage, TImage, TKernel>,
                                      CudaBinaryMorphologicalOpeningImageFilter<TImage, TImage, TKernel>>;

/** Twins that take an image of integers for a mask, and write labels. */
template <typename TMask, typename TLabels>
using CudaObjectTwins = CudaTwins<CudaBinaryFillholeImageFilter<TMask>,
                                  CudaConnectedComponentImageFilter<TMask, TLabels>,
                                  CudaRelabelComponentImageFilter<TLabels, TLabels>>;

/** The twins that need to know where a pixel is. They take 2 to 4 dimensions. */
template <typename TInput, typename TOutput>
using CudaSpatialTwins = CudaTwins<
  CudaSmoothingTwins<TInput>,
  CudaMorphologyTwins<TOutput>,
  std::conditional_t<std::is_integral_v<typename TOutput::PixelType>, CudaObjectTwins<TOutput, TOutput>, CudaTwins<>>>;

/** Every twin, for one combination of scalar images. */
template <typename TInput, typename TOutput, typename TMask = TOutput>
using CudaAllTwins = CudaTwins<CudaMeasuringTwins<TInput>,
                               CudaCountingTwins<TInput, TMask>,
                               CudaThresholdingTwins<TInput, TOutput, TMask>,
                               CudaLabellingTwins<TInput, TOutput>,
                               CudaFunctionTwins<TInput, TOutput>,
                               CudaConvertingTwins<TInput, TOutput>,
                               CudaMaskingTwins<TInput, TMask>,
                               CudaSameTypeTwins<TInput>,
                               CudaCorrectingTwins<TInput, TInput, TMask>,
                               std::conditional_t<(TInput::ImageDimension >= 2 && TInput::ImageDimension <= 4),
                                                  CudaSpatialTwins<TInput, TOutput>,
                                                  CudaTwins<>>>;

/** Calls `visit` with a null pointer to each filter of a list, whose entries may be lists too. */
///@{
template <typename TFilter, typename TVisit>
void
ForEachCudaTwin(TFilter * filter, const TVisit & visit)
{
  visit(filter);
}

template <typename... TEntries, typename TVisit>
void
ForEachCudaTwin(CudaTwins<TEntries...> *, [[maybe_unused]] const TVisit & visit)
{
  (ForEachCudaTwin(static_cast<TEntries *>(nullptr), visit), ...);
}
///@}

} // namespace itk

#endif
