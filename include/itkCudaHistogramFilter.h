#ifndef itkCudaHistogramFilter_h
#define itkCudaHistogramFilter_h

#include "detail/itkCudaHistogramConversion.h"
#include "itkCudaSinkFilter.h"

namespace itk
{
namespace CudaDetail
{

/** The settings of an ImageToHistogramFilter. The arrays are null where they were not set. */
struct HistogramSettings
{
  cudaintensity::PixelType       type;
  unsigned int                   components;
  bool                           automatic;
  double                         marginalScale;
  const ItkHistogram::SizeType * size;
  const Array<double> *          minimum;
  const Array<double> *          maximum;

  /** Throws for settings on which ITK's filter would crash. */
  void
  CheckSafe() const
  {
    this->CheckLength("HistogramSize", size);
    const std::vector<std::size_t> bins = this->Bins();
    cudaintensity::CheckBins(
      { bins.empty() ? 0 : std::min<std::size_t>(*std::min_element(bins.begin(), bins.end()), 1) }, "HistogramSize");
    this->CheckLength("HistogramBinMinimum", automatic ? nullptr : minimum);
    this->CheckLength("HistogramBinMaximum", automatic ? nullptr : maximum);
  }

  /** Throws for the other settings that no image could satisfy. Equal bounds are fine: that value is in the last bin.
   */
  void
  Check() const
  {
    cudaintensity::CheckBins(this->Bins(), "HistogramSize");
    for (unsigned int c = 0; c < components && !automatic; ++c)
    {
      if (const cudaintensity::Range range = this->GivenRange(c); range.upper - range.lower != 0)
      {
        cudaintensity::CheckRange(range);
      }
    }
  }

  [[nodiscard]] unsigned int
  CountPasses() const
  {
    return automatic ? PassesForHistogram(type, components) : 1;
  }

  [[nodiscard]] cudaintensity::Histogram
  Compute(const cudaintensity::Pieces & pieces) const
  {
    const auto edgesFor = [this](const std::vector<cudaintensity::Extrema> & extrema) {
      const std::vector<std::size_t>    bins = this->Bins();
      std::vector<cudaintensity::Edges> edges;
      for (unsigned int c = 0; c < components; ++c)
      {
        const bool given = !automatic || (extrema[c].Empty() && minimum != nullptr && maximum != nullptr);
        edges.push_back(
          MakeEdges(given ? this->GivenRange(c) : AutomaticRange(extrema[c], bins[c], marginalScale), bins[c]));
      }
      return edges;
    };
    if (automatic)
    {
      return ComputeHistogram(pieces, type, components, edgesFor);
    }
    cudaintensity::Histogram histogram{ edgesFor({}), {} };
    histogram.counts = CountBins(pieces, type, histogram.edges);
    return histogram;
  }

private:
  template <typename TArray>
  void
  CheckLength(const std::string & name, const TArray * array) const
  {
    if (array != nullptr && array->Size() < components)
    {
      throw cudaintensity::InvalidArgument(name + " has " + std::to_string(array->Size()) +
                                           " elements, for pixels of " + std::to_string(components) + " components");
    }
  }

  [[nodiscard]] std::vector<std::size_t>
  Bins() const
  {
    return size != nullptr ? std::vector<std::size_t>(size->begin(), size->begin() + components)
                           : std::vector<std::size_t>(components, 256);
  }

  [[nodiscard]] cudaintensity::Range
  GivenRange(unsigned int component) const
  {
    this->CheckLength("HistogramBinMinimum", minimum);
    this->CheckLength("HistogramBinMaximum", maximum);
    const cudaintensity::Range whole = TypeRange(type);
    return { minimum != nullptr ? (*minimum)[component] : whole.lower,
             maximum != nullptr ? (*maximum)[component] : whole.upper };
  }
};

} // namespace CudaDetail

/** \class CudaHistogramFilter
 * \brief The mixin for ImageToHistogramFilter and its masked subclass.
 * \ingroup CudaIntensity */
template <typename TSelf, typename TTwin>
class ITK_TEMPLATE_EXPORT CudaHistogramFilter : public CudaSinkFilter<TSelf, TTwin>
{
protected:
  CudaHistogramFilter() = default;
  ~CudaHistogramFilter() override = default;

  /** One pass, or two for the automatic range of pixels wider than 16 bits. */
  void
  Compute(const std::vector<typename TTwin::RegionType> & regions) override
  {
    const auto valueOf = [](const auto * decorator) { return decorator != nullptr ? &decorator->Get() : nullptr; };
    const auto inputs = this->GetPassInputs();
    const CudaDetail::HistogramSettings settings{ inputs.image.type,
                                                  this->GetInput()->GetNumberOfComponentsPerPixel(),
                                                  this->GetAutoMinimumMaximumInput() && this->GetAutoMinimumMaximum(),
                                                  this->GetMarginalScale(),
                                                  valueOf(this->GetHistogramSizeInput()),
                                                  valueOf(this->GetHistogramBinMinimumInput()),
                                                  valueOf(this->GetHistogramBinMaximumInput()) };
    CudaDetail::WithItkExceptions(this->GetNameOfClass(), [&] { settings.CheckSafe(); });
    settings.Check();
    typename CudaHistogramFilter::PassRunner passes(
      *this, inputs, settings.CountPasses(), cudaintensity::Affinity::BySize);
    const cudaintensity::Histogram histogram = settings.Compute(passes.Over(regions));
    if (this->IsSwappedIn() && histogram.Empty() && !IsInteger(settings.type))
    {
      // The twin counts NaN, and the calculator that reads this histogram would throw for want of any count.
      throw cudaintensity::InvalidArgument("no pixel was counted");
    }
    CudaDetail::Fill(*this->GetOutput(), histogram);
  }
};

} // namespace itk

#endif
