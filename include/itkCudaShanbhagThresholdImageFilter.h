#ifndef itkCudaShanbhagThresholdImageFilter_h
#define itkCudaShanbhagThresholdImageFilter_h

#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkShanbhagThresholdImageFilter.h"

namespace itk
{

/** \class CudaShanbhagThresholdImageFilter
 * \brief ShanbhagThresholdImageFilter on the GPU: the same threshold and output, and it streams.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
class ITK_TEMPLATE_EXPORT CudaShanbhagThresholdImageFilter
  : public CudaHistogramThresholdFilter<CudaShanbhagThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>,
                                        ShanbhagThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaShanbhagThresholdImageFilter);

protected:
  CudaShanbhagThresholdImageFilter() = default;
};

} // namespace itk

#endif
