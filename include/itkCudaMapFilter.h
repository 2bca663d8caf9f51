#ifndef itkCudaMapFilter_h
#define itkCudaMapFilter_h

#include "cudaintensity/Maps.h"
#include "itkCudaFilter.h"

namespace itk
{

/** \class CudaMapFilter
 * \brief The mixin for filters that compute each output pixel from the same input pixel.
 *
 * It gives a filter the transfers, streaming, in-place operation, hand-over, progress and both executors.
 * \tparam TSelf The concrete filter, which overrides MapPixels.
 * \tparam TTwin An InPlaceImageFilter.
 * \ingroup CudaIntensity */
template <typename TSelf, typename TTwin>
class ITK_TEMPLATE_EXPORT CudaMapFilter : public CudaFilter<TSelf, TTwin>
{
protected:
  /** `affinity` says what Auto should do with pixels that are on the host. */
  explicit CudaMapFilter(cudaintensity::Affinity affinity = cudaintensity::Affinity::BySize)
    : m_Affinity(affinity)
  {}
  ~CudaMapFilter() override = default;

  /** Applies the filter's operation. */
  virtual void
  MapPixels(cudaintensity::Pixels & pixels, const cudaintensity::Output & output) = 0;

  /** Maps the requested region. */
  void
  GenerateData() override
  {
    this->RunOrLeaveToTwin(
      [this] { this->MapRegion(); }, [this] { TTwin::GenerateData(); }, this->GetInPlace() && this->CanRunInPlace());
  }

private:
  /** One pass over the requested region. */
  void
  MapRegion()
  {
    constexpr unsigned int dimension = TTwin::InputImageDimension;
    static_assert(dimension == TTwin::OutputImageDimension, "the input and the output must have one dimension");

    const std::vector                 regions{ this->GetOutput()->GetRequestedRegion() };
    CudaDetail::PassRunner<dimension> passes(*this, this->GetPassInputs(), 1, m_Affinity);
    this->BeforeThreadedGenerateData();
    passes.Allocate(this->GetOutput(), regions, [this] { this->AllocateOutputs(); });
    this->GuardInPlace(
      [&] { passes.Map(regions, [this](auto & pixels, const auto & output) { this->MapPixels(pixels, output); }); });
    this->AfterThreadedGenerateData();
  }

  cudaintensity::Affinity m_Affinity;
};

/** \class CudaGeneratorFilter
 * \brief A CudaMapFilter whose twin is a UnaryGeneratorImageFilter, which lets users replace its functor.
 *
 * `SetFunctor` is not virtual, so the filter watches for its own functor's destruction. A replacement runs in the
 * twin's CPU loop, or is refused under CudaExecution::Gpu.
 * \ingroup CudaIntensity */
template <typename TSelf, typename TTwin>
class ITK_TEMPLATE_EXPORT CudaGeneratorFilter : public CudaMapFilter<TSelf, TTwin>
{
protected:
  CudaGeneratorFilter()
  {
    const auto token = std::make_shared<char>();
    m_OwnFunctor = token;
    this->SetFunctor(std::function<typename TTwin::ValueFunctionType>(
      [token](typename TTwin::InputImagePixelType value) { return typename TTwin::FunctorType()(value); }));
  }
  ~CudaGeneratorFilter() override = default;

  /** True for a replaced functor too. */
  [[nodiscard]] bool
  RunsUserCode() const override
  {
    return m_OwnFunctor.expired() || CudaMapFilter<TSelf, TTwin>::RunsUserCode();
  }

  /** Chooses between our rule and a replaced functor. */
  void
  GenerateData() override
  {
    if (!m_OwnFunctor.expired())
    {
      CudaMapFilter<TSelf, TTwin>::GenerateData();
    }
    else if (this->GetExecution() == CudaExecution::Gpu)
    {
      itkExceptionMacro("A functor from SetFunctor cannot run on the GPU. Use CudaPixelMapImageFilter.");
    }
    else
    {
      TTwin::GenerateData();
    }
  }

private:
  std::weak_ptr<char> m_OwnFunctor;
};

} // namespace itk

#endif
