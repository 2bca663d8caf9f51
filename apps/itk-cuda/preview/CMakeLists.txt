add_library(CudaIntensityPreview STATIC Files.cxx Frame.cxx HistogramPanel.cxx Modules.cxx Pictures.cxx PlanePanel.cxx
                                        Slices.cxx Surface.cxx Ticks.cxx)
target_link_libraries(CudaIntensityPreview PUBLIC CudaIntensityCommon PRIVATE CudaIntensityRecipes ${CMAKE_DL_LIBS})

# A library that is loaded on first use, from the folder that holds the core.
function(cudaintensity_add_preview_module name source library)
  add_library(${name} MODULE ${source})
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE CudaIntensityCore ${library})
  set_target_properties(
    ${name}
    PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:CudaIntensityCore>
               CXX_VISIBILITY_PRESET hidden
               INSTALL_RPATH "$ORIGIN;$<TARGET_FILE_DIR:${library}>")
  add_dependencies(CudaIntensityPreview ${name})
  install(TARGETS ${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

find_path(CAIRO_INCLUDE_DIR cairo-svg.h PATH_SUFFIXES cairo)
find_library(CAIRO_LIBRARY cairo)
if(CAIRO_INCLUDE_DIR AND CAIRO_LIBRARY)
  add_library(Cairo UNKNOWN IMPORTED)
  set_target_properties(Cairo PROPERTIES IMPORTED_LOCATION ${CAIRO_LIBRARY}
                                         INTERFACE_INCLUDE_DIRECTORIES ${CAIRO_INCLUDE_DIR})
  cudaintensity_add_preview_module(CudaIntensityCairo CairoCanvas.cxx Cairo)
else()
  message(NOTICE "CudaIntensity: cairo was not found, so itk-cuda will draw no pictures.")
endif()

if(CudaIntensity_BUILD_VTK)
  find_package(VTK 9.3 REQUIRED COMPONENTS FiltersCore)
  cudaintensity_add_preview_module(CudaIntensityFlyingEdges FlyingEdges.cxx VTK::FiltersCore)
endif()
