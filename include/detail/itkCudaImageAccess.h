#ifndef itkCudaImageAccess_h
#define itkCudaImageAccess_h

#include "cudaintensity/Runtime.h"
#include "itkImageBase.h"
#include "itkNumericTraits.h"

/** \file
 * Where each kind of image keeps its pixels: `itk::Image` and `VectorImage`, CudaResidentImage, and ITKCudaCommon's
 * `itk::CudaImage`. Filters see them all as an InputImage or an OutputImage. */

namespace itk
{

template <typename TPixel, unsigned int VImageDimension>
class CudaResidentImage;
template <typename TImage, typename TAccessor>
class ImageAdaptor;

namespace CudaDetail
{

/** An image's buffered region. */
struct PixelBuffer
{
  void *                  data = nullptr;
  cudaintensity::Location location{};
};

template <typename TImage>
constexpr cudaintensity::PixelType ComponentTypeOf =
  cudaintensity::PixelTypeOf<typename NumericTraits<typename TImage::PixelType>::ValueType>();

/** Pixels in ordinary memory. */
template <typename TImage, typename = void>
struct Access
{
  static constexpr bool LivesOnDevice = false;

  static PixelBuffer
  Read(const TImage & image, cudaintensity::Execution)
  {
    return { const_cast<typename TImage::InternalPixelType *>(image.GetBufferPointer()) };
  }

  static PixelBuffer
  Write(TImage & image, int)
  {
    return { image.GetBufferPointer() };
  }
};

template <typename TPixel, unsigned int VDimension>
struct Access<CudaResidentImage<TPixel, VDimension>>
{
  using ImageType = CudaResidentImage<TPixel, VDimension>;
  static constexpr bool LivesOnDevice = true;

  static PixelBuffer
  Read(const ImageType & image, cudaintensity::Execution execution)
  {
    const bool allocated = image.GetDataManager()->GetSize() >= image.GetBufferedRegion().GetNumberOfPixels();
    return allocated ? image.GetDataManager()->Read(execution) : PixelBuffer{};
  }

  static PixelBuffer
  Write(ImageType & image, int device)
  {
    return image.GetDataManager()->Overwrite(device);
  }
};

/** ITKCudaCommon's image. It works on the legacy default stream. */
template <typename TImage>
struct Access<TImage, std::void_t<decltype(std::declval<TImage &>().GetCudaDataManager()->GetGPUBufferPointer())>>
{
  static constexpr bool LivesOnDevice = true;

  /** Writes on the host can go unnoticed, so the device's copy is trusted only while the host's is marked dirty. */
  static PixelBuffer
  Read(const TImage & image, cudaintensity::Execution)
  {
    const auto manager = image.GetCudaDataManager();
    if (manager->IsCPUBufferDirty() && !manager->IsGPUBufferDirty())
    {
      return OnDevice(manager->GetGPUBufferPointer());
    }
    // The image's own GetBufferPointer would free the device's copy.
    return { const_cast<typename TImage::InternalPixelType *>(image.TImage::Superclass::GetBufferPointer()) };
  }

  static PixelBuffer
  Write(TImage & image, int device)
  {
    if (device != cudaintensity::Location::Host)
    {
      if (const PixelBuffer buffer = OnDevice(image.GetCudaDataManager()->GetGPUBufferPointer());
          buffer.location.device == device)
      {
        return buffer;
      }
    }
    return { image.GetBufferPointer() };
  }

private:
  /** Before version 2.0, `GetGPUBufferPointer` gives the address of the host's variable that points to the pixels. Its
   * type is the same in both, so only the kind of memory tells them apart. */
  static PixelBuffer
  OnDevice(void * given)
  {
    const bool indirect = given != nullptr && cudaintensity::DeviceOf(given) == cudaintensity::Location::Host;
    void *     data = indirect ? *static_cast<void **>(given) : given;
    return { data, { cudaintensity::DeviceOf(data), cudaintensity::Stream{} } };
  }
};

template <typename TImage, typename TAccessor>
std::true_type
IsAdaptor(const ImageAdaptor<TImage, TAccessor> *);
std::false_type
IsAdaptor(const void *);

/** An input of any pixel type. With no image, it stands for an absent mask. */
template <unsigned int VDimension>
struct InputImage
{
  InputImage() = default;

  template <typename TImage>
  InputImage(const TImage * input) // NOLINT(google-explicit-constructor)
    : image(const_cast<TImage *>(input))
    , type(ComponentTypeOf<TImage>)
    , read([](const ImageBase<VDimension> & base, cudaintensity::Execution execution) {
      return Access<TImage>::Read(static_cast<const TImage &>(base), execution);
    })
  {
    static_assert(!decltype(IsAdaptor(input))::value &&
                    std::is_trivially_copyable_v<typename TImage::InternalPixelType>,
                  "CUDA filters read pixels from an image's buffer: pass this one through CastImageFilter first");
  }

  ImageBase<VDimension> *  image = nullptr;
  cudaintensity::PixelType type{};
  PixelBuffer (*read)(const ImageBase<VDimension> &, cudaintensity::Execution) = nullptr;
};

/** An output of any scalar type. */
template <unsigned int VDimension>
struct OutputImage
{
  template <typename TImage>
  OutputImage(TImage * output) // NOLINT(google-explicit-constructor)
    : image(output)
    , type(cudaintensity::PixelTypeOf<typename TImage::PixelType>())
    , livesOnDevice(Access<TImage>::LivesOnDevice)
    , write([](ImageBase<VDimension> & base, int device) {
      return Access<TImage>::Write(static_cast<TImage &>(base), device);
    })
  {
    if constexpr (!Access<TImage>::LivesOnDevice)
    {
      const auto * container = output->GetPixelContainer();
      sharesBuffer = container->GetReferenceCount() > 1 || !container->GetContainerManageMemory();
    }
  }

  ImageBase<VDimension> *  image;
  cudaintensity::PixelType type;
  bool                     livesOnDevice;
  /** Someone grafted or imported the buffer, and will look for the results there. */
  bool sharesBuffer = false;
  PixelBuffer (*write)(ImageBase<VDimension> &, int device);
};

/** The pixels of `region`, in a buffer that holds those of `held`. */
template <unsigned int VDimension>
cudaintensity::View
ViewOf(const InputImage<VDimension> &  input,
       const PixelBuffer &             buffer,
       const ImageRegion<VDimension> & held,
       const ImageRegion<VDimension> & region)
{
  cudaintensity::View view{
    buffer.data, input.type, input.image->GetNumberOfComponentsPerPixel(), {}, buffer.location
  };
  auto           stride = static_cast<std::ptrdiff_t>(view.PixelBytes());
  std::ptrdiff_t offset = 0;
  for (unsigned int d = 0; d < VDimension; ++d)
  {
    view.axes.push_back({ region.GetSize(d), stride });
    offset += (region.GetIndex(d) - held.GetIndex(d)) * stride;
    stride *= static_cast<std::ptrdiff_t>(held.GetSize(d));
    if (d < cudaintensity::BoxAxes)
    {
      view.start[d] = region.GetIndex(d);
    }
  }
  if (view.Count() > 0)
  {
    if (buffer.data == nullptr)
    {
      throw cudaintensity::InvalidArgument("an input image has no pixels: call its Allocate() first");
    }
    view.data = static_cast<const char *>(buffer.data) + offset;
  }
  return view;
}

} // namespace CudaDetail
} // namespace itk

#endif
