#ifndef itkCudaTriangleThresholdImageFilter_h
#define itkCudaTriangleThresholdImageFilter_h

#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkTriangleThresholdImageFilter.h"

namespace itk
{

/** \class CudaTriangleThresholdImageFilter
 * \brief TriangleThresholdImageFilter on the GPU: the same threshold and output, and it streams.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
class ITK_TEMPLATE_EXPORT CudaTriangleThresholdImageFilter
  : public CudaHistogramThresholdFilter<CudaTriangleThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>,
                                        TriangleThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaTriangleThresholdImageFilter);

protected:
  CudaTriangleThresholdImageFilter() = default;
};

} // namespace itk

#endif
