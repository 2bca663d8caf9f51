#ifndef itkCudaPasses_h
#define itkCudaPasses_h

#include "cudaintensity/Pixels.h"
#include "itkCudaFilterBase.h"
#include "itkCudaImageAccess.h"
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
  Source<VDimension>                   image;
  Source<VDimension>                   mask{};
  std::optional<cudaintensity::Number> maskValue{};

  /** Sets both images' requested regions. */
  void
  Request(const ImageRegion<VDimension> & region) const
  {
    image.image->SetRequestedRegion(region);
    if (mask.image != nullptr)
    {
      const ImageRegion<VDimension> & covered = mask.image->GetLargestPossibleRegion();
      if (region.GetNumberOfPixels() > 0 && !covered.IsInside(image.image->GetLargestPossibleRegion()))
      {
        std::ostringstream message;
        message << "the mask, of size " << covered.GetSize() << ", does not cover the image, of size "
                << image.image->GetLargestPossibleRegion().GetSize();
        throw cudaintensity::InvalidArgument(message.str());
      }
      mask.image->SetRequestedRegion(region);
    }
  }
};

using MapOperation = std::function<void(cudaintensity::Pixels &, const cudaintensity::Output &)>;

/** The passes of one update. It pulls pieces from upstream, binds them to an executor, and reports progress.
 * A piece stays bound until another is needed, so an image that is not streamed is uploaded once for all passes. */
template <unsigned int VDimension>
class Passes
{
public:
  using Region = ImageRegion<VDimension>;
  using Regions = std::vector<Region>;

  /** Progress is shared among the first `passes`. */
  Passes(CudaFilterBase & base, Inputs<VDimension> inputs, unsigned int passes, cudaintensity::Affinity affinity)
    : m_Base(base)
    , m_Filter(base.m_Filter)
    , m_Inputs(inputs)
    , m_Passes(passes)
    , m_Affinity(affinity)
  {}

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
  Allocate(const Target<VDimension> & target, const Regions & regions, const std::function<void()> & allocateOutputs)
  {
    m_Target = target.image;
    m_Affinity = target.livesOnDevice ? cudaintensity::Affinity::Gpu : m_Affinity;
    cudaintensity::Pixels & pixels = this->Bind(regions);
    const std::size_t       bytes = m_Target->GetRequestedRegion().GetNumberOfPixels() * SizeOf(target.type);
    const HandOver *        request = this->AnswerHandOver(target, pixels.GetDevice(), bytes);

    Storage storage;
    if (request != nullptr && request->stayedOnDevice)
    {
      m_Target->SetBufferedRegion(m_Target->GetRequestedRegion());
    }
    else
    {
      this->AllocateTarget(allocateOutputs);
      storage = target.write(*m_Target, pixels.GetDevice());
      pixels.Prefault(storage.data, storage.location.OnDevice() ? 0 : bytes);
    }
    m_Output = request != nullptr
                 ? cudaintensity::Output{ request->pixels.get(), target.type, { request->device }, storage.data }
                 : cudaintensity::Output{ storage.data, target.type, storage.location };
  }

  /** One pass, which fills what Allocate found. Each region must be adjacent pixels of it. */
  void
  Map(const Regions & regions, const MapOperation & operation, bool masked = true)
  {
    this->ForEach(regions, [&](const Region & region, cudaintensity::Pixels & pixels) {
      const auto offset = m_Target->ComputeOffset(region.GetIndex()) * SizeOf(m_Output.type);
      const auto advance = [offset](void * data) { return data ? static_cast<char *>(data) + offset : data; };
      cudaintensity::Output output = m_Output;
      output.data = advance(output.data);
      output.hostCopy = advance(output.hostCopy);
      output.masked = masked;
      operation(pixels, output);
    });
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
    const auto                   view = [&](const Source<VDimension> & source, const HandOver * handOver) {
      const Storage storage = handOver != nullptr && handOver->pixels
                                ? Storage{ handOver->pixels.get(), { handOver->device } }
                                : source.read(*source.image, options.execution);
      return WithItkExceptions(m_Filter.GetNameOfClass(),
                               [&] { return ViewOf(*source.image, source.type, storage, region); });
    };
    std::optional<cudaintensity::Mask> mask;
    if (m_Inputs.mask.image != nullptr)
    {
      mask = { view(m_Inputs.mask, nullptr), m_Inputs.maskValue };
    }
    cudaintensity::Pixels & pixels = m_Pixels.emplace(view(m_Inputs.image, m_Base.m_Upstream), mask, options);
    m_Region = region;
    if (pixels.GetExecution() == CudaExecution::Gpu)
    {
      m_Base.m_LastExecution = CudaExecution::Gpu;
    }
    return pixels;
  }

  void
  Report(double fraction)
  {
    if (m_Pass < m_Passes)
    {
      m_Filter.UpdateProgress(static_cast<float>(m_Done + fraction * m_Share));
    }
    m_Base.ThrowIfAborted();
  }

  /** Whatever is buffered is current, because the pipeline has brought the first piece up to date. One image's branch
   * may consume the other, so each gets a second turn. */
  void
  Pull(const Region & region)
  {
    const auto lacks = [&region](const ImageBase<VDimension> * image) {
      return image != nullptr && region.GetNumberOfPixels() > 0 && !image->GetBufferedRegion().IsInside(region);
    };
    for (ImageBase<VDimension> * image :
         { m_Inputs.mask.image, m_Inputs.image.image, m_Inputs.mask.image, m_Inputs.image.image })
    {
      if (lacks(image))
      {
        m_Inputs.Request(region);
        image->PropagateRequestedRegion();
        image->UpdateOutputData();
      }
    }
    if (lacks(m_Inputs.image.image) || lacks(m_Inputs.mask.image))
    {
      throw ExceptionObject(
        __FILE__,
        __LINE__,
        m_Filter.GetNameOfClass() +
          std::string(": an input does not hold its pixels: it was released, or an in-place filter has overwritten it"),
        m_Filter.GetNameOfClass());
    }
  }

  /** The consumer's request, if there is one and the output fits on the GPU. */
  const HandOver *
  AnswerHandOver(const Target<VDimension> & target, int device, std::size_t bytes) const
  {
    HandOver * request = m_Base.m_Downstream;
    if (request == nullptr)
    {
      return nullptr;
    }
    *request = { request->mayStayOnDevice };
    if (device == cudaintensity::Location::Host || target.livesOnDevice)
    {
      return nullptr;
    }
    std::shared_ptr<void> pixels = cudaintensity::TryAllocate(device, bytes);
    if (!pixels)
    {
      return nullptr;
    }
    *request = {
      request->mayStayOnDevice, std::move(pixels), device, request->mayStayOnDevice && !target.sharesBuffer
    };
    return request;
  }

  void
  AllocateTarget(const std::function<void()> & allocateOutputs) const
  {
    if (m_Base.m_Upstream != nullptr && m_Base.m_Upstream->stayedOnDevice) // There is no input buffer to graft.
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

  unsigned int m_Pass = 0;
  double       m_Done = 0;
  double       m_Share = 0;

  Region                               m_Region{};
  std::optional<cudaintensity::Pixels> m_Pixels{};
  ImageBase<VDimension> *              m_Target = nullptr;
  cudaintensity::Output                m_Output{};
};

} // namespace itk::CudaDetail

#endif
