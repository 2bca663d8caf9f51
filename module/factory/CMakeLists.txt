# What users link: the filters, and their overrides for the common pixel types, which take minutes to compile.
# A static ITK gets a static library, because a process must have only one list of factories.
if(CudaIntensity_ITK_IS_SHARED)
  add_library(CudaIntensity SHARED)
  target_link_options(CudaIntensity PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map
                      LINKER:-z,nodelete)
else()
  add_library(CudaIntensity STATIC)
endif()
add_library(CudaIntensity::CudaIntensity ALIAS CudaIntensity)
target_sources(CudaIntensity PRIVATE CommonTypes2.cxx CommonTypes3.cxx Factory.cxx)
target_link_libraries(CudaIntensity PUBLIC CudaIntensity::Filters)
target_compile_options(CudaIntensity PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>) # The pixel loops are all in the core.
set_target_properties(CudaIntensity PROPERTIES POSITION_INDEPENDENT_CODE ON INSTALL_RPATH "$ORIGIN;${CudaIntensity_ITK_LIBRARY_DIR}")

if(CudaIntensity_ITK_IS_SHARED AND PROJECT_IS_TOP_LEVEL)
  # ITK loads every library in a folder on ITK_AUTOLOAD_PATH, so the plugin has one to itself.
  add_library(CudaIntensityPlugin MODULE Plugin.cxx)
  target_link_libraries(CudaIntensityPlugin PRIVATE CudaIntensity)
  target_link_options(CudaIntensityPlugin PRIVATE LINKER:-z,nodelete)
  set_target_properties(
    CudaIntensityPlugin
    PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/itk-plugins
               CXX_VISIBILITY_PRESET hidden
               INSTALL_RPATH "$ORIGIN/..;${CudaIntensity_ITK_LIBRARY_DIR}")
  install(TARGETS CudaIntensityPlugin DESTINATION ${CMAKE_INSTALL_LIBDIR}/itk-plugins)
endif()
