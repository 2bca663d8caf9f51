#ifndef cudaintensity_Pages_h
#define cudaintensity_Pages_h

#include <cstddef>
#include <cstdint>
#include <sys/mman.h>

namespace cudaintensity
{

/** The huge pages that lie wholly inside some host memory. Faults on small pages cost more than the transfer that
 * fills them. Both hints leave the contents alone, and do nothing where the kernel lacks them. */
class HugePages
{
public:
  HugePages() = default;

  HugePages(void * data, std::size_t bytes)
  {
    const std::size_t skip = -reinterpret_cast<std::uintptr_t>(data) % PageBytes;
    if (bytes >= skip + PageBytes)
    {
      m_First = static_cast<char *>(data) + skip;
      m_Pages = (bytes - skip) / PageBytes;
      madvise(m_First, m_Pages * PageBytes, MADV_HUGEPAGE);
    }
  }

  /** Takes the faults of one of `parts` equal parts. */
  void
  Populate(std::size_t part, std::size_t parts) const
  {
    constexpr int     populateWrite = 23; // MADV_POPULATE_WRITE, which glibc names only from 2.35.
    const std::size_t begin = m_Pages * part / parts;
    const std::size_t end = m_Pages * (part + 1) / parts;
    if (begin < end)
    {
      madvise(m_First + begin * PageBytes, (end - begin) * PageBytes, populateWrite);
    }
  }

private:
  static constexpr std::size_t PageBytes = std::size_t{ 2 } << 20;

  char *      m_First = nullptr;
  std::size_t m_Pages = 0;
};

} // namespace cudaintensity

#endif
