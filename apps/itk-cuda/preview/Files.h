#ifndef cudaintensity_preview_Files_h
#define cudaintensity_preview_Files_h

#include <fstream>
#include <string>

namespace cudaintensity::preview
{

/** The extension of a file's name, with its dot, in lower case. */
std::string
ExtensionOf(const std::string & name);

/** Throws, with the system's reason, if the last operation on `file` failed. The caller knows its name. */
void
CheckWritten(const std::ofstream & file);

} // namespace cudaintensity::preview

#endif
