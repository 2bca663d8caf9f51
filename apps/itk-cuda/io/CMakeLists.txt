find_package(nlohmann_json REQUIRED)
find_package(EXPAT REQUIRED)
find_package(JPEG REQUIRED)
find_package(OpenJPEG 2.5 REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(zlib-ng REQUIRED) # It inflates much faster than zlib.
set(formats BMP BioRad Bruker GE GIPL HDF5 LSM MINC PNG Stimulate)
list(TRANSFORM formats PREPEND ITKIO)
find_package(ITK REQUIRED COMPONENTS ${formats} MGHIO ITKGDCM ITKNIFTI ITKNrrdIO)

file(GLOB sources CONFIGURE_DEPENDS *.cxx)
add_library(CudaIntensityIo STATIC ${sources})
target_include_directories(CudaIntensityIo SYSTEM PRIVATE ${OPENJPEG_INCLUDE_DIRS} ${ITK_INCLUDE_DIRS}) # ITK has an openjpeg.h too.
target_link_libraries(
  CudaIntensityIo
  PUBLIC CudaIntensityCommon CudaIntensityRecipes
  PRIVATE ${ITK_LIBRARIES} EXPAT::EXPAT JPEG::JPEG nlohmann_json::nlohmann_json openjp2 PNG::PNG TIFF::TIFF zlib-ng::zlib rt)

# Only these touch pixels.
set(hot Adapters.cxx Bmp.cxx DicomPixels.cxx Jpeg.cxx Jpeg2000.cxx Mrc.cxx Raw.cxx TiffFile.cxx)
list(TRANSFORM hot PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(REMOVE_ITEM sources ${hot})
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(${hot} PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-math-errno")
