#ifndef cudaintensity_Bits_h
#define cudaintensity_Bits_h

#include "cudaintensity/Types.h"

#include <array>
#include <cstring>

/** \file
 * A mask crosses the bus as one bit for each pixel. That spares the bus, and spares the host reading it back. */

namespace cudaintensity
{

/** Bit `i` is set if `bytes[first + i]` is `one`. Bytes from `count` on are not read. */
CUDAINTENSITY_RULE std::uint8_t
                   PackByte(const std::uint8_t * bytes, std::size_t first, std::size_t count, std::uint8_t one)
                   {
                     unsigned int bits = 0;
                     for (unsigned int i = 0; i < 8; ++i)
                     {
                       bits |= first + i < count && bytes[first + i] == one ? 1U << i : 0;
                     }
                     return static_cast<std::uint8_t>(bits);
                   }

/** Turns bits back into one of two bytes each, eight at a time. */
class BitExpander
{
public:
  explicit BitExpander(std::array<std::uint8_t, 2> values)
  {
    for (unsigned int bits = 0; bits < m_Table.size(); ++bits)
    {
      for (unsigned int i = 0; i < 8; ++i)
      {
        m_Table[bits][i] = values[bits >> i & 1];
      }
    }
  }

  /** The byte that a set bit stands for. */
  [[nodiscard]] std::uint8_t
  One() const
  {
    return m_Table[1][0];
  }

  void
  Expand(const char * bits, std::size_t count, char * to) const
  {
    const auto * packed = reinterpret_cast<const std::uint8_t *>(bits);
    for (std::size_t i = 0; i < count / 8; ++i)
    {
      std::memcpy(to + 8 * i, m_Table[packed[i]].data(), 8);
    }
    if (count % 8 != 0)
    {
      std::memcpy(to + count / 8 * 8, m_Table[packed[count / 8]].data(), count % 8);
    }
  }

private:
  std::array<std::array<std::uint8_t, 8>, 256> m_Table{};
};

} // namespace cudaintensity

#endif
