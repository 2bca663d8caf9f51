#include "CommonTypes.h"
#include "itkCudaIntensityFactory.h"

namespace itk
{

CudaIntensityFactory *
CudaIntensityFactory::GetCommonFactory()
{
  static const Pointer factory = [] {
    Pointer common = New();
    CudaDetail::OverrideDimension<2>(*common);
    CudaDetail::OverrideDimension<3>(*common);
    return common;
  }();
  return factory;
}

void
CudaIntensityFactory::RegisterOneFactory()
{
  Self *                               factory = GetCommonFactory();
  const std::list<ObjectFactoryBase *> registered = GetRegisteredFactories();
  if (std::find(registered.begin(), registered.end(), factory) == registered.end())
  {
    RegisterFactory(factory);
  }
}

} // namespace itk
