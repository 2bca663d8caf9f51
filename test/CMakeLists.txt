if(ITK_SOURCE_DIR) # An ITK tree adds this folder too.
  return()
endif()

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

cudaintensity_add_test(PassesTest passes)
target_sources(PassesTest PRIVATE passes/Rules.cu)
if(NOT CMAKE_CUDA_COMPILER)
  set_source_files_properties(passes/Rules.cu PROPERTIES LANGUAGE CXX)
endif()
cudaintensity_add_test(OperationsTest operations)
cudaintensity_add_test(RecipesTest recipes CudaIntensityRecipes)

find_package(ITK REQUIRED COMPONENTS ITKSmoothing ITKThresholding ITKIOGDCM ITKIOMeta ITKIONIFTI ITKIOPNG)
add_executable(ItkOnly programs/ItkOnly.cxx)
target_include_directories(ItkOnly SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_directories(ItkOnly PRIVATE $<TARGET_FILE_DIR:ITKCommon>)
target_link_libraries(ItkOnly PRIVATE ITKCommon ITKStatistics)
target_compile_features(ItkOnly PRIVATE cxx_std_17)

add_executable(OtherItk programs/OtherItk.cxx)
add_library(OtherItkCommon MODULE programs/OtherItk.cxx)
target_link_options(OtherItkCommon PRIVATE LINKER:-soname,$<TARGET_SONAME_FILE_NAME:ITKCommon>)
foreach(target OtherItk OtherItkCommon)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

cudaintensity_add_test(FiltersTest filters CudaIntensity::CudaIntensity ${ITK_LIBRARIES})
target_include_directories(FiltersTest SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
add_dependencies(FiltersTest ItkOnly OtherItk OtherItkCommon CudaIntensityPlugin)
list(JOIN CudaIntensity_FACTORY_DIMENSIONS "," dimensions)
set_source_files_properties(filters/FactoryTest.cxx PROPERTIES COMPILE_DEFINITIONS CUDAINTENSITY_DIMENSIONS=${dimensions})

if(EXISTS ${ITK_MODULES_DIR}/CudaCommon.cmake) # ITK's own list of modules lacks those that were built outside its tree.
  find_package(CUDAToolkit REQUIRED)
  find_package(ITK REQUIRED COMPONENTS CudaCommon)
  cudaintensity_add_test(CudaImageTest cudacommon ${ITK_LIBRARIES} CUDA::cudart_static)
  target_include_directories(CudaImageTest SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
else()
  add_test(NAME CudaImageTest COMMAND ${CMAKE_COMMAND} -E echo "This ITK has no ITKCudaCommon.")
  set_tests_properties(CudaImageTest PROPERTIES SKIP_REGULAR_EXPRESSION "no ITKCudaCommon")
endif()
if(CudaIntensity_BUILD_COMMAND)
  add_subdirectory(command)
  add_test(NAME Install COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DSOURCE=${PROJECT_SOURCE_DIR}
                                "-DPREFIXES=${CMAKE_PREFIX_PATH}" -P ${CMAKE_CURRENT_SOURCE_DIR}/install/Check.cmake)
endif()
if(CudaIntensity_BUILD_VTK)
  add_subdirectory(vtk)
endif()
