#ifndef cudaintensity_Buffer_h
#define cudaintensity_Buffer_h

#include "cudaintensity/Runtime.h"

#include <memory>

namespace cudaintensity
{

/** Room for pixels. It is not cleared, so it takes no memory until it is filled. */
class Buffer
{
public:
  /** At least `bytes` of room. Growing loses the contents. */
  std::byte *
  Reserve(std::size_t bytes)
  {
    if (bytes > m_Bytes)
    {
      m_Data = Allocate(Location::Host, bytes);
      m_Bytes = bytes;
    }
    return Data();
  }

  [[nodiscard]] std::byte *
  Data() const
  {
    return static_cast<std::byte *>(m_Data.get());
  }

private:
  std::shared_ptr<void> m_Data;
  std::size_t           m_Bytes = 0;
};

} // namespace cudaintensity

#endif
