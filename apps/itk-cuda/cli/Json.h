#ifndef cudaintensity_Json_h
#define cudaintensity_Json_h

#include "Report.h"

#include <nlohmann/json.hpp>

namespace cudaintensity::command
{

using Json = nlohmann::ordered_json;

/** A whole number of an integer `type` is exact. NaN and infinities are strings. */
Json
ToJson(Number value, PixelType type = PixelType::Float64);

/** The object that docs/command.md describes. */
Json
ToJson(const Report & report, const Arguments & arguments);

} // namespace cudaintensity::command

#endif
