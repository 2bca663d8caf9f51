itk_module(
  CudaIntensity
  DEPENDS ITKCommon ITKImageIntensity ITKImageStatistics ITKStatistics ITKThresholding
  DESCRIPTION "CUDA histogram, min/max, threshold and log filters, which give the results of ITK's CPU filters."
  EXCLUDE_FROM_DEFAULT)
