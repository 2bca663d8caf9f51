#ifndef itkCudaHuangThresholdImageFilter_h
#define itkCudaHuangThresholdImageFilter_h

#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkHuangThresholdImageFilter.h"

namespace itk
{

/** \class CudaHuangThresholdImageFilter
 * \brief HuangThresholdImageFilter on the GPU: the same threshold and output, and it streams.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
class ITK_TEMPLATE_EXPORT CudaHuangThresholdImageFilter
  : public CudaHistogramThresholdFilter<CudaHuangThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>,
                                        HuangThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaHuangThresholdImageFilter);

protected:
  CudaHuangThresholdImageFilter() = default;
};

} // namespace itk

#endif
