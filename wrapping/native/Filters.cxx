#include "Bindings.h"
#include "WrappedTypes.h"

namespace cudaintensity::python
{
namespace
{

thread_local bool g_SwapNext = false;
std::atomic<bool> g_SwapAll{ false };

/** Answers a twin's `New()` only when asked to, so that the twin's own proxy can wrap one of our filters. */
class Factory final : public itk::CudaIntensityFactory
{
public:
  static void
  RegisterOnce()
  {
    [[maybe_unused]] static const bool registered = [] {
      auto * factory = new Factory;
      OverrideDimension<2>(*factory);
      OverrideDimension<3>(*factory);
      OverrideDimension<4>(*factory);
      return RegisterFactory(factory, InsertionPositionEnum::INSERT_AT_FRONT);
    }();
  }

private:
  itk::LightObject::Pointer
  CreateObject(const char * name) override
  {
    return std::exchange(g_SwapNext, false) || g_SwapAll ? CudaIntensityFactory::CreateObject(name) : nullptr;
  }
};

/** `address` is `int(proxy.this)`. */
template <typename TBase = itk::CudaFilterBase>
TBase &
FilterAt(std::uintptr_t address)
{
  auto * filter = dynamic_cast<TBase *>(reinterpret_cast<itk::LightObject *>(address)); // NOLINT(performance-no-int-to-ptr)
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
  using Threshold = itk::CudaThresholdFilterBase;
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
  module.def("set_execution", [](std::uintptr_t filter, const std::string & name) {
    FilterAt(filter).SetExecution(ParseExecution(name));
  });
  module.def("execution", [](std::uintptr_t filter) { return NameOf(FilterAt(filter).GetExecution()); });
  module.def("last_execution", [](std::uintptr_t filter) { return NameOf(FilterAt(filter).GetLastExecution()); });
  module.def("set_divisions", [](std::uintptr_t filter, unsigned int divisions) {
    FilterAt<Threshold>(filter).SetNumberOfStreamDivisions(divisions);
  });
  module.def("divisions", [](std::uintptr_t filter) { return FilterAt<Threshold>(filter).GetNumberOfStreamDivisions(); });
}

} // namespace cudaintensity::python
