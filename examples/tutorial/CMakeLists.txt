# [project]
cmake_minimum_required(VERSION 3.24)
project(Tutorial LANGUAGES C CXX)

find_package(ITK REQUIRED COMPONENTS ITKIOMeta ITKIONIFTI)
include(${ITK_USE_FILE})
find_package(CudaIntensity REQUIRED)

add_executable(Otsu Otsu.cxx)
target_link_libraries(Otsu PRIVATE CudaIntensity::CudaIntensity ${ITK_LIBRARIES})
# [project]

add_executable(Existing Existing.cxx)
target_link_libraries(Existing PRIVATE CudaIntensity::CudaIntensity ${ITK_LIBRARIES})
