#include "WrappedTypes.h"

template void
cudaintensity::python::OverrideDimension<3>(itk::CudaOverrideList &);
