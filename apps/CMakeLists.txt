find_package(CLI11 2.6 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(EXPAT REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(zlib-ng REQUIRED) # It inflates much faster than zlib.
set(formats BMP BioRad Bruker GDCM GE GIPL HDF5 JPEG JPEG2000 LSM MINC MRC Meta NIFTI NRRD PNG Stimulate VTK)
list(TRANSFORM formats PREPEND ITKIO)
find_package(ITK REQUIRED COMPONENTS ${formats} MGHIO ITKGDCM ITKNIFTI)

add_subdirectory(preview)

file(GLOB sources CONFIGURE_DEPENDS *.cxx io/*.cxx)
add_executable(itk-cuda ${sources})
target_include_directories(itk-cuda PRIVATE .)
target_include_directories(itk-cuda SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(itk-cuda PRIVATE CudaIntensityPreview CudaIntensityRecipes CudaIntensity::Filters ${ITK_LIBRARIES} CLI11::CLI11
                                       nlohmann_json::nlohmann_json EXPAT::EXPAT TIFF::TIFF zlib-ng::zlib)
target_link_options(itk-cuda PRIVATE LINKER:--as-needed)

# Only these touch pixels. The demo is among them so that ITK's filter is timed fairly.
set(hot Demo.cxx Phantom.cxx Threshold.cxx io/Adapters.cxx io/Raw.cxx io/TiffFile.cxx)
list(TRANSFORM hot PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(REMOVE_ITEM sources ${hot})
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(${hot} PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-math-errno")

file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(itk-cuda PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries};$<TARGET_FILE_DIR:ITKCommon>")
install(TARGETS itk-cuda)
