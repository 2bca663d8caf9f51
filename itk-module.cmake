itk_module(
  CudaIntensity
  DEPENDS ITKCommon ITKImageFilterBase ITKImageIntensity ITKImageStatistics ITKStatistics ITKThresholding
  DESCRIPTION "CUDA statistics, histogram, threshold and intensity filters, which give the results of ITK's CPU filters."
  EXCLUDE_FROM_DEFAULT)
