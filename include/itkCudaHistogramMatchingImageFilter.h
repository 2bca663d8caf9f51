#ifndef itkCudaHistogramMatchingImageFilter_h
#define itkCudaHistogramMatchingImageFilter_h

#include "detail/itkCudaMatching.h"
#include "itkCudaTwoStepFilter.h"
#include "itkHistogramMatchingImageFilter.h"

namespace itk
{

/** \class CudaHistogramMatchingImageFilter
 * \brief Gives an image the quantiles of a reference image, or of a reference histogram.
 *
 * NaN and infinities take no part in the statistics. With stream divisions, the reference is read in pieces too.
 * \sa HistogramMatchingImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename THistogramMeasurement = typename TInputImage::PixelType>
class ITK_TEMPLATE_EXPORT CudaHistogramMatchingImageFilter
  : public CudaTwoStepFilter<CudaHistogramMatchingImageFilter<TInputImage, TOutputImage, THistogramMeasurement>,
                             HistogramMatchingImageFilter<TInputImage, TOutputImage, THistogramMeasurement>>
{
public:
  itkCudaFilterMacro(CudaHistogramMatchingImageFilter);
  static_assert(std::numeric_limits<typename TInputImage::PixelType>::digits <=
                    std::numeric_limits<THistogramMeasurement>::digits &&
                  std::numeric_limits<THistogramMeasurement>::digits <= std::numeric_limits<double>::digits,
                "the measurement type must hold every pixel, and a double every measurement");

protected:
  CudaHistogramMatchingImageFilter() = default;

  /** Requests the first piece of the reference too. */
  void
  GenerateInputRequestedRegion() override
  {
    CudaHistogramMatchingImageFilter::CudaTwoStepFilter::GenerateInputRequestedRegion();
    if (this->GetGenerateReferenceHistogramFromImage() && !this->IsChosen(*this->GetOutput()))
    {
      typename Self::Inputs{ this->GetReferenceImage() }.Request(this->SplitReference().front());
    }
  }

  /** The two histograms, the map, and the output's histogram. */
  void
  GenerateData() override
  {
    this->CheckSettings();
    this->RunOrLeaveToTwin([this] { this->Match(); }, [this] { Self::Twin::GenerateData(); });
  }

private:
  using Matching = CudaDetail::Matching<typename TInputImage::PixelType, THistogramMeasurement>;

  /** Refuses what would crash the twin. */
  void
  CheckSettings() const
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

  [[nodiscard]] auto
  SplitReference() const
  {
    return CudaDetail::Split(this->GetReferenceImage()->GetLargestPossibleRegion(), this->GetNumberOfStreamDivisions());
  }

  void
  Match()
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

  std::optional<typename Matching::Levels>
  Measure(const cudaintensity::Pieces & pieces, typename Matching::Histogram & histogram) const
  {
    return Matching::Measure(
      pieces, this->GetNumberOfHistogramLevels(), this->GetThresholdAtMeanIntensity(), histogram);
  }

  static typename Matching::Levels
  Required(const std::optional<typename Matching::Levels> & levels, const std::string & image)
  {
    if (!levels)
    {
      throw cudaintensity::InvalidArgument("the " + image + " image has no finite pixel");
    }
    return *levels;
  }

  /** Sets the ReferenceHistogram, unless the user gave it. */
  typename Matching::Levels
  MeasureReference()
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

  std::vector<cudaintensity::Leg> m_Legs{};
};

} // namespace itk

#endif
