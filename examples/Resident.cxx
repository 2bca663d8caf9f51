#include "Ramp.h"

#include "itkCudaOtsuThresholdImageFilter.h"
#include "itkCudaResidentImage.h"

int
main()
{
  return ExitStatusOf([] {
    const Image::Pointer input = MakeRamp();
    // [loop]
    using OnGpu = itk::CudaResidentImage<float, 3>;
    using MaskOnGpu = itk::CudaResidentImage<unsigned char, 3>;

    const auto otsu = itk::CudaOtsuThresholdImageFilter<OnGpu, MaskOnGpu>::New();
    otsu->SetInput(OnGpu::FromImage(input)); // One upload.
    for (const unsigned int bins : { 64, 256, 1024 })
    {
      otsu->SetNumberOfHistogramBins(bins);
      otsu->Update(); // No transfer.
      std::cout << bins << " bins: " << otsu->GetThreshold() << '\n';
    }
    const auto mask = otsu->GetOutput()->ToImage(); // One download.
    // [loop]
    return mask->GetPixel({ { 0, 0, 15 } }) == 255 && mask->GetPixel({ { 0, 0, 17 } }) == 0 &&
           cudaintensity::GetTransferCounters().uploads <= 1;
  });
}
