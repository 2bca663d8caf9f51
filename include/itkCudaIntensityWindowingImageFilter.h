#ifndef itkCudaIntensityWindowingImageFilter_h
#define itkCudaIntensityWindowingImageFilter_h

#include "cudaintensity/Intensity.h"
#include "itkCudaMapFilter.h"
#include "itkIntensityWindowingImageFilter.h"

namespace itk
{

/** \class CudaIntensityWindowingImageFilter
 * \brief Maps a window of values linearly onto the output's range, and the values beyond it to that range's ends.
 *
 * Auto uses the GPU only for images that are there or are to stay there.
 * \sa IntensityWindowingImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage = TInputImage>
class ITK_TEMPLATE_EXPORT CudaIntensityWindowingImageFilter
  : public CudaMapFilter<CudaIntensityWindowingImageFilter<TInputImage, TOutputImage>,
                         IntensityWindowingImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaIntensityWindowingImageFilter);

protected:
  CudaIntensityWindowingImageFilter()
    : CudaIntensityWindowingImageFilter::CudaMapFilter(cudaintensity::Affinity::Host)
  {}

  /** The twin has worked out Scale and Shift by now. */
  void
  MapPixels(cudaintensity::Pixels & pixels, const cudaintensity::Output & output) override
  {
    cudaintensity::Ramp ramp{ this->GetScale(), this->GetShift() };
    ramp.lower = this->GetWindowMinimum();
    ramp.upper = this->GetWindowMaximum();
    ramp.below = this->GetOutputMinimum();
    ramp.above = this->GetOutputMaximum();
    cudaintensity::Rescale(pixels, ramp, output);
  }
};

} // namespace itk

#endif
