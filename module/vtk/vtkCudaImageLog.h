#ifndef vtkCudaImageLog_h
#define vtkCudaImageLog_h

#include "vtkCudaImageAlgorithm.h"

/** \class vtkCudaImageLog
 * \brief The natural logarithm of each pixel, by itk::CudaLogImageFilter.
 *
 * The output is double for double, and otherwise float. Zero gives -inf, and a negative pixel NaN.
 * Only the update extent is requested from the input.
 * \ingroup CudaIntensity */
class CUDAINTENSITY_EXPORT vtkCudaImageLog : public vtkCudaImageAlgorithm
{
public:
  /** Makes one. */
  static vtkCudaImageLog *
  New();

  /** VTK's run-time type information. */
  vtkTypeMacro(vtkCudaImageLog, vtkCudaImageAlgorithm);

private:
  vtkCudaImageLog() = default;
  ~vtkCudaImageLog() override = default;

  int
  RequestInformation(vtkInformation *, vtkInformationVector ** inputs, vtkInformationVector * outputs) override;

  void
  Compute(const Scalars & input, vtkInformation * outInfo) override;
};

#endif
