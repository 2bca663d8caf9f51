#ifndef itkCudaFilterBase_h
#define itkCudaFilterBase_h

#include "detail/itkCudaHandOver.h"
#include "itkImageBase.h"
#include "itkProcessObject.h"

#include <functional>
#include <set>

namespace itk
{

/** Auto, Gpu or Host. */
using CudaExecution = cudaintensity::Execution;

namespace CudaDetail
{

template <unsigned int VDimension>
class PassRunner;

/** Calls `function`, and turns the library's errors into ITK's. */
template <typename TFunction>
auto
WithItkExceptions(const char * className, const TFunction & function)
{
  try
  {
    return function();
  }
  catch (const cudaintensity::Error & error)
  {
    throw ExceptionObject(__FILE__, __LINE__, std::string(className) + ": " + error.what(), className);
  }
}

template <unsigned int... VDimensions>
bool
HoldsOnlyAPiece(const DataObject & data)
{
  const auto isPiece = [](const auto * image) {
    return image != nullptr && image->GetBufferedRegion() != image->GetLargestPossibleRegion();
  };
  return (isPiece(dynamic_cast<const ImageBase<VDimensions> *>(&data)) || ...);
}

/** A filter that fails after it has streamed a piece leaves an output that looks up to date. So after a failure, each
 * one upstream that streams must run again. */
inline void
DistrustPieces(ProcessObject & filter, std::set<const DataObject *> & seen)
{
  for (const DataObject::Pointer & input : filter.GetInputs())
  {
    if (const ProcessObject::Pointer source = input ? input->GetSource() : nullptr; source && seen.insert(input).second)
    {
      if (HoldsOnlyAPiece<1, 2, 3, 4, 5, 6>(*input))
      {
        source->Modified();
      }
      DistrustPieces(*source, seen);
    }
  }
}

} // namespace CudaDetail

/** \class CudaFilterBase
 * \brief What every CUDA filter adds to its CPU twin.
 *
 * A `dynamic_cast` to this class tells whether a factory has swapped a filter.
 * \ingroup CudaIntensity */
class CUDAINTENSITY_EXPORT CudaFilterBase : public CudaDetail::HandOver::Party
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(CudaFilterBase);

  /** Chooses the executor. The default is `ITK_CUDA_EXECUTION`, or Auto. Gpu never falls back: it throws. */
  void
  SetExecution(CudaExecution execution)
  {
    if (m_Execution != execution)
    {
      m_Execution = execution;
      m_Filter.Modified();
    }
  }

  /** The executor that was asked for. */
  [[nodiscard]] CudaExecution
  GetExecution() const
  {
    return m_Execution ? *m_Execution
                       : CudaDetail::WithItkExceptions(m_Filter.GetNameOfClass(), cudaintensity::DefaultExecution);
  }

  /** Gpu if the GPU did any of the last update, otherwise Host. Auto before the first update. */
  [[nodiscard]] CudaExecution
  GetLastExecution() const
  {
    return m_LastExecution;
  }

protected:
  /** `filter` is the same object, as its other base. */
  explicit CudaFilterBase(ProcessObject & filter)
    : m_Filter(filter)
  {}
  ~CudaFilterBase() override = default;

  /** This object, as its other base. */
  [[nodiscard]] ProcessObject &
  GetFilter() const
  {
    return m_Filter;
  }

  /** Whether a factory made this filter, for code that asked for its twin. */
  [[nodiscard]] bool
  IsSwappedIn() const
  {
    return m_SwappedIn;
  }

  /** Runs a step of the pipeline. If it throws, the pipeline is left ready for another `Update()`. */
  void
  ResetOnFailure(const std::function<void()> & step)
  {
    try
    {
      CudaDetail::WithItkExceptions(m_Filter.GetNameOfClass(), step);
    }
    catch (...)
    {
      m_Filter.ResetPipeline();
      throw;
    }
  }

  /** Runs `ours`. If that refuses its input, or CUDA fails under Auto, a filter that was swapped in runs `twin`
   * instead, because its program expects whatever ITK does. Input on which the twin would crash must throw something
   * else than a cudaintensity::Error. With `inPlace`, a failure of CUDA may have overwritten some input, so it is
   * final. */
  void
  RunOrLeaveToTwin(const std::function<void()> & ours, const std::function<void()> & twin, bool inPlace = false)
  {
    m_LeftToTwin = false;
    try
    {
      return ours();
    }
    catch (const cudaintensity::Error & error)
    {
      const bool refusal = dynamic_cast<const cudaintensity::InvalidArgument *>(&error) != nullptr;
      if (!m_SwappedIn || (!refusal && (inPlace || this->GetExecution() == CudaExecution::Gpu)))
      {
        throw;
      }
    }
    CudaDetail::WithItkExceptions(m_Filter.GetNameOfClass(), cudaintensity::GetDevice); // Throws for a bad setting.

    this->LeaveHandOver();
    m_LastExecution = CudaExecution::Host;

    // The filters that the twin makes for itself must be ITK's too.
    bool &                      suspended = cudaintensity::detail::SwappingIsSuspended();
    const std::shared_ptr<bool> restore(&suspended,
                                        [before = std::exchange(suspended, true)](bool * flag) { *flag = before; });
    m_LeftToTwin = true;
    twin();
  }

  /** Whether the current update, or else the last, was left to the twin. */
  [[nodiscard]] bool
  IsLeftToTwin() const
  {
    return m_LeftToTwin;
  }

  /** Releases the inputs as WillRelease says, but for those that another filter of the hand-over has yet to read. */
  void
  ReleaseReadInputs()
  {
    for (const DataObject::Pointer & input : m_Filter.GetInputs())
    {
      const bool release = input && this->WillRelease(*input);
      if (m_HandOver != nullptr ? m_HandOver->Finish(*this, input, release) : release)
      {
        input->ReleaseData();
      }
    }
  }

  /** Updates each input that does not hold its requested region. Updating one may release another, so it checks all
   * twice. */
  void
  PullInputs()
  {
    for (int turn = 0; turn < 2; ++turn)
    {
      for (const DataObject::Pointer & input : m_Filter.GetInputs())
      {
        if (input && input->RequestedRegionIsOutsideOfTheBufferedRegion())
        {
          input->PropagateRequestedRegion();
          input->UpdateOutputData();
        }
      }
    }
  }

  /** Throws ProcessAborted if the filter has been told to abort. */
  void
  ThrowIfAborted() const
  {
    if (m_Filter.GetAbortGenerateData())
    {
      throw ProcessAborted(__FILE__, __LINE__);
    }
  }

  /** Runs `ProcessObject::UpdateOutputData`, within a hand-over.
   * If it throws, every output is out of date. */
  void
  UpdateGuarded(const std::function<void()> & update)
  {
    std::vector<std::pair<DataObject::Pointer, bool>> releaseFlags;
    for (const DataObject::Pointer & input : m_Filter.GetInputs())
    {
      if (input)
      {
        releaseFlags.emplace_back(input, input->GetReleaseDataFlag());
      }
    }
    const CudaDetail::HandOver handOver(m_Filter);
    m_LastExecution = CudaExecution::Host;
    try
    {
      this->ResetOnFailure(update);
    }
    catch (...)
    {
      for (const auto & [input, flag] : releaseFlags)
      {
        input->SetReleaseDataFlag(flag);
      }
      m_Filter.Modified();
      for (const DataObject::Pointer & output : m_Filter.GetOutputs())
      {
        output->SetPipelineMTime(m_Filter.GetMTime());
      }
      std::set<const DataObject *> seen;
      CudaDetail::DistrustPieces(m_Filter, seen);
      throw;
    }
  }

  /** Adds to `PrintSelf`. */
  void
  PrintExecution(std::ostream & os, Indent indent) const
  {
    os << indent << "Execution: " << this->GetExecution() << '\n';
    os << indent << "LastExecution: " << m_LastExecution << '\n';
  }

private:
  template <unsigned int VDimension>
  friend class CudaDetail::PassRunner;
  friend class CudaOverrideList;

  [[nodiscard]] bool
  MayUseGpu() const override
  {
    return this->GetExecution() != CudaExecution::Host;
  }

  /** Prepares for the twin, which knows only the host. An input that cannot be downloaded is computed again. */
  void
  LeaveHandOver()
  {
    if (m_HandOver == nullptr)
    {
      return;
    }
    for (const DataObject::Pointer & input : m_Filter.GetInputs())
    {
      m_HandOver->Withdraw(input, true);
    }
    for (const DataObject::Pointer & output : m_Filter.GetOutputs())
    {
      m_HandOver->Withdraw(output, false);
    }
    this->PullInputs();
  }

  ProcessObject &              m_Filter;
  std::optional<CudaExecution> m_Execution{};
  CudaExecution                m_LastExecution = CudaExecution::Auto;
  bool                         m_SwappedIn = false;
  bool                         m_LeftToTwin = false;
};

} // namespace itk

#endif
