// [program]
#include "itkCudaOtsuThresholdImageFilter.h"
#include "itkImageFileReader.h"
#include "itkImageFileWriter.h"

int
main(int argc, char ** argv)
try
{
  if (argc != 3)
  {
    throw std::invalid_argument("usage: Otsu IMAGE MASK");
  }
  using Image = itk::Image<float, 3>;
  using Mask = itk::Image<unsigned char, 3>;

  const auto otsu = itk::CudaOtsuThresholdImageFilter<Image, Mask>::New();
  otsu->SetInput(itk::ReadImage<Image>(argv[1]));
  otsu->SetInsideValue(0); // In ITK, "inside" is at or below the threshold.
  otsu->SetOutsideValue(255);
  itk::WriteImage(otsu->GetOutput(), argv[2]);

  std::cout << "threshold " << otsu->GetThreshold() << " on the " << otsu->GetLastExecution() << '\n';
  return 0;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
// [program]
