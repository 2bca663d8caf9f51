#ifndef itkCudaMorphologyFilter_h
#define itkCudaMorphologyFilter_h

#include "cudaintensity/Morphology.h"
#include "itkCudaRegionFilter.h"
#include "itkFlatStructuringElement.h"

namespace itk
{

/** \class CudaMorphologyFilter
 * \brief The mixin for binary morphology with any flat kernel.
 * \tparam TSelf The concrete filter.
 * \tparam TTwin A KernelImageFilter, whose input and output have one pixel type.
 * \tparam VOperation What the twin does.
 * \ingroup CudaIntensity */
template <typename TSelf, typename TTwin, cudaintensity::Morphology VOperation>
class ITK_TEMPLATE_EXPORT CudaMorphologyFilter : public CudaRegionFilter<TSelf, TTwin>
{
protected:
  static_assert(std::is_same_v<typename TTwin::InputImageType::PixelType, typename TTwin::OutputImageType::PixelType>,
                "the input and the output must have one pixel type: add a CudaCastImageFilter");

  CudaMorphologyFilter() = default;
  ~CudaMorphologyFilter() override = default;

  /** The kernel's radius, once for each dilation or erosion. */
  [[nodiscard]] std::optional<Size<TTwin::InputImageDimension>>
  GetReach() const override
  {
    const auto radius = this->GetKernel().GetRadius();
    return HasOneStep ? radius : radius + radius;
  }

  /** Applies the kernel. */
  void
  FillRegion(cudaintensity::Pixels &       pixels,
             const cudaintensity::Output & output,
             const cudaintensity::Box &    region) override
  {
    const auto &                      kernel = this->GetKernel();
    cudaintensity::MorphologySettings settings{ VOperation,
                                                { CudaDetail::ToIndex(kernel.GetRadius()),
                                                  std::vector<bool>(kernel.Begin(), kernel.End()) },
                                                { this->GetForegroundValue() } };
    if constexpr (VOperation == cudaintensity::Morphology::Closing)
    {
      settings.foregroundBeyond = !this->GetSafeBorder();
    }
    else
    {
      settings.foreground.background = this->GetBackgroundValue();
    }
    if constexpr (HasOneStep)
    {
      settings.foregroundBeyond = this->GetBoundaryToForeground();
    }
    else if (VOperation == cudaintensity::Morphology::Opening &&
             settings.foreground.value == settings.foreground.background)
    {
      throw cudaintensity::InvalidArgument("ForegroundValue and BackgroundValue are both " +
                                           cudaintensity::ToString(settings.foreground.background) +
                                           ", so no pixel could be removed");
    }
    Morph(pixels, settings, output, region);
  }

private:
  static constexpr bool HasOneStep =
    VOperation == cudaintensity::Morphology::Dilation || VOperation == cudaintensity::Morphology::Erosion;
};

} // namespace itk

#endif
