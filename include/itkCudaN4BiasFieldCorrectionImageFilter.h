#ifndef itkCudaN4BiasFieldCorrectionImageFilter_h
#define itkCudaN4BiasFieldCorrectionImageFilter_h

#include "cudaintensity/Bias.h"
#include "itkCudaFilter.h"
#include "itkN4BiasFieldCorrectionImageFilter.h"

namespace itk
{

/** \class CudaN4BiasFieldCorrectionImageFilter
 * \brief Divides an image by a smooth bias field, which it estimates by N4, in 2-D to 4-D.
 *
 * The result agrees with the twin's about as well as that agrees with itself on another number of threads. Its bits do
 * not depend on the threads or the executor. Pixels that are not finite take no part in the fit. Nor do those of 0 or
 * less, unless a factory swapped this filter in. Every update starts from a flat field.
 * \sa N4BiasFieldCorrectionImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage,
          typename TMaskImage = Image<unsigned char, TInputImage::ImageDimension>,
          typename TOutputImage = TInputImage>
class ITK_TEMPLATE_EXPORT CudaN4BiasFieldCorrectionImageFilter
  : public CudaFilter<CudaN4BiasFieldCorrectionImageFilter<TInputImage, TMaskImage, TOutputImage>,
                      N4BiasFieldCorrectionImageFilter<TInputImage, TMaskImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaN4BiasFieldCorrectionImageFilter);

  /** As the twin names them. */
  ///@{
  using Twin = N4BiasFieldCorrectionImageFilter<TInputImage, TMaskImage, TOutputImage>;
  using BiasFieldControlPointLatticeType = typename Twin::BiasFieldControlPointLatticeType;
  ///@}

  /** As the twin's, whose own values are private. They are current in each IterationEvent, and after an update. */
  ///@{
  [[nodiscard]] const BiasFieldControlPointLatticeType *
  GetLogBiasFieldControlPointLattice() const override
  {
    return this->IsLeftToTwin() ? Twin::GetLogBiasFieldControlPointLattice() : m_Lattice.GetPointer();
  }

  [[nodiscard]] unsigned int
  GetElapsedIterations() const override
  {
    return this->IsLeftToTwin() ? Twin::GetElapsedIterations() : m_Elapsed;
  }

  [[nodiscard]] float
  GetCurrentConvergenceMeasurement() const override
  {
    return this->IsLeftToTwin() ? Twin::GetCurrentConvergenceMeasurement() : m_Measure;
  }

  [[nodiscard]] unsigned int
  GetCurrentLevel() const override
  {
    return this->IsLeftToTwin() ? Twin::GetCurrentLevel() : m_Level;
  }
  ///@}

protected:
  CudaN4BiasFieldCorrectionImageFilter() = default;

  /** Adds the mask and the confidence image. */
  [[nodiscard]] CudaDetail::Inputs<TInputImage::ImageDimension>
  GetPassInputs() const override
  {
    const auto label =
      this->GetUseMaskLabel() ? std::optional<cudaintensity::Number>(this->GetMaskLabel()) : std::nullopt;
    return { this->GetInput(), this->GetMaskImage(), label, false, this->GetConfidenceImage(), "the confidence image" };
  }

  /** Requests all of each input, and names one that is too small. */
  void
  GenerateInputRequestedRegion() override
  {
    this->GetPassInputs().Request(this->GetInput()->GetLargestPossibleRegion());
  }

  /** Runs every level. */
  void
  GenerateData() override;

  /** Adds the values that the twin prints as they were before any update. */
  void
  PrintSelf(std::ostream & os, Indent indent) const override;

private:
  static constexpr unsigned int Dimension = TInputImage::ImageDimension;

  [[nodiscard]] cudaintensity::BiasSettings
  GetSettings() const;

  void
  Correct();

  /** Sets what the getters return. */
  void
  Publish(const cudaintensity::BiasEstimate & estimate, bool finished);

  typename BiasFieldControlPointLatticeType::Pointer m_Lattice{};
  unsigned int                                       m_Elapsed = 0;
  float                                              m_Measure = 0;
  unsigned int                                       m_Level = 0;
};

} // namespace itk

#include "itkCudaN4BiasFieldCorrectionImageFilter.hxx"

#endif
