#ifndef itkCudaIntensity_h
#define itkCudaIntensity_h

/** \file
 * Every filter of the module, and the resident image. */

#include "itkCudaBinCounterFilter.h"
#include "itkCudaCopyImageFilter.h"
#include "itkCudaLabelStatisticsImageFilter.h"
#include "itkCudaPixelMapImageFilter.h"
#include "itkCudaResidentImage.h"
#include "itkCudaTwins.h"

#endif
