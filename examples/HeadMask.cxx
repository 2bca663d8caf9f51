#include "Ramp.h"

#include "itkCudaIntensity.h"

int
main()
{
  return ExitStatusOf([] {
    const Image::Pointer input = MakeRamp();
    // [job]
    using Mask = itk::Image<unsigned char, 3>;
    using Labels = itk::Image<unsigned int, 3>;
    using Kernel = itk::FlatStructuringElement<3>;

    // The filter's output is read by the next alone, so it can stay on the GPU.
    const auto add = [](auto filter, const auto * from) {
      filter->SetInput(from);
      filter->ReleaseDataFlagOn();
      return filter;
    };
    const auto smooth = add(itk::CudaSmoothingRecursiveGaussianImageFilter<Image>::New(), input.GetPointer());
    smooth->SetSigma(1.5);
    const auto otsu = add(itk::CudaOtsuThresholdImageFilter<Image, Mask>::New(), smooth->GetOutput());
    otsu->SetInsideValue(0);
    otsu->SetOutsideValue(255);
    const auto close =
      add(itk::CudaBinaryMorphologicalClosingImageFilter<Mask, Mask, Kernel>::New(), otsu->GetOutput());
    close->SetKernel(Kernel::Ball(Kernel::RadiusType::Filled(3)));
    const auto fill = add(itk::CudaBinaryFillholeImageFilter<Mask>::New(), close->GetOutput());
    const auto objects = add(itk::CudaConnectedComponentImageFilter<Mask, Labels>::New(), fill->GetOutput());
    const auto bySize = add(itk::CudaRelabelComponentImageFilter<Labels, Labels>::New(), objects->GetOutput());
    const auto head = add(itk::CudaBinaryThresholdImageFilter<Labels, Mask>::New(), bySize->GetOutput());
    head->SetLowerThreshold(1);
    head->SetUpperThreshold(1);
    head->ReleaseDataFlagOff(); // We want this one.

    const auto statistics = itk::CudaLabelStatisticsImageFilter<Image, Mask>::New();
    statistics->SetInput(input);
    statistics->SetLabelInput(head->GetOutput());
    statistics->Update();
    std::cout << statistics->GetCount(255) << " pixels, with a mean of " << statistics->GetMean(255) << '\n';
    // [job]
    return statistics->GetCount(255) == 32 * 32 * 16 && head->GetOutput()->GetPixel({ { 0, 0, 31 } }) == 255 &&
           cudaintensity::GetTransferCounters().uploads <= 1;
  });
}
