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
  /** Whether an existing `output` is replaced. One given by position alone is not: a wildcard may have put it there. */
  bool        mayReplace = true;
  std::string picture{};
  std::string surface{};
  std::string field{};
  /** Empty too if all the inputs share one table. */
  std::string table{};
};

/** The table that has the rows of all these jobs, or an empty name. */
std::string
SharedTable(const std::vector<Job> & jobs, const Arguments & arguments);

/** Pairs inputs with outputs. Throws if the arguments cannot work. */
std::vector<Job>
PlanJobs(const Arguments & arguments);

} // namespace cudaintensity::command

#endif
