#include "CommonTypes.h"

namespace itk
{

void
CudaIntensityFactory::OverrideCommonTypes()
{
  CudaDetail::OverrideDimension<2>(*this);
  CudaDetail::OverrideDimension<3>(*this);
}

void
CudaIntensityFactory::RegisterOneFactory()
{
  static const Pointer factory = [] {
    Pointer common = New();
    common->OverrideCommonTypes();
    return common;
  }();
  const std::list<ObjectFactoryBase *> registered = GetRegisteredFactories();
  if (std::find(registered.begin(), registered.end(), factory) == registered.end())
  {
    RegisterFactory(factory);
  }
}

} // namespace itk
