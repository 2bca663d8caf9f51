#include "../Folder.h"
#include "Comparisons.h"
#include "Executors.h"
#include "itkOtsuThresholdImageFilter.h"
#include "itkTriangleThresholdImageFilter.h"
#include "vtkCudaImageAutoThreshold.h"
#include "vtkCudaImageHistogram.h"
#include "vtkCudaImageLog.h"

#include <vtkCommand.h>
#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkImageDataStreamer.h>
#include <vtkInformation.h>
#include <vtkExecutive.h>
#include <vtkMassProperties.h>
#include <vtkMatrix3x3.h>
#include <vtkMetaImageReader.h>
#include <vtkMetaImageWriter.h>
#include <vtkPointData.h>
#include <vtkSOADataArrayTemplate.h>
#include <vtkTable.h>
#include <vtkImageShiftScale.h>

namespace cudaintensity::test
{
namespace
{

using Image = vtkSmartPointer<vtkImageData>;
using Values = std::vector<double>;
using Extent = std::array<int, 6>;

constexpr Extent Whole{ -20, 19, 3, 38, 0, 31 };
constexpr Extent Part{ -5, 7, 10, 30, 14, 17 };
constexpr double Radius = 12;

/** A bright ball about the index (0, 20, 16), on a dim ground. Both are uneven. */
Image
Ball(int type = VTK_FLOAT)
{
  auto image = Image::New();
  image->SetExtent(Extent{ Whole }.data());
  image->AllocateScalars(type, 1);
  for (vtkIdType i = 0; i < image->GetNumberOfPoints(); ++i)
  {
    const double * point = image->GetPoint(i);
    const bool     inside = std::hypot(point[0], point[1] - 20, point[2] - 16) < Radius;
    image->GetPointData()->GetScalars()->SetTuple1(i, static_cast<double>((inside ? 90 : 1) + i * 7 % 31));
  }
  return image;
}

Image
Row(const Values & values, int type = VTK_FLOAT)
{
  auto image = Image::New();
  image->SetDimensions(static_cast<int>(values.size()), 1, 1);
  image->AllocateScalars(type, 1);
  for (vtkIdType i = 0; i < image->GetNumberOfPoints(); ++i)
  {
    image->GetPointData()->GetScalars()->SetTuple1(i, values[i]);
  }
  return image;
}

Values
ValuesOf(vtkAbstractArray * array)
{
  Values values(array->GetNumberOfTuples());
  for (std::size_t i = 0; i < values.size(); ++i)
  {
    values[i] = vtkDataArray::SafeDownCast(array)->GetTuple1(static_cast<vtkIdType>(i));
  }
  return values;
}

Values
ValuesOf(vtkImageData * image)
{
  return ValuesOf(image->GetPointData()->GetScalars());
}

Extent
ExtentOf(vtkImageData * image)
{
  Extent extent;
  image->GetExtent(extent.data());
  return extent;
}

Values
Cropped(vtkImageData * image, const Extent & extent)
{
  const vtkNew<vtkImageData> copy;
  copy->DeepCopy(image);
  copy->Crop(extent.data());
  return ValuesOf(copy);
}

template <typename TAlgorithm>
vtkSmartPointer<TAlgorithm>
Over(vtkImageData * image)
{
  auto algorithm = vtkSmartPointer<TAlgorithm>::New();
  algorithm->SetInputData(image);
  return algorithm;
}

template <typename TAlgorithm>
vtkSmartPointer<TAlgorithm>
Updated(vtkImageData * image)
{
  auto algorithm = Over<TAlgorithm>(image);
  algorithm->Update();
  return algorithm;
}

/** Calls `function` with each event's data, until it is destroyed. */
class Observer
{
public:
  Observer(vtkObject * subject, unsigned long event, std::function<void(void *)> function)
    : m_Subject(subject)
    , m_Function(std::move(function))
    , m_Tag(subject->AddObserver(event, this, &Observer::Call))
  {}

  ~Observer() { m_Subject->RemoveObserver(m_Tag); }

private:
  void
  Call(vtkObject *, unsigned long, void * data)
  {
    m_Function(data);
  }

  vtkObject *                 m_Subject;
  std::function<void(void *)> m_Function;
  unsigned long               m_Tag;
};

/** The error of an update, which must fail. */
std::string
ErrorOf(vtkAlgorithm * algorithm)
{
  std::string    message;
  const Observer own(algorithm, vtkCommand::ErrorEvent, [&](void * text) { message = static_cast<char *>(text); });
  const Observer quiet(algorithm->GetExecutive(), vtkCommand::ErrorEvent, [](void *) {});
  EXPECT_FALSE(algorithm->GetExecutive()->Update());
  EXPECT_NE(algorithm->GetErrorCode(), 0U);
  return message;
}

template <template <typename...> class TFilter>
double
ThresholdByItk(vtkImageData * image, unsigned int bins)
{
  const Values values = ValuesOf(image);
  const auto   copy = itk::Image<float, 1>::New();
  copy->SetRegions(itk::Size<1>{ values.size() });
  copy->Allocate();
  std::copy(values.begin(), values.end(), copy->GetBufferPointer());
  const auto filter = TFilter<itk::Image<float, 1>, itk::Image<std::uint8_t, 1>>::New();
  filter->SetInput(copy);
  filter->SetNumberOfHistogramBins(bins);
  filter->Update();
  return filter->GetThreshold();
}

SUITE_ON_EACH_EXECUTOR(VtkThreshold);
SUITE_ON_EACH_EXECUTOR(VtkLog);
SUITE_ON_EACH_EXECUTOR(VtkHistogram);
SUITE_ON_EACH_EXECUTOR(VtkAlgorithm);
SUITE_ON_EACH_DEVICE(VtkTransfers);

TEST_P(VtkThreshold, GivesFlyingEdgesTheBallInAFile)
{
  const Folder folder;
  const Image  ball = Ball(VTK_SHORT);
  ball->SetExtent(0, 39, 0, 35, 0, 31);
  ball->SetSpacing(0.5, 1, 3);
  ball->SetOrigin(100, 200, 300);
  const auto writer = Over<vtkMetaImageWriter>(ball);
  writer->SetFileName((folder / "ball.mha").c_str());
  writer->Write();

  const vtkNew<vtkMetaImageReader> reader;
  reader->SetFileName((folder / "ball.mha").c_str());
  const vtkNew<vtkCudaImageAutoThreshold> threshold;
  threshold->SetInputConnection(reader->GetOutputPort());
  const vtkNew<vtkFlyingEdges3D> surface;
  surface->SetInputConnection(threshold->GetOutputPort());
  surface->SetValue(0, 127.5);
  const vtkNew<vtkMassProperties> mass;
  mass->SetInputConnection(surface->GetOutputPort());
  mass->Update();

  EXPECT_EQ(threshold->GetLastExecution(), TestedExecution());
  EXPECT_NEAR(mass->GetVolume() / (4 * M_PI / 3 * std::pow(Radius, 3) * 0.5 * 3), 1, 0.02);
  const double * centre = surface->GetOutput()->GetCenter();
  EXPECT_EQ(Values(centre, centre + 3), (Values{ 110, 217, 348 }));
}

TEST_P(VtkThreshold, FindsTheThresholdOfItksFilter)
{
  const Image ball = Ball();
  const auto  threshold = Over<vtkCudaImageAutoThreshold>(ball);
  threshold->SetNumberOfBins(256);
  threshold->Update();
  EXPECT_EQ(threshold->GetThreshold(), ThresholdByItk<itk::OtsuThresholdImageFilter>(ball, 256));
  threshold->SetMethod("Triangle");
  threshold->SetNumberOfBins(50);
  threshold->Update();
  EXPECT_EQ(threshold->GetThreshold(), ThresholdByItk<itk::TriangleThresholdImageFilter>(ball, 50));
}

TEST_P(VtkThreshold, ByDefaultSetsAnOutlierAsideAndGivesFloatsTheThresholdOfIntegers)
{
  const auto integers = Updated<vtkCudaImageAutoThreshold>(Ball(VTK_SHORT));
  EXPECT_EQ(integers->GetThreshold(), 31);
  EXPECT_EQ(integers->GetNumberOfOutliers(), 0U);

  const Image ball = Ball();
  ball->GetPointData()->GetScalars()->SetTuple1(0, -1e30);
  const auto floats = Updated<vtkCudaImageAutoThreshold>(ball);
  EXPECT_EQ(floats->GetThreshold(), 31);
  EXPECT_EQ(floats->GetNumberOfOutliers(), 1U);
  EXPECT_EQ(ValuesOf(floats->GetOutput()), ValuesOf(integers->GetOutput()));
}

TEST_P(VtkThreshold, MarksBrightPixelsOrDarkOnesButNeverNan)
{
  const auto threshold = Updated<vtkCudaImageAutoThreshold>(Row({ 1, 2, NAN, 99, 100, INFINITY }));
  EXPECT_EQ(ValuesOf(threshold->GetOutput()), (Values{ 0, 0, 0, 255, 255, 255 }));
  threshold->SetInputData(Row({ 1, 1, NAN, 99, 100 }));
  threshold->InvertOn();
  threshold->Update();
  EXPECT_EQ(ValuesOf(threshold->GetOutput()), (Values{ 255, 255, 0, 0, 0 }));
}

TEST_P(VtkThreshold, TakesEveryScalarType)
{
  for (const int type : { VTK_CHAR,
                          VTK_SIGNED_CHAR,
                          VTK_UNSIGNED_CHAR,
                          VTK_SHORT,
                          VTK_UNSIGNED_SHORT,
                          VTK_INT,
                          VTK_UNSIGNED_INT,
                          VTK_LONG,
                          VTK_UNSIGNED_LONG,
                          VTK_LONG_LONG,
                          VTK_UNSIGNED_LONG_LONG,
                          VTK_ID_TYPE,
                          VTK_FLOAT,
                          VTK_DOUBLE })
  {
    const auto threshold = Updated<vtkCudaImageAutoThreshold>(Row({ 3, 120, 3, 110 }, type));
    EXPECT_EQ(ValuesOf(threshold->GetOutput()), (Values{ 0, 255, 0, 255 })) << type;
    EXPECT_EQ(threshold->GetOutput()->GetScalarType(), VTK_UNSIGNED_CHAR);
  }
}

TEST_P(VtkThreshold, WritesAnUpdateExtentWithTheWholeImagesThreshold)
{
  const auto                              whole = Updated<vtkCudaImageAutoThreshold>(Ball());
  const auto                              source = Over<vtkImageShiftScale>(Ball());
  const vtkNew<vtkCudaImageAutoThreshold> part;
  part->SetInputConnection(source->GetOutputPort());
  part->UpdateExtent(Part.data());
  EXPECT_EQ(part->GetThreshold(), whole->GetThreshold());
  EXPECT_EQ(ExtentOf(part->GetOutput()), Part);
  EXPECT_EQ(ValuesOf(part->GetOutput()), Cropped(whole->GetOutput(), Part));
}

TEST_P(VtkThreshold, WritesOnlyTheRequestedPiece)
{
  const auto whole = Updated<vtkCudaImageAutoThreshold>(Ball());
  const auto piece = Over<vtkCudaImageAutoThreshold>(Ball());
  piece->UpdatePiece(1, 4, 0);
  EXPECT_LT(piece->GetOutput()->GetNumberOfPoints(), whole->GetOutput()->GetNumberOfPoints() / 3);
  EXPECT_EQ(ValuesOf(piece->GetOutput()), Cropped(whole->GetOutput(), ExtentOf(piece->GetOutput())));
}

TEST_P(VtkThreshold, ChoosesAgainWhenThePixelsChange)
{
  const Image image = Row({ 1, 1, 50, 50 }, VTK_SHORT);
  const auto  threshold = Updated<vtkCudaImageAutoThreshold>(image);
  image->GetPointData()->GetScalars()->SetTuple1(3, 1000);
  image->GetPointData()->GetScalars()->Modified();
  threshold->Update();
  EXPECT_EQ(threshold->GetThreshold(), 50);
}

TEST_P(VtkThreshold, ReportsAFailureAndThenRecovers)
{
  const auto threshold = Updated<vtkCudaImageAutoThreshold>(Row({ 1, 9 }));
  threshold->SetMethod("best");
  EXPECT_TRUE(Mentions(ErrorOf(threshold), { "best", "otsu" }));
  EXPECT_EQ(threshold->GetOutput()->GetPointData()->GetScalars(), nullptr);
  EXPECT_EQ(threshold->GetOutput()->GetNumberOfPoints(), 0);
  EXPECT_TRUE(std::isnan(threshold->GetThreshold()));

  threshold->SetMethod("otsu");
  threshold->Update();
  EXPECT_EQ(threshold->GetErrorCode(), 0U);
  EXPECT_EQ(ValuesOf(threshold->GetOutput()), (Values{ 0, 255 }));
  EXPECT_TRUE(Mentions(ErrorOf(Over<vtkCudaImageAutoThreshold>(Row({ NAN, NAN }))), { "NaN" }));
}

TEST_P(VtkTransfers, AStreamedThresholdIsChosenOnce)
{
  const Image                        ball = Ball();
  const auto                         threshold = Over<vtkCudaImageAutoThreshold>(ball);
  const vtkNew<vtkImageDataStreamer> streamer;
  streamer->SetInputConnection(threshold->GetOutputPort());
  streamer->SetNumberOfStreamDivisions(8);
  streamer->Update();

  EXPECT_EQ(GetTransferCounters().downloads, 8U);
  EXPECT_LE(GetTransferCounters().uploadedBytes, 2 * sizeof(float) * ball->GetNumberOfPoints());
  EXPECT_EQ(ValuesOf(streamer->GetOutput()), ValuesOf(Updated<vtkCudaImageAutoThreshold>(ball)->GetOutput()));
}

TEST_P(VtkLog, WritesFloatExceptForDouble)
{
  for (const auto & [from, to] :
       { std::pair{ VTK_SHORT, VTK_FLOAT }, { VTK_FLOAT, VTK_FLOAT }, { VTK_DOUBLE, VTK_DOUBLE } })
  {
    const Image input = Row({ 0, 1, 100, -1 }, from);
    const auto  log = Updated<vtkCudaImageLog>(input);
    EXPECT_EQ(vtkImageData::GetScalarType(log->GetOutputInformation(0)), to);
    EXPECT_EQ(log->GetOutput()->GetScalarType(), to);
    const Values values = ValuesOf(log->GetOutput());
    EXPECT_EQ(values.at(0), -INFINITY);
    EXPECT_EQ(values.at(1), 0);
    EXPECT_NEAR(values.at(2), std::log(100.0), to == VTK_DOUBLE ? 1e-15 : 1e-6);
    EXPECT_TRUE(std::isnan(values.at(3)));
    EXPECT_EQ(ValuesOf(input), (Values{ 0, 1, 100, -1 }));
  }
}

TEST_P(VtkLog, RequestsAndWritesOnlyTheUpdateExtent)
{
  const Values expected = Cropped(Updated<vtkCudaImageLog>(Ball())->GetOutput(), Part);
  const auto   log = Over<vtkCudaImageLog>(Ball());
  log->UpdateExtent(Part.data());
  EXPECT_EQ(ValuesOf(log->GetOutput()), expected);

  const auto source = Over<vtkImageShiftScale>(Ball());
  log->SetInputConnection(source->GetOutputPort());
  log->UpdateExtent(Part.data());
  EXPECT_EQ(ExtentOf(source->GetOutput()), Part);
  EXPECT_EQ(ExtentOf(log->GetOutput()), Part);
  EXPECT_EQ(ValuesOf(log->GetOutput()), expected);
}

TEST_P(VtkHistogram, TabulatesAGivenRange)
{
  const auto histogram = Over<vtkCudaImageHistogram>(Row({ -1, 0, 1, 2, NAN, 5, 5.5, 7 }));
  histogram->SetNumberOfBins(3);
  histogram->SetRange(0, 6);
  histogram->Update();
  vtkTable * table = histogram->GetOutput();
  EXPECT_EQ(ValuesOf(table->GetColumnByName("lower")), (Values{ 0, 2, 4 }));
  EXPECT_EQ(ValuesOf(table->GetColumnByName("upper")), (Values{ 2, 4, 6 }));
  EXPECT_EQ(ValuesOf(table->GetColumnByName("center")), (Values{ 1, 3, 5 }));
  EXPECT_EQ(ValuesOf(table->GetColumnByName("count")), (Values{ 2, 1, 2 }));

  histogram->SetRangeToAutomatic();
  histogram->Update();
  EXPECT_EQ(ValuesOf(histogram->GetOutput()->GetColumnByName("count")), (Values{ 3, 1, 3 }));
  EXPECT_EQ(histogram->GetOutput()->GetNumberOfColumns(), 4);
}

TEST_P(VtkHistogram, CountsEachByteValueOfTheWholeImage)
{
  const Image ball = Ball(VTK_UNSIGNED_CHAR);
  Values      expected(256);
  for (const double value : ValuesOf(ball))
  {
    ++expected[static_cast<std::size_t>(value)];
  }
  const auto source = Over<vtkImageShiftScale>(ball);
  source->UpdateExtent(Part.data());
  const vtkNew<vtkCudaImageHistogram> histogram;
  histogram->SetInputConnection(source->GetOutputPort());
  histogram->Update();
  EXPECT_EQ(ValuesOf(histogram->GetOutput()->GetColumnByName("count")), expected);
}

TEST_P(VtkHistogram, RefusesBadBins)
{
  const auto histogram = Over<vtkCudaImageHistogram>(Row({ 1, 2 }));
  histogram->SetRange(7, 3);
  EXPECT_TRUE(Mentions(ErrorOf(histogram), { "7", "3" }));
  histogram->SetNumberOfBins(0);
  EXPECT_TRUE(Mentions(ErrorOf(histogram), { "NumberOfBins" }));
}

TEST_P(VtkAlgorithm, KeepsOriginSpacingAndDirection)
{
  const Image  ball = Ball();
  const Values direction{ 0, -1, 0, 0.6, 0, 0.8, 0.8, 0, -0.6 };
  ball->SetOrigin(1, -2, 3);
  ball->SetSpacing(0.5, -2, 3);
  ball->SetDirectionMatrix(direction.data());
  const auto                              log = Over<vtkCudaImageLog>(ball);
  const vtkNew<vtkCudaImageAutoThreshold> threshold;
  threshold->SetInputConnection(log->GetOutputPort());
  threshold->Update();

  vtkImageData * mask = threshold->GetOutput();
  EXPECT_EQ(ExtentOf(mask), Whole);
  EXPECT_EQ(Values(mask->GetOrigin(), mask->GetOrigin() + 3), (Values{ 1, -2, 3 }));
  EXPECT_EQ(Values(mask->GetSpacing(), mask->GetSpacing() + 3), (Values{ 0.5, -2, 3 }));
  for (const double * matrix :
       { mask->GetDirectionMatrix()->GetData(), threshold->GetOutputInformation(0)->Get(vtkDataObject::DIRECTION()) })
  {
    EXPECT_EQ(Values(matrix, matrix + 9), direction);
  }
}

TEST(VtkBuffers, AreReadWhereTheyLie)
{
  // A pixel that changes between the passes would not change in a copy.
  const Image image = Row({ 1, 1, 9 });
  const auto  threshold = Over<vtkCudaImageAutoThreshold>(image);
  threshold->SetExecution(Execution::Host);
  const Observer observer(threshold, vtkCommand::ProgressEvent, [&](void * fraction) {
    if (*static_cast<double *>(fraction) > 0.3)
    {
      *static_cast<float *>(image->GetScalarPointer()) = 9;
    }
  });
  threshold->Update();
  EXPECT_EQ(ValuesOf(threshold->GetOutput()), (Values{ 255, 0, 255 }));
}

TEST_P(VtkAlgorithm, ProcessesANamedArrayAndPassesTheOthers)
{
  const Image    image = Row({ 9, 1 });
  const Image    other = Row({ 1, 9 });
  vtkDataArray * array = other->GetPointData()->GetScalars();
  array->SetName("dose");
  image->GetPointData()->GetScalars()->SetName("density");
  image->GetPointData()->AddArray(array);

  const auto threshold = Over<vtkCudaImageAutoThreshold>(image);
  threshold->SetInputArrayToProcess(0, 0, 0, vtkDataObject::FIELD_ASSOCIATION_POINTS, "dose");
  threshold->Update();
  EXPECT_EQ(ValuesOf(threshold->GetOutput()), (Values{ 0, 255 }));
  EXPECT_EQ(threshold->GetOutput()->GetPointData()->GetArray("density"), image->GetPointData()->GetScalars());
}

TEST_P(VtkAlgorithm, GivesAnEmptyImageAnEmptyResult)
{
  const vtkNew<vtkImageData> empty;
  const auto                 threshold = Updated<vtkCudaImageAutoThreshold>(empty);
  EXPECT_EQ(threshold->GetErrorCode(), 0U);
  EXPECT_EQ(threshold->GetOutput()->GetNumberOfPoints(), 0);
  EXPECT_EQ(ValuesOf(Updated<vtkCudaImageHistogram>(empty)->GetOutput()->GetColumnByName("count")), Values(256));
}

TEST_P(VtkAlgorithm, SaysHowToConvertScalarsThatItCannotRead)
{
  const vtkNew<vtkImageData> image;
  image->SetDimensions(2, 1, 1);
  EXPECT_TRUE(Mentions(ErrorOf(Over<vtkCudaImageLog>(image)), { "vtkCellDataToPointData" }));
  image->AllocateScalars(VTK_FLOAT, 3);
  EXPECT_TRUE(Mentions(ErrorOf(Over<vtkCudaImageLog>(image)), { "3 components", "vtkImageExtractComponents" }));
  const vtkNew<vtkSOADataArrayTemplate<float>> separate;
  separate->SetNumberOfTuples(2);
  image->GetPointData()->SetScalars(separate);
  EXPECT_TRUE(Mentions(ErrorOf(Over<vtkCudaImageLog>(image)), { "DeepCopy" }));
}

TEST_P(VtkAlgorithm, StopsOnAbortAndRunsAgainAfterwards)
{
  const auto threshold = Over<vtkCudaImageAutoThreshold>(Ball());
  {
    const Observer observer(threshold, vtkCommand::ProgressEvent, [&](void * fraction) {
      if (*static_cast<double *>(fraction) > 0 && *static_cast<double *>(fraction) < 1)
      {
        threshold->SetAbortExecuteAndUpdateTime();
      }
    });
    threshold->Update();
  }
  EXPECT_EQ(threshold->GetOutput()->GetPointData()->GetScalars(), nullptr);
  threshold->AbortExecuteOff();
  threshold->Update();
  EXPECT_EQ(ValuesOf(threshold->GetOutput()), ValuesOf(Updated<vtkCudaImageAutoThreshold>(Ball())->GetOutput()));
}

TEST_P(VtkTransfers, NoneHappenWhenTheHostIsChosen)
{
  const auto log = Over<vtkCudaImageLog>(Ball());
  log->SetExecution(Execution::Host);
  log->Update();
  EXPECT_EQ(log->GetLastExecution(), Execution::Host);
  EXPECT_EQ(GetTransferCounters().uploads, 0U);
}

} // namespace
} // namespace cudaintensity::test
