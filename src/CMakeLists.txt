# The operations and their runtime: one shared library, which links no ITK.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS operations/*.cu passes/*.cu)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS operations/*.cxx passes/*.cxx)
add_library(CudaIntensityCore SHARED ${kernels} ${sources} runtime/Gpu.cxx runtime/Layout.cxx runtime/Names.cxx runtime/Runtime.cxx
                                     runtime/Threads.cxx)

if(CMAKE_CUDA_COMPILER)
  target_sources(CudaIntensityCore PRIVATE runtime/CudaDevice.cu)
  target_include_directories(CudaIntensityCore SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
else()
  target_sources(CudaIntensityCore PRIVATE runtime/NoCudaDevice.cxx)
  set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
endif()

find_package(Threads REQUIRED)
target_link_libraries(CudaIntensityCore PRIVATE Threads::Threads)
target_include_directories(
  CudaIntensityCore
  PUBLIC $<BUILD_INTERFACE:${CudaIntensity_SOURCE_DIR}/include>
  PRIVATE .)
target_compile_features(CudaIntensityCore PUBLIC cxx_std_17 PRIVATE $<$<BOOL:${CMAKE_CUDA_COMPILER}>:cuda_std_17>)
set_source_files_properties(runtime/Names.cxx PROPERTIES COMPILE_DEFINITIONS
                                                         CUDAINTENSITY_VERSION="${CudaIntensity_VERSION}")

# Neither compiler may fuse operations of its own accord, or the two executors would round differently. The library is
# optimized in every configuration, because a host loop that is not vectorized is slower than ITK. Warning 20208 is
# about long double in rules that only the host instantiates.
set(CudaIntensity_CORE_FLAGS -O3 CACHE STRING "How far to optimise the core")
mark_as_advanced(CudaIntensity_CORE_FLAGS)
set(host_options ${CudaIntensity_CORE_FLAGS} -ffp-contract=off -fno-math-errno -fno-trapping-math)
list(JOIN host_options "," joined)
target_compile_options(
  CudaIntensityCore PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${host_options}>"
                            "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-diag-suppress=20208;-Xfatbin=-compress-all;-Xcompiler=${joined}>")

# Pooled threads outlive a plugin's unloading. The static CUDA runtime stays private, beside any other in the process.
target_link_options(CudaIntensityCore PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL LINKER:--no-undefined)
set_target_properties(
  CudaIntensityCore
  PROPERTIES CUDA_RUNTIME_LIBRARY Static
             CUDA_VISIBILITY_PRESET hidden
             CXX_VISIBILITY_PRESET hidden
             VISIBILITY_INLINES_HIDDEN ON
             EXPORT_NAME Core)
