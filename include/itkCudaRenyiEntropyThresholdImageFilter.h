#ifndef itkCudaRenyiEntropyThresholdImageFilter_h
#define itkCudaRenyiEntropyThresholdImageFilter_h

#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkRenyiEntropyThresholdImageFilter.h"

namespace itk
{

/** \class CudaRenyiEntropyThresholdImageFilter
 * \brief RenyiEntropyThresholdImageFilter on the GPU: the same threshold and output, and it streams.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
class ITK_TEMPLATE_EXPORT CudaRenyiEntropyThresholdImageFilter
  : public CudaHistogramThresholdFilter<CudaRenyiEntropyThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>,
                                        RenyiEntropyThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaRenyiEntropyThresholdImageFilter);

protected:
  CudaRenyiEntropyThresholdImageFilter() = default;
};

} // namespace itk

#endif
