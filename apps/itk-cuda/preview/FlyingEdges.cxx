#include "FlyingEdges.h"

#include <vtkCellArray.h>
#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkUnsignedCharArray.h>

namespace cudaintensity::preview
{

void
CudaIntensityContour(const std::uint8_t *                          block,
                     const std::array<int, 3> &                    size,
                     const std::function<void(const Triangle &)> & visit)
{
  const vtkNew<vtkImageData> image;
  image->SetDimensions(size.data());
  const vtkNew<vtkUnsignedCharArray> scalars;
  scalars->SetArray(const_cast<std::uint8_t *>(block), image->GetNumberOfPoints(), /* save = */ 1);
  image->GetPointData()->SetScalars(scalars);

  const vtkNew<vtkFlyingEdges3D> contour;
  contour->SetInputData(image);
  contour->SetValue(0, 0.5);
  contour->ComputeNormalsOff();
  contour->ComputeScalarsOff();
  contour->Update();

  vtkPolyData *           surface = contour->GetOutput();
  const vtkNew<vtkIdList> corners;
  for (vtkIdType cell = 0; cell < surface->GetNumberOfPolys(); ++cell)
  {
    surface->GetPolys()->GetCellAtId(cell, corners);
    Triangle triangle;
    for (int corner = 0; corner < 3; ++corner)
    {
      surface->GetPoint(corners->GetId(corner), triangle[corner].data());
    }
    visit(triangle);
  }
}

} // namespace cudaintensity::preview
