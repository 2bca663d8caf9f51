#ifndef cudaintensity_benchmark_FilterTrials_h
#define cudaintensity_benchmark_FilterTrials_h

#include "Workload.h"

#include "itkCudaIntensity.h"

namespace cudaintensity::bench
{

template <typename TImage>
typename TImage::Pointer
NewInput(const Workload & workload, bool mask)
{
  auto image = TImage::New();
  image->SetRegions(itk::MakeSize(workload.size[0], workload.size[1], workload.size[2]));
  image->Allocate();
  using Access = itk::CudaDetail::Access<TImage>;
  const auto storage = Access::Write(*image, Access::LivesOnDevice ? GetDevice() : Location::Host);
  Generate(workload, mask, storage.data, storage.location);
  return image;
}

/** Every seventh pixel of the output's last tile. */
template <typename TImage>
std::vector<double>
SamplePixels(const TImage & image, const Workload & workload)
{
  const auto &        region = image.GetBufferedRegion();
  const std::size_t   count = region.GetNumberOfPixels() / (workload.Count() / workload.Tile().Count());
  const auto *        tile = image.GetBufferPointer() + region.GetNumberOfPixels() - count;
  std::vector<double> samples;
  for (std::size_t i = 0; i < count; i += 7)
  {
    samples.push_back(tile[i]);
  }
  return samples;
}

/** Our filter, set to run in one `way`, or with "itk" its twin. */
template <typename TFilter, typename TInput>
typename TFilter::Twin::Pointer
NewFilter(const TInput * input, const std::string & way)
{
  typename TFilter::Twin::Pointer filter = TFilter::Twin::New();
  if (way != "itk")
  {
    const auto ours = TFilter::New();
    ours->SetExecution(way == "auto" || way == "host" ? ParseExecution(way) : Execution::Gpu);
    if constexpr (std::is_base_of_v<itk::CudaThresholdFilterBase, TFilter>)
    {
      ours->SetNumberOfStreamDivisions(way == "streamed" ? 8 : 1);
    }
    filter = ours;
  }
  filter->SetInput(input);
  return filter;
}

/** Sets up the filters of one workload, in one way, on images of one kind. */
template <typename TImage>
class FilterSetUp
{
public:
  FilterSetUp(Workload workload, std::string way)
    : m_Workload(std::move(workload))
    , m_Way(std::move(way))
    , m_Inputs(m_Way == "resident" ? CopiesFor(m_Workload) : 1)
  {
    std::generate(m_Inputs.begin(), m_Inputs.end(), [this] { return NewInput<TImage>(m_Workload, false); });
    m_Mask = m_Workload.variant == "masked" ? NewInput<Bytes>(m_Workload, true) : nullptr;
  }

  Trial
  operator()()
  {
    const TImage *      input = m_Inputs[m_Turn++ % m_Inputs.size()];
    const std::string & operation = m_Workload.operation;
    if constexpr (std::is_arithmetic_v<Pixel>)
    {
      if (operation != "histogram")
      {
        return operation == "otsu" ? Otsu(input) : operation == "log" ? Log(input) : Other(input);
      }
    }
    return Histogram(input);
  }

private:
  using Pixel = typename TImage::PixelType;
  using Bytes = typename TImage::template RebindImageType<std::uint8_t>;
  using Reals =
    typename TImage::template RebindImageType<std::conditional_t<std::is_same_v<Pixel, double>, double, float>>;

  template <typename TFilter, typename TNumbers>
  Trial
  ImageTrial(const TFilter & filter, const TNumbers & numbers) const
  {
    if (m_Workload.variant == "region")
    {
      auto region = m_Inputs[0]->GetBufferedRegion();
      region.ShrinkByRadius(itk::MakeSize(3, 0, 0));
      filter->GetOutput()->SetRequestedRegion(region);
    }
    return { [filter] { filter->Update(); },
             [=, workload = m_Workload] { return Result{ numbers(), SamplePixels(*filter->GetOutput(), workload) }; } };
  }

  template <typename TInput>
  Trial
  Otsu(const TInput * input) const
  {
    const auto filter = NewFilter<itk::CudaOtsuThresholdImageFilter<TInput, Bytes>>(input, m_Way);
    filter->SetMaskImage(m_Mask);
    return ImageTrial(filter, [filter] { return std::vector{ static_cast<double>(filter->GetThreshold()) }; });
  }

  Trial
  Log(const TImage * input) const
  {
    return ImageTrial(NewFilter<itk::CudaLogImageFilter<TImage, Reals>>(input, m_Way),
                      [] { return std::vector<double>(); });
  }

  Trial
  Other(const TImage * input) const
  {
    if constexpr (std::is_same_v<TImage, itk::Image<float, 3>>)
    {
      if (m_Workload.operation == "chain")
      {
        const auto log = NewFilter<itk::CudaLogImageFilter<TImage, TImage>>(input, m_Way);
        log->ReleaseDataFlagOn();
        const Trial otsu = Otsu(log->GetOutput());
        return { [log, otsu] { otsu.run(); }, [otsu] { return Result{ {}, otsu.result().pixels }; } };
      }
      if (m_Workload.operation == "multiotsu")
      {
        const auto filter = NewFilter<itk::CudaOtsuMultipleThresholdsImageFilter<TImage, Bytes>>(input, m_Way);
        filter->SetNumberOfHistogramBins(m_Workload.bins);
        filter->SetNumberOfThresholds(4);
        return ImageTrial(filter, [filter] { return filter->GetThresholds(); });
      }
    }
    const auto filter = NewFilter<itk::CudaMinimumMaximumImageFilter<TImage>>(input, m_Way);
    return { [filter] { filter->Update(); },
             [filter] {
               return Result{ { static_cast<double>(filter->GetMinimum()),
                                static_cast<double>(filter->GetMaximum()) } };
             } };
  }

  Trial
  Histogram(const TImage * input) const
  {
    auto filter = NewFilter<itk::CudaImageToHistogramFilter<TImage>>(input, m_Way);
    if (m_Mask)
    {
      const auto masked = NewFilter<itk::CudaMaskedImageToHistogramFilter<TImage, Bytes>>(input, m_Way);
      masked->SetMaskImage(m_Mask);
      filter = masked;
    }
    if (m_Workload.bins != 0)
    {
      const unsigned int components = m_Workload.Components();
      filter->SetHistogramSize(itk::Array<itk::SizeValueType>(components, m_Workload.bins));
      filter->SetHistogramBinMinimum(itk::Array<double>(components, m_Workload.ValueRange().lower));
      filter->SetHistogramBinMaximum(itk::Array<double>(components, m_Workload.ValueRange().upper));
      filter->AutoMinimumMaximumOff();
    }
    return { [filter] { filter->Update(); },
             [filter, tiles = m_Workload.Count() / m_Workload.Tile().Count()] {
               Result result{ std::vector<double>(filter->GetOutput()->Size()) };
               for (std::size_t bin = 0; bin < result.numbers.size(); ++bin)
               {
                 result.numbers[bin] =
                   static_cast<double>(filter->GetOutput()->GetFrequency(bin)) / static_cast<double>(tiles);
               }
               return result;
             } };
  }

  Workload                              m_Workload;
  std::string                           m_Way;
  std::vector<typename TImage::Pointer> m_Inputs;
  typename Bytes::Pointer               m_Mask;
  std::size_t                           m_Turn = 0;
};

template <typename TPixel>
Trials
FilterTrials(const Workload & workload, const std::string & way)
{
  if constexpr (std::is_same_v<TPixel, std::uint8_t> || std::is_same_v<TPixel, float>)
  {
    if (workload.Components() == 2)
    {
      return FilterTrials<itk::Vector<TPixel, 2>>(workload, way);
    }
  }
  if (way == "resident")
  {
    return FilterSetUp<itk::CudaResidentImage<TPixel, 3>>(workload, way);
  }
  return FilterSetUp<itk::Image<TPixel, 3>>(workload, way);
}

} // namespace cudaintensity::bench

#endif
