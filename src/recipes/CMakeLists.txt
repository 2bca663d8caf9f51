# What the command, the Python array functions and VTK share. Like the core, it links no ITK.
add_library(CudaIntensityRecipes STATIC EXCLUDE_FROM_ALL Bins.cxx Correction.cxx Maps.cxx Otsu.cxx Outliers.cxx Request.cxx Shape.cxx
                                                         Stitching.cxx Tally.cxx ThresholdPlan.cxx)
target_include_directories(CudaIntensityRecipes PUBLIC ..)
target_link_libraries(CudaIntensityRecipes PUBLIC CudaIntensityCore)
target_compile_options(CudaIntensityRecipes PRIVATE -ffp-contract=off)
set_target_properties(CudaIntensityRecipes PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
