// N4 beside its twin. The images are small, because the twin is compiled here with no optimization.

#include "Images.h"
#include "Phantom.h"

#include "itkCudaIntensityFactory.h"

#include <numeric>

namespace cudaintensity::test
{
namespace
{

using Plane = itk::Image<float, 2>;
using PlaneN4 = itk::CudaN4BiasFieldCorrectionImageFilter<Plane, Plane>;
using VolumeN4 = itk::CudaN4BiasFieldCorrectionImageFilter<Floats>;

template <typename TImage>
typename TImage::Pointer
ImageOf(const Phantom & phantom, const Samples & samples)
{
  typename TImage::SizeType size{};
  std::copy(phantom.size.begin(), phantom.size.end(), size.begin());
  Samples typed(TypeOf<TImage>, samples.Count());
  for (std::size_t i = 0; i < samples.Count(); ++i)
  {
    typed.Set(i, samples[i]);
  }
  return MakeImage<TImage>(typed, size);
}

template <typename TFilter>
void
SetLevels(TFilter & filter, const std::vector<unsigned int> & iterations)
{
  filter.SetNumberOfFittingLevels(iterations.size());
  filter.SetMaximumNumberOfIterations({ iterations.data(), iterations.size() });
}

template <typename TFilter>
typename TFilter::Pointer
N4On(const Phantom & phantom)
{
  const auto filter = On<TFilter>(ImageOf<typename TFilter::InputImageType>(phantom, phantom.pixels));
  filter->SetMaskImage(ImageOf<typename TFilter::MaskImageType>(phantom, phantom.mask));
  SetLevels(*filter, { 3, 3 });
  return filter;
}

/** What the getters said at one moment. */
struct State
{
  template <typename TFilter>
  explicit State(const TFilter & filter)
    : counters{ filter.GetCurrentLevel(), filter.GetElapsedIterations() }
    , measure(filter.GetCurrentConvergenceMeasurement())
  {
    const auto * image = filter.GetLogBiasFieldControlPointLattice();
    lattice.assign(&image->GetBufferPointer()[0][0],
                   &image->GetBufferPointer()[0][0] + image->GetPixelContainer()->Size());
    for (unsigned int axis = 0; axis < TFilter::ImageDimension; ++axis)
    {
      counters.push_back(image->GetBufferedRegion().GetSize(axis));
      geometry.insert(geometry.end(),
                      { image->GetOrigin()[axis], image->GetSpacing()[axis], image->GetDirection()(axis, axis) });
    }
  }

  Counts              counters;
  float               measure;
  std::vector<double> lattice;
  std::vector<double> geometry;
};

/** The state at each IterationEvent, and after the update. */
template <typename TTwin>
std::vector<State>
Watch(TTwin & filter)
{
  std::vector<State> states;
  const auto         tag =
    filter.AddObserver(itk::IterationEvent(), [&](const itk::EventObject &) { states.emplace_back(filter); });
  filter.Update();
  filter.RemoveObserver(tag);
  states.emplace_back(filter);
  return states;
}

double
Distance(const std::vector<double> & one, const std::vector<double> & other)
{
  const auto larger = [](double a, double b) { return std::max(a, b); };
  return std::inner_product(
    one.begin(), one.end(), other.begin(), 0.0, larger, [](double a, double b) { return std::abs(a - b); });
}

/** Sets up both filters, and compares all that they let a caller see. The twin runs once for all executors. */
template <typename TFilter>
void
ExpectTheTwins(const std::string &                                   name,
               const Phantom &                                       phantom,
               const std::function<void(typename TFilter::Twin &)> & set)
{
  using Twin = typename TFilter::Twin;
  SCOPED_TRACE(name);
  static std::map<std::string, std::pair<std::vector<State>, Samples>> known;
  if (known.count(name) == 0)
  {
    const auto twin = N4On<Twin>(phantom);
    set(*twin);
    std::vector<State> states = Watch(*twin);
    known[name] = { std::move(states), OutputOf(twin) };
  }
  const auto & [expected, pixels] = known[name];
  const auto ours = N4On<TFilter>(phantom);
  set(*ours);
  const std::vector<State> states = Watch<Twin>(*ours);
  EXPECT_LT(phantom.Difference(OutputOf(ours), pixels), 1e-3);
  EXPECT_EQ(ours->GetLastExecution(), TestedExecution());
  ASSERT_EQ(states.size(), expected.size());
  for (std::size_t i = 0; i < states.size(); ++i)
  {
    ASSERT_EQ(states[i].counters, expected[i].counters) << i;
    EXPECT_NEAR(states[i].measure / expected[i].measure, 1, 0.02) << i;
    EXPECT_LT(Distance(states[i].lattice, expected[i].lattice), 5e-3) << i;
    EXPECT_LT(Distance(states[i].geometry, expected[i].geometry), 1e-4) << i;
  }
}

SUITE_ON_EACH_EXECUTOR(Correction);
SUITE_ON_EACH_DEVICE(CorrectionOnDevice);

TEST_P(Correction, EverySetterGivesTheTwinsImageEventsAndLattice)
{
  const Phantom phantom({ 37, 30 });
  Samples       confidence = phantom.field;
  for (std::size_t i = 0; i < confidence.Count(); ++i)
  {
    confidence.Set(i, static_cast<double>(i % 37) / 20 - 0.3);
  }
  using Twin = PlaneN4::Twin;
  const std::map<std::string, std::function<void(Twin &)>> cases{
    { "no mask", [](Twin & n4) { n4.SetMaskImage(nullptr); } },
    { "label", [](Twin & n4) { n4.UseMaskLabelOn(), n4.SetMaskLabel(2); } },
    { "confidence", [&](Twin & n4) { n4.SetConfidenceImage(ImageOf<Plane>(phantom, confidence)); } },
    { "bins", [](Twin & n4) { n4.SetNumberOfHistogramBins(64); } },
    { "noise", [](Twin & n4) { n4.SetWienerFilterNoise(0.2F); } },
    { "width", [](Twin & n4) { n4.SetBiasFieldFullWidthAtHalfMaximum(0.6F); } },
    { "linear", [](Twin & n4) { n4.SetSplineOrder(1); } },
    { "quadratic", [](Twin & n4) { n4.SetSplineOrder(2); } },
    { "quartic",
      [](Twin & n4) { n4.SetSplineOrder(4), n4.SetNumberOfControlPoints(Twin::ArrayType(std::array{ 5U, 7U })); } },
    { "levels",
      [](Twin & n4) {
        SetLevels(n4, { 2, 0, 1, 2 }), n4.SetNumberOfFittingLevels(Twin::ArrayType(std::array{ 1U, 4U }));
      } },
    { "steered",
      [](Twin & n4) {
        n4.AddObserver(itk::IterationEvent(), [&n4](const itk::EventObject &) {
          n4.SetBiasFieldFullWidthAtHalfMaximum(0.4F);
          n4.SetConvergenceThreshold(n4.GetCurrentLevel() == 0 ? 0 : 10);
        });
      } },
    { "threshold", [](Twin & n4) { SetLevels(n4, { 30, 30 }), n4.SetConvergenceThreshold(0.004F); } }
  };
  for (const auto & [name, set] : cases)
  {
    ExpectTheTwins<PlaneN4>(name, phantom, set);
  }
}

TEST_P(Correction, AVolumeGivesTheTwinsImage)
{
  ExpectTheTwins<VolumeN4>("volume", Phantom({ 13, 15, 11 }), [](VolumeN4::Twin & n4) { SetLevels(n4, { 2, 2 }); });
}

TEST_P(Correction, AnAxisThatIsNoLongerRefinedKeepsItsField)
{
  const Phantom phantom({ 37, 30 });
  const auto    filter = N4On<PlaneN4>(phantom);
  SetLevels(*filter, { 3 });
  const Samples expected = OutputOf(filter);
  SetLevels(*filter, { 3, 0, 0, 0, 0 });
  filter->SetNumberOfFittingLevels(PlaneN4::ArrayType(std::array{ 1U, 5U }));
  EXPECT_LT(phantom.Difference(OutputOf(filter), expected), 1e-6);
  EXPECT_EQ(filter->GetLogBiasFieldControlPointLattice()->GetBufferedRegion().GetSize(), itk::MakeSize(11, 19));
}

TEST_P(Correction, TheLatticeRebuildsTheFieldAndASecondUpdateStartsAfresh)
{
  const Phantom phantom({ 37, 30 });
  const auto    filter = N4On<PlaneN4>(phantom);
  const Samples first = OutputOf(filter);
  const Samples logs = PixelsOf(filter->ReconstructBiasField(filter->GetLogBiasFieldControlPointLattice()));
  for (std::size_t i = 0; i < logs.Count(); ++i)
  {
    ASSERT_NEAR(first[i] * std::exp(logs[i]) / phantom.pixels[i], 1, 1e-6) << i;
  }
  filter->Modified();
  EXPECT_EQ(Watch(*filter).size(), 7U);
  EXPECT_TRUE(Same(OutputOf(filter), first));
}

TEST_P(Correction, BadInputIsRefusedByNameAndAnObserverCanAbort)
{
  const Phantom phantom({ 20, 10 });
  const auto    filter = N4On<PlaneN4>(phantom);
  for (const Phantom & other : { Phantom({ 10, 20 }), Phantom({ 21, 10 }) })
  {
    filter->SetMaskImage(ImageOf<Plane>(other, other.mask));
    EXPECT_TRUE(Refuses(filter, { "mask", "size", "[20, 10]" }));
    filter->SetMaskImage(nullptr);
    filter->SetConfidenceImage(ImageOf<Plane>(other, other.mask));
    EXPECT_TRUE(Refuses(filter, { "confidence image", "size", "[20, 10]" }));
    filter->SetConfidenceImage(nullptr);
  }
  filter->SetMaskImage(ImageOf<Plane>(phantom, Samples(PixelType::UInt8, 200)));
  EXPECT_TRUE(Refuses(filter, { "mask is empty" }));
  filter->UseMaskLabelOn();
  EXPECT_TRUE(Refuses(filter, { "label" }));
  filter->SetMaskImage(nullptr);
  filter->SetConfidenceImage(ImageOf<Plane>(phantom, Repeated(PixelType::Float32, Inf, 200)));
  EXPECT_TRUE(Refuses(filter, { "confidence" }));
  filter->SetConfidenceImage(nullptr);
  filter->SetNumberOfFittingLevels(3);
  EXPECT_TRUE(Refuses(filter, { "MaximumNumberOfIterations", "NumberOfFittingLevels" }));
  filter->SetNumberOfFittingLevels(2);
  filter->AddObserver(itk::IterationEvent(), [&](const itk::EventObject &) { filter->AbortGenerateDataOn(); });
  EXPECT_THROW(filter->Update(), itk::ProcessAborted);
  EXPECT_EQ(filter->GetElapsedIterations(), 1U);
}

TEST_P(Correction, ASwappedFilterKeepsItksReadingOfZerosAndOfAnEmptyMask)
{
  Phantom zeros({ 37, 30 });
  for (std::size_t i = 100; i < zeros.pixels.Count(); i += 7)
  {
    zeros.pixels.Set(i, 0);
  }
  Phantom empty = zeros;
  empty.mask = Samples(PixelType::UInt8, empty.mask.Count());
  const Samples expected = OutputOf(N4On<PlaneN4::Twin>(zeros));
  itk::CudaIntensityFactory::RegisterFilters<PlaneN4>();
  const auto swapped = N4On<PlaneN4::Twin>(zeros);
  const auto idle = N4On<PlaneN4::Twin>(empty);
  itk::CudaIntensityFactory::UnRegisterFactories();

  Phantom positive = zeros;
  for (std::size_t i = 100; i < zeros.pixels.Count(); i += 7)
  {
    positive.mask.Set(i, 0);
  }
  EXPECT_LT(positive.Difference(OutputOf(swapped), expected), 1e-3);
  EXPECT_EQ(dynamic_cast<PlaneN4 &>(*swapped).GetLastExecution(), TestedExecution());
  EXPECT_TRUE(Same(OutputOf(N4On<PlaneN4>(zeros)), OutputOf(N4On<PlaneN4>(positive))));
  EXPECT_TRUE(Same(OutputOf(idle), empty.pixels));
  EXPECT_NE(idle->GetLogBiasFieldControlPointLattice(), nullptr);
}

TEST_P(CorrectionOnDevice, OtsuThenN4UploadsOnceAndDownloadsOnce)
{
  const Phantom phantom({ 23, 19, 17 });
  const auto    run = [&](Execution execution) {
    const auto filter = N4On<VolumeN4>(phantom);
    const auto otsu = On<Otsu>(filter->GetInput());
    otsu->SetInsideValue(0);
    otsu->SetOutsideValue(1);
    otsu->ReleaseDataFlagOn();
    otsu->SetExecution(execution);
    filter->SetMaskImage(otsu->GetOutput());
    filter->SetExecution(execution);
    return OutputOf(filter);
  };
  EXPECT_TRUE(Same(run(Execution::Gpu), run(Execution::Host)));
  EXPECT_EQ(TransfersSoFar(), Transfers(1, 1));
}

TEST_P(CorrectionOnDevice, ResidentImagesStayOnTheGpu)
{
  using Resident = itk::CudaResidentImage<float, 2>;
  const Phantom phantom({ 37, 30 });
  const auto    filter = Updated(N4On<itk::CudaN4BiasFieldCorrectionImageFilter<Resident, Plane>>(phantom));
  EXPECT_EQ(TransfersSoFar().second, 0U);
  EXPECT_TRUE(Same(OutputOf(filter), OutputOf(N4On<PlaneN4>(phantom))));
}

} // namespace
} // namespace cudaintensity::test
