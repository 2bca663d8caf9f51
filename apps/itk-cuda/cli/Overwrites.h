#ifndef cudaintensity_Overwrites_h
#define cudaintensity_Overwrites_h

#include "Jobs.h"

namespace cudaintensity::command
{

/** Throws, before any pixel is read, if an output has no place to go or would do harm there: by overwriting or
 * shadowing a file that an input or the mask reads, another output, or a file that the user did not ask to replace. */
void
CheckOutputs(const std::vector<Job> & jobs, const Arguments & arguments);

} // namespace cudaintensity::command

#endif
