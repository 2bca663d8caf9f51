#ifndef itkCudaDiscreteGaussianImageFilter_h
#define itkCudaDiscreteGaussianImageFilter_h

#include "cudaintensity/Smoothing.h"
#include "itkCudaRegionFilter.h"
#include "itkDiscreteGaussianImageFilter.h"

namespace itk
{

/** \class CudaDiscreteGaussianImageFilter
 * \brief Blurs scalar pixels with the twin's kernels, one axis at a time.
 *
 * As in the twin, what passes between the axes has the output's type. A boundary condition other than the default runs
 * in the twin's CPU code, or is refused under CudaExecution::Gpu.
 * \sa DiscreteGaussianImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage = TInputImage>
class ITK_TEMPLATE_EXPORT CudaDiscreteGaussianImageFilter
  : public CudaRegionFilter<CudaDiscreteGaussianImageFilter<TInputImage, TOutputImage>,
                            DiscreteGaussianImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaDiscreteGaussianImageFilter);

protected:
  CudaDiscreteGaussianImageFilter() = default;

  /** The kernels' radii. */
  [[nodiscard]] std::optional<Size<TInputImage::ImageDimension>>
  GetReach() const override
  {
    Size<TInputImage::ImageDimension> reach{};
    for (unsigned int axis = 0; axis < this->GetFilteredAxes(); ++axis)
    {
      reach[axis] = this->GetKernelRadius(axis);
    }
    return reach;
  }

  /** True for a boundary condition of the user's too. */
  [[nodiscard]] bool
  RunsUserCode() const override
  {
    return !this->RepeatsBorder() || CudaDiscreteGaussianImageFilter::CudaRegionFilter::RunsUserCode();
  }

  /** Chooses between our code and the twin's. */
  void
  GenerateData() override
  {
    if (this->RepeatsBorder())
    {
      CudaDiscreteGaussianImageFilter::CudaRegionFilter::GenerateData();
    }
    else if (this->GetExecution() == CudaExecution::Gpu && !this->IsSwappedIn())
    {
      itkExceptionMacro("Only ZeroFluxNeumannBoundaryCondition can run on the GPU.");
    }
    else
    {
      Self::Twin::GenerateData();
    }
  }

  /** Convolves. */
  void
  FillRegion(cudaintensity::Pixels &       pixels,
             const cudaintensity::Output & output,
             const cudaintensity::Box &    region) override
  {
    cudaintensity::Weights weights;
    for (unsigned int axis = 0; axis < this->GetFilteredAxes(); ++axis)
    {
      typename Self::KernelType kernel;
      this->GenerateKernel(axis, kernel);
      const double variance = this->GetKernelVarianceArray()[axis];
      if (!(variance >= 0) || !std::isfinite(kernel[0]))
      {
        throw cudaintensity::InvalidArgument("the variance must be from 0 to about 700 square pixels, but along axis " +
                                             std::to_string(axis) + " it is " + cudaintensity::ToString(variance) +
                                             ". For more, use CudaSmoothingRecursiveGaussianImageFilter");
      }
      weights.emplace_back(kernel.Begin(), kernel.End());
    }
    Convolve(pixels, weights, output, region);
  }

private:
  [[nodiscard]] unsigned int
  GetFilteredAxes() const
  {
    return std::min(this->GetFilterDimensionality(), TInputImage::ImageDimension);
  }

  [[nodiscard]] bool
  RepeatsBorder() const
  {
    const auto * input = this->GetInputBoundaryCondition();
    const auto * real = this->GetRealBoundaryCondition();
    return input != nullptr && typeid(*input) == typeid(typename Self::InputDefaultBoundaryConditionType) &&
           real != nullptr && typeid(*real) == typeid(typename Self::RealDefaultBoundaryConditionType);
  }
};

} // namespace itk

#endif
