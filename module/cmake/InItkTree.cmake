# As a remote module: the filters and the factory. The command, the plugin and the tests need a build of their own.
set(CudaIntensity_LIBRARIES CudaIntensity)
itk_module_impl()
itk_module_target(CudaIntensityCore)

file(GLOB factory module/factory/CommonTypes*.cxx module/factory/Factory.cxx)
itk_module_add_library(CudaIntensity ${factory})
target_link_libraries(CudaIntensity LINK_PUBLIC CudaIntensityCore)
