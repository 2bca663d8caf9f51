#ifndef itkCudaFilter_h
#define itkCudaFilter_h

#include "itkCudaFilterBase.h"
#include "detail/itkCudaPassRunner.h"

/** Declares the members that ITK expects of every concrete filter. */
#define itkCudaFilterMacro(name)                                                                                       \
  ITK_DISALLOW_COPY_AND_MOVE(name);                                                                                    \
  using Self = name;                                                                                                   \
  using Pointer = ::itk::SmartPointer<Self>;                                                                           \
  using ConstPointer = ::itk::SmartPointer<const Self>;                                                                \
  itkNewMacro(Self);                                                                                                   \
  itkOverrideGetNameOfClassMacro(name)

namespace itk
{
namespace CudaDetail
{

template <typename TFilter, typename = void>
constexpr bool MayRunInPlace = false;
template <typename TFilter>
inline constexpr bool MayRunInPlace<TFilter, std::void_t<decltype(&TFilter::CanRunInPlace)>> = true;

} // namespace CudaDetail

/** \class CudaFilter
 * \brief Joins a CPU twin to CudaFilterBase.
 *
 * The mixins are thin, and leave the work to code that does not depend on pixel types, because a factory or the Python
 * package instantiates hundreds of them.
 * \tparam TSelf The concrete filter. Anything derived from it counts as a user's subclass.
 * \tparam TTwin The ITK filter that it replaces.
 * \tparam TBase CudaFilterBase, or a class derived from it.
 * \ingroup CudaIntensity */
template <typename TSelf, typename TTwin, typename TBase = CudaFilterBase>
class ITK_TEMPLATE_EXPORT CudaFilter
  : public TTwin
  , public TBase
{
public:
  /** The ITK filter that this one replaces. */
  using Twin = TTwin;
  /** As ITK's filters name it. */
  using Superclass = TTwin;

  /** As ITK's, but an exception leaves the pipeline ready for another update. */
  void
  UpdateOutputInformation() override
  {
    this->ResetOnFailure([this] { TTwin::UpdateOutputInformation(); });
  }

  /** Likewise. */
  void
  PropagateRequestedRegion(DataObject * output) override
  {
    this->ResetOnFailure([this, output] { TTwin::PropagateRequestedRegion(output); });
  }

  /** Likewise. CUDA filters upstream hand their pixels over on the GPU, where that is safe. */
  void
  UpdateOutputData(DataObject * output) override
  {
    if (!this->m_Updating)
    {
      this->UpdateGuarded([this, output] {
        this->BeforePullingInputs();
        ProcessObject::UpdateOutputData(output);
      });
    }
  }

protected:
  /** The image, and any mask. */
  using Inputs = CudaDetail::Inputs<TTwin::InputImageDimension>;

  CudaFilter()
    : TBase(static_cast<ProcessObject &>(*this))
  {}
  ~CudaFilter() override = default;

  /** The image alone, unless overridden. */
  [[nodiscard]] virtual Inputs
  GetPassInputs() const
  {
    return { this->GetInput() };
  }

  /** A sink chooses its first request here. */
  virtual void
  BeforePullingInputs()
  {}

  /** As ITK's, but within a hand-over an input lasts until its last reader has run. */
  void
  ReleaseInputs() override
  {
    this->ReleaseReadInputs();
    if constexpr (CudaDetail::MayRunInPlace<TTwin>)
    {
      if (this->GetRunningInPlace())
      {
        TTwin::ReleaseInputs();
      }
    }
  }

  /** Runs `work`. If that fails in place, it releases the input, which is partly overwritten. A refusal comes before
   * any write, so a filter that was swapped in then keeps the input for its twin. */
  void
  GuardInPlace(const std::function<void()> & work)
  {
    const auto release = [this] {
      if constexpr (CudaDetail::MayRunInPlace<TTwin>)
      {
        if (this->GetRunningInPlace())
        {
          this->ReleaseInputs();
        }
      }
    };
    try
    {
      work();
    }
    catch (const cudaintensity::InvalidArgument &)
    {
      if (!this->IsSwappedIn())
      {
        release();
      }
      throw;
    }
    catch (...)
    {
      release();
      throw;
    }
  }

  /** True for a user's subclass. */
  [[nodiscard]] bool
  RunsUserCode() const override
  {
    return typeid(*this) != typeid(TSelf);
  }

  /** Adds the executor. */
  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    TTwin::PrintSelf(os, indent);
    this->PrintExecution(os, indent);
  }
};

} // namespace itk

#endif
