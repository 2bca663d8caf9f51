#include "../Ramp.h"
#include "Rules.h"

#include "itkCudaBinCounterFilter.h"
#include "itkCudaPixelMapImageFilter.h"

int
main()
{
  return ExitStatusOf([] {
    const Image::Pointer input = MakeRamp();
    // [map]
    const auto window = itk::CudaPixelMapImageFilter<Image, itk::Image<unsigned char, 3>>::New();
    window->SetPixelMap(Window(1, 511));
    window->SetInput(input);
    window->Update();
    // [map]

    // [bins]
    const auto octaves = itk::CudaBinCounterFilter<Image>::New();
    octaves->SetBinCounter(Octaves());
    octaves->SetInput(input);
    octaves->SetNumberOfStreamDivisions(4);
    octaves->Update();
    const cudaintensity::Counts & counts = octaves->GetCounts();
    // [bins]

    std::cout << "mapped on the " << window->GetLastExecution() << ", counted on the " << octaves->GetLastExecution()
              << '\n';
    const unsigned char * levels = window->GetOutput()->GetBufferPointer();
    return levels[0] == 0 && levels[200] == 100 && levels[9999] == 255 && counts[3] == 8 && counts[14] == 16384 &&
           counts[15] == 1;
  });
}
