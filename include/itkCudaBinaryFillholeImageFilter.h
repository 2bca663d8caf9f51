#ifndef itkCudaBinaryFillholeImageFilter_h
#define itkCudaBinaryFillholeImageFilter_h

#include "cudaintensity/Morphology.h"
#include "itkBinaryFillholeImageFilter.h"
#include "itkCudaRegionFilter.h"

namespace itk
{

/** \class CudaBinaryFillholeImageFilter
 * \brief Sets each hole in the foreground to ForegroundValue.
 *
 * A hole is a component of the other pixels that touches no border. FullyConnected is about those pixels.
 * \sa BinaryFillholeImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage>
class ITK_TEMPLATE_EXPORT CudaBinaryFillholeImageFilter
  : public CudaRegionFilter<CudaBinaryFillholeImageFilter<TInputImage>, BinaryFillholeImageFilter<TInputImage>>
{
public:
  itkCudaFilterMacro(CudaBinaryFillholeImageFilter);

protected:
  CudaBinaryFillholeImageFilter() = default;

  /** Fills the whole image. */
  void
  FillRegion(cudaintensity::Pixels & pixels, const cudaintensity::Output & output, const cudaintensity::Box &) override
  {
    FillHoles(pixels, { this->GetForegroundValue() }, this->GetFullyConnected(), output);
  }
};

} // namespace itk

#endif
