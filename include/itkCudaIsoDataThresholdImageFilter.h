#ifndef itkCudaIsoDataThresholdImageFilter_h
#define itkCudaIsoDataThresholdImageFilter_h

#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkIsoDataThresholdImageFilter.h"

namespace itk
{

/** \class CudaIsoDataThresholdImageFilter
 * \brief IsoDataThresholdImageFilter on the GPU: the same threshold and output, and it streams.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
class ITK_TEMPLATE_EXPORT CudaIsoDataThresholdImageFilter
  : public CudaHistogramThresholdFilter<CudaIsoDataThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>,
                                        IsoDataThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaIsoDataThresholdImageFilter);

protected:
  CudaIsoDataThresholdImageFilter() = default;
};

} // namespace itk

#endif
