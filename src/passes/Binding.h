#ifndef cudaintensity_Binding_h
#define cudaintensity_Binding_h

#include "passes/Executor.h"

namespace cudaintensity
{

/** Throws InvalidArgument unless `executor`'s inputs are what a rule takes, and Error if it needs a missing kernel. */
void
CheckRule(const Executor & executor, const std::vector<PixelFormat> & inputs, bool hasKernel);

/** Throws InvalidArgument unless a rule's results are of the output's type. */
void
CheckResult(const PixelFormat & result, const Output & output);

/** A rule's Signature, checked against an executor's inputs, with its table where that executor can read it. */
class Binding
{
public:
  Binding(Executor & executor, const Signature & signature, bool hasKernel);

  [[nodiscard]] Table<std::byte>
  GetTable() const
  {
    return { static_cast<const std::byte *>(m_Table.get()), m_TableBytes };
  }

  /** `chunk`, with the rule's Index and Table. */
  [[nodiscard]] Chunk
  Complete(Chunk chunk) const
  {
    chunk.box = m_Box;
    chunk.table = GetTable();
    return chunk;
  }

private:
  Box                         m_Box{};
  std::shared_ptr<const void> m_Table{};
  std::size_t                 m_TableBytes;
};

} // namespace cudaintensity

#endif
