#ifndef cudaintensity_Tasks_h
#define cudaintensity_Tasks_h

#include "runtime/Pages.h"

#include <algorithm>

namespace cudaintensity
{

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
