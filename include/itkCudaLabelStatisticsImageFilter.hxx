#ifndef itkCudaLabelStatisticsImageFilter_hxx
#define itkCudaLabelStatisticsImageFilter_hxx

namespace itk
{

template <typename TInputImage, typename TLabelImage>
void
CudaLabelStatisticsImageFilter<TInputImage, TLabelImage>::SetHistogramParameters(int      bins,
                                                                                 RealType lowerBound,
                                                                                 RealType upperBound)
{
  m_Bins = bins;
  m_Range = { lowerBound, upperBound };
  m_UseHistograms = true;
  this->Modified();
}

template <typename TInputImage, typename TLabelImage>
void
CudaLabelStatisticsImageFilter<TInputImage, TLabelImage>::Compute(const std::vector<RegionType> & regions)
{
  m_Labels.clear();
  m_Counts.clear();
  m_Edges = m_UseHistograms ? cudaintensity::MakeEdges(m_Range, std::max(m_Bins, 0)) : cudaintensity::Edges{};

  typename Self::PassRunner passes(
    *this, this->GetPassInputs(), m_UseHistograms ? 3 : 2, cudaintensity::Affinity::Host);
  m_Objects = MeasureObjects(passes.Over(regions), cudaintensity::Background::Measure);
  if (m_UseHistograms)
  {
    m_Counts = CountObjectBins(passes.Over(regions), m_Objects, m_Edges);
  }
  for (const cudaintensity::Object & object : m_Objects)
  {
    m_Labels.push_back(static_cast<LabelPixelType>(object.label));
  }
}

template <typename TInputImage, typename TLabelImage>
const cudaintensity::Object *
CudaLabelStatisticsImageFilter<TInputImage, TLabelImage>::Find(LabelPixelType label) const
{
  const auto found = std::lower_bound(m_Labels.begin(), m_Labels.end(), label);
  return found != m_Labels.end() && *found == label ? &m_Objects[found - m_Labels.begin()] : nullptr;
}

template <typename TInputImage, typename TLabelImage>
cudaintensity::Statistics
CudaLabelStatisticsImageFilter<TInputImage, TLabelImage>::StatisticsOf(LabelPixelType label) const
{
  const cudaintensity::Object * object = this->Find(label);
  if (object == nullptr)
  {
    using Traits = NumericTraits<PixelType>;
    return { 0,
             { static_cast<cudaintensity::Number>(Traits::max()),
               static_cast<cudaintensity::Number>(Traits::NonpositiveMin()) } };
  }
  cudaintensity::Statistics statistics = object->Intensities();
  if (statistics.count == 1)
  {
    statistics.variance = statistics.sigma = 0;
  }
  return statistics;
}

template <typename TInputImage, typename TLabelImage>
auto
CudaLabelStatisticsImageFilter<TInputImage, TLabelImage>::GetMedian(LabelPixelType label) const -> RealType
{
  const cudaintensity::Object * object = this->Find(label);
  if (object == nullptr || m_Counts.empty())
  {
    return 0;
  }
  const std::uint64_t * counts = &m_Counts[(object - m_Objects.data()) * m_Edges.Bins()];
  std::size_t           bin = 0;
  for (std::uint64_t total = counts[0]; total <= object->counted / 2 && bin + 1 < m_Edges.Bins();)
  {
    total += counts[++bin];
  }
  return m_Edges.values[bin] + (m_Edges.values[bin + 1] - m_Edges.values[bin]) / 2;
}

template <typename TInputImage, typename TLabelImage>
auto
CudaLabelStatisticsImageFilter<TInputImage, TLabelImage>::GetBoundingBox(LabelPixelType label) const -> BoundingBoxType
{
  const cudaintensity::Object * object = this->Find(label);
  BoundingBoxType               box;
  for (unsigned int axis = 0; axis < ImageDimension && object != nullptr; ++axis)
  {
    box.insert(box.end(), { object->first[axis], object->last[axis] });
  }
  return box;
}

template <typename TInputImage, typename TLabelImage>
auto
CudaLabelStatisticsImageFilter<TInputImage, TLabelImage>::GetRegion(LabelPixelType label) const -> RegionType
{
  const BoundingBoxType box = this->GetBoundingBox(label);
  RegionType            region;
  for (unsigned int axis = 0; axis < box.size() / 2; ++axis)
  {
    region.SetIndex(axis, box[2 * axis]);
    region.SetSize(axis, box[2 * axis + 1] + 1 - box[2 * axis]);
  }
  return region;
}

template <typename TInputImage, typename TLabelImage>
auto
CudaLabelStatisticsImageFilter<TInputImage, TLabelImage>::GetHistogram(LabelPixelType label) const -> HistogramPointer
{
  const cudaintensity::Object * object = this->Find(label);
  if (object == nullptr || m_Counts.empty())
  {
    return nullptr;
  }
  const std::uint64_t * counts = &m_Counts[(object - m_Objects.data()) * m_Edges.Bins()];
  return CudaDetail::ToItk({ { m_Edges }, { counts, counts + m_Edges.Bins() } });
}

} // namespace itk

#endif
