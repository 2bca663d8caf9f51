# An ITK tree with wrapping on adds this folder too, but the package is built by pip alone.
if(NOT SKBUILD)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

# The headers are conda-forge's, because the itk wheels have none. The libraries are the wheels'.
set(CudaIntensity_ITK_PREFIX "" CACHE PATH "A conda environment with libitk-devel 5.4; by default one is installed")
if(NOT CudaIntensity_ITK_PREFIX)
  set(CudaIntensity_ITK_PREFIX ${CMAKE_CURRENT_BINARY_DIR}/itk-headers)
  file(STRINGS ../environment.yml pin REGEX libitk-devel)
  string(REGEX REPLACE "^ *- " "" pin "${pin}")
  execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/install_conda_packages.py
                          ${CudaIntensity_ITK_PREFIX} ${pin} COMMAND_ERROR_IS_FATAL ANY)
endif()
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import importlib.metadata as m; print(m.distribution('itk-core').locate_file('itk'))"
  OUTPUT_VARIABLE wheel
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

target_include_directories(CudaIntensityFilters SYSTEM INTERFACE ${CudaIntensity_ITK_PREFIX}/include/ITK-5.4
                                                                 ${CudaIntensity_ITK_PREFIX}/include/eigen3)
target_compile_definitions(CudaIntensityFilters INTERFACE ITK_LEGACY_REMOVE) # As in the wheels, or the vtables differ.
target_link_options(CudaIntensityFilters INTERFACE -L${wheel})
foreach(module Common Statistics Thresholding BiasCorrection Smoothing LabelMap)
  target_link_libraries(CudaIntensityFilters INTERFACE -l:_ITK${module}Python.abi3.so)
endforeach()

add_library(WrappedTypes OBJECT native/WrappedTypes2.cxx native/WrappedTypes3.cxx native/WrappedTypes4.cxx)
foreach(dimension 2 3 4)
  if(NOT dimension IN_LIST CudaIntensity_FACTORY_DIMENSIONS)
    set_source_files_properties(native/WrappedTypes${dimension}.cxx PROPERTIES COMPILE_DEFINITIONS CUDAINTENSITY_FEW_TYPES)
  endif()
endforeach()
target_link_libraries(WrappedTypes PRIVATE CudaIntensity::Filters)
target_compile_options(WrappedTypes PRIVATE ${CudaIntensity_FACTORY_FLAGS})
set_target_properties(WrappedTypes PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS native/Arrays.cxx native/Bias.cxx native/Exchange.cxx native/Filters.cxx
                    native/Gil.cxx native/Labels.cxx native/Module.cxx native/Shapes.cxx native/Statistics.cxx native/Thresholds.cxx)
target_link_libraries(_native PRIVATE WrappedTypes CudaIntensity::Filters CudaIntensityRecipes)
set_target_properties(_native PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/../itk")
# ITK's loader must know the twins' names without loading anything, so they are copied from the one list.
set(list ${PROJECT_SOURCE_DIR}/include/itkCudaTwins.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
file(STRINGS ${list} twins REGEX "^#include \"itkCuda")
list(TRANSFORM twins REPLACE ".*itkCuda(.*)\\.h.*" "\\1")
list(JOIN twins " " twins)
configure_file(CudaIntensityConfig.py CudaIntensityConfig.py @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/CudaIntensityConfig.py DESTINATION itk/Configuration)

install(TARGETS _native CudaIntensityCore LIBRARY DESTINATION cudaintensity)
