#ifndef itkCudaFilterBase_h
#define itkCudaFilterBase_h

#include "cudaintensity/Runtime.h"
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
class Passes;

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

/** A consumer's request for its input's pixels on the GPU. It lives on the stack, for one update. */
struct HandOver
{
  /** The consumer will release the image, so it need not reach the host. */
  bool mayStayOnDevice = false;
  /** The image's buffered region on `device`, or null if the producer left it on the host alone. */
  std::shared_ptr<void> pixels{};
  int                   device = cudaintensity::Location::Host;
  /** The image's host buffer was not written. */
  bool stayedOnDevice = false;
};

} // namespace CudaDetail

/** \class CudaFilterBase
 * \brief What every CUDA filter adds to its CPU twin.
 *
 * A `dynamic_cast` to this class tells whether a factory has swapped a filter.
 * \ingroup CudaIntensity */
class CUDAINTENSITY_EXPORT CudaFilterBase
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
  virtual ~CudaFilterBase() = default;

  /** This object, as its other base. */
  [[nodiscard]] ProcessObject &
  GetFilter() const
  {
    return m_Filter;
  }

  /** Whether an update runs code that is not ours, which might touch the pixels on the host. */
  [[nodiscard]] virtual bool
  RunsUserCode() const = 0;

  /** Whether this filter releases an input once it has read it. */
  [[nodiscard]] virtual bool
  WillRelease(const DataObject & input) const
  {
    return input.ShouldIReleaseData();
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
   * else than a cudaintensity::Error. */
  void
  RunOrLeaveToTwin(const std::function<void()> & ours, const std::function<void()> & twin)
  {
    try
    {
      return ours();
    }
    catch (const cudaintensity::Error & error)
    {
      const bool refusal = dynamic_cast<const cudaintensity::InvalidArgument *>(&error) != nullptr;
      if (!m_SwappedIn || (this->GetExecution() == CudaExecution::Gpu && !refusal))
      {
        throw;
      }
    }
    CudaDetail::WithItkExceptions(m_Filter.GetNameOfClass(), cudaintensity::GetDevice); // A bad setting is not input.

    // The twin knows only the host, so an input that stayed on the GPU is computed again.
    if (m_Downstream != nullptr)
    {
      *m_Downstream = {};
    }
    if (m_Upstream != nullptr && std::exchange(*m_Upstream, {}).stayedOnDevice)
    {
      DataObject & input = *this->GetHandOverInput();
      input.ReleaseData();
      input.PropagateRequestedRegion();
      input.UpdateOutputData();
    }
    m_LastExecution = CudaExecution::Host;

    // The filters that the twin makes for itself must be ITK's too.
    bool &                      suspended = cudaintensity::detail::SwappingIsSuspended();
    const std::shared_ptr<bool> restore(&suspended,
                                        [before = std::exchange(suspended, true)](bool * flag) { *flag = before; });
    twin();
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

  /** Runs `ProcessObject::UpdateOutputData`, taking over the producer's device buffer where that is safe.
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
    const HandOverScope handOver(*this);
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
  friend class CudaDetail::Passes;
  friend class CudaOverrideList;

  /** The image that a hand-over would carry; null if the filter has a mask too. */
  virtual DataObject *
  GetHandOverInput() = 0;

  /** Opens a request to the producer of a consumer's input, unless someone could touch the pixels between the two. */
  class HandOverScope
  {
  public:
    ITK_DISALLOW_COPY_AND_MOVE(HandOverScope);

    explicit HandOverScope(CudaFilterBase & consumer)
      : m_Consumer(consumer)
      , m_Image(consumer.GetHandOverInput())
      , m_Source(m_Image ? m_Image->GetSource() : nullptr)
    {
      auto * producer = dynamic_cast<CudaFilterBase *>(m_Source.GetPointer());
      if (producer != nullptr && consumer.GetExecution() != CudaExecution::Host && !consumer.RunsUserCode() &&
          !producer->RunsUserCode() && !IsObserved(consumer.m_Filter) && !IsObserved(*m_Source) &&
          !IsObserved(*m_Image) && !this->HasOtherSources())
      {
        m_Request.mayStayOnDevice = consumer.WillRelease(*m_Image);
        m_Producer = producer;
        producer->m_Downstream = consumer.m_Upstream = &m_Request;
      }
    }

    ~HandOverScope()
    {
      if (m_Producer != nullptr)
      {
        m_Producer->m_Downstream = m_Consumer.m_Upstream = nullptr;
      }
      if (m_Request.stayedOnDevice)
      {
        m_Image->ReleaseData();
      }
    }

  private:
    static bool
    IsObserved(const Object & object)
    {
      return object.HasObserver(StartEvent()) || object.HasObserver(ProgressEvent()) ||
             object.HasObserver(EndEvent()) || object.HasObserver(AbortEvent()) || object.HasObserver(ModifiedEvent());
    }

    /** Updating another input runs other filters, which may read the image. */
    [[nodiscard]] bool
    HasOtherSources() const
    {
      int sources = 0;
      for (const DataObject::Pointer & input : m_Consumer.m_Filter.GetInputs())
      {
        sources += input && input->GetSource();
      }
      return sources > 1;
    }

    CudaFilterBase &       m_Consumer;
    DataObject::Pointer    m_Image;
    ProcessObject::Pointer m_Source;
    CudaFilterBase *       m_Producer = nullptr;
    CudaDetail::HandOver   m_Request;
  };

  ProcessObject &              m_Filter;
  std::optional<CudaExecution> m_Execution{};
  CudaExecution                m_LastExecution = CudaExecution::Auto;
  bool                         m_SwappedIn = false;
  CudaDetail::HandOver *       m_Upstream = nullptr;
  CudaDetail::HandOver *       m_Downstream = nullptr;
};

} // namespace itk

#endif
