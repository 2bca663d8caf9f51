#include "WrappedTypes.h"

template void
cudaintensity::python::OverrideDimension<2>(itk::CudaOverrideList &);
