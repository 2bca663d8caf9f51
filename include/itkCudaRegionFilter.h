#ifndef itkCudaRegionFilter_h
#define itkCudaRegionFilter_h

#include "itkCudaFilter.h"
#include "itkImageSource.h"

namespace itk
{

namespace CudaDetail
{

/** An ITK size or index as the core's. Axes that it lacks are `missing`. */
template <typename TVector>
cudaintensity::Index
ToIndex(const TVector & vector, std::ptrdiff_t missing = 0)
{
  cudaintensity::Index index;
  for (unsigned int axis = 0; axis < cudaintensity::BoxAxes; ++axis)
  {
    index[axis] = axis < TVector::Dimension ? static_cast<std::ptrdiff_t>(vector[axis]) : missing;
  }
  return index;
}

} // namespace CudaDetail

/** \class CudaRegionFilter
 * \brief The mixin for filters whose results depend on the pixels around them, or on all, in up to 4-D.
 *
 * It never runs in place.
 * \tparam TSelf The concrete filter, which overrides FillRegion.
 * \tparam TTwin An ImageToImageFilter.
 * \ingroup CudaIntensity */
template <typename TSelf, typename TTwin>
class ITK_TEMPLATE_EXPORT CudaRegionFilter : public CudaFilter<TSelf, TTwin>
{
protected:
  static_assert(TTwin::InputImageDimension == TTwin::OutputImageDimension);

  CudaRegionFilter() = default;
  ~CudaRegionFilter() override = default;

  /** Applies the filter's operation. `region` is the part of `pixels` that `output` is for. */
  virtual void
  FillRegion(cudaintensity::Pixels &       pixels,
             const cudaintensity::Output & output,
             const cudaintensity::Box &    region) = 0;

  /** How far from the requested region its results read, or nothing if the twin always reads and writes the whole
   * image. */
  [[nodiscard]] virtual std::optional<Size<TTwin::InputImageDimension>>
  GetReach() const
  {
    return std::nullopt;
  }

  /** Requests what the results read. */
  void
  GenerateInputRequestedRegion() override
  {
    this->GetPassInputs().Request(this->GetRegionToRead());
  }

  /** One pass. */
  void
  GenerateData() override
  {
    this->RunOrLeaveToTwin(
      [this] {
        const auto                                         read = this->GetRegionToRead();
        const auto                                         region = this->GetOutput()->GetRequestedRegion();
        CudaDetail::PassRunner<TTwin::InputImageDimension> passes(
          *this, this->GetPassInputs(), 1, cudaintensity::Affinity::BySize);
        passes.Allocate(
          this->GetOutput(), { read }, [this] { ImageSource<typename TTwin::OutputImageType>::AllocateOutputs(); });
        passes.MapFrom(read, [&](cudaintensity::Pixels & pixels, const cudaintensity::Output & output) {
          this->FillRegion(
            pixels, output, { CudaDetail::ToIndex(region.GetIndex()), CudaDetail::ToIndex(region.GetSize(), 1) });
        });
      },
      [this] { TTwin::GenerateData(); });
  }

private:
  [[nodiscard]] ImageRegion<TTwin::InputImageDimension>
  GetRegionToRead() const
  {
    const auto & largest = this->GetInput()->GetLargestPossibleRegion();
    auto         region = this->GetOutput()->GetRequestedRegion();
    const auto   reach = this->GetReach();
    if (!reach)
    {
      return largest;
    }
    for (unsigned int axis = 0; axis < TTwin::InputImageDimension; ++axis)
    {
      const SizeValueType halo = std::min((*reach)[axis], largest.GetSize(axis));
      region.SetIndex(axis, region.GetIndex(axis) - static_cast<IndexValueType>(halo));
      region.SetSize(axis, region.GetSize(axis) + 2 * halo);
    }
    region.Crop(largest); // A region that is outside the image stays so, and ITK then refuses it.
    return region;
  }
};

} // namespace itk

#endif
