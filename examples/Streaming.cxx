#include "Ramp.h"

#include "itkCudaLogImageFilter.h"
#include "itkCudaOtsuThresholdImageFilter.h"
#include "itkStreamingImageFilter.h"

int
main()
{
  return ExitStatusOf([] {
    const Image::Pointer input = MakeRamp();
    // [pipeline]
    using Mask = itk::Image<unsigned char, 3>;

    const auto log = itk::CudaLogImageFilter<Image, Image>::New();
    log->SetInput(input);     // Or a streaming reader's output.
    log->ReleaseDataFlagOn(); // The logarithms need never reach the host.

    const auto otsu = itk::CudaOtsuThresholdImageFilter<Image, Mask>::New();
    otsu->SetInput(log->GetOutput());
    otsu->SetNumberOfStreamDivisions(8); // Its own passes read an eighth at a time.

    const auto sink = itk::StreamingImageFilter<Mask, Mask>::New(); // Or a streaming writer.
    sink->SetInput(otsu->GetOutput());
    sink->SetNumberOfStreamDivisions(8);
    sink->Update();
    // [pipeline]
    return sink->GetOutput()->GetPixel({ { 0, 0, 0 } }) == 255 && sink->GetOutput()->GetPixel({ { 0, 0, 31 } }) == 0;
  });
}
