#ifndef vtkCudaImageHistogram_h
#define vtkCudaImageHistogram_h

#include "vtkCudaImageAlgorithm.h"

#include <array>

class vtkTable;

/** \class vtkCudaImageHistogram
 * \brief The histogram of a whole image, by itk::Statistics::CudaImageToHistogramFilter, as a table.
 *
 * Each row is a bin. The columns are `lower`, `upper` and `center`, in double, and the 64-bit `count`.
 * NaN and infinities are in no bin.
 * \ingroup CudaIntensity */
class CUDAINTENSITY_EXPORT vtkCudaImageHistogram : public vtkCudaImageAlgorithm
{
public:
  /** Makes one. */
  static vtkCudaImageHistogram *
  New();

  /** VTK's run-time type information. */
  vtkTypeMacro(vtkCudaImageHistogram, vtkCudaImageAlgorithm);

  /** Prints the settings. */
  void
  PrintSelf(ostream & os, vtkIndent indent) override;

  /** From 1 to 2^24. The default is 256. */
  vtkSetMacro(NumberOfBins, unsigned int);
  /** As set. */
  vtkGetMacro(NumberOfBins, unsigned int);

  /** Counts only the pixels from `lower` to `upper`. */
  void
  SetRange(double lower, double upper)
  {
    this->SetMember(this->Range, std::array{ lower, upper });
  }

  /** Returns to the default: the whole range of an 8-bit type, and for other types that of the finite pixels. */
  void
  SetRangeToAutomatic()
  {
    this->SetMember(this->Range, std::nullopt);
  }

  /** The table. */
  vtkTable *
  GetOutput();

private:
  vtkCudaImageHistogram() = default;
  ~vtkCudaImageHistogram() override = default;

  int
  FillOutputPortInformation(int port, vtkInformation * info) override;

  int
  RequestInformation(vtkInformation *, vtkInformationVector ** inputs, vtkInformationVector * outputs) override;

  int
  RequestUpdateExtent(vtkInformation *, vtkInformationVector ** inputs, vtkInformationVector *) override;

  void
  Compute(const Scalars & input, vtkInformation * outInfo) override;

  unsigned int                         NumberOfBins = 256;
  std::optional<std::array<double, 2>> Range{};
};

#endif
