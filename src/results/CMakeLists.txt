# What the command and the Python array functions share. It uses ITK's calculators, so it is not in the core.
add_library(CudaIntensityResults STATIC EXCLUDE_FROM_ALL Results.cxx)
target_include_directories(CudaIntensityResults PUBLIC ..)
target_link_libraries(CudaIntensityResults PUBLIC CudaIntensity::Filters)
target_compile_options(CudaIntensityResults PRIVATE -ffp-contract=off)
set_target_properties(CudaIntensityResults PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
