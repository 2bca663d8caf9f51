#ifndef cudaintensity_test_Images_h
#define cudaintensity_test_Images_h

#include "Comparisons.h"
#include "Executors.h"
#include "Reference.h"

#include "itkCudaIntensity.h"
#include "itkImageAlgorithm.h"

namespace cudaintensity::test
{

using Floats = itk::Image<float, 3>;
using Bytes = itk::Image<std::uint8_t, 3>;
using Region = itk::ImageRegion<3>;
using LogFilter = itk::CudaLogImageFilter<Floats, Floats>;
using Otsu = itk::CudaOtsuThresholdImageFilter<Floats, Bytes>;
using MinMax = itk::CudaMinimumMaximumImageFilter<Floats>;
using ToHistogram = itk::CudaImageToHistogramFilter<Floats>;

template <typename TImage>
constexpr PixelType TypeOf = itk::CudaDetail::ComponentTypeOf<TImage>;

/** An image with a start index, spacing, origin and direction that are not the defaults. */
template <typename TImage>
typename TImage::Pointer
MakeImage(const Samples & samples, const typename TImage::SizeType & size)
{
  auto image = TImage::New();
  image->SetRegions({ TImage::IndexType::Filled(-2), size });
  image->SetNumberOfComponentsPerPixel(samples.components);
  image->SetSpacing(itk::MakeFilled<typename TImage::SpacingType>(0.75));
  image->SetOrigin(itk::MakeFilled<typename TImage::PointType>(11));
  auto direction = image->GetDirection();
  direction(0, 0) = -1;
  image->SetDirection(direction);
  image->Allocate();
  std::copy(samples.bytes.begin(), samples.bytes.end(), reinterpret_cast<std::uint8_t *>(image->GetBufferPointer()));
  return image;
}

/** One row of pixels. */
template <typename TImage>
typename TImage::Pointer
Row(const Numbers & values, unsigned int components = 1)
{
  auto size = TImage::SizeType::Filled(1);
  size[0] = values.size() / components;
  return MakeImage<TImage>(Of(TypeOf<TImage>, values, components), size);
}

/** The buffered pixels. */
template <typename TPointer>
Samples
PixelsOf(const TPointer & image)
{
  return Gather(DenseView(image->GetBufferPointer(),
                          TypeOf<std::decay_t<decltype(*image)>>,
                          image->GetBufferedRegion().GetNumberOfPixels(),
                          image->GetNumberOfComponentsPerPixel()));
}

/** A new filter on an input. */
template <typename TFilter, typename TInput>
typename TFilter::Pointer
On(const TInput & input)
{
  auto filter = TFilter::New();
  filter->SetInput(input);
  return filter;
}

/** The filter, once it is up to date. */
template <typename TPointer>
TPointer
Updated(const TPointer & filter)
{
  filter->Update();
  return filter;
}

template <typename TPointer>
Samples
OutputOf(const TPointer & filter)
{
  return PixelsOf(Updated(filter)->GetOutput());
}

template <typename TPointer>
Counts
CountsOf(const TPointer & filter)
{
  const auto * histogram = Updated(filter)->GetOutput();
  Counts       counts(histogram->Size());
  for (std::size_t bin = 0; bin < counts.size(); ++bin)
  {
    counts[bin] = histogram->GetFrequency(bin);
  }
  return counts;
}

template <typename TPointer>
Numbers
ExtremaOf(const TPointer & filter)
{
  filter->Update();
  return { Number(filter->GetMinimum()), Number(filter->GetMaximum()) };
}

/** Gives a histogram filter the same bins on each component. */
template <typename TPointer>
TPointer
WithBins(const TPointer & filter, std::size_t bins, std::optional<Range> range = {})
{
  const unsigned int components = filter->GetInput()->GetNumberOfComponentsPerPixel();
  filter->SetHistogramSize(itk::Array<itk::SizeValueType>(components, bins));
  filter->SetAutoMinimumMaximum(!range);
  if (range)
  {
    filter->SetHistogramBinMinimum(itk::Array<double>(components, range->lower));
    filter->SetHistogramBinMaximum(itk::Array<double>(components, range->upper));
  }
  return filter;
}

template <typename TOurs, typename TTwin>
void
ExpectSameHistogram(const TOurs & ours, const TTwin & twin)
{
  EXPECT_TRUE(Same(CountsOf(ours), CountsOf(twin)));
  EXPECT_EQ(ours->GetOutput()->GetMins(), twin->GetOutput()->GetMins());
  EXPECT_EQ(ours->GetOutput()->GetMaxs(), twin->GetOutput()->GetMaxs());
  EXPECT_EQ(ours->GetOutput()->GetTotalFrequency(), twin->GetOutput()->GetTotalFrequency());
}

inline testing::AssertionResult
Refuses(itk::ProcessObject * filter, const std::vector<std::string> & words)
{
  return Throws<itk::ExceptionObject>([filter] { filter->Update(); }, words);
}

/** A small positive volume, of two tissues and a background. */
inline Floats::Pointer
Scan(std::uint64_t seed = 1, const Floats::SizeType & size = { { 37, 29, 24 } })
{
  Samples samples = Random(PixelType::Float32, size.CalculateProductOfElements(), Spread::ScanLike, seed);
  for (std::size_t i = 0; i < samples.Size(); ++i)
  {
    samples.Set(i, std::abs(samples[i]) + 1);
  }
  return MakeImage<Floats>(samples, size);
}

/** ITK's Otsu of some pixels, which is what any route to ours must give. */
inline Samples
ItkOtsu(const Samples & pixels)
{
  return OutputOf(On<Otsu::Twin>(MakeImage<Floats>(pixels, { { pixels.Count(), 1, 1 } })));
}

/** Uploads and downloads since the test began. */
using Transfers = std::pair<std::uint64_t, std::uint64_t>;

inline Transfers
TransfersSoFar()
{
  return { GetTransferCounters().uploads, GetTransferCounters().downloads };
}

/** Stands for a streaming reader: it copies just the requested region of its input, and can be made to fail. */
template <typename TImage>
class Reader : public itk::ImageToImageFilter<TImage, TImage>
{
public:
  using Pointer = itk::SmartPointer<Reader>;
  itkFactorylessNewMacro(Reader);

  /** The run with this number, from 1, throws after it has allocated its output. */
  int failingRun = 0;
  int runs = 0;

private:
  void
  GenerateData() override
  {
    TImage * output = this->GetOutput();
    this->AllocateOutputs();
    output->FillBuffer(1);
    if (++runs == failingRun)
    {
      itkExceptionMacro("the disk failed");
    }
    itk::ImageAlgorithm::Copy(this->GetInput(), output, output->GetBufferedRegion(), output->GetBufferedRegion());
  }
};

} // namespace cudaintensity::test

#endif
