#ifndef cudaintensity_Paths_h
#define cudaintensity_Paths_h

#include <filesystem>

/** \file
 * Questions about paths that never throw. A link loop or an unreadable folder fails later, and only its own input. */

namespace cudaintensity
{

namespace fs = std::filesystem;

/** Absolute, with links resolved and no final separator. */
inline fs::path
Resolved(const fs::path & path)
{
  std::error_code error;
  fs::path        resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  resolved = error ? fs::absolute(path, error) : resolved;
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

inline bool
IsFolder(const fs::path & path)
{
  std::error_code error;
  return fs::is_directory(path, error);
}

/** A link counts, even one to nothing. */
inline bool
Exists(const fs::path & path)
{
  std::error_code error;
  return fs::exists(fs::symlink_status(path, error));
}

} // namespace cudaintensity

#endif
