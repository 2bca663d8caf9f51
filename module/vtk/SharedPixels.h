#ifndef cudaintensity_vtk_SharedPixels_h
#define cudaintensity_vtk_SharedPixels_h

#include "itkImage.h"

#include <vtkAOSDataArrayTemplate.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkPointData.h>
#include <vtkSmartPointer.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkTypeTraits.h>

/** Buffers that pass between VTK and ITK with no copy. Geometry goes round ITK: no filter here reads it, and VTK allows
 * spacings that ITK refuses. */
namespace cudaintensity::vtk
{

template <typename T>
using Volume = itk::Image<T, 3>;
using Region = itk::ImageRegion<3>;

inline Region
RegionOf(const int * extent)
{
  Region region;
  for (unsigned int d = 0; d < 3; ++d, extent += 2)
  {
    region.SetIndex(d, extent[0]);
    region.SetSize(d, std::max(extent[1] - extent[0] + 1, 0));
  }
  return region;
}

/** The update extent, as far as the input holds it: a source that is asked for a piece supplies less. */
inline Region
WantedRegion(vtkImageData & input, vtkInformation & outInfo)
{
  Region region = RegionOf(outInfo.Get(vtkStreamingDemandDrivenPipeline::UPDATE_EXTENT()));
  return region.Crop(RegionOf(input.GetExtent())) ? region : Region();
}

/** An ITK image that views `data`, the pixels of `image`. */
template <typename T>
typename Volume<T>::Pointer
Borrow(vtkImageData & image, void * data)
{
  auto view = Volume<T>::New();
  view->SetRegions(RegionOf(image.GetExtent()));
  view->GetPixelContainer()->SetImportPointer(static_cast<T *>(data), image.GetNumberOfPoints(), false);
  return view;
}

/** Makes the buffer of `result` the scalars of `output`, in the geometry of `input`. */
template <typename T>
void
HandOver(Volume<T> & result, vtkImageData & input, vtkImageData & output)
{
  const auto first = result.GetBufferedRegion().GetIndex();
  const auto last = result.GetBufferedRegion().GetUpperIndex();
  output.CopyStructure(&input);
  output.SetExtent(first[0], last[0], first[1], last[1], first[2], last[2]);

  const auto scalars =
    vtkSmartPointer<vtkDataArray>::Take(vtkDataArray::CreateDataArray(vtkTypeTraits<T>::VTK_TYPE_ID));
  static_cast<vtkAOSDataArrayTemplate<T> &>(*scalars).SetArray(
    result.GetBufferPointer(), output.GetNumberOfPoints(), /* save = */ 0, vtkAbstractArray::VTK_DATA_ARRAY_DELETE);
  result.GetPixelContainer()->ContainerManageMemoryOff();
  output.GetPointData()->SetScalars(scalars);
}

} // namespace cudaintensity::vtk

#endif
