# The tutorial is a project of its own, which test/install builds against an installed copy.

foreach(example HeadMask Resident Streaming)
  add_executable(${example} ${example}.cxx)
  target_link_libraries(${example} PRIVATE CudaIntensity::Filters)
  target_compile_options(${example} PRIVATE -O0)
  add_test(NAME ${example} COMMAND ${example})
endforeach()

add_subdirectory(extending)
if(CudaIntensity_BUILD_VTK)
  add_subdirectory(vtk)
endif()
