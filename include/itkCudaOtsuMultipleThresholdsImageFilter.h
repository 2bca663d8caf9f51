#ifndef itkCudaOtsuMultipleThresholdsImageFilter_h
#define itkCudaOtsuMultipleThresholdsImageFilter_h

#include "itkCudaThresholdFilter.h"
#include "detail/itkCudaThresholdSelection.h"
#include "itkOtsuMultipleThresholdsImageFilter.h"

namespace itk
{

/** \class CudaOtsuMultipleThresholdsImageFilter
 * \brief OtsuMultipleThresholdsImageFilter on the GPU: the same thresholds and labels, and it streams.
 *
 * The search takes milliseconds for any usual number of thresholds. With ValleyEmphasis it is ITK's own, whose time
 * grows as the bins to the power of the thresholds. NaN gets the top label, as it does in ITK.
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage>
class ITK_TEMPLATE_EXPORT CudaOtsuMultipleThresholdsImageFilter
  : public CudaThresholdFilter<CudaOtsuMultipleThresholdsImageFilter<TInputImage, TOutputImage>,
                               OtsuMultipleThresholdsImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaOtsuMultipleThresholdsImageFilter);

protected:
  CudaOtsuMultipleThresholdsImageFilter() = default;

  /** Histogram, search, labels. */
  void
  GenerateData() override
  {
    if (this->GetNumberOfHistogramBins() <= this->GetNumberOfThresholds())
    {
      itkExceptionMacro("NumberOfHistogramBins, " << this->GetNumberOfHistogramBins()
                                                  << ", must be above NumberOfThresholds, "
                                                  << this->GetNumberOfThresholds() << '.');
    }
    this->RunOrLeaveToTwin(
      [this] {
        this->RunThreshold([this](const cudaintensity::Pieces & pieces) { this->Choose(pieces); },
                           [this](auto & pixels, const auto & output) { this->Apply(pixels, output); },
                           cudaintensity::Keep::All);
      },
      [this] { this->RunTwin(); });
  }

private:
  static constexpr cudaintensity::PixelType Type = cudaintensity::PixelTypeOf<typename TInputImage::PixelType>();

  void
  Choose(const cudaintensity::Pieces & pieces)
  {
    auto histogram = cudaintensity::ComputeHistogram(pieces, Type, 1, [this](const auto & extrema) {
      return std::vector{ MultiOtsuEdges(Type, extrema[0], this->GetNumberOfHistogramBins()) };
    });
    if (histogram.Empty())
    {
      throw cudaintensity::InvalidArgument(
        "there is no pixel to choose thresholds from: the image is empty, or all NaN or infinite");
    }
    // The twin's getter is not virtual, so its own vector must hold the result.
    auto & thresholds = const_cast<std::vector<double> &>(this->GetThresholds());
    if (!this->GetValleyEmphasis())
    {
      thresholds = cudaintensity::MultiOtsu(
        histogram, this->GetNumberOfThresholds(), this->GetReturnBinMidpoint(), this->OnAbort());
      return;
    }
    // ITK takes tiny scores for equal, so tiny pixels are scaled up by a power of two, which changes nothing else.
    std::vector<double> & edges = histogram.edges[0].values;
    const double          span = edges.back() - edges.front();
    const int             exponent = span > 0 && span < 1e-6 ? std::ilogb(span) : 0;
    const auto            scale = [](std::vector<double> & values, int power) {
      std::transform(values.begin(), values.end(), values.begin(), [power](double v) { return std::ldexp(v, power); });
    };
    scale(edges, -exponent);
    const auto calculator = Self::OtsuCalculatorType::New();
    calculator->SetInputHistogram(CudaDetail::ToItk(histogram));
    calculator->SetNumberOfThresholds(this->GetNumberOfThresholds());
    calculator->SetReturnBinMidpoint(this->GetReturnBinMidpoint());
    calculator->ValleyEmphasisOn();
    calculator->Compute();
    thresholds = calculator->GetOutput();
    scale(thresholds, exponent);
  }

  void
  Apply(cudaintensity::Pixels & pixels, const cudaintensity::Output & output) const
  {
    using Label = typename TOutputImage::PixelType;
    cudaintensity::Steps steps{ this->GetThresholds(), {} };
    for (std::size_t i = 0; i <= steps.thresholds.size(); ++i)
    {
      steps.labels.push_back(static_cast<Label>(static_cast<Label>(i) + this->GetLabelOffset()));
    }
    steps.nan = steps.labels.back();
    cudaintensity::Label(pixels, steps, output);
  }
};

} // namespace itk

#endif
