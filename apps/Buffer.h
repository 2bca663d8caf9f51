#ifndef cudaintensity_Buffer_h
#define cudaintensity_Buffer_h

#include "runtime/Pages.h"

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
      m_Data.reset(static_cast<std::byte *>(::operator new(bytes)));
      m_Bytes = bytes;
      HugePages{ m_Data.get(), bytes };
    }
    return m_Data.get();
  }

  [[nodiscard]] std::byte *
  Data() const
  {
    return m_Data.get();
  }

private:
  std::unique_ptr<std::byte, void (*)(void *)> m_Data{ nullptr, ::operator delete };
  std::size_t                                  m_Bytes = 0;
};

} // namespace cudaintensity

#endif
