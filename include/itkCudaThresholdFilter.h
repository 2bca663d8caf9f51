#ifndef itkCudaThresholdFilter_h
#define itkCudaThresholdFilter_h

#include "cudaintensity/Calculators.h"
#include "cudaintensity/Maps.h"
#include "itkCudaFilter.h"

namespace itk
{

/** \class CudaThresholdFilterBase
 * \brief What the automatic threshold filters add to their CPU twins.
 * \ingroup CudaIntensity */
class CUDAINTENSITY_EXPORT CudaThresholdFilterBase : public CudaFilterBase
{
public:
  /** Reads the input in this many pieces in each pass, and never whole. With the default of 1 it is read whole, as
   * the twin reads it. The result is the same, unless an upstream filter's pixels depend on the requested region. */
  void
  SetNumberOfStreamDivisions(unsigned int divisions)
  {
    divisions = std::max(divisions, 1U);
    if (std::exchange(m_Divisions, divisions) != divisions)
    {
      this->GetFilter().Modified();
    }
  }

  /** As set. */
  [[nodiscard]] unsigned int
  GetNumberOfStreamDivisions() const
  {
    return m_Divisions;
  }

protected:
  using CudaFilterBase::CudaFilterBase;

  /** Statistics that choose the thresholds, and the map that applies them. */
  struct Steps
  {
    /** The number of passes that `choose` makes. */
    unsigned int passes;
    /** Sets the thresholds. */
    std::function<void(const cudaintensity::Pieces &)> choose;
    /** Writes the output. */
    CudaDetail::MapOperation apply;
    /** Whether the output is 0 where the mask is. */
    bool maskOutput;
  };

  /** Stops the choice of a threshold once the filter has been told to abort. */
  [[nodiscard]] cudaintensity::Interrupt
  OnAbort() const
  {
    return [this] { this->ThrowIfAborted(); };
  }

  /** Requests the piece that Generate will read first. */
  template <unsigned int VDimension>
  void
  RequestFirstPiece(const CudaDetail::Inputs<VDimension> & inputs, const ImageBase<VDimension> & output) const
  {
    const auto & largest = inputs.image.image->GetLargestPossibleRegion();
    const bool   mapsOnly = this->IsChosen(output);
    inputs.Request(mapsOnly ? this->SplitOutput(output).front() : CudaDetail::Split(largest, m_Divisions).front());
  }

  /** Fills the output's requested region. With stream divisions, only the first of several regions chooses the
   * thresholds. */
  template <unsigned int VDimension>
  void
  Generate(const CudaDetail::Inputs<VDimension> & inputs,
           const CudaDetail::Target<VDimension> & target,
           const Steps &                          steps)
  {
    const bool chosen = this->IsChosen(*target.image);
    const auto whole = CudaDetail::Split(inputs.image.image->GetLargestPossibleRegion(), m_Divisions);
    const auto requested = this->SplitOutput(*target.image);
    m_ChosenAt = {};

    CudaDetail::Passes<VDimension> passes(
      *this, inputs, chosen ? 1 : steps.passes + 1, cudaintensity::Affinity::BySize);
    passes.Allocate(target, chosen ? requested : whole, [&target] {
      target.image->SetBufferedRegion(target.image->GetRequestedRegion());
      target.image->Allocate();
    });
    if (!chosen)
    {
      steps.choose(passes.Over(whole));
    }
    passes.Map(requested, steps.apply, steps.maskOutput);
    m_ChosenAt.Modified(); // Streaming a piece raises the pipeline's time, which would make the choice look stale.
  }

  /** When a setting that the filter's own time does not cover last changed. */
  [[nodiscard]] virtual ModifiedTimeType
  GetSettingsMTime() const
  {
    return 0;
  }

private:
  /** The twin chooses afresh for every request, and so sees pixels that were edited with no `Modified()`. Only stream
   * divisions, which the twin lacks, let parts of the image share a threshold. */
  template <unsigned int VDimension>
  [[nodiscard]] bool
  IsChosen(const ImageBase<VDimension> & output) const
  {
    return m_Divisions > 1 && output.GetRequestedRegion() != output.GetLargestPossibleRegion() &&
           m_ChosenAt.GetMTime() >
             std::max({ output.GetPipelineMTime(), this->GetFilter().GetMTime(), this->GetSettingsMTime() });
  }

  /** Pieces of about the size of those of the statistics. */
  template <unsigned int VDimension>
  [[nodiscard]] std::vector<ImageRegion<VDimension>>
  SplitOutput(const ImageBase<VDimension> & output) const
  {
    const double share = static_cast<double>(output.GetRequestedRegion().GetNumberOfPixels()) /
                         std::max(static_cast<double>(output.GetLargestPossibleRegion().GetNumberOfPixels()), 1.0);
    return CudaDetail::Split(output.GetRequestedRegion(), static_cast<unsigned int>(std::ceil(share * m_Divisions)));
  }

  unsigned int m_Divisions = 1;
  TimeStamp    m_ChosenAt{};
};

/** \class CudaThresholdFilter
 * \brief The mixin for filters that choose thresholds from the whole image, and then apply them to a region.
 * \ingroup CudaIntensity */
template <typename TSelf, typename TTwin>
class ITK_TEMPLATE_EXPORT CudaThresholdFilter : public CudaFilter<TSelf, TTwin, CudaThresholdFilterBase>
{
protected:
  /** The image, and any mask. */
  using Inputs = CudaDetail::Inputs<TTwin::InputImageDimension>;
  static_assert(TTwin::InputImageDimension == TTwin::OutputImageDimension);

  CudaThresholdFilter() = default;
  ~CudaThresholdFilter() override = default;

  /** The image alone, unless overridden. */
  [[nodiscard]] virtual Inputs
  GetPassInputs() const
  {
    return { this->GetInput() };
  }

  /** Requests the whole input, or with stream divisions its first piece. */
  void
  GenerateInputRequestedRegion() override
  {
    this->RequestFirstPiece(this->GetPassInputs(), *this->GetOutput());
  }

  /** Runs `steps`. */
  void
  Run(const CudaThresholdFilterBase::Steps & steps)
  {
    this->template Generate<TTwin::InputImageDimension>(this->GetPassInputs(), this->GetOutput(), steps);
  }

  /** Adds the stream divisions. */
  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    CudaThresholdFilter::CudaFilter::PrintSelf(os, indent);
    os << indent << "NumberOfStreamDivisions: " << this->GetNumberOfStreamDivisions() << '\n';
  }
};

} // namespace itk

#endif
