#include "FilterTrials.h"

namespace cudaintensity::bench
{

namespace
{

/** Sets up one of the IntensityOperations, in one way, on images of one kind. */
template <typename TImage>
class IntensitySetUp
{
public:
  IntensitySetUp(Workload workload, std::string way)
    : m_Workload(std::move(workload))
    , m_Way(std::move(way))
    , m_Inputs(m_Way == "resident" ? CopiesFor(m_Workload) : 1)
  {
    std::generate(m_Inputs.begin(), m_Inputs.end(), [this] { return NewInput<TImage>(m_Workload, false); });
    m_Mask = m_Workload.operation == "mask" ? NewInput<Bytes>(m_Workload, true) : nullptr;
    if (m_Workload.operation == "matching")
    {
      Workload other = m_Workload;
      other.pixels = "uniform";
      m_Reference = NewInput<TImage>(other, false);
    }
  }

  Trial
  operator()()
  {
    const TImage *      input = m_Inputs[m_Turn++ % m_Inputs.size()];
    const std::string & operation = m_Workload.operation;
    if (operation == "statistics")
    {
      const auto filter = NewFilter<itk::CudaStatisticsImageFilter<TImage>>(input, m_Way);
      // ITK's mean agrees only to rounding.
      return { [filter] { filter->Update(); },
               [filter] {
                 return Result{
                   { 1.0 * filter->GetMinimum(), 1.0 * filter->GetMaximum(), static_cast<float>(filter->GetMean()) }
                 };
               } };
    }
    if (operation == "rescale")
    {
      return WithByteRange(NewFilter<itk::CudaRescaleIntensityImageFilter<TImage>>(input, m_Way));
    }
    if (operation == "window")
    {
      const auto filter = NewFilter<itk::CudaIntensityWindowingImageFilter<TImage>>(input, m_Way);
      filter->SetWindowMinimum(100);
      filter->SetWindowMaximum(9000);
      return WithByteRange(filter);
    }
    if (operation == "cast")
    {
      return ImageTrial(NewFilter<itk::CudaCastImageFilter<TImage, Converted>>(input, m_Way));
    }
    if (operation == "matching")
    {
      const auto filter = NewFilter<itk::CudaHistogramMatchingImageFilter<TImage, TImage>>(input, m_Way);
      filter->SetReferenceImage(m_Reference);
      filter->SetNumberOfMatchPoints(7);
      return ImageTrial(filter);
    }
    const auto filter = NewFilter<itk::CudaMaskImageFilter<TImage, Bytes>>(input, m_Way);
    if (operation == "mask")
    {
      filter->SetMaskImage(m_Mask);
      return ImageTrial(filter);
    }
    const auto otsu = NewFilter<itk::CudaOtsuThresholdImageFilter<TImage, Bytes>>(input, m_Way);
    otsu->ReleaseDataFlagOn();
    filter->SetMaskImage(otsu->GetOutput());
    return { [otsu, filter] { filter->Update(); }, ImageTrial(filter).result };
  }

private:
  using Bytes = typename TImage::template RebindImageType<std::uint8_t>;
  /** Floats are cast to int16, and the reverse. */
  using Converted = typename TImage::template RebindImageType<
    std::conditional_t<std::is_same_v<typename TImage::PixelType, float>, std::int16_t, float>>;

  template <typename TPointer>
  [[nodiscard]] Trial
  ImageTrial(const TPointer & filter) const
  {
    return { [filter] { filter->Update(); },
             [filter, workload = m_Workload] { return Result{ {}, SamplePixels(*filter->GetOutput(), workload) }; } };
  }

  template <typename TPointer>
  [[nodiscard]] Trial
  WithByteRange(const TPointer & filter) const
  {
    filter->SetOutputMinimum(0);
    filter->SetOutputMaximum(255);
    return ImageTrial(filter);
  }

  Workload                              m_Workload;
  std::string                           m_Way;
  std::vector<typename TImage::Pointer> m_Inputs;
  typename TImage::Pointer              m_Reference;
  typename Bytes::Pointer               m_Mask;
  std::size_t                           m_Turn = 0;
};

template <typename TPixel>
Trials
TrialsFor(const Workload & workload, const std::string & way)
{
  return way == "resident" ? Trials(IntensitySetUp<itk::CudaResidentImage<TPixel, 3>>(workload, way))
                           : Trials(IntensitySetUp<itk::Image<TPixel, 3>>(workload, way));
}

} // namespace

Trials
IntensityTrials(const Workload & workload, const std::string & way)
{
  return workload.type == PixelType::Int16 ? TrialsFor<std::int16_t>(workload, way) : TrialsFor<float>(workload, way);
}

} // namespace cudaintensity::bench
