#include "FilterTrials.h"

namespace cudaintensity::bench
{

template Trials
FilterTrials<std::uint8_t>(const Workload &, const std::string &);
template Trials
FilterTrials<std::int16_t>(const Workload &, const std::string &);
template Trials
FilterTrials<std::int32_t>(const Workload &, const std::string &);

} // namespace cudaintensity::bench
