#include "FilterTrials.h"

#include <random>

namespace cudaintensity::bench
{

namespace
{

using Floats = itk::Image<float, 3>;
using Bytes = itk::Image<std::uint8_t, 3>;

/** The workload's pixels, with noise, under a smooth field that varies by a third. */
Floats::Pointer
Shaded(const Workload & workload)
{
  const auto       image = NewInput<Floats>(workload, false);
  std::minstd_rand random(1);
  const auto       noise = [&random] { return static_cast<float>(random() >> 7) / (1 << 24); };
  float *          pixel = image->GetBufferPointer();
  const auto       place = [&](unsigned int axis, std::size_t index) {
    return 2 * static_cast<float>(index) / static_cast<float>(workload.size.at(axis)) - 1;
  };
  for (std::size_t row = 0; row < workload.size[1] * workload.size[2]; ++row)
  {
    const float y = place(1, row % workload.size[1]);
    const float z = place(2, row / workload.size[1]);
    for (std::size_t column = 0; column < workload.size[0]; ++column, ++pixel)
    {
      *pixel = (*pixel + 15 * (noise() + noise())) * (1 + 0.1F * (place(0, column) + y * z - z * z));
    }
  }
  return image;
}

} // namespace

Trials
CorrectionTrials(const Workload & workload, const std::string & way)
{
  const Floats::Pointer image = Shaded(workload);
  const auto            otsu = NewFilter<itk::CudaOtsuThresholdImageFilter<Floats, Bytes>>(image.GetPointer(), "host");
  otsu->SetInsideValue(0);
  otsu->SetOutsideValue(1);
  otsu->Update();
  const Bytes::Pointer mask = otsu->GetOutput();
  mask->DisconnectPipeline();
  return [=]() -> Trial {
    const auto filter = NewFilter<itk::CudaN4BiasFieldCorrectionImageFilter<Floats>>(image.GetPointer(), way);
    filter->SetMaskImage(mask);
    filter->SetNumberOfFittingLevels(4);
    filter->SetMaximumNumberOfIterations(itk::Array<unsigned int>(4, 50));
    filter->SetConvergenceThreshold(workload.variant == "ants" ? 0 : 0.001F);
    const auto result = [=] {
      Result                    found{ { static_cast<double>(filter->GetElapsedIterations()) },
                                       SamplePixels(*filter->GetOutput(), workload) };
      const std::vector<double> inMask = SamplePixels(*mask, workload);
      std::transform(inMask.begin(), inMask.end(), found.pixels.begin(), found.pixels.begin(), std::multiplies<>());
      return found;
    };
    return { [filter] { filter->Update(); }, result };
  };
}

} // namespace cudaintensity::bench
