#include "WrappedTypes.h"

template void
cudaintensity::python::OverrideDimension<4>(itk::CudaOverrideList &);
