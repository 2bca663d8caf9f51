#ifndef itkCudaImageToHistogramFilter_h
#define itkCudaImageToHistogramFilter_h

#include "itkCudaHistogramFilter.h"
#include "itkImageToHistogramFilter.h"

namespace itk
{
namespace Statistics
{

/** \class CudaImageToHistogramFilter
 * \brief ImageToHistogramFilter's histogram, with the same edges and counts, on the GPU.
 *
 * Pixels with several components give a joint histogram, of up to 2^24 bins. NaN and infinities are in no bin.
 * Unlike its twin, it streams with an automatic range too.
 * \ingroup CudaIntensity */
template <typename TImage>
class ITK_TEMPLATE_EXPORT CudaImageToHistogramFilter
  : public CudaHistogramFilter<CudaImageToHistogramFilter<TImage>, ImageToHistogramFilter<TImage>>
{
public:
  itkCudaFilterMacro(CudaImageToHistogramFilter);

protected:
  CudaImageToHistogramFilter() = default;
};

} // namespace Statistics

using Statistics::CudaImageToHistogramFilter;

} // namespace itk

#endif
