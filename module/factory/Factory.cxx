#include "CommonTypes.h"
#include "itkCudaIntensityFactory.h"

namespace itk
{
namespace CudaDetail
{

template <unsigned int... VDimensions>
void
OverrideDimensions(CudaOverrideList & list)
{
  ((OverrideImages<VDimensions>(list), OverrideLabels<VDimensions>(list), OverrideShapes<VDimensions>(list)), ...);
}

} // namespace CudaDetail

CudaIntensityFactory *
CudaIntensityFactory::GetCommonFactory()
{
  static const Pointer factory = [] {
    Pointer common = New();
    CudaDetail::OverrideDimensions<CUDAINTENSITY_DIMENSIONS>(*common);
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

/** What the plugin gives ITK as its `itkLoad`. */
extern "C" CUDAINTENSITY_EXPORT itk::ObjectFactoryBase *
                                CudaIntensityCommonFactory()
                                {
                                  return itk::CudaIntensityFactory::GetCommonFactory();
                                }
                                