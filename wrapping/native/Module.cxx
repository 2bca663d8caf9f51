#include "Gil.h"

#include "cudaintensity/Runtime.h"

namespace
{

/** The GPU that `to_device` is to use, or the host if Auto finds none or the host executor was asked for. */
int
UploadDevice()
{
  using namespace cudaintensity;
  const Execution execution = DefaultExecution();
  const bool      usable = execution == Execution::Gpu || (execution == Execution::Auto && WhyNoGpu().empty());
  return usable ? GetDevice() : Location::Host;
}

} // namespace

NB_MODULE(_native, module) // NOLINT(performance-unnecessary-value-param)
{
  using namespace cudaintensity;
  using namespace cudaintensity::python;
  using namespace nb::literals;

  nb::register_exception_translator([](const std::exception_ptr & exception, void *) {
    try
    {
      std::rethrow_exception(exception);
    }
    catch (const InvalidArgument & error)
    {
      PyErr_SetString(PyExc_ValueError, error.what());
    }
  });
  nb::set_leak_warnings(false); // Arrays that are still alive at exit are no leak.

  StopWorkAtExit();

  BindFilters(module);
  BindArrays(module);
  BindThresholds(module);
  BindStatistics(module);
  BindBias(module);
  BindShapes(module);
  BindLabels(module);
  BindExchange(module);

  module.attr("version") = Version();
  module.def("why_no_gpu",
             WhyNoGpu,
             nb::call_guard<WithoutGil>(),
             "Empty when the chosen GPU can be used; otherwise the reason. Starts CUDA.");
  module.def("upload_device", UploadDevice, nb::call_guard<WithoutGil>());
  module.def("set_device", SetDevice, "device"_a, "Choose the GPU for pixels that are on the host.");
  module.def("set_gpu_memory_limit",
             SetGpuMemoryLimit,
             "size"_a,
             nb::call_guard<WithoutGil>(),
             "Cap the module's GPU memory, in bytes. 0 is no cap.");
  module.def("release_gpu_memory",
             ReleaseGpuMemory,
             nb::call_guard<WithoutGil>(),
             "Give back all pooled and pinned memory that is not in use.");
  module.def(
    "gpu_memory_usage",
    [] {
      const MemoryUsage usage = [] {
        const WithoutGil released;
        return GetGpuMemoryUsage();
      }();
      return nb::module_::import_("builtins")
        .attr("dict")("in_use"_a = usage.inUse, "reserved"_a = usage.reserved, "pinned"_a = usage.pinned);
    },
    "The bytes that the module holds: in_use, reserved and pinned.");
  module.def(
    "transfer_counters",
    [] {
      const TransferCounters counters = GetTransferCounters();
      return nb::module_::import_("builtins")
        .attr("dict")("uploads"_a = counters.uploads,
                      "downloads"_a = counters.downloads,
                      "uploaded_bytes"_a = counters.uploadedBytes,
                      "downloaded_bytes"_a = counters.downloadedBytes);
    },
    "The images that have crossed the bus: uploads, downloads, uploaded_bytes and downloaded_bytes.");
  module.def("reset_transfer_counters", ResetTransferCounters, "Set the transfer counters to zero.");
}
