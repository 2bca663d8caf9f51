#ifndef cudaintensity_Staging_h
#define cudaintensity_Staging_h

#include <filesystem>
#include <set>
#include <vector>

/** \file
 * Outputs appear whole or not at all: they are written in a hidden folder beside their place, and then renamed. */

namespace cudaintensity
{

/** The outputs that are made from one input. What was not committed is removed with it. */
class Staging
{
public:
  Staging() = default;
  ~Staging();
  Staging(const Staging &) = delete;
  Staging &
  operator=(const Staging &) = delete;

  /** Where to write what Commit will move to `target`. A path that ends in a separator is a folder. A `dataFile` beside
   * the target, which the target refers to, goes along. */
  std::filesystem::path
  Add(const std::filesystem::path & target, bool mayReplace = true, const std::filesystem::path & dataFile = {});

  /** Moves everything into place, with no signal in between. */
  void
  Commit();

private:
  struct Entry
  {
    std::filesystem::path target;
    bool                  mayReplace;
    std::filesystem::path dataFile;
  };

  std::vector<Entry>              m_Entries;
  std::set<std::filesystem::path> m_Folders;
};

/** Removes what a child of this process had staged for `target` when it died. */
void
RemoveScratch(const std::filesystem::path & target);

/** Keeps other runs from committing beside `target`, where the file system has locks. */
class CommitLock
{
public:
  explicit CommitLock(const std::filesystem::path & target);
  ~CommitLock();
  CommitLock(const CommitLock &) = delete;
  CommitLock &
  operator=(const CommitLock &) = delete;

private:
  std::filesystem::path m_Path;
  int                   m_Descriptor = -1;
};

} // namespace cudaintensity

#endif
