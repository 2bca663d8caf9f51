#ifndef itkCudaIntensityFactory_h
#define itkCudaIntensityFactory_h

#include "itkCudaOverrideList.h"
#include "itkObjectFactoryBase.h"
#include "itkVersion.h"

#include <cxxabi.h>

namespace itk
{

/** \class CudaIntensityFactory
 * \brief Makes `New()` on ITK's histogram, min/max, threshold, log and exp filters return the CUDA ones.
 *
 * An override matches exact template arguments. With `ITK_CUDA_VERBOSE=1`, each says so on the standard error stream
 * the first time that it is used.
 * \ingroup CudaIntensity */
class CUDAINTENSITY_EXPORT CudaIntensityFactory
  : public ObjectFactoryBase
  , public CudaOverrideList
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(CudaIntensityFactory);

  /** Standard aliases. */
  ///@{
  using Self = CudaIntensityFactory;
  using Superclass = ObjectFactoryBase;
  using Pointer = SmartPointer<Self>;
  using ConstPointer = SmartPointer<const Self>;
  ///@}

  itkFactorylessNewMacro(Self);
  itkOverrideGetNameOfClassMacro(CudaIntensityFactory);

  /** Swaps the filters of 2-D and 3-D images of `unsigned char`, `short`, `unsigned short`, `float` and `double`.
   * Outputs and masks are of `unsigned char` or the input's type; log and exp write that type or `float`. */
  static void
  RegisterOneFactory();

  /** Swaps every filter of one more combination of scalar images. */
  template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
  static void
  RegisterImageTypes()
  {
    const Pointer factory = New();
    factory->OverrideStatistics<TInputImage, TMaskImage>();
    factory->OverrideThresholds<TInputImage, TOutputImage, TMaskImage>();
    factory->OverrideLogAndExp<TInputImage, TOutputImage>();
    RegisterFactory(factory);
  }

  /** Swaps the twins of the given CUDA filters alone. */
  template <typename... TFilters>
  static void
  RegisterFilters()
  {
    const Pointer factory = New();
    factory->Override<TFilters...>();
    RegisterFactory(factory);
  }

  /** Undoes all three. Filters that exist stay as they are. */
  static void
  UnRegisterFactories()
  {
    for (ObjectFactoryBase * factory : GetRegisteredFactories())
    {
      if (dynamic_cast<Self *>(factory) != nullptr)
      {
        UnRegisterFactory(factory);
      }
    }
  }

  /** The one factory that RegisterOneFactory, or the plugin, registers. */
  static Self *
  GetCommonFactory();

  /** The running ITK's, because patch releases are compatible and ITK would warn of any difference. */
  [[nodiscard]] const char *
  GetITKSourceVersion() const override
  {
    return Version::GetITKSourceVersion();
  }

  /** For ITK's list of factories. */
  [[nodiscard]] const char *
  GetDescription() const override
  {
    return "CUDA histogram, min/max, threshold, log and exp filters";
  }

protected:
  CudaIntensityFactory() = default;
  ~CudaIntensityFactory() override = default;

private:
  /** One class for all overrides, where ITK's CreateObjectFunction would be one for each. */
  class Creator : public CreateObjectFunctionBase
  {
  public:
    Creator(const char * twin, Create create)
      : m_Twin(twin)
      , m_Create(create)
    {}

    LightObject::Pointer
    CreateObject() override
    {
      LightObject::Pointer filter = m_Create(true);
      const char *         verbose = std::getenv("ITK_CUDA_VERBOSE");
      if (verbose != nullptr && *verbose != '\0' && *verbose != '0' && !m_Reported.exchange(true))
      {
        const std::shared_ptr<char> twin(abi::__cxa_demangle(m_Twin, nullptr, nullptr, nullptr), std::free);
        std::cerr << "CudaIntensity: " << filter->GetNameOfClass() << " replaces " << twin << '\n';
      }
      return filter;
    }

  private:
    const char *      m_Twin;
    Create            m_Create;
    std::atomic<bool> m_Reported{ false };
  };

  void
  Add(const std::type_info & twin, const std::type_info & filter, Create create) override
  {
    const CreateObjectFunctionBase::Pointer creator = new Creator(twin.name(), create);
    creator->UnRegister();
    this->RegisterOverride(twin.name(), filter.name(), "CUDA filter", true, creator);
  }
};

} // namespace itk

#endif
