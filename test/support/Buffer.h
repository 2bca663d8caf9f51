#ifndef cudaintensity_test_Buffer_h
#define cudaintensity_test_Buffer_h

#include "Samples.h"

#include <memory>
#include <ostream>

namespace cudaintensity::test
{

/** Where a Buffer's pixels go. */
struct Place
{
  bool onDevice = false;
  /** The number of values between a 256-byte boundary and the first pixel. */
  std::size_t offset = 0;
};

std::ostream &
operator<<(std::ostream & stream, const Place & place);

/** A copy of some pixels in host or device memory, between guard bytes. */
class Buffer
{
public:
  Buffer(const Samples & samples, Place place);

  /** Room for results, filled with bytes that no test expects. */
  Buffer(PixelType type, std::size_t count, Place place);

  [[nodiscard]] View
  AsView() const;

  [[nodiscard]] Output
  AsOutput() const;

  /** The pixels as they are now. Fails the test if a guard byte has changed. */
  [[nodiscard]] Samples
  Read() const;

private:
  View                  m_Whole;
  View                  m_Pixels;
  std::shared_ptr<void> m_Memory;
};

} // namespace cudaintensity::test

#endif
