#ifndef itkCudaLiThresholdImageFilter_h
#define itkCudaLiThresholdImageFilter_h

#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkLiThresholdImageFilter.h"

namespace itk
{

/** \class CudaLiThresholdImageFilter
 * \brief LiThresholdImageFilter on the GPU: the same threshold and output, and it streams.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
class ITK_TEMPLATE_EXPORT CudaLiThresholdImageFilter
  : public CudaHistogramThresholdFilter<CudaLiThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>,
                                        LiThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaLiThresholdImageFilter);

protected:
  CudaLiThresholdImageFilter() = default;
};

} // namespace itk

#endif
