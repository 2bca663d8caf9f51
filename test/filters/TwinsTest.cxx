// Seeded random images and settings, in every pixel type and dimension, beside ITK's filters.

#include "Images.h"
#include "Operations.h"

#include <random>

namespace cudaintensity::test
{
namespace
{

template <typename TPixel, unsigned int VDimension>
class RandomCase
{
public:
  using Image = itk::Image<TPixel, VDimension>;
  using MaskImage = itk::Image<std::uint8_t, VDimension>;

  explicit RandomCase(unsigned int seed)
    : m_Seed(seed)
    , m_Random(seed)
  {
    typename Image::SizeType size;
    std::generate(
      size.begin(), size.end(), [this] { return 3 + Below(std::array{ 1500, 50, 14, 6 }[VDimension - 1]); });
    size[0] += 20;
    Samples samples = Random(Type, size.CalculateProductOfElements(), Spreads.at(seed % 4), seed);
    m_Bins = 2 + Below(seed % 3 == 0 ? 3000 : 300);
    PutOnEdges(samples);
    m_Image = MakeImage<Image>(samples, size);
    m_Mask = MakeImage<MaskImage>(RandomMask(PixelType::UInt8, samples.Count(), seed), size);
    m_Mask->GetBufferPointer()[0] = 7;

    // A part that starts 0 to 17 pixels into each row.
    m_Part = m_Image->GetBufferedRegion();
    m_Part.ShrinkByRadius(1);
    m_Part.SetIndex(0, m_Image->GetBufferedRegion().GetIndex(0) + seed % 18);
    m_Part.SetSize(0, size[0] - 18);
  }

  void
  CheckHistogram() const
  {
    using Filter = itk::CudaImageToHistogramFilter<Image>;
    const auto [ours, twin] = Both<Filter>([this](auto & filter) {
      filter->SetMarginalScale(m_Seed % 2 == 0 ? 100 : 7);
      if (m_Seed % 5 != 1)
      {
        WithBins(filter, m_Bins, GivenRange());
      }
    });
    ExpectSameHistogram(ours, twin);
  }

  void
  CheckMinimumMaximum() const
  {
    const auto [ours, twin] = Both<itk::CudaMinimumMaximumImageFilter<Image>>(
      [this](auto & filter) { filter->SetNumberOfStreamDivisions(1 + m_Seed % 3); });
    EXPECT_TRUE(Same(ExtremaOf(ours), ExtremaOf(twin)));
  }

  void
  CheckOtsu() const
  {
    const auto [ours, twin] = Both<itk::CudaOtsuThresholdImageFilter<Image, MaskImage>>([this](auto & filter) {
      filter->SetNumberOfHistogramBins(static_cast<unsigned int>(m_Bins));
      filter->SetReturnBinMidpoint(m_Seed % 5 == 0);
      filter->SetAutoMinimumMaximum(sizeof(TPixel) > 2 || m_Seed % 7 != 0);
      filter->SetInsideValue(m_Seed % 4 == 1 ? 9 : 255);
      filter->SetOutsideValue(m_Seed % 3 == 1 ? 4 : 0);
      filter->SetMaskImage(m_Seed % 2 == 1 ? m_Mask : nullptr);
      filter->SetMaskValue(7);
      filter->SetMaskOutput(m_Seed % 6 != 1);
      RequestSometimesAPart(filter);
    });
    ExpectSameImage(ours, twin, Same);
    EXPECT_EQ(ours->GetThreshold(), twin->GetThreshold());
  }

  void
  CheckMultiOtsu() const
  {
    const auto [ours, twin] = Both<itk::CudaOtsuMultipleThresholdsImageFilter<Image, MaskImage>>([this](auto & filter) {
      filter->SetNumberOfHistogramBins(5 + m_Bins % 20);
      filter->SetNumberOfThresholds(1 + m_Seed % 3);
      filter->SetReturnBinMidpoint(m_Seed % 5 == 0);
      filter->SetValleyEmphasis(m_Seed % 7 == 0);
      filter->SetLabelOffset(m_Seed % 2 * 10);
    });
    // ITK subtracts the extrema in the pixel's type, which overflows for the widest signed ones.
    if (Extremes().maximum - Extremes().minimum <= Highest(sizeof(TPixel) < 4 ? PixelType::Int32 : Type))
    {
      ExpectSameImage(ours, twin, Same);
      EXPECT_EQ(ours->GetThresholds(), twin->GetThresholds());
    }
  }

  void
  CheckMaps() const
  {
    const auto part = [this](auto & filter) { RequestSometimesAPart(filter); };
    const auto [log, itkLog] = Both<itk::CudaLogImageFilter<Image, itk::Image<float, VDimension>>>(part);
    ExpectSameImage(log, itkLog, WithinOneUlp);
    const auto [ours, twin] = Both<itk::CudaBinaryThresholdImageFilter<Image, MaskImage>>([&](auto & filter) {
      filter->SetLowerThreshold(std::min(m_Image->GetBufferPointer()[3], m_Image->GetBufferPointer()[20]));
      filter->SetUpperThreshold(std::max(m_Image->GetBufferPointer()[3], m_Image->GetBufferPointer()[20]));
      filter->SetOutsideValue(3);
      part(filter);
    });
    ExpectSameImage(ours, twin, Same);
  }

private:
  static constexpr PixelType Type = PixelTypeOf<TPixel>();

  std::size_t
  Below(std::size_t limit)
  {
    return m_Random() % limit;
  }

  [[nodiscard]] Extrema
  Extremes() const
  {
    return ReferenceExtrema(PixelsOf(m_Image), Infinities::Skip)[0];
  }

  [[nodiscard]] std::optional<Range>
  GivenRange() const
  {
    const Extrema extrema = Extremes();
    const auto    span = static_cast<double>(extrema.maximum - extrema.minimum);
    const Range   inner{ static_cast<double>(extrema.minimum) + span / 9,
                         static_cast<double>(extrema.maximum) - span / 5 };
    return m_Seed % 8 > 5 ? std::optional(inner) : std::nullopt;
  }

  /** Moves some pixels onto the edges that the automatic range gives, and next to them. */
  void
  PutOnEdges(Samples & samples)
  {
    const Extrema extrema = ReferenceExtrema(samples, Infinities::Skip)[0];
    const Samples near = Around(Type, MakeEdges(AutomaticRange(extrema, m_Bins), m_Bins).values, 1);
    for (std::size_t i = 0; i < samples.Size(); i += 3)
    {
      if (samples[i] > extrema.minimum && samples[i] < extrema.maximum)
      {
        samples.Set(i, std::clamp(near[Below(near.Size())], extrema.minimum, extrema.maximum));
      }
    }
  }

  template <typename TFilter, typename TConfigure>
  [[nodiscard]] auto
  Both(const TConfigure & configure) const
  {
    std::pair<typename TFilter::Twin::Pointer, typename TFilter::Twin::Pointer> filters{
      On<TFilter>(m_Image), On<typename TFilter::Twin>(m_Image)
    };
    configure(filters.first);
    configure(filters.second);
    return filters;
  }

  template <typename TPointer>
  void
  RequestSometimesAPart(const TPointer & filter) const
  {
    if (m_Seed % 3 != 0)
    {
      filter->GetOutput()->SetRequestedRegion(m_Part);
    }
  }

  template <typename TPointer>
  static void
  ExpectSameImage(const TPointer & ours,
                  const TPointer & twin,
                  testing::AssertionResult (*same)(const Samples &, const Samples &))
  {
    EXPECT_TRUE(same(OutputOf(ours), OutputOf(twin)));
    EXPECT_EQ(ours->GetOutput()->GetBufferedRegion(), twin->GetOutput()->GetBufferedRegion());
    EXPECT_TRUE(ours->GetOutput()->IsSameImageGeometryAs(twin->GetOutput(), 0, 0));
    EXPECT_EQ(dynamic_cast<const itk::CudaFilterBase &>(*ours).GetLastExecution(), TestedExecution());
  }

  unsigned int                m_Seed;
  std::mt19937                m_Random;
  std::size_t                 m_Bins = 0;
  typename Image::Pointer     m_Image;
  typename MaskImage::Pointer m_Mask;
  typename Image::RegionType  m_Part;
};

template <typename TPixel, unsigned int VDimension, typename TCheck>
void
ForEachSeed(const TCheck & check)
{
  for (unsigned int seed = 0; seed < 24 && !testing::Test::HasFailure(); ++seed)
  {
    SCOPED_TRACE(Case(PixelTypeOf<TPixel>(), VDimension, "dimensions, seed", seed));
    check(RandomCase<TPixel, VDimension>(seed));
  }
}

template <typename TCheck>
void
ForEachCase(const TCheck & check)
{
  ForEachSeed<std::uint8_t, 2>(check);
  ForEachSeed<std::int8_t, 2>(check);
  ForEachSeed<std::uint16_t, 3>(check);
  ForEachSeed<std::int16_t, 4>(check);
  ForEachSeed<std::uint32_t, 2>(check);
  ForEachSeed<std::int32_t, 3>(check);
  ForEachSeed<std::uint64_t, 2>(check);
  ForEachSeed<long long, 3>(check);
  ForEachSeed<float, 3>(check);
  ForEachSeed<double, 1>(check);
}

SUITE_ON_EACH_EXECUTOR(BesideItk);

TEST_P(BesideItk, HistogramsHaveTheSameEdgesAndCounts)
{
  ForEachCase([](const auto & random) { random.CheckHistogram(); });
}

TEST_P(BesideItk, ExtremaAreTheSame)
{
  ForEachCase([](const auto & random) { random.CheckMinimumMaximum(); });
}

TEST_P(BesideItk, OtsuHonoursEverySetter)
{
  ForEachCase([](const auto & random) { random.CheckOtsu(); });
}

TEST_P(BesideItk, MultiOtsuHonoursEverySetter)
{
  ForEachCase([](const auto & random) { random.CheckMultiOtsu(); });
}

TEST_P(BesideItk, LogAndBinaryThresholdGiveTheSameImages)
{
  ForEachCase([](const auto & random) { random.CheckMaps(); });
}

} // namespace
} // namespace cudaintensity::test
