#ifndef vtkCudaImageAlgorithm_h
#define vtkCudaImageAlgorithm_h

#include "cudaintensity/Runtime.h"

#include <vtkImageAlgorithm.h>

namespace itk
{
class ProcessObject;
}

/** \class vtkCudaImageAlgorithm
 * \brief The base of the VTK algorithms that run a CUDA filter.
 *
 * They read the active point scalars, or the point array that `SetInputArrayToProcess` names, where it lies. It must
 * have one component. A failure is a VTK error: it invokes `ErrorEvent`, sets `ErrorCode` and leaves the output empty.
 * \ingroup CudaIntensity */
class CUDAINTENSITY_EXPORT vtkCudaImageAlgorithm : public vtkImageAlgorithm
{
public:
  /** VTK's run-time type information. */
  vtkAbstractTypeMacro(vtkCudaImageAlgorithm, vtkImageAlgorithm);

  /** Prints the settings. */
  void
  PrintSelf(ostream & os, vtkIndent indent) override;

  /** Chooses the executor. The default is `ITK_CUDA_EXECUTION`, or Auto. Gpu never falls back: it fails. */
  void
  SetExecution(cudaintensity::Execution execution)
  {
    this->SetMember(this->Execution, execution);
  }

  /** Gpu if the GPU did any of the last update, otherwise Host. Auto before the first update. */
  [[nodiscard]] cudaintensity::Execution
  GetLastExecution() const
  {
    return this->LastExecution;
  }

protected:
  vtkCudaImageAlgorithm() = default;
  ~vtkCudaImageAlgorithm() override = default;

  /** An input image's pixels. */
  struct Scalars
  {
    /** Their extent and geometry. */
    vtkImageData * Image;
    /** The first of them. */
    void * Data;
    /** Their type. */
    cudaintensity::PixelType Type;
  };

  /** Fills the output that `outInfo` holds. It may throw. */
  virtual void
  Compute(const Scalars & input, vtkInformation * outInfo) = 0;

  /** Calls Compute, and reports what it throws. */
  int
  RequestData(vtkInformation * request, vtkInformationVector ** inputs, vtkInformationVector * outputs) override;

  /** Updates a CUDA filter on this algorithm's executor, passing its progress out and an abort in. */
  void
  Run(itk::ProcessObject & filter);

  /** Asks for all of the input, whatever part of the output is wanted. */
  static void
  RequestWholeInput(vtkInformationVector ** inputs);

  /** Changes a setting, and marks the algorithm as modified if it differs. */
  template <typename TMember, typename TValue>
  void
  SetMember(TMember & member, const TValue & value)
  {
    if (member != value)
    {
      member = value;
      this->Modified();
    }
  }

private:
  Scalars
  ScalarsOf(vtkInformationVector ** inputs);

  std::optional<cudaintensity::Execution> Execution{};
  cudaintensity::Execution                LastExecution = cudaintensity::Execution::Auto;
};

#endif
