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
  GenerateInputRequestedRegion() override;

  /** The two histograms, the map, and the output's histogram. */
  void
  GenerateData() override;

private:
  using Matching = CudaDetail::Matching<typename TInputImage::PixelType, THistogramMeasurement>;

  /** Refuses what would crash the twin. */
  void
  CheckSettings() const;

  [[nodiscard]] auto
  SplitReference() const
  {
    return CudaDetail::Split(this->GetReferenceImage()->GetLargestPossibleRegion(), this->GetNumberOfStreamDivisions());
  }

  void
  Match();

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
  MeasureReference();

  std::vector<cudaintensity::Leg> m_Legs{};
};

} // namespace itk

#include "itkCudaHistogramMatchingImageFilter.hxx"

#endif
