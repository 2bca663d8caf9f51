#ifndef cudaintensity_Demo_h
#define cudaintensity_Demo_h

#include "Report.h"

namespace cudaintensity::command
{

/** Thresholds a phantom with ITK's filter and with ours. Writes the phantom to `output`, unless that is empty. */
Comparison
RunDemo(std::size_t size, const std::string & output);

} // namespace cudaintensity::command

#endif
