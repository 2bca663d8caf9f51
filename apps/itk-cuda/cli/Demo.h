#ifndef cudaintensity_Demo_h
#define cudaintensity_Demo_h

#include "Jobs.h"
#include "Report.h"

namespace cudaintensity::command
{

/** Thresholds a phantom with ITK's filter and with ours. Writes the phantom to the job's output, if it has one. */
Comparison
RunDemo(std::size_t size, const Job & job);

} // namespace cudaintensity::command

#endif
