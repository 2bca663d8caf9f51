#include "CommonTypes.h"

template void
itk::CudaDetail::OverrideDimension<2>(CudaOverrideList &);
