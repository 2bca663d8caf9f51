# Each folder is a target, and uses only those before it.
add_library(CudaIntensityCommon STATIC common/Text.cxx)
target_include_directories(CudaIntensityCommon PUBLIC .)
target_link_libraries(CudaIntensityCommon PUBLIC CudaIntensityCore PRIVATE CudaIntensity::Filters)

add_subdirectory(io)
add_subdirectory(preview)
add_subdirectory(cli)
