#ifndef cudaintensity_Maps_h
#define cudaintensity_Maps_h

#include "cudaintensity/Chunk.h"
#include "cudaintensity/Pixels.h"

#include <array>

/** \file
 * Per-pixel maps. Each makes one pass. If the Pixels have a mask, Output::keep says which results are kept. */

namespace cudaintensity
{

/** A per-pixel rule, compiled for both executors. MakePixelMap, in PixelMap.cuh, makes one. */
struct PixelMap
{
  /** What the rule takes. */
  Signature signature{};
  /** What it returns. */
  PixelFormat result{};
  /** Maps a chunk on the calling thread. */
  std::function<void(const Chunk &)> host{};
  /** Queues a kernel that maps a chunk. Empty if nvcc did not compile the rule. */
  std::function<void(const Chunk &)> gpu{};
  /** If every result is one of two bytes: those, in increasing order. Results then cross the bus as one bit each. */
  std::optional<std::array<std::uint8_t, 2>> twoValues{};
};

/** Applies a rule of your own. */
CUDAINTENSITY_EXPORT void
Map(Pixels & pixels, const PixelMap & map, const Output & output);

/** Copies scalar pixels, within or between host and GPU memory. It ignores a mask, and refuses another type. */
CUDAINTENSITY_EXPORT void
Copy(Pixels & pixels, const Output & output);

/** As Copy, on the GPU that holds either side, or else on the host. `workUnits` is as in Options. */
CUDAINTENSITY_EXPORT void
Transfer(const View & from, const Output & to, unsigned int workUnits = 0);

/** The natural logarithm. A floating-point result is within 1 ulp of `std::log`'s in double. An integer result is
 * exactly its truncation, saturated, with 0 for -inf and NaN. */
CUDAINTENSITY_EXPORT void
Log(Pixels & pixels, const Output & output);

/** The exponential, within 1 ulp of `std::exp`'s in double. An integer result is truncated and saturated; NaN gives 0.
 */
CUDAINTENSITY_EXPORT void
Exp(Pixels & pixels, const Output & output);

/** The arguments of Threshold. */
struct Interval
{
  /** The least value inside. */
  Number lower = -std::numeric_limits<Number>::infinity();
  /** The greatest value inside. */
  Number upper = std::numeric_limits<Number>::infinity();
  /** The result from `lower` to `upper`. */
  Number inside = 1;
  /** The result for other values. */
  Number outside = 0;
  /** The result for NaN. */
  Number nan = 0;
};

/** Marks the pixels that lie in an interval. */
CUDAINTENSITY_EXPORT void
Threshold(Pixels & pixels, const Interval & interval, const Output & output);

/** The arguments of Label. */
struct Steps
{
  /** In increasing order. A pixel's class is the number of thresholds that it exceeds, compared as a double. */
  std::vector<double> thresholds;
  /** The result for each class: one more than there are thresholds. */
  std::vector<Number> labels;
  /** The result for NaN. */
  Number nan = 0;
};

/** Gives each pixel the label of its class. */
CUDAINTENSITY_EXPORT void
Label(Pixels & pixels, const Steps & steps, const Output & output);

/** Gives each pixel the number of `thresholds` that it exceeds, compared exactly, and NaN 0. They must be in order. */
CUDAINTENSITY_EXPORT void
Classify(Pixels & pixels, const std::vector<Number> & thresholds, const Output & output);

} // namespace cudaintensity

#endif
