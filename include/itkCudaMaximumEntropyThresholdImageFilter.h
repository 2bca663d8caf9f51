#ifndef itkCudaMaximumEntropyThresholdImageFilter_h
#define itkCudaMaximumEntropyThresholdImageFilter_h

#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkMaximumEntropyThresholdImageFilter.h"

namespace itk
{

/** \class CudaMaximumEntropyThresholdImageFilter
 * \brief MaximumEntropyThresholdImageFilter on the GPU: the same threshold and output, and it streams.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
class ITK_TEMPLATE_EXPORT CudaMaximumEntropyThresholdImageFilter
  : public CudaHistogramThresholdFilter<CudaMaximumEntropyThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>,
                                        MaximumEntropyThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaMaximumEntropyThresholdImageFilter);

protected:
  CudaMaximumEntropyThresholdImageFilter() = default;
};

} // namespace itk

#endif
