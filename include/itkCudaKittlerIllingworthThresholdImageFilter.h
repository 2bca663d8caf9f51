#ifndef itkCudaKittlerIllingworthThresholdImageFilter_h
#define itkCudaKittlerIllingworthThresholdImageFilter_h

#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkKittlerIllingworthThresholdImageFilter.h"

namespace itk
{

/** \class CudaKittlerIllingworthThresholdImageFilter
 * \brief KittlerIllingworthThresholdImageFilter on the GPU: the same threshold and output, and it streams.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
class ITK_TEMPLATE_EXPORT CudaKittlerIllingworthThresholdImageFilter
  : public CudaHistogramThresholdFilter<
      CudaKittlerIllingworthThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>,
      KittlerIllingworthThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaKittlerIllingworthThresholdImageFilter);

protected:
  CudaKittlerIllingworthThresholdImageFilter() = default;
};

} // namespace itk

#endif
