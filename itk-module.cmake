itk_module(
  CudaIntensity
  DEPENDS ITKBiasCorrection ITKCommon ITKImageFilterBase ITKImageIntensity ITKImageStatistics ITKStatistics ITKThresholding
  DESCRIPTION "CUDA statistics, histogram, threshold, intensity and bias correction filters, which give the results of ITK's CPU filters."
  EXCLUDE_FROM_DEFAULT)
