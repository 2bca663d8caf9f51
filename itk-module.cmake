itk_module(
  CudaIntensity
  DEPENDS ITKBiasCorrection ITKBinaryMathematicalMorphology ITKCommon ITKConnectedComponents ITKImageFilterBase ITKImageIntensity
          ITKImageStatistics ITKLabelMap ITKSmoothing ITKStatistics ITKThresholding
  DESCRIPTION "CUDA statistics, threshold, intensity, smoothing, morphology, labelling and bias correction filters, which give the results of ITK's CPU filters."
  EXCLUDE_FROM_DEFAULT)
