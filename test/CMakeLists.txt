find_package(GTest REQUIRED)

# Tests spend far longer compiling ITK's templates than running them.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

file(GLOB support CONFIGURE_DEPENDS support/*.cxx)
add_library(TestSupport STATIC ${support})
target_include_directories(TestSupport PUBLIC support ${CudaIntensity_SOURCE_DIR}/src)
target_link_libraries(TestSupport PUBLIC CudaIntensity::Filters GTest::gtest_main)
target_compile_options(TestSupport PRIVATE -O1)

# One GoogleTest program, from every source in a folder.
function(cudaintensity_add_test name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cxx)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE TestSupport ${ARGN})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CudaIntensity_SOURCE_DIR})
endfunction()

cudaintensity_add_test(OperationsTest operations)
if(CudaIntensity_BUILD_COMMAND)
  add_subdirectory(command)
endif()
if(CudaIntensity_BUILD_VTK)
  add_subdirectory(vtk)
endif()
