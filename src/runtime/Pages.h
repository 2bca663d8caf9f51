#ifndef cudaintensity_Pages_h
#define cudaintensity_Pages_h

#include <array>
#include <cstddef>
#include <cstdint>
#include <sys/mman.h>

namespace cudaintensity
{

constexpr std::size_t PageBytes = std::size_t{ 2 } << 20;

/** Fresh host memory that is about to be filled. Faults on small pages cost more than the transfer that fills them, so
 * it asks for huge ones. Both hints leave the contents alone, and do nothing where the kernel lacks them. */
class HugePages
{
public:
  HugePages() = default;

  HugePages(void * data, std::size_t bytes)
  {
    const auto first = reinterpret_cast<std::uintptr_t>(data);
    if (RoundUp(first, PageBytes) + PageBytes <= first + bytes)
    {
      m_Bounds = { RoundUp(first, SmallPageBytes),
                   RoundUp(first, PageBytes),
                   (first + bytes) / PageBytes * PageBytes,
                   (first + bytes) / SmallPageBytes * SmallPageBytes };
      Advise(m_Bounds[1], m_Bounds[2], MADV_HUGEPAGE);
    }
  }

  /** Takes the faults of one of `parts` equal parts. The slow small pages at the two ends go with the first two. */
  void
  Populate(std::size_t part, std::size_t parts) const
  {
    constexpr int     populateWrite = 23; // MADV_POPULATE_WRITE, which glibc names only from 2.35.
    const std::size_t pages = (m_Bounds[2] - m_Bounds[1]) / PageBytes;
    const auto        start = [&](std::size_t number) { return m_Bounds[1] + pages * number / parts * PageBytes; };
    Advise(start(part), start(part + 1), populateWrite);
    if (part < 2)
    {
      Advise(m_Bounds[2 * part], m_Bounds[2 * part + 1], populateWrite);
    }
  }

private:
  static constexpr std::size_t SmallPageBytes = 4096;

  static std::uintptr_t
  RoundUp(std::uintptr_t address, std::size_t multiple)
  {
    return (address + multiple - 1) / multiple * multiple;
  }

  static void
  Advise(std::uintptr_t begin, std::uintptr_t end, int advice)
  {
    if (begin < end)
    {
      madvise(reinterpret_cast<void *>(begin), end - begin, advice); // NOLINT(performance-no-int-to-ptr)
    }
  }

  /** Where the small pages start, the huge ones start and end, and the small ones end. */
  std::array<std::uintptr_t, 4> m_Bounds{};
};

} // namespace cudaintensity

#endif
