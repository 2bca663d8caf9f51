#include "vtkCudaImageAlgorithm.h"

#include "itkCudaFilterBase.h"

#include <vtkDataArray.h>
#include <vtkErrorCode.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkPointData.h>
#include <vtkStreamingDemandDrivenPipeline.h>

using cudaintensity::InvalidArgument;

namespace
{

cudaintensity::PixelType
PixelTypeOf(vtkDataArray & array)
{
  switch (array.GetDataType())
  {
    vtkTemplateMacro(return cudaintensity::PixelTypeOf<VTK_TT>());
    default:
      throw InvalidArgument(std::string("pixels cannot be of type ") + array.GetDataTypeAsString());
  }
}

} // namespace

void
vtkCudaImageAlgorithm::PrintSelf(ostream & os, vtkIndent indent)
{
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Execution: " << (this->Execution ? NameOf(*this->Execution) : "(default)") << '\n';
  os << indent << "LastExecution: " << this->LastExecution << '\n';
}

int
vtkCudaImageAlgorithm::RequestData(vtkInformation *, vtkInformationVector ** inputs, vtkInformationVector * outputs)
{
  const auto fail = [this](const char * cause) {
    this->ErrorCode = vtkErrorCode::UnknownError;
    vtkErrorMacro(<< cause);
    return 0;
  };
  this->ErrorCode = vtkErrorCode::NoError;
  vtkImageData * output = vtkImageData::GetData(outputs);
  if (output != nullptr)
  {
    // VTK keeps an image's old scalars for reuse, which after a failure would pass for a result.
    output->GetPointData()->Initialize();
  }
  try
  {
    this->Compute(this->ScalarsOf(inputs), outputs->GetInformationObject(0));
  }
  catch (const itk::ProcessAborted &)
  {
    return 1;
  }
  catch (const itk::ExceptionObject & exception)
  {
    return fail(exception.GetDescription());
  }
  catch (const std::exception & exception)
  {
    return fail(exception.what());
  }
  if (output != nullptr && output->GetPointData()->GetScalars() != nullptr)
  {
    this->CopyAttributeData(vtkImageData::GetData(inputs[0]), output, inputs);
  }
  return 1;
}

void
vtkCudaImageAlgorithm::Run(itk::ProcessObject & filter)
{
  auto & cuda = dynamic_cast<itk::CudaFilterBase &>(filter);
  if (this->Execution)
  {
    cuda.SetExecution(*this->Execution);
  }
  filter.AddObserver(itk::ProgressEvent(), [this, &filter](const itk::EventObject &) {
    this->UpdateProgress(filter.GetProgress());
    filter.SetAbortGenerateData(this->CheckAbort());
  });
  filter.Update();
  this->LastExecution = cuda.GetLastExecution();
}

void
vtkCudaImageAlgorithm::RequestWholeInput(vtkInformationVector ** inputs)
{
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  vtkInformation * info = inputs[0]->GetInformationObject(0);
  info->Set(Pipeline::UPDATE_EXTENT(), Pipeline::GetWholeExtent(info), 6);
  info->Set(Pipeline::UPDATE_PIECE_NUMBER(), 0);
  info->Set(Pipeline::UPDATE_NUMBER_OF_PIECES(), 1);
  info->Set(Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS(), 0);
}

vtkCudaImageAlgorithm::Scalars
vtkCudaImageAlgorithm::ScalarsOf(vtkInformationVector ** inputs)
{
  vtkImageData * image = vtkImageData::GetData(inputs[0]);
  if (image->GetNumberOfPoints() == 0)
  {
    return { image, nullptr, {} };
  }
  vtkDataArray * array = this->GetInputArrayToProcess(0, inputs);
  if (array == nullptr || array->GetNumberOfTuples() != image->GetNumberOfPoints())
  {
    throw InvalidArgument("the input has no scalar for each point: convert cell data with vtkCellDataToPointData");
  }
  if (array->GetNumberOfComponents() != 1)
  {
    throw InvalidArgument("the input has " + std::to_string(array->GetNumberOfComponents()) +
                          " components: make them one with vtkImageExtractComponents or vtkImageLuminance");
  }
  if (!array->HasStandardMemoryLayout())
  {
    throw InvalidArgument(std::string("a ") + array->GetClassName() +
                          " has no plain buffer: DeepCopy it to an array from vtkDataArray::CreateDataArray");
  }
  return { image, array->GetVoidPointer(0), PixelTypeOf(*array) };
}
