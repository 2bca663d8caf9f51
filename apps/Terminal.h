#ifndef cudaintensity_Terminal_h
#define cudaintensity_Terminal_h

#include <string>

/** \file
 * Standard error: messages, and a progress bar if it is a terminal. Any thread may use it. */

namespace cudaintensity
{

/** Discards what libraries print there from now on. Their failures reach the user as exceptions, in one line. */
void
SilenceLibraries();

/** Prints one line. */
void
Tell(const std::string & message);

/** Shows how far `activity` has got, at most ten times a second. */
void
ShowProgress(const std::string & activity, double fraction);

/** Erases the progress bar. */
void
ClearProgress();

} // namespace cudaintensity

#endif
