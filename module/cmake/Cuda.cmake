# Enables CUDA where there is an nvcc. Without one, the host executor is built alone.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # Turing to Blackwell. Each binary also runs on later GPUs of its generation, and the PTX on any later one.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90-real 100-real 120)
endif()

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
else()
  message(NOTICE "CudaIntensity: nvcc was not found, so only the host executor will be built.")
endif()
