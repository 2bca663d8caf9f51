#ifndef itkCudaIntensityFactory_h
#define itkCudaIntensityFactory_h

#include "itkCudaOverrideList.h"
#include "itkObjectFactoryBase.h"
#include "itkVersion.h"

#include <cxxabi.h>
#include <mutex>

namespace itk
{

/** \class CudaIntensityFactory
 * \brief Makes `New()` on the ITK filters that have CUDA twins return those.
 *
 * An override matches exact template arguments. With `ITK_CUDA_VERBOSE=1`, each says so on the standard error stream
 * the first time that it is used, and so does each twin that is asked for with other arguments.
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

  /** Swaps the filters of the common types in 2-D to 4-D, which docs/existing-programs.md lists. */
  static void
  RegisterOneFactory();

  /** Swaps every filter of one more combination of scalar images. */
  template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
  static void
  RegisterImageTypes()
  {
    RegisterFilters<CudaAllTwins<TInputImage, TOutputImage, TMaskImage>>();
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
    return "CUDA statistics, threshold, intensity, smoothing, morphology, labelling and bias correction filters";
  }

protected:
  CudaIntensityFactory() = default;
  ~CudaIntensityFactory() override = default;

  /** As ITK's, but it reports a twin whose types are not registered. */
  LightObject::Pointer
  CreateObject(const char * name) override
  {
    LightObject::Pointer filter = Superclass::CreateObject(name);
    if (!filter && IsVerbose())
    {
      this->ReportIfUnregistered(name);
    }
    return filter;
  }

private:
  static bool
  IsVerbose()
  {
    const char * verbose = std::getenv("ITK_CUDA_VERBOSE");
    return verbose != nullptr && *verbose != '\0' && *verbose != '0';
  }

  static std::string
  Demangled(const char * name)
  {
    const std::shared_ptr<char> text(abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
    return text ? text.get() : name;
  }

  /** A class's name without its template arguments. */
  static std::string
  TemplateOf(const char * name)
  {
    const std::string full = Demangled(name);
    return full.substr(0, full.find('<'));
  }

  void
  ReportIfUnregistered(const char * name)
  {
    const std::lock_guard lock(m_Mutex);
    if (!m_Missed.insert(name).second)
    {
      return;
    }
    const std::list<std::string> twins = this->GetClassOverrideNames();
    const std::string            wanted = TemplateOf(name);
    const auto                   isAkin = [&](const std::string & twin) { return TemplateOf(twin.c_str()) == wanted; };
    const auto                   serves = [&](ObjectFactoryBase * factory) {
      const std::list<std::string> others = factory->GetClassOverrideNames();
      return std::find(others.begin(), others.end(), name) != others.end();
    };
    const std::list<ObjectFactoryBase *> factories = GetRegisteredFactories();
    if (std::any_of(twins.begin(), twins.end(), isAkin) && std::none_of(factories.begin(), factories.end(), serves))
    {
      std::cerr << "CudaIntensity: the types of " << Demangled(name) << " are not registered, so it stays ITK's\n";
    }
  }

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
      if (filter && IsVerbose() && !m_Reported.exchange(true))
      {
        std::cerr << "CudaIntensity: " << filter->GetNameOfClass() << " replaces " << Demangled(m_Twin) << '\n';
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

  std::mutex m_Mutex;
  /** The classes that were asked for and not found, under `ITK_CUDA_VERBOSE`. */
  std::set<std::string> m_Missed;
};

} // namespace itk

#endif
