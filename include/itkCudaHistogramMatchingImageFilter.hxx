#ifndef itkCudaHistogramMatchingImageFilter_hxx
#define itkCudaHistogramMatchingImageFilter_hxx

namespace itk
{

template <typename TInputImage, typename TOutputImage, typename THistogramMeasurement>
void
CudaHistogramMatchingImageFilter<TInputImage, TOutputImage, THistogramMeasurement>::GenerateInputRequestedRegion()
{
  CudaHistogramMatchingImageFilter::CudaTwoStepFilter::GenerateInputRequestedRegion();
  if (this->GetGenerateReferenceHistogramFromImage() && !this->IsChosen(*this->GetOutput()))
  {
    typename Self::Inputs{ this->GetReferenceImage() }.Request(this->SplitReference().front());
  }
}

template <typename TInputImage, typename TOutputImage, typename THistogramMeasurement>
void
CudaHistogramMatchingImageFilter<TInputImage, TOutputImage, THistogramMeasurement>::GenerateData()
{
  this->CheckSettings();
  this->RunOrLeaveToTwin([this] { this->Match(); }, [this] { this->RunTwin(); });
}

template <typename TInputImage, typename TOutputImage, typename THistogramMeasurement>
void
CudaHistogramMatchingImageFilter<TInputImage, TOutputImage, THistogramMeasurement>::CheckSettings() const
{
  if (this->GetNumberOfHistogramLevels() == 0)
  {
    itkExceptionMacro("NumberOfHistogramLevels must be at least 1.");
  }
  const bool emptyReference =
    this->GetGenerateReferenceHistogramFromImage()
      ? this->GetReferenceImage()->GetLargestPossibleRegion().GetNumberOfPixels() == 0
      : this->GetReferenceHistogram()->Size() == 0 || this->GetReferenceHistogram()->GetMins().empty();
  if (emptyReference || this->GetInput()->GetLargestPossibleRegion().GetNumberOfPixels() == 0)
  {
    itkExceptionMacro("The " << (emptyReference ? "reference" : "source image") << " is empty.");
  }
}

template <typename TInputImage, typename TOutputImage, typename THistogramMeasurement>
void
CudaHistogramMatchingImageFilter<TInputImage, TOutputImage, THistogramMeasurement>::Match()
{
  cudaintensity::CheckBins({ this->GetNumberOfHistogramLevels() }, "NumberOfHistogramLevels");
  if (this->GetNumberOfMatchPoints() > cudaintensity::MaximumBins)
  {
    throw cudaintensity::InvalidArgument("NumberOfMatchPoints must be at most " +
                                         std::to_string(cudaintensity::MaximumBins));
  }
  typename Matching::Levels reference{};
  const auto                choose = [&](const cudaintensity::Pieces & pieces) {
    auto &     histogram = *this->GetModifiableSourceHistogram();
    const auto source = Required(this->Measure(pieces, histogram), "source");
    m_Legs =
      Matching::Match(source, histogram, reference, *this->GetReferenceHistogram(), this->GetNumberOfMatchPoints());
  };
  typename Self::TwoSteps steps{ 2, choose, [this](auto & pixels, const auto & output) {
                                  Interpolate(pixels, m_Legs, output);
                                } };
  steps.prepare = [&] { reference = this->MeasureReference(); };
  steps.review = [this](const cudaintensity::Pieces & pieces) {
    this->Measure(pieces, *this->GetModifiableOutputHistogram());
  };
  this->Run(steps);
}

template <typename TInputImage, typename TOutputImage, typename THistogramMeasurement>
auto
CudaHistogramMatchingImageFilter<TInputImage, TOutputImage, THistogramMeasurement>::MeasureReference() ->
  typename Matching::Levels
{
  if (!this->GetGenerateReferenceHistogramFromImage())
  {
    if (this->GetReferenceHistogram()->GetTotalFrequency() == 0)
    {
      throw cudaintensity::InvalidArgument("the ReferenceHistogram has no counts");
    }
    return Matching::LevelsOf(*this->GetReferenceHistogram());
  }
  CudaDetail::PassRunner<TInputImage::ImageDimension> passes(
    *this, { this->GetReferenceImage() }, 2, cudaintensity::Affinity::BySize);
  passes.ReportNoProgress();
  const auto histogram = Matching::Histogram::New();
  const auto levels = Required(this->Measure(passes.Over(this->SplitReference()), *histogram), "reference");
  this->SetReferenceHistogram(histogram);
  return levels;
}

} // namespace itk

#endif
