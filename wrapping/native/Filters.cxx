#include "Bindings.h"
#include "WrappedTypes.h"

#include "itkVersion.h"

namespace cudaintensity::python
{
namespace
{

thread_local bool g_SwapNext = false;
std::atomic<bool> g_SwapAll{ false };

/** Answers a twin's `New()` only when asked to, so that the twin's own proxy can wrap one of our filters.
 * It keeps its own table, because the wheels lack the class that ITK's is made of. */
class Factory final
  : public itk::ObjectFactoryBase
  , private itk::CudaOverrideList
{
public:
  static void
  RegisterOnce()
  {
    static const Factory * const factory = [] {
      auto * made = new Factory;
      OverrideDimension<2>(*made);
      OverrideDimension<3>(*made);
      OverrideDimension<4>(*made);
      RegisterFactory(made, InsertionPositionEnum::INSERT_AT_FRONT);
      return made;
    }();
    std::ignore = factory;
  }

private:
  [[nodiscard]] const char *
  GetITKSourceVersion() const override
  {
    return itk::Version::GetITKSourceVersion();
  }

  [[nodiscard]] const char *
  GetDescription() const override
  {
    return "CUDA filters for Python";
  }

  void
  Add(const std::type_info & twin, const std::type_info &, Create create) override
  {
    m_Creators.emplace(twin.name(), create);
  }

  itk::LightObject::Pointer
  CreateObject(const char * name) override
  {
    const bool asked = std::exchange(g_SwapNext, false);
    const auto found = asked || g_SwapAll ? m_Creators.find(name) : m_Creators.end();
    return found == m_Creators.end() ? nullptr : found->second(!asked);
  }

  std::map<std::string_view, Create> m_Creators;
};

/** `address` is `int(proxy.this)`. Null if the filter there is no `TBase`. */
template <typename TBase = itk::CudaFilterBase>
TBase *
TryFilterAt(std::uintptr_t address)
{
  return dynamic_cast<TBase *>(reinterpret_cast<itk::LightObject *>(address)); // NOLINT(performance-no-int-to-ptr)
}

template <typename TBase = itk::CudaFilterBase>
TBase &
FilterAt(std::uintptr_t address)
{
  auto * filter = TryFilterAt<TBase>(address);
  if (filter == nullptr)
  {
    throw nb::type_error("this is not a CUDA filter");
  }
  return *filter;
}

} // namespace

void
BindFilters(nb::module_ & module)
{
  using TwoStep = itk::CudaTwoStepFilterBase;
  module.def("new_filter", [](const nb::callable & newTwin) {
    Factory::RegisterOnce();
    g_SwapNext = true;
    const std::shared_ptr<bool> reset(&g_SwapNext, [](bool * flag) { *flag = false; });
    return newTwin();
  });
  module.def("swap_all", [](bool swap) {
    Factory::RegisterOnce();
    return g_SwapAll.exchange(swap);
  });
  module.def("is_cuda", [](std::uintptr_t filter) { return TryFilterAt(filter) != nullptr; });
  module.def("has_divisions", [](std::uintptr_t filter) { return TryFilterAt<TwoStep>(filter) != nullptr; });
  module.def("set_execution", [](std::uintptr_t filter, const std::string & name) {
    FilterAt(filter).SetExecution(ParseExecution(name));
  });
  module.def("execution", [](std::uintptr_t filter) { return NameOf(FilterAt(filter).GetExecution()); });
  module.def("last_execution", [](std::uintptr_t filter) { return NameOf(FilterAt(filter).GetLastExecution()); });
  module.def("set_divisions", [](std::uintptr_t filter, unsigned int divisions) {
    FilterAt<TwoStep>(filter).SetNumberOfStreamDivisions(divisions);
  });
  module.def("divisions", [](std::uintptr_t filter) { return FilterAt<TwoStep>(filter).GetNumberOfStreamDivisions(); });
}

} // namespace cudaintensity::python
