// An existing program: it knows nothing of CudaIntensity.

#include "itkOtsuThresholdImageFilter.h"

#include <numeric>

int
main()
try
{
  using Image = itk::Image<short, 3>;
  const auto image = Image::New();
  image->SetRegions(itk::MakeSize(40, 25, 1));
  image->Allocate();
  std::iota(image->GetBufferPointer(), image->GetBufferPointer() + 1000, short{ 0 });
  const auto otsu = itk::OtsuThresholdImageFilter<Image, itk::Image<unsigned char, 3>>::New();
  itk::OtsuThresholdImageFilter<Image, itk::Image<float, 3>>::New(); // These types are not registered.
  otsu->SetInput(image);
  otsu->Update();
  std::cout << otsu->GetNameOfClass() << " chose " << otsu->GetThreshold() << '\n';
  return 0;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
