#include "FilterTrials.h"

namespace cudaintensity::bench
{

template Trials
FilterTrials<std::int64_t>(const Workload &, const std::string &);
template Trials
FilterTrials<float>(const Workload &, const std::string &);
template Trials
FilterTrials<double>(const Workload &, const std::string &);

} // namespace cudaintensity::bench
