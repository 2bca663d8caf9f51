#include "CommonTypes.h"

template void
itk::CudaDetail::OverrideDimension<3>(CudaOverrideList &);
