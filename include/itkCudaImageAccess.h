#ifndef itkCudaImageAccess_h
#define itkCudaImageAccess_h

#include "cudaintensity/Runtime.h"
#include "itkImageBase.h"
#include "itkNumericTraits.h"

/** \file
 * Where each kind of image keeps its pixels: `itk::Image` and `VectorImage`, CudaResidentImage, and ITKCudaCommon's
 * `itk::CudaImage`. Filters see them all as a Source or a Target. */

namespace itk
{

template <typename TPixel, unsigned int VImageDimension>
class CudaResidentImage;
template <typename TImage, typename TAccessor>
class ImageAdaptor;

namespace CudaDetail
{

/** An image's buffered region. */
struct Storage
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

  static Storage
  Read(const TImage & image, cudaintensity::Execution)
  {
    return { const_cast<typename TImage::InternalPixelType *>(image.GetBufferPointer()) };
  }

  static Storage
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

  static Storage
  Read(const ImageType & image, cudaintensity::Execution execution)
  {
    const bool allocated = image.GetDataManager()->GetSize() >= image.GetBufferedRegion().GetNumberOfPixels();
    return allocated ? image.GetDataManager()->Read(execution) : Storage{};
  }

  static Storage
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
  static Storage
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

  static Storage
  Write(TImage & image, int device)
  {
    if (device != cudaintensity::Location::Host)
    {
      if (const Storage storage = OnDevice(image.GetCudaDataManager()->GetGPUBufferPointer());
          storage.location.device == device)
      {
        return storage;
      }
    }
    return { image.GetBufferPointer() };
  }

private:
  /** Before version 2.0, `GetGPUBufferPointer` gives the address of the host's variable that points to the pixels. Its
   * type is the same in both, so only the kind of memory tells them apart. */
  static Storage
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
struct Source
{
  Source() = default;

  template <typename TImage>
  Source(const TImage * input) // NOLINT(google-explicit-constructor)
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
  Storage (*read)(const ImageBase<VDimension> &, cudaintensity::Execution) = nullptr;
};

/** An output of any scalar type. */
template <unsigned int VDimension>
struct Target
{
  template <typename TImage>
  Target(TImage * output) // NOLINT(google-explicit-constructor)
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
  Storage (*write)(ImageBase<VDimension> &, int device);
};

/** The pixels of `region`, which must lie in the image's buffered region. */
template <unsigned int VDimension>
cudaintensity::View
ViewOf(const ImageBase<VDimension> &   image,
       cudaintensity::PixelType        type,
       const Storage &                 storage,
       const ImageRegion<VDimension> & region)
{
  cudaintensity::View view{ storage.data, type, image.GetNumberOfComponentsPerPixel(), {}, storage.location };
  const auto          pixelBytes = static_cast<std::ptrdiff_t>(view.PixelBytes());
  for (unsigned int d = 0; d < VDimension; ++d)
  {
    view.axes.push_back({ region.GetSize(d), image.GetOffsetTable()[d] * pixelBytes });
  }
  if (view.Count() > 0)
  {
    if (storage.data == nullptr)
    {
      throw cudaintensity::InvalidArgument("an input image has no pixels: call its Allocate() first");
    }
    view.data = static_cast<const char *>(storage.data) + image.ComputeOffset(region.GetIndex()) * pixelBytes;
  }
  return view;
}

} // namespace CudaDetail
} // namespace itk

#endif
