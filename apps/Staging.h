#ifndef cudaintensity_Staging_h
#define cudaintensity_Staging_h

#include <filesystem>
#include <list>

/** \file
 * Outputs appear whole or not at all: they are written in a hidden folder beside their place, and then renamed. */

namespace cudaintensity
{

/** Makes Ctrl-C and other requests to stop remove every ScratchFolder first. Call it before any thread starts. */
void
CleanUpOnSignals();

/** A new hidden folder, removed with its contents when this is. */
class ScratchFolder
{
public:
  explicit ScratchFolder(const std::filesystem::path & parent);
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &
  operator=(const ScratchFolder &) = delete;

  [[nodiscard]] const std::filesystem::path &
  Path() const
  {
    return m_Path;
  }

private:
  std::filesystem::path m_Path;
};

/** The outputs that are made from one input. */
class Staging
{
public:
  /** Where to write what Commit will move to `target`. Files written beside it go along. A path that ends in a
   * separator is a folder. */
  std::filesystem::path
  Add(const std::filesystem::path & target);

  /** Moves everything into place, with no signal in between. */
  void
  Commit();

private:
  std::list<ScratchFolder> m_Folders;
};

} // namespace cudaintensity

#endif
