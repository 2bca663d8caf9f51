#include "itkCudaIntensityFactory.h"

/** What ITK calls in each library of a folder on `ITK_AUTOLOAD_PATH`. */
extern "C" CUDAINTENSITY_EXPORT itk::ObjectFactoryBase *
                                itkLoad()
                                {
                                  return itk::CudaIntensityFactory::GetCommonFactory();
                                }
                                