#ifndef cudaintensity_Pages_h
#define cudaintensity_Pages_h

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sys/mman.h>

namespace cudaintensity
{

constexpr std::size_t PageBytes = std::size_t{ 2 } << 20;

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
  char *      m_First = nullptr;
  std::size_t m_Pages = 0;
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
