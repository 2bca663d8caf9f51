#ifndef cudaintensity_benchmark_Workload_h
#define cudaintensity_benchmark_Workload_h

#include "cudaintensity/Edges.h"

#include <array>

namespace cudaintensity::bench
{

/** The last is Otsu, and then a mask filter of the same image. */
inline constexpr std::array IntensityOperations{
  "statistics", "rescale", "window", "cast", "mask", "matching", "branch"
};

/** One job, whoever does it. */
struct Workload
{
  /** otsu, multiotsu, histogram, minmax, log, n4, or one of IntensityOperations; or chain, which is log and then Otsu.
   */
  std::string                operation;
  PixelType                  type;
  std::array<std::size_t, 3> size;
  /** scan, uniform, constant, or real, which is a head MRI, enlarged. */
  std::string pixels = "scan";
  /** 0 for the filter's defaults. Otherwise the range is given too, as the peers need it. */
  unsigned int bins = 0;
  /** plain, masked, joint; region, which asks for rows that start and end 3 pixels in; or ants, which runs all of N4's
   * iterations. */
  std::string variant = "plain";

  [[nodiscard]] std::string
  Name() const;

  [[nodiscard]] unsigned int
  Components() const
  {
    return variant == "joint" ? 2 : 1;
  }

  [[nodiscard]] std::size_t
  Count() const
  {
    return size[0] * size[1] * size[2];
  }

  /** A large image is copies of one tile, on which ITK can find the right answer quickly. */
  [[nodiscard]] Workload
  Tile() const;

  /** Where the pixels lie. */
  [[nodiscard]] Range
  ValueRange() const;
};

/** Whether the real scan is there. */
bool
HasRealScan();

/** Writes a workload's pixels, or with `mask` the bytes of its mask, in host or GPU memory. */
void
Generate(const Workload & workload, bool mask, void * to, Location location);

/** What a job found, scaled to one tile. */
struct Result
{
  /** Thresholds, extrema or counts. */
  std::vector<double> numbers{};
  /** Some of the output's pixels. */
  std::vector<double> pixels{};
};

/** One timed run. Whatever it allocates is freed with it, after the clock has stopped. */
struct Trial
{
  std::function<void()> run;
  /** Empty for a peer whose binning is not ITK's. */
  std::function<Result()> result{};
};

/** Holds the inputs, and sets up a Trial at each call. */
using Trials = std::function<Trial()>;

/** `way` is itk; or ours, as auto, host, gpu, resident, streamed or capped. */
template <typename TPixel>
Trials
FilterTrials(const Workload & workload, const std::string & way);

/** As FilterTrials, for the IntensityOperations. */
Trials
IntensityTrials(const Workload & workload, const std::string & way);

/** As FilterTrials, for N4. */
Trials
CorrectionTrials(const Workload & workload, const std::string & way);

/** The same job from CUB's algorithms, on pixels in GPU memory. */
Trials
CubTrials(const Workload & workload);

/** A plain copy of `bytes` into fresh host memory, on all cores. */
Trials
HostCopyTrials(std::size_t bytes);

/** Moves `bytes` as fast as the hardware can. `what` is read, copy, upload or download. */
Trials
FloorTrials(const std::string & what, std::size_t bytes);

/** Enough copies of an input to take turns without finding any in the GPU's L2 cache. */
inline std::size_t
CopiesFor(const Workload & workload)
{
  return std::clamp<std::size_t>((std::size_t{ 512 } << 20) / (workload.Count() * SizeOf(workload.type)), 1, 4);
}

} // namespace cudaintensity::bench

#endif
