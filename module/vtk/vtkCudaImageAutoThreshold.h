#ifndef vtkCudaImageAutoThreshold_h
#define vtkCudaImageAutoThreshold_h

#include "vtkCudaImageAlgorithm.h"

/** \class vtkCudaImageAutoThreshold
 * \brief Chooses a threshold from the histogram, and marks the pixels above it.
 *
 * The output is unsigned char: 255 above the threshold, and 0 elsewhere and for NaN, as from `itk-cuda threshold`.
 * The threshold is that of the whole input, so all of it is requested. Only the update extent is written, and when the
 * output is pulled in pieces the threshold is chosen once.
 * \ingroup CudaIntensity */
class CUDAINTENSITY_EXPORT vtkCudaImageAutoThreshold : public vtkCudaImageAlgorithm
{
public:
  /** Makes one. */
  static vtkCudaImageAutoThreshold *
  New();

  /** VTK's run-time type information. */
  vtkTypeMacro(vtkCudaImageAutoThreshold, vtkCudaImageAlgorithm);

  /** Prints the settings. */
  void
  PrintSelf(ostream & os, vtkIndent indent) override;

  /** One of ITK's twelve methods, in any letter case: otsu (the default), huang, intermodes, isodata,
   * kittlerillingworth, li, maximumentropy, moments, renyientropy, shanbhag, triangle or yen. */
  void
  SetMethod(const std::string & method)
  {
    this->SetMember(this->Method, method);
  }

  /** As set. */
  vtkGetMacro(Method, std::string);

  /** The threshold is the one that ITK's filter finds with this many bins. The default, 0, chooses bins that suit the
   * pixels, and sets far outliers aside. */
  vtkSetMacro(NumberOfBins, unsigned int);
  /** As set. */
  vtkGetMacro(NumberOfBins, unsigned int);

  /** Marks the pixels at or below the threshold instead. Off by default. */
  vtkSetMacro(Invert, bool);
  /** As set. */
  vtkGetMacro(Invert, bool);
  /** InvertOn and InvertOff. */
  vtkBooleanMacro(Invert, bool);

  /** The threshold of the last update, or NaN if there is none. */
  [[nodiscard]] double
  GetThreshold() const;

  /** The pixels that the last update set aside as far outliers. They are still compared with the threshold. */
  vtkGetMacro(NumberOfOutliers, vtkTypeUInt64);

private:
  vtkCudaImageAutoThreshold() = default;
  ~vtkCudaImageAutoThreshold() override = default;

  int
  RequestInformation(vtkInformation *, vtkInformationVector ** inputs, vtkInformationVector * outputs) override;

  int
  RequestUpdateExtent(vtkInformation *, vtkInformationVector ** inputs, vtkInformationVector *) override;

  void
  Compute(const Scalars & input, vtkInformation * outInfo) override;

  std::string  Method = "otsu";
  unsigned int NumberOfBins = 0;
  bool         Invert = false;

  std::optional<cudaintensity::Number> Threshold{};
  vtkTypeUInt64                        NumberOfOutliers = 0;
  vtkTimeStamp                         ThresholdTime{};
};

#endif
