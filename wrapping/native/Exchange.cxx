#include "Gil.h"

#include "cudaintensity/Runtime.h"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>

namespace cudaintensity::python
{
namespace
{

/** NumPy's names for DLPack's type codes, before the number of bits. */
constexpr std::array<const char *, 7> Kinds{ "int", "uint", "float", "handle", "bfloat", "complex", "bool" };

/** Keeps an imported tensor alive. */
struct Tensor
{
  nb::ndarray<nb::ro> array;
};

struct DeviceMemory
{
  std::shared_ptr<void> bytes;
  int                   device;
};

nb::tuple
Import(const nb::capsule & capsule)
{
  Tensor tensor;
  if (!nb::try_cast(capsule, tensor.array, false))
  {
    throw nb::type_error("__dlpack__ did not return a usable DLPack capsule");
  }
  const nb::dlpack::dtype   type = tensor.array.dtype();
  const bool                known = type.code < Kinds.size() && type.lanes == 1;
  std::vector<std::size_t>  shape;
  std::vector<std::int64_t> strides;
  for (std::size_t d = 0; d < tensor.array.ndim(); ++d)
  {
    shape.push_back(tensor.array.shape(d));
    strides.push_back(tensor.array.stride(d) * (type.bits / 8));
  }
  const auto        address = reinterpret_cast<std::uintptr_t>(tensor.array.data());
  const std::string kind = known ? Kinds.at(type.code) : "DLPack type " + std::to_string(type.code) + " of ";
  return nb::make_tuple(
    address, kind == "bool" ? kind : kind + std::to_string(type.bits), shape, strides, std::move(tensor));
}

/** `strides` count elements. */
nb::ndarray<nb::array_api>
Export(nb::handle_t<DeviceMemory>        owner,
       const std::string &               kind,
       std::uint8_t                      bits,
       const std::vector<std::size_t> &  shape,
       const std::vector<std::int64_t> & strides)
{
  const auto & memory = nb::cast<const DeviceMemory &>(owner);
  const auto   code = static_cast<std::uint8_t>(std::find(Kinds.begin(), Kinds.end(), kind) - Kinds.begin());
  return {
    memory.bytes.get(),      shape.size(), shape.data(), owner, strides.data(), nb::dlpack::dtype{ code, bits, 1 },
    nb::device::cuda::value, memory.device
  };
}

} // namespace

void
BindExchange(nb::module_ & module)
{
  const nb::class_<Tensor> tensor(module, "Tensor");
  nb::class_<DeviceMemory>(module, "DeviceMemory")
    .def("__init__",
         [](DeviceMemory * self, int device, std::size_t bytes) {
           const WithoutGil released;
           new (self) DeviceMemory{ Lend(Allocate(device, bytes)), device };
         })
    .def_prop_ro("address",
                 [](const DeviceMemory & self) { return reinterpret_cast<std::uintptr_t>(self.bytes.get()); })
    .def("export", Export);
  module.def("import_dlpack", Import);
  module.def("why_not_open", WhyNotOpen, nb::call_guard<WithoutGil>());
  module.def("await_on_host", [](std::uintptr_t address, std::uintptr_t stream) {
    const WithoutGil released;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto * host = AwaitOnHost(reinterpret_cast<const void *>(address), reinterpret_cast<Stream>(stream));
    return reinterpret_cast<std::uintptr_t>(host);
  });
  module.def("device_of", [](std::uintptr_t address) {
    return DeviceOf(reinterpret_cast<const void *>(address)); // NOLINT(performance-no-int-to-ptr)
  });
}

} // namespace cudaintensity::python
