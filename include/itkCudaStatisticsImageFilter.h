#ifndef itkCudaStatisticsImageFilter_h
#define itkCudaStatisticsImageFilter_h

#include "cudaintensity/Statistics.h"
#include "itkCudaSinkFilter.h"
#include "itkStatisticsImageFilter.h"

namespace itk
{

/** \class CudaStatisticsImageFilter
 * \brief The extrema, sum, mean and variance of the pixels, in one read of the image.
 *
 * The sums are exact until they are reported, so neither threads, stream divisions nor the executor change a bit, and
 * the variance stays right far from zero. NaN is skipped. An empty image is an error. Auto uses the GPU only for images
 * that are already there.
 * \sa StatisticsImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage>
class ITK_TEMPLATE_EXPORT CudaStatisticsImageFilter
  : public CudaSinkFilter<CudaStatisticsImageFilter<TInputImage>, StatisticsImageFilter<TInputImage>>
{
public:
  itkCudaFilterMacro(CudaStatisticsImageFilter);

protected:
  CudaStatisticsImageFilter() = default;

  /** One pass. */
  void
  Compute(const std::vector<typename TInputImage::RegionType> & regions) override
  {
    typename Self::PassRunner passes(*this, this->GetPassInputs(), 1, cudaintensity::Affinity::Host);
    const cudaintensity::Sums sums = cudaintensity::AddUp(passes.Over(regions));
    cudaintensity::CheckSelected(sums.selected, "statistics");
    const cudaintensity::Statistics found = Summarize(sums);
    this->SetMinimum(static_cast<typename TInputImage::PixelType>(found.extrema.minimum));
    this->SetMaximum(static_cast<typename TInputImage::PixelType>(found.extrema.maximum));
    this->SetSum(found.sum);
    this->SetSumOfSquares(found.sumOfSquares);
    this->SetMean(found.mean);
    this->SetVariance(found.variance);
    this->SetSigma(found.sigma);
  }
};

} // namespace itk

#endif
