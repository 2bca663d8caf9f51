#ifndef itkCudaResidentImage_h
#define itkCudaResidentImage_h

#include "itkCudaResidentDataManager.h"
#include "itkImage.h"

namespace itk
{

/** \class CudaResidentImage
 * \brief An image that stays on the GPU from one update to the next.
 *
 * Every CUDA filter takes and produces it. It is not an `itk::Image`, whose accessors are not virtual, but it has the
 * same members, so ITK's iterators and CPU filters work on it. Those take a host pointer, which makes the host's pixels
 * the true ones until MoveToDevice, or until a filter writes the image again. GetPixel and ToImage leave it where it
 * is. With no GPU, or no room there, it lives on the host. \ingroup CudaIntensity */
template <typename TPixel, unsigned int VImageDimension = 2>
class ITK_TEMPLATE_EXPORT CudaResidentImage : public ImageBase<VImageDimension>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(CudaResidentImage);

  /** As in `itk::Image`. */
  ///@{
  using Self = CudaResidentImage;
  using Superclass = ImageBase<VImageDimension>;
  using Pointer = SmartPointer<Self>;
  using ConstPointer = SmartPointer<const Self>;
  using ConstWeakPointer = WeakPointer<const Self>;
  using PixelType = TPixel;
  using ValueType = TPixel;
  using InternalPixelType = TPixel;
  using IOPixelType = TPixel;
  using AccessorType = DefaultPixelAccessor<TPixel>;
  using AccessorFunctorType = DefaultPixelAccessorFunctor<Self>;
  using NeighborhoodAccessorFunctorType = NeighborhoodAccessorFunctor<Self>;
  using PixelContainer = ImportImageContainer<SizeValueType, TPixel>;
  using PixelContainerPointer = typename PixelContainer::Pointer;
  using PixelContainerConstPointer = typename PixelContainer::ConstPointer;
  using IndexType = typename Superclass::IndexType;
  template <typename TOtherPixel, unsigned int VOtherDimension = VImageDimension>
  using RebindImageType = CudaResidentImage<TOtherPixel, VOtherDimension>;
  ///@}

  /** As in `itk::Image`. ITK's composite filters name their intermediate images with it. */
  template <typename TOtherPixel, unsigned int VOtherDimension = VImageDimension>
  struct Rebind
  {
    /** A resident image of other pixels. */
    using Type = RebindImageType<TOtherPixel, VOtherDimension>;
  };

  /** The same image on the host. */
  using HostImageType = Image<TPixel, VImageDimension>;
  /** What holds the pixels. */
  using DataManagerType = CudaResidentDataManager<TPixel>;

  itkNewMacro(Self);
  itkOverrideGetNameOfClassMacro(CudaResidentImage);

  /** A copy of an image's buffered region and geometry, on the GPU if there is one. */
  static Pointer
  FromImage(const HostImageType * image)
  {
    const auto resident = Self::New();
    Copy(*image, *resident);
    return resident;
  }

  /** A copy on the host. */
  [[nodiscard]] typename HostImageType::Pointer
  ToImage() const
  {
    const auto image = HostImageType::New();
    Copy(*this, *image);
    return image;
  }

  /** Uses someone else's GPU memory as the buffered region, which must be set first.
   * \param pointer The first pixel.
   * \param owner Kept alive for as long as the image uses the memory.
   * \param stream A `cudaStream_t`, whose queued work is awaited before each use. */
  void
  WrapDevicePointer(TPixel * pointer, const std::shared_ptr<void> & owner = {}, cudaintensity::Stream stream = nullptr)
  {
    const auto manager = DataManagerType::New();
    manager->Wrap(pointer, this->GetBufferedRegion().GetNumberOfPixels(), owner, stream);
    m_DataManager = manager;
    this->Modified();
  }

  /** See CudaResidentDataManager::ExposeDevice. */
  TPixel *
  GetDevicePointer()
  {
    return m_DataManager->ExposeDevice();
  }

  /** Makes the GPU's pixels the true ones, and earlier host pointers and iterators invalid. Throws with no GPU. */
  void
  MoveToDevice()
  {
    m_DataManager->MoveToDevice();
  }

  /** Whether the true pixels are on the GPU. */
  [[nodiscard]] bool
  IsOnDevice() const
  {
    return m_DataManager->IsOnDevice();
  }

  /** Also carries a change across, while pointers to both the host's and the GPU's pixels are out. */
  void
  Modified() const override
  {
    Superclass::Modified();
    m_DataManager->Reconcile();
  }

  /** Grafted images share it. */
  [[nodiscard]] DataManagerType *
  GetDataManager() const
  {
    return m_DataManager;
  }

  /** As in `itk::Image`, but GetPixel returns a value. */
  ///@{
  void
  Allocate(bool initializePixels = false) override
  {
    this->ComputeOffsetTable();
    m_DataManager->Reserve(this->GetBufferedRegion().GetNumberOfPixels());
    if (initializePixels)
    {
      this->FillBuffer(TPixel{});
    }
  }

  void
  Initialize() override
  {
    Superclass::Initialize();
    m_DataManager = DataManagerType::New();
  }

  void
  FillBuffer(const TPixel & value)
  {
    m_DataManager->Set(0, this->GetBufferedRegion().GetNumberOfPixels(), value);
  }

  void
  SetPixel(const IndexType & index, const TPixel & value)
  {
    m_DataManager->Set(this->ComputeOffset(index), 1, value);
  }

  [[nodiscard]] TPixel
  GetPixel(const IndexType & index) const
  {
    return m_DataManager->Get(this->ComputeOffset(index));
  }

  TPixel
  operator[](const IndexType & index) const
  {
    return this->GetPixel(index);
  }

  TPixel &
  operator[](const IndexType & index)
  {
    return this->GetBufferPointer()[this->ComputeOffset(index)];
  }

  TPixel *
  GetBufferPointer()
  {
    return this->GetPixelContainer()->GetBufferPointer();
  }

  [[nodiscard]] const TPixel *
  GetBufferPointer() const
  {
    return m_DataManager->ExposeHost()->GetBufferPointer();
  }

  PixelContainer *
  GetPixelContainer()
  {
    return m_DataManager->ExposeHost();
  }

  [[nodiscard]] const PixelContainer *
  GetPixelContainer() const
  {
    return m_DataManager->ExposeHost();
  }

  void
  SetPixelContainer(PixelContainer * container)
  {
    const auto manager = DataManagerType::New();
    manager->Adopt(container);
    m_DataManager = manager;
    this->Modified();
  }

  virtual void
  Graft(const Self * image)
  {
    Superclass::Graft(image);
    if (image != nullptr && m_DataManager != image->m_DataManager)
    {
      m_DataManager = image->m_DataManager;
      this->Modified();
    }
  }

  [[nodiscard]] AccessorType
  GetPixelAccessor() const
  {
    return {};
  }

  [[nodiscard]] NeighborhoodAccessorFunctorType
  GetNeighborhoodAccessor() const
  {
    return {};
  }

  [[nodiscard]] unsigned int
  GetNumberOfComponentsPerPixel() const override
  {
    return NumericTraits<TPixel>::GetLength({});
  }
  ///@}

protected:
  CudaResidentImage() = default;
  ~CudaResidentImage() override = default;

  using Superclass::Graft;

  /** Refuses any other type of image. */
  void
  Graft(const DataObject * data) override
  {
    const auto * image = dynamic_cast<const Self *>(data);
    if (image == nullptr && data != nullptr)
    {
      itkExceptionMacro("Cannot graft " << data->GetNameOfClass() << ": its type differs. Use CudaCopyImageFilter.");
    }
    this->Graft(image);
  }

  /** Adds where the pixels are. */
  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    Superclass::PrintSelf(os, indent);
    os << indent << "IsOnDevice: " << this->IsOnDevice() << '\n';
  }

private:
  template <typename TFrom, typename TTo>
  static void
  Copy(const TFrom & from, TTo & to)
  {
    to.CopyInformation(&from);
    to.SetBufferedRegion(from.GetBufferedRegion());
    to.SetRequestedRegion(from.GetRequestedRegion());
    to.Allocate();
    CudaDetail::WithItkExceptions("CudaResidentImage", [&] {
      using cudaintensity::Location;
      const CudaExecution execution =
        std::is_same_v<TTo, Self> ? cudaintensity::DefaultExecution() : CudaExecution::Host;
      const bool useGpu =
        execution == CudaExecution::Gpu || (execution == CudaExecution::Auto && cudaintensity::WhyNoGpu().empty());
      const CudaDetail::PixelBuffer source = CudaDetail::Access<TFrom>::Read(from, CudaExecution::Host);
      const cudaintensity::View     view =
        CudaDetail::ViewOf<VImageDimension>(&from, source, from.GetBufferedRegion(), from.GetBufferedRegion());
      DataManagerType::Transfer(
        source, CudaDetail::Access<TTo>::Write(to, useGpu ? cudaintensity::GetDevice() : Location::Host), view.Count());
    });
  }

  typename DataManagerType::Pointer m_DataManager = DataManagerType::New();
};

} // namespace itk

#endif
