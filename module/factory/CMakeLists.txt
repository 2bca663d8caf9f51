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
cudaintensity_factory_sources(sources)
target_sources(CudaIntensity PRIVATE ${sources})
target_link_libraries(CudaIntensity PUBLIC CudaIntensity::Filters)
target_compile_options(CudaIntensity PRIVATE $<$<NOT:$<CONFIG:Debug>>:${CudaIntensity_FACTORY_FLAGS}>)
set_target_properties(CudaIntensity PROPERTIES POSITION_INDEPENDENT_CODE ON INSTALL_RPATH "$ORIGIN;${CudaIntensity_ITK_LIBRARY_DIR}")

if(CudaIntensity_ITK_IS_SHARED AND PROJECT_IS_TOP_LEVEL)
  # What the plugin must know to recognise the ITK that the filters are built for.
  get_target_property(common ITKCommon LOCATION)
  execute_process(COMMAND ${CMAKE_NM} -D -P --defined-only ${common} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "_ZTVN3itk(6Object|10DataObject|13ProcessObject|17MultiThreaderBase|17ObjectFactoryBase)E [^\n]*"
               tables "${symbols}")
  list(TRANSFORM tables REPLACE "^([^ ]+) . [0-9a-f]+ ([0-9a-f]+)$" "{ \"\\1\", 0x\\2 }")
  list(JOIN tables ", " tables)
  file(GENERATE OUTPUT configuration/PluginConfiguration.h CONTENT "\
#define ITK_COMMON \"$<TARGET_SONAME_FILE_NAME:ITKCommon>\"
#define ITK_SYSTEM \"$<TARGET_SONAME_FILE_NAME:itksys>\"
#define ITK_MODULES \"$<TARGET_SONAME_FILE_NAME:ITKStatistics>\", \"$<TARGET_SONAME_FILE_NAME:ITKSmoothing>\", \
\"$<TARGET_SONAME_FILE_NAME:ITKLabelMap>\"
#define ITK_TABLES ${tables}
#define FILTERS \"$<TARGET_FILE_NAME:CudaIntensity>\"
")

  # ITK loads every library in a folder on ITK_AUTOLOAD_PATH, so the plugin has one to itself.
  add_library(CudaIntensityPlugin MODULE Plugin.c)
  add_dependencies(CudaIntensityPlugin CudaIntensity)
  target_compile_definitions(CudaIntensityPlugin PRIVATE _GNU_SOURCE)
  target_include_directories(CudaIntensityPlugin PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/configuration)
  target_link_libraries(CudaIntensityPlugin PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(CudaIntensityPlugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/itk-plugins)
  install(TARGETS CudaIntensityPlugin DESTINATION ${CMAKE_INSTALL_LIBDIR}/itk-plugins)
endif()
