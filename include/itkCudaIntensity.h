#ifndef itkCudaIntensity_h
#define itkCudaIntensity_h

/** \file
 * Every filter of the module, and the resident image. */

#include "itkCudaBinCounterFilter.h"
#include "itkCudaBinaryThresholdImageFilter.h"
#include "itkCudaCopyImageFilter.h"
#include "itkCudaExpImageFilter.h"
#include "itkCudaHistogramThresholdImageFilter.h"
#include "itkCudaHuangThresholdImageFilter.h"
#include "itkCudaImageToHistogramFilter.h"
#include "itkCudaIntermodesThresholdImageFilter.h"
#include "itkCudaIsoDataThresholdImageFilter.h"
#include "itkCudaKittlerIllingworthThresholdImageFilter.h"
#include "itkCudaLiThresholdImageFilter.h"
#include "itkCudaLogImageFilter.h"
#include "itkCudaMaskedImageToHistogramFilter.h"
#include "itkCudaMaximumEntropyThresholdImageFilter.h"
#include "itkCudaMinimumMaximumImageFilter.h"
#include "itkCudaMomentsThresholdImageFilter.h"
#include "itkCudaOtsuMultipleThresholdsImageFilter.h"
#include "itkCudaOtsuThresholdImageFilter.h"
#include "itkCudaPixelMapImageFilter.h"
#include "itkCudaRenyiEntropyThresholdImageFilter.h"
#include "itkCudaResidentImage.h"
#include "itkCudaShanbhagThresholdImageFilter.h"
#include "itkCudaTriangleThresholdImageFilter.h"
#include "itkCudaYenThresholdImageFilter.h"

#endif
