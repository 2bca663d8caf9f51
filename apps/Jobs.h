#ifndef cudaintensity_Jobs_h
#define cudaintensity_Jobs_h

#include "Arguments.h"

namespace cudaintensity::command
{

/** One input, and what to write from it. An empty name is not written. */
struct Job
{
  std::string input;
  /** A folder of slices if it ends in a separator. */
  std::string output{};
  std::string picture{};
  std::string surface{};
};

/** Pairs inputs with outputs, and makes the output folder. Throws, before any image is read, if the arguments cannot
 * work or an output would overwrite or shadow an input or another output. */
std::vector<Job>
PlanJobs(const Arguments & arguments);

} // namespace cudaintensity::command

#endif
