#ifndef itkCudaBinCounterFilter_h
#define itkCudaBinCounterFilter_h

#include "cudaintensity/Histogram.h"
#include "itkCudaSinkFilter.h"
#include "itkImageSink.h"

namespace itk
{

/** \class CudaBinCounterFilter
 * \brief Counts pixels into bins by a rule of your own.
 *
 * cudaintensity::MakeBinCounter compiles the rule, in a file that nvcc builds and that needs no ITK header.
 * \ingroup CudaIntensity */
template <typename TInputImage>
class ITK_TEMPLATE_EXPORT CudaBinCounterFilter
  : public CudaSinkFilter<CudaBinCounterFilter<TInputImage>, ImageSink<TInputImage>>
{
public:
  itkCudaFilterMacro(CudaBinCounterFilter);

  using ImageSink<TInputImage>::SetNumberOfStreamDivisions;
  using ImageSink<TInputImage>::GetNumberOfStreamDivisions;

  /** The rule, compiled for this filter's pixel type. */
  void
  SetBinCounter(cudaintensity::BinCounter counter)
  {
    m_BinCounter = std::move(counter);
    this->Modified();
  }

  /** One count for each bin, from the last update. */
  [[nodiscard]] const cudaintensity::Counts &
  GetCounts() const
  {
    return m_Counts;
  }

protected:
  CudaBinCounterFilter() = default;

  /** One pass. */
  void
  Compute(const std::vector<typename TInputImage::RegionType> & regions) override
  {
    if (!m_BinCounter.host)
    {
      itkExceptionMacro("Call SetBinCounter first.");
    }
    typename Self::PassRunner passes(*this, this->GetPassInputs(), 1, cudaintensity::Affinity::BySize);
    m_Counts = CountBins(passes.Over(regions), m_BinCounter);
  }

private:
  /** ImageSink requires it, but only its own loop calls it. */
  void
  ThreadedStreamedGenerateData(const typename TInputImage::RegionType &) override
  {}

  cudaintensity::BinCounter m_BinCounter{};
  cudaintensity::Counts     m_Counts{};
};

} // namespace itk

#endif
