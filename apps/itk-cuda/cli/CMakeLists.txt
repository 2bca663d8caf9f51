find_package(CLI11 2.6 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cxx)
add_executable(itk-cuda ${sources})
target_link_libraries(itk-cuda PRIVATE CudaIntensityIo CudaIntensityPreview CudaIntensityRecipes CudaIntensity::Filters CLI11::CLI11
                                       nlohmann_json::nlohmann_json)
target_link_options(itk-cuda PRIVATE LINKER:--as-needed)

# Only these touch pixels. The demo is among them so that ITK's filter is timed fairly.
set(hot Demo.cxx HeadMask.cxx Phantom.cxx Threshold.cxx)
list(TRANSFORM hot PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(REMOVE_ITEM sources ${hot})
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(${hot} PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-math-errno")

file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(itk-cuda PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries};$<TARGET_FILE_DIR:ITKCommon>")
install(TARGETS itk-cuda)
