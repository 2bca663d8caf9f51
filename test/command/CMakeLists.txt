find_package(nlohmann_json REQUIRED)
find_package(OpenJPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
set(formats BMP GDCM GIPL HDF5 JPEG MINC MRC Meta NIFTI NRRD PNG TIFF VTK)
list(TRANSFORM formats PREPEND ITKIO)
find_package(ITK REQUIRED COMPONENTS ${formats} ITKGDCM ITKNIFTI)

cudaintensity_add_test(CommandTest . ${ITK_LIBRARIES} nlohmann_json::nlohmann_json openjp2 PNG::PNG TIFF::TIFF)
target_include_directories(CommandTest SYSTEM BEFORE PRIVATE ${OPENJPEG_INCLUDE_DIRS}) # ITK has an openjpeg.h too.
add_dependencies(CommandTest itk-cuda)

# The headers take most of the time, so the tests compile as one.
set_target_properties(CommandTest PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
