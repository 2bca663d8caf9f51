#include "itkCudaIntensityFactory.h"

/** What ITK calls in each library of a folder on `ITK_AUTOLOAD_PATH`. */
extern "C" CUDAINTENSITY_EXPORT itk::ObjectFactoryBase *
                                itkLoad()
{
  static const itk::CudaIntensityFactory::Pointer factory = [] {
    itk::CudaIntensityFactory::Pointer common = itk::CudaIntensityFactory::New();
    common->OverrideCommonTypes();
    return common;
  }();
  return factory;
}
