# Gives an interface target the ITK modules that the filter headers need. ITK 5's targets carry no include paths.
# `scope` is BUILD_INTERFACE in our own build, and 1 for the installed package, which finds its user's ITK.
function(cudaintensity_use_itk target scope)
  find_package(ITK REQUIRED COMPONENTS ITKCommon ITKStatistics ITKThresholding ITKImageStatistics ITKImageIntensity
                                       ITKImageFilterBase ITKBiasCorrection ITKSmoothing
                                       ITKBinaryMathematicalMorphology ITKLabelMap ITKConnectedComponents)
  if(ITK_VERSION VERSION_LESS 5.4)
    message(FATAL_ERROR "CudaIntensity needs ITK 5.4 or later, and found ${ITK_VERSION} in ${ITK_DIR}.")
  endif()
  target_include_directories(${target} SYSTEM INTERFACE "$<${scope}:${ITK_INCLUDE_DIRS}>")
  target_link_libraries(${target} INTERFACE "$<${scope}:${ITK_LIBRARIES}>")
  set(CudaIntensity_ITK_IS_SHARED ${ITK_BUILD_SHARED} PARENT_SCOPE)

  # Conda's ITK needs the libstdc++ beside it, which may be newer than the compiler's.
  get_target_property(common ITKCommon LOCATION)
  cmake_path(GET common PARENT_PATH folder)
  set(CudaIntensity_ITK_LIBRARY_DIR ${folder} PARENT_SCOPE)
  if(EXISTS ${folder}/libstdc++.so)
    target_link_directories(${target} INTERFACE "$<${scope}:${folder}>")
  endif()
endfunction()
