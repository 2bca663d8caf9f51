#ifndef cudaintensity_Pages_h
#define cudaintensity_Pages_h

#include <algorithm>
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

/** Divides a pass into tasks of `step` pixels. With a large output on the host, a task is whole huge pages of it
 * instead: two threads that touch a new page at once both clear it, and the one that did has it in its cache. */
class Tasks
{
public:
  Tasks(std::size_t count, std::size_t step, unsigned int workers, const void * results, std::size_t resultBytes)
    : m_Count(count)
    , m_Step(step)
    , m_Size(step)
  {
    if (results != nullptr && count * resultBytes >= 2 * PageBytes * workers)
    {
      const std::size_t pixelsPerPage = PageBytes / resultBytes;
      m_Size = std::max<std::size_t>(step / pixelsPerPage, 1) * pixelsPerPage;
      m_Lead = reinterpret_cast<std::uintptr_t>(results) % PageBytes / resultBytes;
    }
  }

  [[nodiscard]] std::size_t
  Count() const
  {
    return (m_Lead + m_Count + m_Size - 1) / m_Size;
  }

  /** Calls `visit(first, count)` for each chunk of a task, none of them larger than the step. */
  template <typename TVisit>
  void
  ForEachChunk(std::size_t task, const TVisit & visit) const
  {
    const std::size_t end = std::min((task + 1) * m_Size - m_Lead, m_Count);
    for (std::size_t first = std::max(task * m_Size, m_Lead) - m_Lead; first < end; first += m_Step)
    {
      visit(first, std::min(m_Step, end - first));
    }
  }

private:
  std::size_t m_Count;
  std::size_t m_Step;
  std::size_t m_Size;
  /** The first task is shorter by this much. */
  std::size_t m_Lead = 0;
};

} // namespace cudaintensity

#endif
