#ifndef itkCudaOverrideList_h
#define itkCudaOverrideList_h

#include "itkCudaIntensity.h"

namespace itk
{

/** \class CudaOverrideList
 * \brief Collects, for an object factory, the CUDA filters that are to replace their twins.
 * \ingroup CudaIntensity */
class CUDAINTENSITY_EXPORT CudaOverrideList
{
public:
  /** Adds the given CUDA filters to the list. */
  template <typename... TFilters>
  void
  Override()
  {
    (this->Add(typeid(typename TFilters::Twin), typeid(TFilters), Make<TFilters>), ...);
  }

  /** Adds min/max and both histogram filters. */
  template <typename TImage, typename TMask>
  void
  OverrideStatistics()
  {
    this->Override<CudaMinimumMaximumImageFilter<TImage>,
                   CudaImageToHistogramFilter<TImage>,
                   CudaMaskedImageToHistogramFilter<TImage, TMask>>();
  }

  /** Adds the twelve automatic thresholds and their base class. */
  template <typename TInput, typename TOutput, typename TMask = TOutput>
  void
  OverrideHistogramThresholds()
  {
    this->Override<CudaHistogramThresholdImageFilter<TInput, TOutput, TMask>,
                   CudaHuangThresholdImageFilter<TInput, TOutput, TMask>,
                   CudaIntermodesThresholdImageFilter<TInput, TOutput, TMask>,
                   CudaIsoDataThresholdImageFilter<TInput, TOutput, TMask>,
                   CudaKittlerIllingworthThresholdImageFilter<TInput, TOutput, TMask>,
                   CudaLiThresholdImageFilter<TInput, TOutput, TMask>,
                   CudaMaximumEntropyThresholdImageFilter<TInput, TOutput, TMask>,
                   CudaMomentsThresholdImageFilter<TInput, TOutput, TMask>,
                   CudaOtsuThresholdImageFilter<TInput, TOutput, TMask>,
                   CudaRenyiEntropyThresholdImageFilter<TInput, TOutput, TMask>,
                   CudaShanbhagThresholdImageFilter<TInput, TOutput, TMask>,
                   CudaTriangleThresholdImageFilter<TInput, TOutput, TMask>,
                   CudaYenThresholdImageFilter<TInput, TOutput, TMask>>();
  }

  /** Adds those, multi-Otsu and the binary threshold. */
  template <typename TInput, typename TOutput, typename TMask = TOutput>
  void
  OverrideThresholds()
  {
    this->OverrideHistogramThresholds<TInput, TOutput, TMask>();
    this->Override<CudaOtsuMultipleThresholdsImageFilter<TInput, TOutput>,
                   CudaBinaryThresholdImageFilter<TInput, TOutput>>();
  }

  /** Adds log and exp. */
  template <typename TInput, typename TOutput>
  void
  OverrideLogAndExp()
  {
    this->Override<CudaLogImageFilter<TInput, TOutput>, CudaExpImageFilter<TInput, TOutput>>();
  }

protected:
  /** Makes a new filter. `swappedIn` says that the caller asked for its twin, and then null means that it is to have
   * that. */
  using Create = LightObject::Pointer (*)(bool swappedIn);

  virtual ~CudaOverrideList() = default;

  /** Takes one override. */
  virtual void
  Add(const std::type_info & twin, const std::type_info & filter, Create create) = 0;

private:
  template <typename TFilter>
  static LightObject::Pointer
  Make(bool swappedIn)
  {
    if (swappedIn && cudaintensity::detail::SwappingIsSuspended())
    {
      return nullptr;
    }
    const auto filter = TFilter::New();
    static_cast<CudaFilterBase &>(*filter).m_SwappedIn = swappedIn;
    return filter.GetPointer();
  }
};

} // namespace itk

#endif
