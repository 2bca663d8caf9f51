#ifndef itkCudaHistogramThresholdImageFilter_h
#define itkCudaHistogramThresholdImageFilter_h

#include "itkCudaThresholdFilter.h"
#include "detail/itkCudaThresholdSelection.h"
#include "itkHistogramThresholdImageFilter.h"

namespace itk
{
namespace CudaDetail
{

/** Throws the reason why no pixel was counted, unless the output is all zeros whatever the threshold. */
template <unsigned int VDimension>
void
ExplainEmptyHistogram(CudaFilterBase &           filter,
                      const Inputs<VDimension> & inputs,
                      unsigned int               divisions,
                      bool                       maskOutput)
{
  const ImageRegion<VDimension> & region = inputs.image.image->GetLargestPossibleRegion();
  const std::string               preamble = "there is no pixel to choose a threshold from: ";
  if (region.GetNumberOfPixels() == 0)
  {
    throw cudaintensity::InvalidArgument(preamble + "the image is empty");
  }
  if (inputs.mask.image == nullptr)
  {
    throw cudaintensity::InvalidArgument(preamble + "all are NaN or infinite");
  }
  PassRunner<VDimension> passes(filter, { inputs.mask }, 0, cudaintensity::Affinity::Host);
  const auto [least, greatest] = cudaintensity::MinimumMaximum(passes.Over(Split(region, divisions)));
  if (least != 0 || greatest != 0 || !maskOutput)
  {
    throw cudaintensity::InvalidArgument(preamble + "no finite pixel lies where the mask equals MaskValue, " +
                                         cudaintensity::ToString(inputs.maskValue.value_or(0)) +
                                         ". The mask's values are from " + cudaintensity::ToString(least) + " to " +
                                         cudaintensity::ToString(greatest));
  }
}

} // namespace CudaDetail

/** \class CudaHistogramThresholdFilter
 * \brief The mixin for HistogramThresholdImageFilter and its twelve subclasses.
 *
 * The histogram and the output are computed on the GPU, and the threshold on the host.
 * \ingroup CudaIntensity */
template <typename TSelf, typename TTwin>
class ITK_TEMPLATE_EXPORT CudaHistogramThresholdFilter : public CudaThresholdFilter<TSelf, TTwin>
{
public:
  /** The threshold of the last update. */
  typename TTwin::InputPixelType
  GetThreshold() const override
  {
    return m_Threshold;
  }

protected:
  CudaHistogramThresholdFilter() = default;
  ~CudaHistogramThresholdFilter() override = default;

  /** Passes the filter's settings on to its calculator, if it has any. */
  virtual void
  ConfigureCalculator()
  {}

  /** Adds the mask. */
  [[nodiscard]] CudaDetail::Inputs<TTwin::InputImageDimension>
  GetPassInputs() const override
  {
    return { this->GetInput(), this->GetMaskImage(), this->GetMaskValue() };
  }

  [[nodiscard]] ModifiedTimeType
  GetSettingsMTime() const override
  {
    return this->GetCalculator()->GetMTime();
  }

  /** Histogram, calculator, threshold. */
  void
  GenerateData() override
  {
    if (this->GetNumberOfHistogramBins() == 0)
    {
      itkExceptionMacro("NumberOfHistogramBins must be at least 1.");
    }
    this->RunOrLeaveToTwin(
      [this] {
        // ITK counts the pixels where the mask equals MaskValue, but keeps the output wherever the mask is not zero.
        const auto keep = this->GetMaskOutput() ? cudaintensity::Keep::NonZero : cudaintensity::Keep::All;
        this->RunThreshold([this](const cudaintensity::Pieces & pieces) { this->Choose(pieces); },
                           [this](auto & pixels, const auto & output) { this->Apply(pixels, output); },
                           keep);
      },
      [this] {
        TTwin::GenerateData();
        m_Threshold = TTwin::GetThreshold();
      });
  }

  /** The twin prints its own threshold, which stays 0 unless it ran. */
  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    CudaHistogramThresholdFilter::CudaThresholdFilter::PrintSelf(os, indent);
    os << indent << "Threshold (CUDA): " << +m_Threshold << '\n';
  }

private:
  using Pixel = typename TTwin::InputPixelType;
  static constexpr cudaintensity::PixelType Type = cudaintensity::PixelTypeOf<Pixel>();

  void
  Choose(const cudaintensity::Pieces & pieces)
  {
    const cudaintensity::Histogram histogram =
      CudaDetail::ThresholdHistogram(pieces, Type, this->GetNumberOfHistogramBins(), this->GetAutoMinimumMaximum());
    this->ConfigureCalculator();
    if (histogram.Empty())
    {
      ExplainEmptyHistogram(*this, this->GetPassInputs(), this->GetNumberOfStreamDivisions(), this->GetMaskOutput());
      m_Threshold = {};
    }
    else
    {
      m_Threshold = CudaDetail::Calculate(*this->GetModifiableCalculator(), histogram, this->OnAbort());
    }
  }

  void
  Apply(cudaintensity::Pixels & pixels, const cudaintensity::Output & output) const
  {
    cudaintensity::Interval interval;
    interval.upper = m_Threshold;
    interval.inside = this->GetInsideValue();
    interval.outside = interval.nan = this->GetOutsideValue();
    cudaintensity::Threshold(pixels, interval, output);
  }

  Pixel m_Threshold{};
};

/** \class CudaHistogramThresholdImageFilter
 * \brief Thresholds an image with the calculator that you set, on the GPU.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage, typename TMaskImage = TOutputImage>
class ITK_TEMPLATE_EXPORT CudaHistogramThresholdImageFilter
  : public CudaHistogramThresholdFilter<CudaHistogramThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>,
                                        HistogramThresholdImageFilter<TInputImage, TOutputImage, TMaskImage>>
{
public:
  itkCudaFilterMacro(CudaHistogramThresholdImageFilter);

protected:
  CudaHistogramThresholdImageFilter() = default;
};

} // namespace itk

#endif
