find_package(VTK 9.3 REQUIRED COMPONENTS FiltersCore ImagingCore IOImage)

cudaintensity_add_test(VtkTest algorithms CudaIntensity::VTK VTK::FiltersCore VTK::ImagingCore VTK::IOImage)
if(TARGET CudaIntensityCairo)
  cudaintensity_add_test(PreviewTest preview CudaIntensityPreview CudaIntensityRecipes VTK::IOImage)
endif()
