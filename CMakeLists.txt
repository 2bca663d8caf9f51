cmake_minimum_required(VERSION 3.24)
project(CudaIntensity VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "GPU architectures to compile for")
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
endif()

find_package(ITK 5.4 REQUIRED COMPONENTS ITKCommon ITKStatistics ITKThresholding ITKImageStatistics ITKImageIntensity)
set(CudaIntensity_ITK_INCLUDE_DIRS ${ITK_INCLUDE_DIRS})
set(CudaIntensity_ITK_LIBRARIES ${ITK_LIBRARIES})

add_subdirectory(src)

add_library(CudaIntensity INTERFACE)
add_library(CudaIntensity::CudaIntensity ALIAS CudaIntensity)
target_include_directories(CudaIntensity SYSTEM INTERFACE ${CudaIntensity_ITK_INCLUDE_DIRS})
target_link_libraries(CudaIntensity INTERFACE CudaIntensityCore ${CudaIntensity_ITK_LIBRARIES})

enable_testing()
set(CudaIntensity_PARTS "" CACHE STRING "The folders to build beside the library")
foreach(part IN LISTS CudaIntensity_PARTS)
  add_subdirectory(${part})
endforeach()
