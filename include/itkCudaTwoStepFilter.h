#ifndef itkCudaTwoStepFilter_h
#define itkCudaTwoStepFilter_h

#include "cudaintensity/Maps.h"
#include "itkCudaFilter.h"
#include "itkImageSource.h"

namespace itk
{

/** \class CudaTwoStepFilterBase
 * \brief What a filter adds to its CPU twin if it measures the whole image, and then maps it.
 * \ingroup CudaIntensity */
class CUDAINTENSITY_EXPORT CudaTwoStepFilterBase : public CudaFilterBase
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

  /** Statistics of the whole image, and the map that they choose. */
  struct TwoSteps
  {
    /** The number of passes that `choose` makes. */
    unsigned int passes;
    /** Measures the input, and chooses the map. */
    std::function<void(const cudaintensity::Pieces &)> choose;
    /** Writes the output. */
    CudaDetail::MapOperation apply;
    /** The results to keep, if there is a mask. */
    cudaintensity::Keep keep = cudaintensity::Keep::All;
    /** What Auto should do with pixels that are on the host. */
    cudaintensity::Affinity affinity = cudaintensity::Affinity::BySize;
    /** If set, runs before `choose`, while the input is not in use: it may update other inputs. */
    std::function<void()> prepare{};
    /** If set, is given the output's new pixels. */
    std::function<void(const cudaintensity::Pieces &)> review{};
  };

  /** Requests the piece that Generate will read first. */
  template <unsigned int VDimension>
  void
  RequestFirstPiece(const CudaDetail::Inputs<VDimension> & inputs, const ImageBase<VDimension> & output) const
  {
    const auto & largest = inputs.image.image->GetLargestPossibleRegion();
    const bool   mapsOnly = this->IsChosen(output);
    inputs.Request(mapsOnly ? this->SplitOutput(output).front() : CudaDetail::Split(largest, m_Divisions).front());
  }

  /** Fills the output's requested region. With stream divisions, only the first of several regions measures the
   * image. */
  template <unsigned int VDimension>
  void
  Generate(const CudaDetail::Inputs<VDimension> &      inputs,
           const CudaDetail::OutputImage<VDimension> & target,
           const TwoSteps &                            steps,
           const std::function<void()> &               allocateOutput)
  {
    const bool chosen = this->IsChosen(*target.image);
    const auto whole = CudaDetail::Split(inputs.image.image->GetLargestPossibleRegion(), m_Divisions);
    const auto requested = this->SplitOutput(*target.image);
    m_ChosenAt = {};
    if (!chosen && steps.prepare)
    {
      steps.prepare();
    }

    CudaDetail::PassRunner<VDimension> passes(*this, inputs, chosen ? 1 : steps.passes + 1, steps.affinity);
    passes.Allocate(target, chosen ? requested : whole, allocateOutput);
    if (!chosen)
    {
      steps.choose(passes.Over(whole));
    }
    passes.Map(requested, steps.apply, steps.keep);
    if (steps.review)
    {
      cudaintensity::Pixels results = passes.Results();
      steps.review(OnePiece(results));
    }
    // Streaming a piece raises the pipeline's MTime. Refresh the stamp after each, or the choice would look stale.
    m_ChosenAt.Modified();
  }

  /** When a setting that the filter's own time does not cover last changed. */
  [[nodiscard]] virtual ModifiedTimeType
  GetSettingsMTime() const
  {
    return 0;
  }

  /** Whether the last choice of a map still holds. The twin chooses afresh for every request, and so sees pixels that
   * were edited with no `Modified()`. Only stream divisions, which the twin lacks, let parts of the image share a
   * choice. */
  template <unsigned int VDimension>
  [[nodiscard]] bool
  IsChosen(const ImageBase<VDimension> & output) const
  {
    return m_Divisions > 1 && output.GetRequestedRegion() != output.GetLargestPossibleRegion() &&
           m_ChosenAt.GetMTime() >
             std::max({ output.GetPipelineMTime(), this->GetFilter().GetMTime(), this->GetSettingsMTime() });
  }

private:
  /** Cuts the requested region into pieces about as large as those in which the whole image is measured. */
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

/** \class CudaTwoStepFilter
 * \brief The mixin for filters that choose a map from statistics of the whole image, and then apply it to a region.
 * \ingroup CudaIntensity */
template <typename TSelf, typename TTwin, typename TBase = CudaTwoStepFilterBase>
class ITK_TEMPLATE_EXPORT CudaTwoStepFilter : public CudaFilter<TSelf, TTwin, TBase>
{
protected:
  static_assert(TTwin::InputImageDimension == TTwin::OutputImageDimension);

  CudaTwoStepFilter() = default;
  ~CudaTwoStepFilter() override = default;

  /** Requests the whole input, or with stream divisions its first piece. */
  void
  GenerateInputRequestedRegion() override
  {
    this->RequestFirstPiece(this->GetPassInputs(), *this->GetOutput());
  }

  /** Runs `steps`. */
  void
  Run(const CudaTwoStepFilterBase::TwoSteps & steps)
  {
    // With divisions it must not run in place, since pulling another piece would overwrite the output.
    using NeverInPlace = ImageSource<typename TTwin::OutputImageType>;
    const auto allocate = [this] {
      this->GetNumberOfStreamDivisions() == 1 ? this->AllocateOutputs() : NeverInPlace::AllocateOutputs();
    };
    this->GuardInPlace([&] {
      this->template Generate<TTwin::InputImageDimension>(this->GetPassInputs(), this->GetOutput(), steps, allocate);
    });
  }

  /** Runs the twin, after giving it the regions that it would have requested: the inputs may hold only a piece. */
  void
  RunTwin()
  {
    TTwin::GenerateInputRequestedRegion();
    this->PullInputs();
    TTwin::GenerateData();
  }

  /** Adds the stream divisions. */
  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    CudaTwoStepFilter::CudaFilter::PrintSelf(os, indent);
    os << indent << "NumberOfStreamDivisions: " << this->GetNumberOfStreamDivisions() << '\n';
  }
};

} // namespace itk

#endif
