#include "HeadMask.h"

#include "itkCudaIntensity.h"
#include "itkLabelStatisticsImageFilter.h"

#include <chrono>

namespace cudaintensity::command
{

namespace
{

using Floats = itk::Image<float, 3>;
using Labels = itk::Image<std::uint32_t, 3>;
using Kernel = itk::FlatStructuringElement<3>;

struct Head
{
  MaskVolume::Pointer mask;
  std::uint64_t       pixels;
  double              mean;
  double              seconds;
};

/** With no `execution`, it uses the twins. */
template <typename TStatistics>
Head
FindHead(const Volume * phantom, std::optional<Execution> execution)
{
  const auto configure = [execution](itk::ProcessObject * filter) {
    if (auto * ours = dynamic_cast<itk::CudaFilterBase *>(filter))
    {
      ours->SetExecution(*execution);
    }
  };
  const auto add = [&](const auto & ours, const auto * input) {
    using Twin = typename std::decay_t<decltype(*ours)>::Twin;
    typename Twin::Pointer filter = execution ? typename Twin::Pointer(ours) : Twin::New();
    configure(execution ? filter.GetPointer() : nullptr);
    filter->SetInput(input);
    filter->ReleaseDataFlagOn();
    return filter;
  };
  const auto start = std::chrono::steady_clock::now();
  const auto cast = add(itk::CudaCastImageFilter<Volume, Floats>::New(), phantom);
  const auto smooth = add(itk::CudaSmoothingRecursiveGaussianImageFilter<Floats>::New(), cast->GetOutput());
  smooth->SetSigma(1.5);
  const auto otsu = add(itk::CudaOtsuThresholdImageFilter<Floats, MaskVolume>::New(), smooth->GetOutput());
  otsu->SetInsideValue(0);
  otsu->SetOutsideValue(UINT8_MAX);
  const auto close =
    add(itk::CudaBinaryMorphologicalClosingImageFilter<MaskVolume, MaskVolume, Kernel>::New(), otsu->GetOutput());
  close->SetKernel(Kernel::Ball(Kernel::RadiusType::Filled(3)));
  const auto fill = add(itk::CudaBinaryFillholeImageFilter<MaskVolume>::New(), close->GetOutput());
  const auto objects = add(itk::CudaConnectedComponentImageFilter<MaskVolume, Labels>::New(), fill->GetOutput());
  const auto bySize = add(itk::CudaRelabelComponentImageFilter<Labels, Labels>::New(), objects->GetOutput());
  const auto head = add(itk::CudaBinaryThresholdImageFilter<Labels, MaskVolume>::New(), bySize->GetOutput());
  head->SetLowerThreshold(1);
  head->SetUpperThreshold(1);
  head->ReleaseDataFlagOff();

  const auto statistics = TStatistics::New();
  configure(statistics);
  statistics->SetInput(phantom);
  statistics->SetLabelInput(head->GetOutput());
  statistics->Update();
  return { head->GetOutput(),
           statistics->GetCount(UINT8_MAX),
           statistics->GetMean(UINT8_MAX),
           std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() };
}

} // namespace

Comparison::WholeJob
CompareHeadMasks(const Volume * phantom, Execution execution)
{
  using Ours = itk::CudaLabelStatisticsImageFilter<Volume, MaskVolume>;
  const Head theirs = FindHead<itk::LabelStatisticsImageFilter<Volume, MaskVolume>>(phantom, std::nullopt);
  FindHead<Ours>(phantom, execution); // The first run loads the kernels.
  const double second = FindHead<Ours>(phantom, execution).seconds;
  const Head   ours = FindHead<Ours>(phantom, execution);

  const std::uint8_t * expected = theirs.mask->GetBufferPointer();
  const bool           agree =
    ours.pixels == theirs.pixels && std::abs(ours.mean - theirs.mean) <= 1e-12 * std::abs(theirs.mean) &&
    std::equal(expected, expected + phantom->GetBufferedRegion().GetNumberOfPixels(), ours.mask->GetBufferPointer());
  return { theirs.seconds, std::min(second, ours.seconds), ours.pixels, agree };
}

} // namespace cudaintensity::command
