#ifndef itkCudaSinkFilter_h
#define itkCudaSinkFilter_h

#include "itkCudaFilter.h"

namespace itk
{

/** \class CudaSinkFilter
 * \brief The mixin for statistics of a whole image, which may be streamed in several passes.
 * \tparam TSelf The concrete filter, which overrides Compute.
 * \tparam TTwin An ImageSink.
 * \ingroup CudaIntensity */
template <typename TSelf, typename TTwin>
class ITK_TEMPLATE_EXPORT CudaSinkFilter : public CudaFilter<TSelf, TTwin>
{
protected:
  /** The passes of one update. */
  using PassRunner = CudaDetail::PassRunner<TTwin::InputImageDimension>;

  CudaSinkFilter() = default;
  ~CudaSinkFilter() override = default;

  /** Makes the passes over `regions`, and sets the outputs. */
  virtual void
  Compute(const typename PassRunner::Regions & regions) = 0;

  /** Requests the first piece. */
  void
  BeforePullingInputs() override
  {
    const auto inputs = this->GetPassInputs();
    inputs.Request(this->SplitInput().front());
    inputs.image.image->PropagateRequestedRegion();
  }

  /** Compute, between the hooks that a subclass may override. */
  void
  GenerateData() override
  {
    this->RunOrLeaveToTwin(
      [this] {
        this->BeforeStreamedGenerateData();
        this->Compute(this->SplitInput());
        this->AfterStreamedGenerateData();
      },
      [this] { TTwin::GenerateData(); });
  }

  /** The twin's version sets the outputs from its own totals, so it is called only when the twin has run. */
  void
  AfterStreamedGenerateData() override
  {
    if (this->IsLeftToTwin())
    {
      TTwin::AfterStreamedGenerateData();
    }
  }

  /** The twin ignores its input's ReleaseDataFlag, and programs that were written for it may rely on that. Otherwise
   * the flag is honoured, for images that can be computed again. */
  [[nodiscard]] bool
  WillRelease(const DataObject & input) const override
  {
    return DataObject::GetGlobalReleaseDataFlag() ||
           (input.GetReleaseDataFlag() && input.GetSource() && !this->IsSwappedIn());
  }

private:
  typename PassRunner::Regions
  SplitInput()
  {
    return CudaDetail::Split(
      this->GetInput()->GetLargestPossibleRegion(), this->GetNumberOfStreamDivisions(), this->GetRegionSplitter());
  }
};

} // namespace itk

#endif
