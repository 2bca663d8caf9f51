#ifndef itkCudaPassRunner_h
#define itkCudaPassRunner_h

#include "cudaintensity/Maps.h"
#include "detail/itkCudaImageAccess.h"
#include "itkCudaFilterBase.h"
#include "itkImageRegionSplitterSlowDimension.h"

namespace itk::CudaDetail
{

/** Up to `divisions` pieces of a region, and at least one. The default splitter's are adjacent in memory. */
template <unsigned int VDimension>
std::vector<ImageRegion<VDimension>>
Split(const ImageRegion<VDimension> & region,
      unsigned int                    divisions,
      const ImageRegionSplitterBase * splitter = nullptr)
{
  if (divisions <= 1 || region.GetNumberOfPixels() == 0)
  {
    return { region };
  }
  const ImageRegionSplitterBase::ConstPointer chosen =
    splitter != nullptr ? splitter : ImageRegionSplitterSlowDimension::New().GetPointer();
  std::vector<ImageRegion<VDimension>> pieces(chosen->GetNumberOfSplits(region, divisions), region);
  for (unsigned int i = 0; i < pieces.size(); ++i)
  {
    chosen->GetSplit(i, static_cast<unsigned int>(pieces.size()), pieces[i]);
  }
  return pieces;
}

/** What a filter reads. */
template <unsigned int VDimension>
struct Inputs
{
  InputImage<VDimension> image;
  InputImage<VDimension> mask{};
  /** As in cudaintensity::Mask. */
  std::optional<cudaintensity::Number> maskValue{};
  bool                                 maskInverted = false;
  /** For an operation that takes two images. */
  InputImage<VDimension> second{};
  const char *           secondName = "another input";

  /** Sets each image's requested regions. */
  void
  Request(const ImageRegion<VDimension> & region) const
  {
    image.image->SetRequestedRegion(region);
    for (const auto & [other, name] : { std::pair(mask.image, "the mask"), std::pair(second.image, secondName) })
    {
      if (other == nullptr)
      {
        continue;
      }
      const ImageRegion<VDimension> & covered = other->GetLargestPossibleRegion();
      if (region.GetNumberOfPixels() > 0 && !covered.IsInside(image.image->GetLargestPossibleRegion()))
      {
        std::ostringstream message;
        message << name << ", of size " << covered.GetSize() << ", does not cover the image, of size "
                << image.image->GetLargestPossibleRegion().GetSize();
        throw cudaintensity::InvalidArgument(message.str());
      }
      other->SetRequestedRegion(region);
    }
  }
};

using MapOperation = std::function<void(cudaintensity::Pixels &, const cudaintensity::Output &)>;

/** The passes of one update. It pulls pieces from upstream, binds them to an executor, and reports progress.
 * A piece stays bound until another is needed, so an image that is not streamed is uploaded once for all passes. */
template <unsigned int VDimension>
class PassRunner
{
public:
  using Region = ImageRegion<VDimension>;
  using Regions = std::vector<Region>;

  /** Progress runs from 0 to 1 over the first `passes` passes. Any later one reports none. */
  PassRunner(CudaFilterBase & base, Inputs<VDimension> inputs, unsigned int passes, cudaintensity::Affinity affinity)
    : m_Base(base)
    , m_Filter(base.m_Filter)
    , m_Inputs(inputs)
    , m_Passes(passes)
    , m_Affinity(affinity)
  {}

  /** For passes over a second input, which would otherwise make the filter's progress start twice. */
  void
  ReportNoProgress()
  {
    m_ReportsProgress = false;
  }

  /** Each call of the result is one pass over `regions`. */
  cudaintensity::Pieces
  Over(const Regions & regions)
  {
    return [this, regions](const std::function<void(cudaintensity::Pixels &)> & visit) {
      this->ForEach(regions, [&](const Region &, cudaintensity::Pixels & pixels) { visit(pixels); });
    };
  }

  /** Finds room for the target's requested region, where the first pass over `regions` runs.
   * `allocateOutputs` is the filter's own, which may graft the input. */
  void
  Allocate(const OutputImage<VDimension> & target,
           const Regions &                 regions,
           const std::function<void()> &   allocateOutputs)
  {
    m_Target = target.image;
    m_Affinity = target.livesOnDevice ? cudaintensity::Affinity::Gpu : m_Affinity;
    cudaintensity::Pixels & pixels = this->Bind(regions);
    const std::size_t       bytes = m_Target->GetRequestedRegion().GetNumberOfPixels() * SizeOf(target.type);
    const DeviceCopy *      copy = this->OfferCopy(target, pixels.GetDevice(), bytes);

    PixelBuffer buffer;
    if (copy != nullptr && copy->isOnlyCopy)
    {
      m_Target->SetBufferedRegion(m_Target->GetRequestedRegion());
    }
    else
    {
      this->AllocateTarget(allocateOutputs);
      buffer = target.write(*m_Target, pixels.GetDevice());
      pixels.Prefault(buffer.data, buffer.location.OnDevice() ? 0 : bytes);
    }
    m_Written = copy != nullptr ? copy->pixels : nullptr;
    m_Output = copy != nullptr ? cudaintensity::Output{ m_Written.get(), target.type, { copy->device }, buffer.data }
                               : cudaintensity::Output{ buffer.data, target.type, buffer.location };
  }

  /** One pass, which fills what Allocate found. Each region must be adjacent pixels of it. */
  void
  Map(const Regions & regions, const MapOperation & operation, cudaintensity::Keep keep = cudaintensity::Keep::Selected)
  {
    m_Output.keep = keep;
    this->ForEach(regions, [&](const Region & region, cudaintensity::Pixels & pixels) {
      operation(pixels, m_Output.From(m_Target->ComputeOffset(region.GetIndex())));
    });
  }

  /** One pass, which reads `region` and fills all that Allocate found. */
  void
  MapFrom(const Region & region, const MapOperation & operation)
  {
    this->ForEach({ region }, [&](const Region &, cudaintensity::Pixels & pixels) { operation(pixels, m_Output); });
  }

  /** What Map wrote, bound to the executor in whose memory it is. */
  [[nodiscard]] cudaintensity::Pixels
  Results() const
  {
    const std::size_t count = m_Target->GetBufferedRegion().GetNumberOfPixels();
    return cudaintensity::Pixels(
      DenseView(m_Output.data, m_Output.type, count, 1, m_Output.location),
      {},
      { m_Output.location.OnDevice() ? CudaExecution::Gpu : CudaExecution::Host, {}, m_Filter.GetNumberOfWorkUnits() });
  }

private:
  template <typename TVisit>
  void
  ForEach(const Regions & regions, const TVisit & visit)
  {
    for (std::size_t piece = 0; piece < regions.size(); ++piece)
    {
      m_Share = 1.0 / static_cast<double>(regions.size() * std::max(m_Passes, 1U));
      m_Done = static_cast<double>(m_Pass * regions.size() + piece) * m_Share;
      visit(regions[piece], this->Bind(regions, piece));
    }
    ++m_Pass;
  }

  cudaintensity::Pixels &
  Bind(const Regions & regions, std::size_t piece = 0)
  {
    const Region & region = regions[piece];
    if (m_Pixels && region == m_Region)
    {
      return *m_Pixels;
    }
    m_Pixels.reset();
    this->Pull(region);

    const cudaintensity::Options options{ m_Base.GetExecution(),
                                          m_Affinity,
                                          m_Filter.GetNumberOfWorkUnits(),
                                          regions.size() == 1 && m_Pass + 1 < m_Passes,
                                          [this](double fraction) { this->Report(fraction); } };
    m_Region = region;
    this->BindWith(options);
    if (const int device = m_Pixels->GetDevice(); device != cudaintensity::Location::Host)
    {
      m_Base.m_LastExecution = CudaExecution::Gpu;
      const bool image = this->UploadForOthers(m_Inputs.image, device);
      if (this->UploadForOthers(m_Inputs.mask, device) || image)
      {
        this->BindWith(options);
      }
    }
    return *m_Pixels;
  }

  void
  BindWith(const cudaintensity::Options & options)
  {
    m_Pixels.reset();
    m_Read.clear();
    std::optional<cudaintensity::Mask> mask;
    if (m_Inputs.mask.image != nullptr)
    {
      mask = { this->Read(m_Inputs.mask), m_Inputs.maskValue, m_Inputs.maskInverted };
    }
    std::vector<cudaintensity::View> views{ this->Read(m_Inputs.image) };
    if (m_Inputs.second.image != nullptr)
    {
      views.push_back(this->Read(m_Inputs.second));
    }
    m_Pixels.emplace(std::move(views), mask, options);
  }

  [[nodiscard]] HandOver::Shared *
  FindShared(ImageBase<VDimension> * image) const
  {
    return m_Base.m_HandOver != nullptr ? m_Base.m_HandOver->Find(image) : nullptr;
  }

  /** An input's pixels of the current piece: the hand-over's copy if that has them, or else the image's own. */
  cudaintensity::View
  Read(const InputImage<VDimension> & input)
  {
    if (const HandOver::Shared * shared = this->FindShared(input.image); shared != nullptr && shared->copy)
    {
      const DeviceCopy & copy = *shared->copy;
      if (const auto held = std::any_cast<Region>(copy.region); held.IsInside(m_Region))
      {
        return ViewOf(input, { m_Read.emplace_back(copy.pixels).get(), { copy.device } }, held, m_Region);
      }
    }
    const PixelBuffer buffer = input.read(*input.image, m_Base.GetExecution());
    return WithItkExceptions(m_Filter.GetNameOfClass(),
                             [&] { return ViewOf(input, buffer, input.image->GetBufferedRegion(), m_Region); });
  }

  /** Gives the hand-over a copy of the current piece of a scalar input that is on the host, if another filter is going
   * to read it and it fits. Returns whether it did. */
  bool
  UploadForOthers(const InputImage<VDimension> & input, int device)
  {
    HandOver::Shared * shared = this->FindShared(input.image);
    if (shared == nullptr || !shared->IsAwaitedByOthers(m_Base) || m_Region.GetNumberOfPixels() == 0)
    {
      return false;
    }
    const cudaintensity::View view = this->Read(input);
    if (view.location.OnDevice() || view.components > 1)
    {
      return false;
    }
    std::shared_ptr<void> memory = cudaintensity::TryAllocate(device, view.Count() * view.PixelBytes());
    if (!memory)
    {
      return false;
    }
    Transfer(view, { memory.get(), view.type, { device } }, m_Filter.GetNumberOfWorkUnits());
    shared->copy = { std::move(memory), device, m_Region, false, input.image->GetUpdateMTime() };
    return true;
  }

  void
  Report(double fraction)
  {
    if (m_ReportsProgress && m_Pass < m_Passes)
    {
      m_Filter.UpdateProgress(static_cast<float>(m_Done + fraction * m_Share));
    }
    m_Base.ThrowIfAborted();
  }

  /** Updates the inputs, unless they hold `region`: what they hold is current, because the pipeline has
   * brought the first piece up to date. Updating the mask may run an in-place filter that releases the image, or the
   * reverse. So check all twice. */
  void
  Pull(const Region & region)
  {
    const auto lacks = [&region](const ImageBase<VDimension> * image) {
      return image != nullptr && region.GetNumberOfPixels() > 0 && !image->GetBufferedRegion().IsInside(region);
    };
    const std::array images{ m_Inputs.mask.image, m_Inputs.second.image, m_Inputs.image.image };
    for (std::size_t turn = 0; turn < 2 * images.size(); ++turn)
    {
      if (ImageBase<VDimension> * image = images[turn % images.size()]; lacks(image))
      {
        m_Inputs.Request(region);
        image->PropagateRequestedRegion();
        image->UpdateOutputData();
      }
    }
    if (std::any_of(images.begin(), images.end(), lacks))
    {
      throw ExceptionObject(
        __FILE__,
        __LINE__,
        m_Filter.GetNameOfClass() +
          std::string(": an input does not hold its pixels: it was released, or an in-place filter has overwritten it"),
        m_Filter.GetNameOfClass());
    }
  }

  /** Gives the hand-over room for the output on `device`, if it shares that image and it fits. Otherwise null. */
  const DeviceCopy *
  OfferCopy(const OutputImage<VDimension> & target, int device, std::size_t bytes) const
  {
    HandOver::Shared * shared = this->FindShared(target.image);
    if (shared == nullptr)
    {
      return nullptr;
    }
    shared->copy.reset();
    const bool            wanted = device != cudaintensity::Location::Host && !target.livesOnDevice;
    std::shared_ptr<void> pixels = wanted ? cudaintensity::TryAllocate(device, bytes) : nullptr;
    if (!pixels)
    {
      return nullptr;
    }
    const bool stays = shared->mayStayOnDevice && !target.sharesBuffer;
    const auto download = [target, device, data = pixels.get()] {
      target.image->Allocate();
      const std::size_t count = target.image->GetBufferedRegion().GetNumberOfPixels();
      Transfer(DenseView(data, target.type, count, 1, { device }),
               { target.write(*target.image, cudaintensity::Location::Host).data, target.type });
    };
    return &shared->copy.emplace(
      DeviceCopy{ std::move(pixels), device, target.image->GetRequestedRegion(), stays, {}, download });
  }

  /** A filter cannot run in place on an input that has no host buffer, or that another filter has yet to read. */
  void
  AllocateTarget(const std::function<void()> & allocateOutputs) const
  {
    const HandOver::Shared * input = this->FindShared(m_Inputs.image.image);
    if (input != nullptr && (input->IsOnlyOnDevice() || input->IsAwaitedByOthers(m_Base)))
    {
      m_Target->SetBufferedRegion(m_Target->GetRequestedRegion());
      m_Target->Allocate();
    }
    else
    {
      allocateOutputs();
    }
  }

  CudaFilterBase &        m_Base;
  ProcessObject &         m_Filter;
  Inputs<VDimension>      m_Inputs;
  unsigned int            m_Passes;
  cudaintensity::Affinity m_Affinity;

  bool         m_ReportsProgress = true;
  unsigned int m_Pass = 0;
  double       m_Done = 0;
  double       m_Share = 0;

  Region m_Region{};
  /** The device copies that `m_Pixels` reads, and the one that `m_Output` is in. */
  std::vector<std::shared_ptr<void>>   m_Read{};
  std::shared_ptr<void>                m_Written{};
  std::optional<cudaintensity::Pixels> m_Pixels{};
  ImageBase<VDimension> *              m_Target = nullptr;
  cudaintensity::Output                m_Output{};
};

} // namespace itk::CudaDetail

#endif
