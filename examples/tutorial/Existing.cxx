#include "itkCudaIntensityFactory.h"

int
main()
try
{
  // [register]
  itk::CudaIntensityFactory::RegisterOneFactory();

  // Unchanged code now gets a CudaOtsuThresholdImageFilter.
  const auto otsu = itk::OtsuThresholdImageFilter<itk::Image<short, 3>, itk::Image<unsigned char, 3>>::New();
  // [register]
  std::cout << otsu->GetNameOfClass() << '\n';
  return dynamic_cast<itk::CudaFilterBase *>(otsu.GetPointer()) != nullptr ? 0 : 1;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
