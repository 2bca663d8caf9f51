# As a remote module: the filters and the factory. The command, the plugin and the tests need a build of their own.
set(CudaIntensity_LIBRARIES CudaIntensity)
itk_module_impl()
itk_module_target(CudaIntensityCore)

cudaintensity_factory_sources(factory)
itk_module_add_library(CudaIntensity ${factory})
target_link_libraries(CudaIntensity LINK_PUBLIC CudaIntensityCore)
