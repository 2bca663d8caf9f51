#ifndef cudaintensity_preview_Modules_h
#define cudaintensity_preview_Modules_h

#include <string>

namespace cudaintensity::preview
{

/** A function of the module `lib<module>.so`, which lies beside the core library and stays loaded.
 * If the module was not built, the error says `remedy`. */
void *
LoadFunction(const std::string & module, const char * function, const std::string & remedy);

} // namespace cudaintensity::preview

#endif
