#include "Workload.h"

#include "cudaintensity/MultiOtsu.h"
#include "cudaintensity/detail/Launch.cuh"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace cudaintensity::bench
{
namespace
{

using detail::Check;

std::shared_ptr<void>
Pinned(std::size_t bytes)
{
  void * memory = nullptr;
  Check(cudaMallocHost(&memory, bytes), "pinning");
  return { memory, cudaFreeHost };
}

/** Reads 64 bytes with each thread, and does nothing else. */
__global__ void
ReadKernel(const uint4 * words, unsigned int * sink)
{
  unsigned int bits = 0;
  for (unsigned int i = 0; i < 4; ++i)
  {
    const uint4 word = words[(std::size_t{ blockIdx.x } * 4 + i) * blockDim.x + threadIdx.x];
    bits ^= word.x ^ word.y ^ word.z ^ word.w;
  }
  if (bits == 0x12345678)
  {
    *sink = bits;
  }
}

/** CUB has no masked or joint histogram, so an iterator computes the bins. */
template <typename T>
struct BinOf
{
  const T *            pixels;
  const std::uint8_t * mask;
  float                lower;
  float                scale;
  int                  bins;

  __device__ int
  operator()(int i) const
  {
    const auto bin = [this](T value) { return static_cast<int>((static_cast<float>(value) - lower) * scale); };
    return mask != nullptr ? (mask[i] != 0 ? bin(pixels[i]) : -1) : bin(pixels[2 * i]) + bins * bin(pixels[2 * i + 1]);
  }
};

template <typename T>
struct AtMost
{
  T threshold;

  __device__ std::uint8_t
             operator()(T value) const
  {
    return value <= threshold ? 255 : 0;
  }
};

/** Each job with its memory allocated beforehand, and its results brought to pinned host memory. */
template <typename T>
class CubJob
{
public:
  explicit CubJob(const Workload & workload)
    : m_Workload(workload)
    , m_Count(static_cast<int>(workload.Count()))
  {
    for (std::size_t copy = 0; copy < CopiesFor(workload); ++copy)
    {
      m_Inputs.push_back(Allocate(GetDevice(), workload.Count() * workload.Components() * sizeof(T)));
      Generate(workload, false, m_Inputs.back().get(), { GetDevice() });
    }
    if (workload.variant == "masked")
    {
      Generate(workload, true, m_Bytes.get(), { GetDevice() });
    }
  }

  void
  operator()()
  {
    const auto * pixels = static_cast<const T *>(m_Inputs[m_Turn++ % m_Inputs.size()].get());
    if (m_Workload.operation == "minmax")
    {
      MinMax(pixels);
    }
    else if (m_Workload.operation == "otsu")
    {
      Otsu(pixels);
    }
    else if (m_Workload.variant == "plain")
    {
      Count(pixels, m_Workload.ValueRange(), static_cast<int>(m_Workload.bins));
    }
    else
    {
      const Range    range = m_Workload.ValueRange();
      const auto     bins = static_cast<int>(m_Workload.bins);
      const bool     masked = m_Workload.variant == "masked";
      const int      all = masked ? bins : bins * bins;
      const BinOf<T> binOf{ pixels,
                            static_cast<const std::uint8_t *>(masked ? m_Bytes.get() : nullptr),
                            float(range.lower),
                            float(bins / (range.upper - range.lower)),
                            bins };
      Count(thrust::make_transform_iterator(thrust::counting_iterator<int>(0), binOf), { 0, double(all) }, all);
    }
  }

private:
  static constexpr std::size_t ScratchBytes = std::size_t{ 512 } << 20;
  static constexpr std::size_t ResultBytes = std::size_t{ 1 } << 20;

  template <typename TResult>
  const TResult *
  Fetch(std::size_t count)
  {
    Check(cudaMemcpy(m_Fetched.get(), m_Results.get(), count * sizeof(TResult), cudaMemcpyDeviceToHost), "fetching");
    return static_cast<const TResult *>(m_Fetched.get());
  }

  Extrema
  MinMax(const T * pixels)
  {
    std::size_t bytes = ScratchBytes;
    auto *      results = static_cast<T *>(m_Results.get());
    Check(cub::DeviceReduce::Min(m_Scratch.get(), bytes, pixels, results, m_Count), "reducing");
    Check(cub::DeviceReduce::Max(m_Scratch.get(), bytes, pixels, results + 1, m_Count), "reducing");
    const T * extrema = Fetch<T>(2);
    return { Number(extrema[0]), Number(extrema[1]) };
  }

  template <typename TSamples>
  const unsigned int *
  Count(TSamples samples, Range range, int bins)
  {
    using Level = std::
      conditional_t<std::is_integral_v<std::decay_t<decltype(samples[0])>> || !std::is_pointer_v<TSamples>, int, T>;
    std::size_t bytes = ScratchBytes;
    Check(cub::DeviceHistogram::HistogramEven(m_Scratch.get(),
                                              bytes,
                                              samples,
                                              static_cast<unsigned int *>(m_Results.get()),
                                              bins + 1,
                                              Level(range.lower),
                                              Level(range.upper),
                                              m_Count),
          "counting");
    return Fetch<unsigned int>(bins);
  }

  void
  Otsu(const T * pixels)
  {
    const Extrema        extrema = sizeof(T) == 1 ? Extrema{ 0, 255 } : MinMax(pixels);
    const Range          range{ double(extrema.minimum), double(extrema.maximum + 1) };
    const unsigned int * counts = Count(pixels, range, 256);
    const auto threshold = static_cast<T>(MultiOtsu({ { MakeEdges(range, 256) }, { counts, counts + 256 } }, 1)[0]);
    Check(cub::DeviceTransform::Transform(
            pixels, static_cast<std::uint8_t *>(m_Bytes.get()), m_Count, AtMost<T>{ threshold }),
          "thresholding");
    Check(cudaDeviceSynchronize(), "thresholding");
  }

  Workload                           m_Workload;
  int                                m_Count;
  std::vector<std::shared_ptr<void>> m_Inputs;
  std::size_t                        m_Turn = 0;
  std::shared_ptr<void>              m_Bytes = Allocate(GetDevice(), m_Count);
  std::shared_ptr<void>              m_Scratch = Allocate(GetDevice(), ScratchBytes);
  std::shared_ptr<void>              m_Results = Allocate(GetDevice(), ResultBytes);
  std::shared_ptr<void>              m_Fetched = Pinned(ResultBytes);
};

Trials
Repeating(const std::function<void()> & job)
{
  return [shared = std::make_shared<std::function<void()>>(job)] { return Trial{ [shared] { (*shared)(); } }; };
}

} // namespace

Trials
CubTrials(const Workload & workload)
{
  switch (workload.type)
  {
    case PixelType::UInt8:
      return Repeating(CubJob<std::uint8_t>(workload));
    case PixelType::Int16:
      return Repeating(CubJob<std::int16_t>(workload));
    case PixelType::Float32:
      return Repeating(CubJob<float>(workload));
    default:
      throw InvalidArgument("CUB is timed on uint8, int16 and float32");
  }
}

Trials
FloorTrials(const std::string & what, std::size_t bytes)
{
  const std::shared_ptr<void> from = what == "upload" ? Pinned(bytes) : Allocate(GetDevice(), bytes);
  const std::shared_ptr<void> to = what == "download" ? Pinned(bytes) : Allocate(GetDevice(), bytes);
  Check(cudaMemset(from.get(), 1, bytes), "filling");
  return Repeating([=] {
    if (what == "read")
    {
      detail::Launch(ReadKernel,
                     { detail::BlocksFor(bytes, 64 * 256), 256 },
                     nullptr,
                     static_cast<const uint4 *>(from.get()),
                     static_cast<unsigned int *>(to.get()));
    }
    else
    {
      Check(cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDefault), "copying");
    }
    Check(cudaDeviceSynchronize(), "waiting");
  });
}

} // namespace cudaintensity::bench
