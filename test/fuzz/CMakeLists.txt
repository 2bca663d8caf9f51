set(sanitizers address,undefined)
target_compile_options(CudaIntensityIo PUBLIC -fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize-recover=all)
target_compile_definitions(CudaIntensityIo PUBLIC _GLIBCXX_ASSERTIONS)

add_executable(FuzzReader FuzzReader.cxx)
target_link_libraries(FuzzReader PRIVATE CudaIntensityIo CudaIntensity::Filters) # For the libstdc++ that ITK needs.
target_link_options(FuzzReader PRIVATE -fsanitize=fuzzer,${sanitizers})
