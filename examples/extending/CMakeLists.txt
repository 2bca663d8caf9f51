# [build]
add_executable(Extending Extending.cxx Rules.cu)
target_link_libraries(Extending PRIVATE CudaIntensity::Filters)
# Without this nvcc fuses multiplies and adds, and the two executors may round differently.
target_compile_options(Extending PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-fmad=false>)
# [build]
if(NOT CMAKE_CUDA_COMPILER)
  set_source_files_properties(Rules.cu PROPERTIES LANGUAGE CXX)
endif()
add_test(NAME Extending COMMAND Extending)
