#ifndef cudaintensity_Terminal_h
#define cudaintensity_Terminal_h

#include <ostream>
#include <string>

/** \file
 * Standard output has the results. Standard error has messages, and a progress bar if it is a terminal; any thread may
 * write those. */

namespace cudaintensity
{

/** From now on, what libraries print to either stream is discarded, or with `show` goes to standard error. Their
 * failures reach the user as exceptions, in one line. Call it first. */
void
DivertLibraries(bool show);

/** The real standard output, which only results reach. */
std::ostream &
Results();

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
