#ifndef itkCudaN4BiasFieldCorrectionImageFilter_hxx
#define itkCudaN4BiasFieldCorrectionImageFilter_hxx

namespace itk
{

template <typename TInputImage, typename TMaskImage, typename TOutputImage>
void
CudaN4BiasFieldCorrectionImageFilter<TInputImage, TMaskImage, TOutputImage>::GenerateData()
{
  if (this->GetNumberOfHistogramBins() == 0) // The twin would crash.
  {
    itkExceptionMacro("NumberOfHistogramBins must be at least 2.");
  }
  this->RunOrLeaveToTwin([this] { this->Correct(); }, [this] { Twin::GenerateData(); });
}

template <typename TInputImage, typename TMaskImage, typename TOutputImage>
cudaintensity::BiasSettings
CudaN4BiasFieldCorrectionImageFilter<TInputImage, TMaskImage, TOutputImage>::GetSettings() const
{
  const auto         iterations = this->GetMaximumNumberOfIterations();
  const auto         levels = this->GetNumberOfFittingLevels();
  const unsigned int mostLevels = std::max(*std::max_element(levels.begin(), levels.end()), 1U);
  if (iterations.size() != mostLevels)
  {
    throw cudaintensity::InvalidArgument("MaximumNumberOfIterations has " + std::to_string(iterations.size()) +
                                         " entries, but NumberOfFittingLevels is " + std::to_string(mostLevels));
  }
  cudaintensity::BiasSettings settings{ { iterations.begin(), iterations.end() }, this->GetConvergenceThreshold() };
  for (unsigned int axis = 0; axis < std::min(Dimension, cudaintensity::BoxAxes); ++axis)
  {
    settings.controlPoints[axis] = this->GetNumberOfControlPoints()[axis];
    settings.refinements[axis] =
      levels[axis] + 2; // The twin refines an axis up to three times more than its levels say.
  }
  settings.splineOrder = this->GetSplineOrder();
  settings.bins = this->GetNumberOfHistogramBins();
  settings.width = this->GetBiasFieldFullWidthAtHalfMaximum();
  settings.noise = this->GetWienerFilterNoise();
  settings.fitsNonPositive = this->IsSwappedIn();
  Check(settings, Dimension);
  return settings;
}

template <typename TInputImage, typename TMaskImage, typename TOutputImage>
void
CudaN4BiasFieldCorrectionImageFilter<TInputImage, TMaskImage, TOutputImage>::Correct()
{
  m_Lattice = nullptr;
  const auto inputs = this->GetPassInputs();
  const auto region = this->GetInput()->GetLargestPossibleRegion();
  for (const auto & [other, name] :
       { std::pair(inputs.mask.image, "the mask"), std::pair(inputs.second.image, inputs.secondName) })
  {
    if (other != nullptr && other->GetLargestPossibleRegion().GetSize() != region.GetSize())
    {
      std::ostringstream message;
      message << name << "'s size is " << other->GetLargestPossibleRegion().GetSize() << ", but the image's is "
              << region.GetSize();
      throw cudaintensity::InvalidArgument(message.str());
    }
  }
  cudaintensity::BiasSettings settings = this->GetSettings();

  // An observer costs a measure and a download in each iteration.
  std::function<void(const cudaintensity::BiasEstimate &)> observer;
  if (this->HasObserver(IterationEvent()) || this->HasObserver(ProgressEvent()))
  {
    observer = [this, &settings](const cudaintensity::BiasEstimate & estimate) {
      this->Publish(estimate, false);
      this->InvokeEvent(IterationEvent());
      // An observer may steer the run with these setters, as it can the twin's.
      const cudaintensity::BiasSettings now = this->GetSettings();
      std::copy_n(now.iterations.begin(),
                  std::min(now.iterations.size(), settings.iterations.size()),
                  settings.iterations.begin());
      settings.threshold = now.threshold;
      settings.width = now.width;
      settings.noise = now.noise;
    };
  }
  CudaDetail::PassRunner<Dimension> passes(*this, inputs, 1, cudaintensity::Affinity::Iterative);
  passes.Allocate(this->GetOutput(), { region }, [this] { this->AllocateOutputs(); });
  passes.Map({ region }, [&](cudaintensity::Pixels & pixels, const cudaintensity::Output & output) {
    this->Publish(CorrectBias(pixels, settings, output, {}, observer), true);
  });
}

template <typename TInputImage, typename TMaskImage, typename TOutputImage>
void
CudaN4BiasFieldCorrectionImageFilter<TInputImage, TMaskImage, TOutputImage>::Publish(
  const cudaintensity::BiasEstimate & estimate,
  bool                                finished)
{
  // The twin's loops leave both counters one past their last values.
  m_Level = static_cast<unsigned int>(estimate.iterations.size()) - (finished ? 0 : 1);
  m_Elapsed = estimate.iterations.back() + (finished ? 1 : 0);
  m_Measure = estimate.measure;

  const TInputImage &                                    input = *this->GetInput();
  const auto                                             region = input.GetLargestPossibleRegion();
  const unsigned int                                     order = this->GetSplineOrder();
  typename BiasFieldControlPointLatticeType::SizeType    size{};
  typename BiasFieldControlPointLatticeType::SpacingType spacing;
  typename BiasFieldControlPointLatticeType::PointType   origin;
  for (unsigned int axis = 0; axis < std::min(Dimension, cudaintensity::BoxAxes); ++axis)
  {
    size[axis] = estimate.shape.size[axis];
    const double length = input.GetSpacing()[axis] * std::max(region.GetSize(axis) - 1.0, 1.0);
    spacing[axis] = length / static_cast<double>(size[axis] - order);
    origin[axis] = -0.5 * spacing[axis] * (order - 1);
  }
  origin = input.GetDirection() * origin;
  for (unsigned int axis = 0; axis < Dimension && m_Level == 0; ++axis) // The twin drops this part when it refines.
  {
    origin[axis] += input.GetOrigin()[axis] + input.GetSpacing()[axis] * static_cast<double>(region.GetIndex(axis));
  }
  m_Lattice = BiasFieldControlPointLatticeType::New();
  m_Lattice->SetRegions(size);
  m_Lattice->SetSpacing(spacing);
  m_Lattice->SetOrigin(origin);
  m_Lattice->SetDirection(input.GetDirection());
  m_Lattice->Allocate();
  std::transform(estimate.lattice.begin(),
                 estimate.lattice.end(),
                 m_Lattice->GetBufferPointer(),
                 MakeFilled<typename Twin::ScalarType>);
}

template <typename TInputImage, typename TMaskImage, typename TOutputImage>
void
CudaN4BiasFieldCorrectionImageFilter<TInputImage, TMaskImage, TOutputImage>::PrintSelf(std::ostream & os,
                                                                                       Indent         indent) const
{
  CudaN4BiasFieldCorrectionImageFilter::CudaFilter::PrintSelf(os, indent);
  os << indent << "Last update: level " << this->GetCurrentLevel() << ", elapsed iterations "
     << this->GetElapsedIterations() << ", convergence measurement " << this->GetCurrentConvergenceMeasurement()
     << '\n';
}

} // namespace itk

#endif
