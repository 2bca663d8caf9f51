#ifndef cudaintensity_Verbs_h
#define cudaintensity_Verbs_h

#include "Jobs.h"
#include "Report.h"

namespace cudaintensity::command
{

/** Runs threshold, histogram, minmax, stats or log on one input. If it throws, it has written nothing. */
Report
Run(const Job & job, const Arguments & arguments);

} // namespace cudaintensity::command

#endif
