#include "vtkCudaImageLog.h"

#include "SharedPixels.h"
#include "itkCudaLogImageFilter.h"

#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>

using namespace cudaintensity::vtk;

vtkStandardNewMacro(vtkCudaImageLog);

int
vtkCudaImageLog::RequestInformation(vtkInformation *, vtkInformationVector ** inputs, vtkInformationVector * outputs)
{
  vtkInformation * array = this->GetInputArrayFieldInformation(0, inputs);
  const bool       isDouble = array != nullptr && array->Get(vtkDataObject::FIELD_ARRAY_TYPE()) == VTK_DOUBLE;
  vtkDataObject::SetPointDataActiveScalarInfo(outputs->GetInformationObject(0), isDouble ? VTK_DOUBLE : VTK_FLOAT, 1);
  return 1;
}

void
vtkCudaImageLog::Compute(const Scalars & input, vtkInformation * outInfo)
{
  const Region region = WantedRegion(*input.Image, *outInfo);
  if (region.GetNumberOfPixels() == 0)
  {
    return;
  }
  Dispatch(input.Type, [&](auto zero) {
    using Pixel = decltype(zero);
    using Real = std::conditional_t<std::is_same_v<Pixel, double>, double, float>;
    const auto filter = itk::CudaLogImageFilter<Volume<Pixel>, Volume<Real>>::New();
    filter->SetInput(Borrow<Pixel>(*input.Image, input.Data));
    filter->GetOutput()->SetRequestedRegion(region);
    this->Run(*filter);
    HandOver(*filter->GetOutput(), *input.Image, *vtkImageData::GetData(outInfo));
  });
}
