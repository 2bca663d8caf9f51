#ifndef itkCudaLabelStatisticsImageFilter_h
#define itkCudaLabelStatisticsImageFilter_h

#include "cudaintensity/Objects.h"
#include "detail/itkCudaHistogramConversion.h"
#include "itkCudaSinkFilter.h"
#include "itkImageSink.h"

namespace itk
{

/** \class CudaLabelStatisticsImageFilter
 * \brief The count, bounding box and intensity statistics of each label, with LabelStatisticsImageFilter's interface.
 *
 * It is no subclass of that filter, whose getters are not virtual and read a private map. So no factory swaps it in.
 * Neither threads, stream divisions nor the executor change a bit of its results. An intensity of NaN counts as a
 * pixel, but not in the statistics.
 * \sa LabelStatisticsImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TLabelImage>
class ITK_TEMPLATE_EXPORT CudaLabelStatisticsImageFilter
  : public CudaSinkFilter<CudaLabelStatisticsImageFilter<TInputImage, TLabelImage>, ImageSink<TInputImage>>
{
public:
  itkCudaFilterMacro(CudaLabelStatisticsImageFilter);

  /** As ITK's filter names them. */
  ///@{
  using PixelType = typename TInputImage::PixelType;
  using RegionType = typename TInputImage::RegionType;
  using LabelImageType = TLabelImage;
  using LabelPixelType = typename TLabelImage::PixelType;
  using RealType = double;
  using MapSizeType = IdentifierType;
  using BoundingBoxType = std::vector<IndexValueType>;
  using HistogramType = Statistics::Histogram<RealType>;
  using HistogramPointer = typename HistogramType::Pointer;
  using ValidLabelValuesContainerType = std::vector<LabelPixelType>;
  static constexpr unsigned int ImageDimension = TInputImage::ImageDimension;
  ///@}

  /** The labels, which have an integer type. */
  ///@{
  itkSetInputMacro(LabelInput, TLabelImage);
  itkGetInputMacro(LabelInput, TLabelImage);
  ///@}

  /** Whether each label gets a histogram, and so a median. That takes another pass. */
  ///@{
  itkSetMacro(UseHistograms, bool);
  itkGetConstMacro(UseHistograms, bool);
  itkBooleanMacro(UseHistograms);
  ///@}

  /** Turns the histograms on. The default is 256 bins over the pixel type's range. */
  void
  SetHistogramParameters(int bins, RealType lowerBound, RealType upperBound);

  /** The labels that occur, 0 included, in increasing order. */
  [[nodiscard]] const ValidLabelValuesContainerType &
  GetValidLabelValues() const
  {
    return m_Labels;
  }

  /** How many there are. */
  ///@{
  [[nodiscard]] MapSizeType
  GetNumberOfObjects() const
  {
    return m_Labels.size();
  }

  [[nodiscard]] MapSizeType
  GetNumberOfLabels() const
  {
    return m_Labels.size();
  }
  ///@}

  /** Whether a label occurs. */
  [[nodiscard]] bool
  HasLabel(LabelPixelType label) const
  {
    return this->Find(label) != nullptr;
  }

  /** A label's pixels. */
  [[nodiscard]] MapSizeType
  GetCount(LabelPixelType label) const
  {
    return this->HasLabel(label) ? this->Find(label)->count : 0;
  }

  /** Of a label's intensities. One that does not occur has the type's maximum as its minimum, the reverse, and 0 for
   * the rest. One pixel has a variance of 0. */
  ///@{
  [[nodiscard]] RealType
  GetMinimum(LabelPixelType label) const
  {
    return static_cast<RealType>(this->StatisticsOf(label).extrema.minimum);
  }

  [[nodiscard]] RealType
  GetMaximum(LabelPixelType label) const
  {
    return static_cast<RealType>(this->StatisticsOf(label).extrema.maximum);
  }

  [[nodiscard]] RealType
  GetSum(LabelPixelType label) const
  {
    return this->StatisticsOf(label).sum;
  }

  [[nodiscard]] RealType
  GetMean(LabelPixelType label) const
  {
    return this->StatisticsOf(label).mean;
  }

  [[nodiscard]] RealType
  GetVariance(LabelPixelType label) const
  {
    return this->StatisticsOf(label).variance;
  }

  [[nodiscard]] RealType
  GetSigma(LabelPixelType label) const
  {
    return this->StatisticsOf(label).sigma;
  }
  ///@}

  /** The middle of the bin that has a label's median. It is 0 with no histograms. */
  [[nodiscard]] RealType
  GetMedian(LabelPixelType label) const;

  /** The first and the last index along each axis in turn. Empty if the label does not occur. */
  [[nodiscard]] BoundingBoxType
  GetBoundingBox(LabelPixelType label) const;

  /** The same, as a region. */
  [[nodiscard]] RegionType
  GetRegion(LabelPixelType label) const;

  /** A new copy of a label's histogram, or null. */
  [[nodiscard]] HistogramPointer
  GetHistogram(LabelPixelType label) const;

  /** Reads the images in this many pieces. */
  ///@{
  using ImageSink<TInputImage>::SetNumberOfStreamDivisions;
  using ImageSink<TInputImage>::GetNumberOfStreamDivisions;
  ///@}

protected:
  CudaLabelStatisticsImageFilter() { this->AddRequiredInputName("LabelInput"); }

  /** Adds the labels. */
  [[nodiscard]] CudaDetail::Inputs<ImageDimension>
  GetPassInputs() const override
  {
    return { this->GetInput(), {}, {}, false, this->GetLabelInput(), "the label image" };
  }

  /** Requests the first piece of both images. */
  void
  BeforePullingInputs() override
  {
    CudaLabelStatisticsImageFilter::CudaSinkFilter::BeforePullingInputs();
    this->GetPassInputs().second.image->PropagateRequestedRegion();
  }

  /** Two passes, and one for histograms. */
  void
  Compute(const std::vector<RegionType> & regions) override;

  /** ImageSink requires it, but Compute does the work. */
  void
  ThreadedStreamedGenerateData(const RegionType &) override
  {}

private:
  [[nodiscard]] const cudaintensity::Object *
  Find(LabelPixelType label) const;

  [[nodiscard]] cudaintensity::Statistics
  StatisticsOf(LabelPixelType label) const;

  bool                 m_UseHistograms = false;
  int                  m_Bins = 256;
  cudaintensity::Range m_Range{ static_cast<double>(NumericTraits<PixelType>::NonpositiveMin()),
                                static_cast<double>(NumericTraits<PixelType>::max()) };

  ValidLabelValuesContainerType m_Labels{};
  cudaintensity::Objects        m_Objects{};
  /** The last update's bins, and each object's counts in turn. */
  cudaintensity::Edges       m_Edges{};
  std::vector<std::uint64_t> m_Counts{};
};

} // namespace itk

#include "itkCudaLabelStatisticsImageFilter.hxx"

#endif
