find_package(VTK 9.3 REQUIRED COMPONENTS CommonExecutionModel)

set(classes vtkCudaImageAlgorithm vtkCudaImageAutoThreshold vtkCudaImageHistogram vtkCudaImageLog)
list(TRANSFORM classes APPEND .h OUTPUT_VARIABLE headers)
list(TRANSFORM classes APPEND .cxx OUTPUT_VARIABLE sources)

add_library(CudaIntensityVTK SHARED ${sources})
add_library(CudaIntensity::VTK ALIAS CudaIntensityVTK)
target_include_directories(CudaIntensityVTK PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(CudaIntensityVTK PUBLIC CudaIntensity::CudaIntensity VTK::CommonExecutionModel
                      PRIVATE CudaIntensityRecipes)
# No pixel passes through this code, so optimizing thirty filters would only lengthen the build.
target_compile_options(CudaIntensityVTK PRIVATE -O0)
set_target_properties(
  CudaIntensityVTK
  PROPERTIES CXX_VISIBILITY_PRESET hidden
             VISIBILITY_INLINES_HIDDEN ON
             EXPORT_NAME VTK
             INSTALL_RPATH "$ORIGIN;$<TARGET_FILE_DIR:VTK::CommonCore>;$<TARGET_FILE_DIR:ITKCommon>")

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/CudaIntensity)
configure_file(CudaIntensityVTKConfig.cmake.in CudaIntensityVTKConfig.cmake @ONLY)
install(TARGETS CudaIntensityVTK EXPORT CudaIntensityVTKTargets)
install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/CudaIntensity)
install(EXPORT CudaIntensityVTKTargets NAMESPACE CudaIntensity:: DESTINATION ${package})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/CudaIntensityVTKConfig.cmake DESTINATION ${package})
