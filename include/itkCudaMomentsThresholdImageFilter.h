#ifndef itkCudaMomentsThresholdImageFilter_h
#define itkCudaMomentsThresholdImageFilter_h

#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkMomentsThresholdImageFilter.h"

namespace itk
{

/** \class CudaMomentsThresholdImageFilter
 * \brief MomentsThresholdImageFilter on the GPU: the same threshold and output, and it streams.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
class ITK_TEMPLATE_EXPORT CudaMomentsThresholdImageFilter
  : public CudaHistogramThresholdFilter<CudaMomentsThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>,
                                        MomentsThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaMomentsThresholdImageFilter);

protected:
  CudaMomentsThresholdImageFilter() = default;
};

} // namespace itk

#endif
