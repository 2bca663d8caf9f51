find_package(VTK 9.3 REQUIRED COMPONENTS FiltersCore ImagingCore)

add_executable(ThresholdToSurface ThresholdToSurface.cxx)
target_link_libraries(ThresholdToSurface PRIVATE CudaIntensity::VTK VTK::FiltersCore VTK::ImagingCore)
add_test(NAME ThresholdToSurface COMMAND ThresholdToSurface)
