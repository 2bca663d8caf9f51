#ifndef itkCudaOverrideList_h
#define itkCudaOverrideList_h

#include "itkCudaIntensity.h"

namespace itk
{

/** \class CudaOverrideList
 * \brief Collects, for an object factory, the CUDA filters that are to replace their twins.
 * \ingroup CudaIntensity */
class CUDAINTENSITY_EXPORT CudaOverrideList
{
public:
  /** Adds CUDA filters, or CudaTwins of them. */
  template <typename... TFilters>
  void
  Override()
  {
    ForEachCudaTwin(static_cast<CudaTwins<TFilters...> *>(nullptr), Adder{ *this });
  }

protected:
  /** Makes a new filter. `swappedIn` says that the caller asked for the twin. The result is then null while swapping is
   * suspended, so that the caller gets ITK's own filter. */
  using Create = LightObject::Pointer (*)(bool swappedIn);

  virtual ~CudaOverrideList() = default;

  /** Takes one override. */
  virtual void
  Add(const std::type_info & twin, const std::type_info & filter, Create create) = 0;

private:
  struct Adder
  {
    CudaOverrideList & list;

    template <typename TFilter>
    void
    operator()(TFilter *) const
    {
      list.Add(typeid(typename TFilter::Twin), typeid(TFilter), Make<TFilter>);
    }
  };

  template <typename TFilter>
  static LightObject::Pointer
  Make(bool swappedIn)
  {
    if (swappedIn && cudaintensity::detail::SwappingIsSuspended())
    {
      return nullptr;
    }
    const auto filter = TFilter::New();
    static_cast<CudaFilterBase &>(*filter).m_SwappedIn = swappedIn;
    return filter.GetPointer();
  }
};

} // namespace itk

#endif
