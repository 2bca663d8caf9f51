#ifndef itkCudaSmoothingRecursiveGaussianImageFilter_h
#define itkCudaSmoothingRecursiveGaussianImageFilter_h

#include "cudaintensity/Smoothing.h"
#include "itkCudaRegionFilter.h"
#include "itkSmoothingRecursiveGaussianImageFilter.h"

namespace itk
{

namespace CudaDetail
{

/** Has ITK's own filter work out the coefficients, so that they are the twin's to the last bit. */
class RecursiveGaussian : public RecursiveGaussianImageFilter<Image<float, 1>>
{
public:
  using Pointer = SmartPointer<RecursiveGaussian>;
  itkFactorylessNewMacro(RecursiveGaussian);

  /** Throws InvalidArgument for what the twin refuses, and for a sigma that it would turn into an image of NaN. */
  static cudaintensity::RecursiveFilter
  Along(unsigned int axis, SizeValueType size, double sigma, double spacing)
  {
    const std::string where = "along axis " + std::to_string(axis);
    if (size < 4)
    {
      throw cudaintensity::InvalidArgument("the image needs at least 4 pixels " + where + ", but has " +
                                           std::to_string(size));
    }
    const Pointer filter = New();
    filter->SetSigma(sigma);
    filter->SetUp(spacing);
    if (!(sigma > 0) || !std::isfinite(filter->m_N0 + filter->m_BN1 + filter->m_BM1))
    {
      throw cudaintensity::InvalidArgument("sigma must be positive, and small enough for finite coefficients, but " +
                                           where + " it is " + cudaintensity::ToString(sigma));
    }
    const RecursiveGaussian & own = *filter;
    return { { { own.m_N0, own.m_N1, own.m_N2, own.m_N3 }, { own.m_BN1, own.m_BN2, own.m_BN3, own.m_BN4 } },
             { { own.m_M1, own.m_M2, own.m_M3, own.m_M4 }, { own.m_BM1, own.m_BM2, own.m_BM3, own.m_BM4 } },
             { own.m_D1, own.m_D2, own.m_D3, own.m_D4 } };
  }
};

} // namespace CudaDetail

/** \class CudaSmoothingRecursiveGaussianImageFilter
 * \brief Blurs scalar pixels with a recursive Gaussian, in a time that does not depend on sigma.
 *
 * It reads and writes the whole image, and leaves its input as it is even with InPlace on.
 * \sa SmoothingRecursiveGaussianImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage = TInputImage>
class ITK_TEMPLATE_EXPORT CudaSmoothingRecursiveGaussianImageFilter
  : public CudaRegionFilter<CudaSmoothingRecursiveGaussianImageFilter<TInputImage, TOutputImage>,
                            SmoothingRecursiveGaussianImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaSmoothingRecursiveGaussianImageFilter);

protected:
  CudaSmoothingRecursiveGaussianImageFilter() = default;

  /** As in the twin, a float output gets a new buffer each time. Programs that graft an earlier result rely on that. */
  void
  GenerateData() override
  {
    if constexpr (std::is_same_v<typename TOutputImage::PixelType, float>)
    {
      this->GetOutput()->ReleaseData();
    }
    CudaSmoothingRecursiveGaussianImageFilter::CudaRegionFilter::GenerateData();
  }

  /** Filters the whole image. */
  void
  FillRegion(cudaintensity::Pixels & pixels, const cudaintensity::Output & output, const cudaintensity::Box &) override
  {
    const TInputImage &                         input = *this->GetInput();
    std::vector<cudaintensity::RecursiveFilter> filters(TInputImage::ImageDimension);
    for (unsigned int axis = 0; axis < TInputImage::ImageDimension; ++axis)
    {
      filters[axis] = CudaDetail::RecursiveGaussian::Along(
        axis, input.GetLargestPossibleRegion().GetSize(axis), this->GetSigmaArray()[axis], input.GetSpacing()[axis]);
    }
    FilterRecursively(pixels, filters, output);
  }
};

} // namespace itk

#endif
