if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()
find_package(benchmark REQUIRED)
find_package(ITK REQUIRED COMPONENTS ITKIONIFTI)

add_library(GpuPeers OBJECT EXCLUDE_FROM_ALL GpuPeers.cu)
target_link_libraries(GpuPeers PRIVATE CudaIntensityCore)

add_executable(CudaIntensityBenchmark EXCLUDE_FROM_ALL Correction.cxx IntensityFilters.cxx Matrix.cxx NarrowFilters.cxx WideFilters.cxx
                                                       Workload.cxx)
target_include_directories(CudaIntensityBenchmark SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(CudaIntensityBenchmark PRIVATE GpuPeers CudaIntensity::Filters ${ITK_LIBRARIES}
                                                     benchmark::benchmark)

add_executable(TimeResident EXCLUDE_FROM_ALL TimeResident.cxx)
target_link_libraries(TimeResident PRIVATE CudaIntensity::Filters)
add_dependencies(CudaIntensityBenchmark TimeResident)
