#include "vtkCudaImageHistogram.h"

#include "SharedPixels.h"
#include "itkCudaImageToHistogramFilter.h"

#include <vtkDoubleArray.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkTable.h>
#include <vtkTypeUInt64Array.h>

using namespace cudaintensity::vtk;
using itk::CudaDetail::ItkHistogram;

namespace
{

template <typename TArray, typename TValueOf>
void
AddColumn(vtkTable & table, const char * name, const ItkHistogram & histogram, const TValueOf & valueOf)
{
  const vtkNew<TArray> column;
  column->SetName(name);
  column->SetNumberOfValues(static_cast<vtkIdType>(histogram.Size()));
  for (vtkIdType bin = 0; bin < column->GetNumberOfValues(); ++bin)
  {
    column->SetValue(bin, valueOf(bin));
  }
  table.AddColumn(column);
}

void
FillTable(vtkTable & table, const ItkHistogram & histogram)
{
  AddColumn<vtkDoubleArray>(table, "lower", histogram, [&](auto bin) { return histogram.GetBinMin(0, bin); });
  AddColumn<vtkDoubleArray>(table, "upper", histogram, [&](auto bin) { return histogram.GetBinMax(0, bin); });
  AddColumn<vtkDoubleArray>(table, "center", histogram, [&](auto bin) { return histogram.GetMeasurement(bin, 0); });
  AddColumn<vtkTypeUInt64Array>(table, "count", histogram, [&](auto bin) { return histogram.GetFrequency(bin); });
}

} // namespace

vtkStandardNewMacro(vtkCudaImageHistogram);

void
vtkCudaImageHistogram::PrintSelf(ostream & os, vtkIndent indent)
{
  this->Superclass::PrintSelf(os, indent);
  os << indent << "NumberOfBins: " << this->NumberOfBins << '\n' << indent << "Range: ";
  if (this->Range)
  {
    os << this->Range->front() << ", " << this->Range->back() << '\n';
  }
  else
  {
    os << "(automatic)\n";
  }
}

vtkTable *
vtkCudaImageHistogram::GetOutput()
{
  return vtkTable::SafeDownCast(this->GetOutputDataObject(0));
}

int
vtkCudaImageHistogram::FillOutputPortInformation(int, vtkInformation * info)
{
  info->Set(vtkDataObject::DATA_TYPE_NAME(), "vtkTable");
  return 1;
}

int
vtkCudaImageHistogram::RequestInformation(vtkInformation *, vtkInformationVector **, vtkInformationVector * outputs)
{
  outputs->GetInformationObject(0)->Remove(vtkStreamingDemandDrivenPipeline::WHOLE_EXTENT());
  return 1;
}

int
vtkCudaImageHistogram::RequestUpdateExtent(vtkInformation *, vtkInformationVector ** inputs, vtkInformationVector *)
{
  RequestWholeInput(inputs);
  return 1;
}

void
vtkCudaImageHistogram::Compute(const Scalars & input, vtkInformation * outInfo)
{
  cudaintensity::CheckBins({ this->NumberOfBins }, "NumberOfBins");
  Dispatch(input.Type, [&](auto zero) {
    using Pixel = decltype(zero);
    const auto filter = itk::CudaImageToHistogramFilter<Volume<Pixel>>::New();
    filter->SetInput(Borrow<Pixel>(*input.Image, input.Data));
    filter->SetHistogramSize(ItkHistogram::SizeType(1, this->NumberOfBins));
    filter->SetAutoMinimumMaximum(!this->Range && sizeof(Pixel) > 1);
    if (this->Range)
    {
      filter->SetHistogramBinMinimum(itk::Array<double>(1, this->Range->front()));
      filter->SetHistogramBinMaximum(itk::Array<double>(1, this->Range->back()));
    }
    this->Run(*filter);
    FillTable(*vtkTable::GetData(outInfo), *filter->GetOutput());
  });
}
