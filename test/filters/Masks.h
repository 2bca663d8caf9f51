#ifndef cudaintensity_test_Masks_h
#define cudaintensity_test_Masks_h

#include "Images.h"

#include "itkImageRegionIteratorWithIndex.h"

#include <random>

namespace cudaintensity::test
{

/** Seeded random images for the filters that see where a pixel is. */
template <typename TImage>
class RandomShapes
{
public:
  static constexpr unsigned int Dimension = TImage::ImageDimension;
  using Pixel = typename TImage::PixelType;

  /** Rows cross the 32-pixel words in every way. Some axes have one pixel, unless `least` forbids it. */
  explicit RandomShapes(unsigned int seed, std::size_t least = 1)
    : m_Seed(seed)
    , m_Random(seed)
  {
    for (auto & size : m_Size)
    {
      size = least + (Below(6) == 0 ? 0 : Below(std::array{ 0, 24, 8, 4 }[Dimension - 1]));
    }
    m_Size[0] =
      std::max(least, std::array<std::size_t, 7>{ 1, 31, 32, 33, 64, 2 + Below(20), 40 + Below(60) }[seed % 7]);
  }

  std::size_t
  Below(std::size_t limit)
  {
    return m_Random() % limit;
  }

  /** Pixels of `value`, in noise of any density, blobs or a checkerboard. `other` is strewn among the zeros. */
  typename TImage::Pointer
  Mask(Pixel value, Pixel other = 0)
  {
    const auto        image = MakeImage<TImage>({ TypeOf<TImage>, m_Size.CalculateProductOfElements() }, m_Size);
    const std::size_t percent = std::array<std::size_t, 9>{ 0, 2, 15, 35, 50, 65, 85, 98, 100 }[Below(9)];
    for (itk::ImageRegionIteratorWithIndex<TImage> pixel(image, image->GetBufferedRegion()); !pixel.IsAtEnd(); ++pixel)
    {
      double waves = 0;
      long   sum = 0;
      for (unsigned int axis = 0; axis < Dimension; ++axis)
      {
        waves += std::sin(static_cast<double>(pixel.GetIndex()[axis] * (3 + axis)) / 7 + m_Seed);
        sum += pixel.GetIndex()[axis];
      }
      const bool set = m_Seed % 11 == 10 ? sum % 2 == 0
                       : m_Seed % 3 == 2 ? (waves > 0) != (Below(40) == 0)
                                         : Below(100) < percent;
      pixel.Set(set ? value : Below(5) == 0 ? other : 0);
    }
    return image;
  }

  /** Pixels with a different spacing along each axis. */
  typename TImage::Pointer
  Intensities(Spread spread)
  {
    const auto image =
      MakeImage<TImage>(Random(TypeOf<TImage>, m_Size.CalculateProductOfElements(), spread, m_Seed), m_Size);
    auto spacing = image->GetSpacing();
    std::generate(spacing.begin(), spacing.end(), [this] { return 0.5 + static_cast<double>(Below(20)) / 10; });
    image->SetSpacing(spacing);
    return image;
  }

  /** Up to `most` along each axis. */
  itk::Size<Dimension>
  Radius(std::size_t most)
  {
    itk::Size<Dimension> radius;
    std::generate(radius.begin(), radius.end(), [&] { return Below(most + 1); });
    return radius;
  }

  /** Some of the image. */
  typename TImage::RegionType
  Part()
  {
    typename TImage::RegionType part;
    for (unsigned int axis = 0; axis < Dimension; ++axis)
    {
      const std::size_t before = Below(m_Size[axis]);
      part.SetIndex(axis, static_cast<long>(before) - 2);
      part.SetSize(axis, 1 + Below(m_Size[axis] - before));
    }
    return part;
  }

private:
  unsigned int         m_Seed;
  std::mt19937         m_Random;
  itk::Size<Dimension> m_Size{};
};

/** Calls `check(random, seed)` for some seeds, until one fails. */
template <typename TImage, typename TCheck>
void
ForSeeds(unsigned int seeds, const TCheck & check, std::size_t leastSize = 1)
{
  for (unsigned int seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed)
  {
    SCOPED_TRACE(testing::Message() << NameOf(TypeOf<TImage>) << " in " << TImage::ImageDimension << "-D, seed "
                                    << seed);
    RandomShapes<TImage> random(seed, leastSize);
    check(random, seed);
  }
}

/** The pixels of a part of an image. */
template <typename TImage>
Samples
PixelsIn(const TImage * image, const typename TImage::RegionType & part)
{
  const itk::CudaDetail::InputImage<TImage::ImageDimension> input(image);
  return Gather(ViewOf(input, input.read(*image, Execution::Host), image->GetBufferedRegion(), part));
}

/** Expects the twin's pixels from our filter, in `part` if there is one, after `configure` has set both up. Our filter
 * gets just the input that it asks for. Returns both. */
template <typename TFilter, typename TImage, typename TConfigure>
auto
ExpectTwinsPixels(const itk::SmartPointer<TImage> &                  image,
                  const TConfigure &                                 configure,
                  const std::optional<typename TImage::RegionType> & part = {})
{
  using Twin = typename TFilter::Twin;
  const auto                   reader = On<Reader<TImage>>(image);
  const typename Twin::Pointer ours = On<TFilter>(reader->GetOutput());
  const auto                   twin = On<Twin>(image);
  configure(*ours);
  configure(*twin);
  const auto region = part.value_or(image->GetBufferedRegion());
  ours->GetOutput()->SetRequestedRegion(region);
  EXPECT_TRUE(Same(PixelsIn(Updated(ours)->GetOutput(), region), PixelsIn(Updated(twin)->GetOutput(), region)));
  EXPECT_EQ(dynamic_cast<TFilter &>(*ours).GetLastExecution(), TestedExecution());
  return std::pair(ours, twin);
}

} // namespace cudaintensity::test

#endif
