include(CMakePackageConfigHelpers)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/CudaIntensity)
install(TARGETS CudaIntensity CudaIntensityFilters CudaIntensityCore EXPORT CudaIntensityTargets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/CudaIntensity)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/CudaIntensity)
install(EXPORT CudaIntensityTargets NAMESPACE CudaIntensity:: DESTINATION ${package})

find_package(ITK REQUIRED COMPONENTS ITKCommon) # For ITK_DIR.
configure_package_config_file(module/cmake/CudaIntensityConfig.cmake.in CudaIntensityConfig.cmake
                              INSTALL_DESTINATION ${package})
write_basic_package_version_file(CudaIntensityConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/CudaIntensityConfig.cmake ${PROJECT_BINARY_DIR}/CudaIntensityConfigVersion.cmake
              module/cmake/UseItk.cmake DESTINATION ${package})
