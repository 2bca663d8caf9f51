# Each dimension's overrides take minutes to compile, so a build that is only for tests may leave some out.
set(CudaIntensity_FACTORY_DIMENSIONS "2;3;4" CACHE STRING "The dimensions for which the factory registers filters")
mark_as_advanced(CudaIntensity_FACTORY_DIMENSIONS)
set(CudaIntensity_FACTORY_FLAGS -O1 CACHE STRING "How far to optimise the overrides. The pixel loops are all in the core")
mark_as_advanced(CudaIntensity_FACTORY_FLAGS)

# Sets `result` to the factory's sources: three for each dimension, so that they build in parallel.
function(cudaintensity_factory_sources result)
  cmake_path(SET folder NORMALIZE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../factory)
  set(sources ${folder}/Factory.cxx)
  list(JOIN CudaIntensity_FACTORY_DIMENSIONS "," dimensions)
  set_source_files_properties(${sources} PROPERTIES COMPILE_DEFINITIONS CUDAINTENSITY_DIMENSIONS=${dimensions})
  foreach(dimension IN LISTS CudaIntensity_FACTORY_DIMENSIONS)
    foreach(part Images Labels Shapes)
      set(source ${CMAKE_CURRENT_BINARY_DIR}/Common${part}${dimension}.cxx)
      file(CONFIGURE OUTPUT ${source} CONTENT [[#include "@folder@/CommonTypes.h"
template void itk::CudaDetail::Override@part@<@dimension@>(CudaOverrideList &);
]] @ONLY)
      list(APPEND sources ${source})
    endforeach()
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
