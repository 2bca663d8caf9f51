#ifndef itkCudaMinimumMaximumImageFilter_h
#define itkCudaMinimumMaximumImageFilter_h

#include "cudaintensity/Extrema.h"
#include "itkCudaSinkFilter.h"
#include "itkMinimumMaximumImageFilter.h"

namespace itk
{

/** \class CudaMinimumMaximumImageFilter
 * \brief The least and the greatest pixel, in one read of the image.
 *
 * NaN is skipped, and both results are NaN if every pixel is. An empty image is an error. The CPU reads memory faster
 * than the bus carries it, so Auto uses the GPU only for images that are already there.
 * \ingroup CudaIntensity */
template <typename TInputImage>
class ITK_TEMPLATE_EXPORT CudaMinimumMaximumImageFilter
  : public CudaSinkFilter<CudaMinimumMaximumImageFilter<TInputImage>, MinimumMaximumImageFilter<TInputImage>>
{
public:
  itkCudaFilterMacro(CudaMinimumMaximumImageFilter);

protected:
  CudaMinimumMaximumImageFilter() = default;

  /** One pass. */
  void
  Compute(const std::vector<typename TInputImage::RegionType> & regions) override
  {
    typename Self::PassRunner passes(*this, this->GetPassInputs(), 1, cudaintensity::Affinity::Host);
    const auto                extrema = cudaintensity::MinimumMaximum(passes.Over(regions));
    this->SetMinimum(static_cast<typename TInputImage::PixelType>(extrema.minimum));
    this->SetMaximum(static_cast<typename TInputImage::PixelType>(extrema.maximum));
  }
};

} // namespace itk

#endif
