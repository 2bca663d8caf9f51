#ifndef itkCudaYenThresholdImageFilter_h
#define itkCudaYenThresholdImageFilter_h

#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkYenThresholdImageFilter.h"

namespace itk
{

/** \class CudaYenThresholdImageFilter
 * \brief YenThresholdImageFilter on the GPU: the same threshold and output, and it streams.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
class ITK_TEMPLATE_EXPORT CudaYenThresholdImageFilter
  : public CudaHistogramThresholdFilter<CudaYenThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>,
                                        YenThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaYenThresholdImageFilter);

protected:
  CudaYenThresholdImageFilter() = default;
};

} // namespace itk

#endif
