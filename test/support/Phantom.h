#ifndef cudaintensity_test_Phantom_h
#define cudaintensity_test_Phantom_h

#include "Samples.h"

namespace cudaintensity::test
{

/** A ball of two noisy tissues on a dark background, multiplied by a known, smooth field. */
struct Phantom
{
  /** The same pixels for the same arguments. */
  explicit Phantom(const std::vector<std::size_t> & extents, std::uint64_t seed = 1);

  /** Any samples of as many pixels, with the phantom's extents. */
  [[nodiscard]] View
  Shaped(const View & flat) const;

  /** How far `estimate` is from the field, up to a factor: the standard deviation of their log ratio, in the mask. */
  [[nodiscard]] double
  FieldError(const Samples & estimate) const;

  /** The greatest relative difference between two images, in the mask. */
  [[nodiscard]] double
  Difference(const Samples & one, const Samples & other) const;

  std::vector<std::size_t> size;
  /** Float32, from 1 to 127. */
  Samples pixels;
  Samples field;
  /** Bytes: 0 in the background, and 1 or 2 in the tissues. */
  Samples mask;
};

} // namespace cudaintensity::test

#endif
