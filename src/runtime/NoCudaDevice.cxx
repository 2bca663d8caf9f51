#include "runtime/Device.h"

// Takes the place of CudaDevice.cu where there is no nvcc.
namespace cudaintensity
{

std::shared_ptr<Device>
OpenCudaDevice(int)
{
  throw Error("CudaIntensity was built without CUDA. Build it where nvcc is on the PATH" + OrUseTheHost());
}

int
CudaDeviceOf(const void *)
{
  return Location::Host;
}

void *
AwaitOnHost(const void *, Stream)
{
  return nullptr;
}

} // namespace cudaintensity
