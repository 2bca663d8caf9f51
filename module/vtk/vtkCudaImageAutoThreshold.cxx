#include "vtkCudaImageAutoThreshold.h"

#include "SharedPixels.h"
#include "itkCudaThresholdFilter.h"
#include "itkImageToImageFilter.h"
#include "recipes/Maps.h"
#include "recipes/ThresholdPlan.h"

#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>

using namespace cudaintensity;
using namespace cudaintensity::vtk;

namespace
{

template <typename T>
using MaskFilter = itk::ImageToImageFilter<Volume<T>, Volume<std::uint8_t>>;

/** The threshold filters' mixin, with the command's conventions. ITK's would put NaN with the bright pixels, inside the
 * surface that the mask is usually made for. */
template <typename T>
class AutoThresholdFilter
  : public itk::CudaTwoStepFilter<AutoThresholdFilter<T>, MaskFilter<T>, itk::CudaThresholdFilterBase>
{
public:
  itkCudaFilterMacro(AutoThresholdFilter);

  recipes::Request request{};
  bool             invert = false;
  /** Chosen by the update, unless it is known before. */
  recipes::Choice choice{};

private:
  AutoThresholdFilter() = default;

  void
  GenerateData() override
  {
    constexpr PixelType type = PixelTypeOf<T>();
    const auto          choose = [this](const Pieces & pieces) {
      if (choice.thresholds.empty())
      {
        recipes::ThresholdPlan plan(type, request);
        plan.Run(pieces);
        choice = plan.Choose({}, this->OnAbort());
      }
    };
    const auto apply = [this](Pixels & pixels, const Output & output) {
      recipes::Segment(pixels, choice.thresholds, { false, invert, UINT8_MAX }, output);
    };
    this->Run({ choice.thresholds.empty() ? PassesForHistogram(type, 1) : 0, choose, apply });
  }
};

} // namespace

vtkStandardNewMacro(vtkCudaImageAutoThreshold);

void
vtkCudaImageAutoThreshold::PrintSelf(ostream & os, vtkIndent indent)
{
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Method: " << this->Method << '\n';
  os << indent << "NumberOfBins: " << this->NumberOfBins << '\n';
  os << indent << "Invert: " << (this->Invert ? "On" : "Off") << '\n';
  os << indent << "Threshold: " << this->GetThreshold() << '\n';
  os << indent << "NumberOfOutliers: " << this->NumberOfOutliers << '\n';
}

double
vtkCudaImageAutoThreshold::GetThreshold() const
{
  const bool known = this->Threshold && this->ErrorCode == 0;
  return known ? static_cast<double>(*this->Threshold) : std::numeric_limits<double>::quiet_NaN();
}

int
vtkCudaImageAutoThreshold::RequestInformation(vtkInformation *, vtkInformationVector **, vtkInformationVector * outputs)
{
  vtkInformation * outInfo = outputs->GetInformationObject(0);
  vtkDataObject::SetPointDataActiveScalarInfo(outInfo, VTK_UNSIGNED_CHAR, 1);
  // The input comes whole, so it is here that a request for a piece must become an extent.
  outInfo->Set(CAN_PRODUCE_SUB_EXTENT(), 1);
  return 1;
}

int
vtkCudaImageAutoThreshold::RequestUpdateExtent(vtkInformation *, vtkInformationVector ** inputs, vtkInformationVector *)
{
  RequestWholeInput(inputs);
  return 1;
}

void
vtkCudaImageAutoThreshold::Compute(const Scalars & input, vtkInformation * outInfo)
{
  if (this->ThresholdTime < std::max(this->GetMTime(), input.Image->GetMTime()))
  {
    this->Threshold.reset();
    this->NumberOfOutliers = 0;
  }
  const Region region = WantedRegion(*input.Image, *outInfo);
  if (region.GetNumberOfPixels() == 0)
  {
    return;
  }
  Dispatch(input.Type, [&](auto zero) {
    using Pixel = decltype(zero);
    const auto filter = AutoThresholdFilter<Pixel>::New();
    filter->request.method = this->Method;
    if (this->NumberOfBins > 0)
    {
      filter->request.bins = this->NumberOfBins;
    }
    filter->invert = this->Invert;
    if (this->Threshold)
    {
      filter->choice = { { *this->Threshold }, this->NumberOfOutliers };
    }
    filter->SetInput(Borrow<Pixel>(*input.Image, input.Data));
    filter->GetOutput()->SetRequestedRegion(region);
    this->Run(*filter);
    this->Threshold = filter->choice.thresholds.at(0);
    this->NumberOfOutliers = filter->choice.outliers;
    HandOver(*filter->GetOutput(), *input.Image, *vtkImageData::GetData(outInfo));
  });
  this->ThresholdTime.Modified();
}
