// Thresholds a volume in a VTK pipeline, and extracts the surface of the result.
#include <vtkCudaImageAutoThreshold.h>
#include <vtkFlyingEdges3D.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkRTAnalyticSource.h>

#include <iostream>

int
main()
{
  // [pipeline]
  const vtkNew<vtkRTAnalyticSource> source; // Or any image reader.

  const vtkNew<vtkCudaImageAutoThreshold> threshold;
  threshold->SetInputConnection(source->GetOutputPort());
  threshold->SetMethod("otsu");

  const vtkNew<vtkFlyingEdges3D> surface;
  surface->SetInputConnection(threshold->GetOutputPort());
  surface->SetValue(0, 127.5);
  surface->Update();

  const vtkIdType triangles = surface->GetOutput()->GetNumberOfPolys();
  std::cout << triangles << " triangles around the pixels above " << threshold->GetThreshold() << '\n';
  // [pipeline]
  return triangles > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
