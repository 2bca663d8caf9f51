#include "Buffer.h"

#include "cudaintensity/Maps.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

namespace cudaintensity::test
{
namespace
{

constexpr std::size_t  GuardBytes = 256;
constexpr std::uint8_t Guard = 0xA5;

Samples
Unwritten(PixelType type, std::size_t count)
{
  Samples samples(type, count);
  std::fill(samples.bytes.begin(), samples.bytes.end(), Guard);
  return samples;
}

void
CopyBytes(const View & from, const Output & to)
{
  Pixels pixels(from, {}, { from.location.OnDevice() || to.location.OnDevice() ? Execution::Gpu : Execution::Host });
  Copy(pixels, to);
}

} // namespace

std::ostream &
operator<<(std::ostream & stream, const Place & place)
{
  return stream << (place.onDevice ? "device+" : "host+") << place.offset;
}

Buffer::Buffer(const Samples & samples, Place place)
  : m_Pixels(samples.AsView())
{
  const std::size_t start = GuardBytes + place.offset * SizeOf(samples.type);
  const std::size_t bytes = (start + samples.bytes.size()) / GuardBytes * GuardBytes + 2 * GuardBytes;
  Samples           whole = Unwritten(PixelType::UInt8, bytes);
  std::copy(samples.bytes.begin(), samples.bytes.end(), &whole.bytes[start]);

  const Location location{ place.onDevice ? GetDevice() : Location::Host };
  m_Memory = place.onDevice ? Allocate(location.device, bytes)
                            : std::shared_ptr<void>(std::aligned_alloc(GuardBytes, bytes), std::free);
  m_Whole = DenseView(m_Memory.get(), PixelType::UInt8, bytes, 1, location);
  m_Pixels.data = static_cast<char *>(m_Memory.get()) + start;
  m_Pixels.location = location;
  CopyBytes(whole.AsView(), { m_Memory.get(), PixelType::UInt8, location });
}

Buffer::Buffer(PixelType type, std::size_t count, Place place)
  : Buffer(Unwritten(type, count), place)
{}

View
Buffer::AsView() const
{
  return m_Pixels;
}

Output
Buffer::AsOutput() const
{
  return { const_cast<void *>(m_Pixels.data), m_Pixels.type, m_Pixels.location };
}

Samples
Buffer::Read() const
{
  Samples whole(PixelType::UInt8, m_Whole.Count());
  CopyBytes(m_Whole, whole.AsOutput());

  Samples    samples(m_Pixels.type, m_Pixels.Count(), m_Pixels.components);
  const auto start = static_cast<const char *>(m_Pixels.data) - static_cast<const char *>(m_Whole.data);
  const auto first = whole.bytes.begin() + start;
  const auto last = first + static_cast<std::ptrdiff_t>(samples.bytes.size());
  EXPECT_EQ(std::count(whole.bytes.begin(), first, Guard), start) << "bytes before the pixels were written";
  EXPECT_EQ(std::count(last, whole.bytes.end(), Guard), whole.bytes.end() - last) << "bytes after them were written";
  std::copy(first, last, samples.bytes.begin());
  return samples;
}

} // namespace cudaintensity::test
