#ifndef itkCudaCastImageFilter_h
#define itkCudaCastImageFilter_h

#include "cudaintensity/Intensity.h"
#include "itkCastImageFilter.h"
#include "itkCudaMapFilter.h"

namespace itk
{

/** \class CudaCastImageFilter
 * \brief Converts scalar pixels to another type, so that a chain of filters stays on the GPU.
 *
 * A float that does not fit an integer type gives what the twin gives on x86-64. A conversion costs less than a
 * transfer, so Auto uses the GPU only for images that are there or are to stay there.
 * \sa CastImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage>
class ITK_TEMPLATE_EXPORT CudaCastImageFilter
  : public CudaMapFilter<CudaCastImageFilter<TInputImage, TOutputImage>, CastImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaCastImageFilter);
  static_assert(!std::is_same_v<typename TOutputImage::PixelType, bool>, "use CudaBinaryThresholdImageFilter for bool");

protected:
  CudaCastImageFilter()
    : CudaCastImageFilter::CudaMapFilter(cudaintensity::Affinity::Host)
  {}

  /** In place, and with no other CUDA filter to hand pixels to or take them from, the twin only passes the buffer on.
   */
  void
  GenerateData() override
  {
    const bool grafts = this->GetInPlace() && this->CanRunInPlace() && this->m_HandOver == nullptr &&
                        this->GetInput()->GetBufferedRegion() == this->GetOutput()->GetRequestedRegion();
    grafts ? Self::Twin::GenerateData() : CudaCastImageFilter::CudaMapFilter::GenerateData();
  }

  void
  MapPixels(cudaintensity::Pixels & pixels, const cudaintensity::Output & output) override
  {
    // In place, Copy has nothing to do.
    this->GetRunningInPlace() ? cudaintensity::Copy(pixels, output) : cudaintensity::Cast(pixels, output);
  }
};

} // namespace itk

#endif
