#include "Ticks.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace cudaintensity::preview
{
namespace
{

/** The power of ten of a positive number's first digit. The margin keeps a rounded 0.001 in its own decade. */
int
Decade(Number value)
{
  return static_cast<int>(std::floor(std::log10(value) + 1e-9L));
}

std::string
CountLabel(Number count)
{
  const int thousands = count < 1000 ? 0 : Decade(count) / 3;
  return Label(count / std::pow(1000.0L, thousands), 0.01L) +
         (thousands > 0 ? std::string{ "kMGTPE"[thousands - 1] } : "");
}

} // namespace

Number
RoundBelow(Number limit)
{
  const Number power = std::pow(10.0L, Decade(limit));
  return power * (limit >= 5 * power ? 5 : limit >= 2 * power ? 2 : 1);
}

std::string
Label(Number value, Number resolution)
{
  if (!std::isfinite(value))
  {
    return ToString(value);
  }
  const Number magnitude = std::abs(value);
  const int    place = Decade(resolution);
  if (magnitude < std::pow(10.0L, place) / 2)
  {
    return "0";
  }
  // An exponent only where it saves a run of zeros.
  const int  decade = std::max(Decade(magnitude), place);
  const bool scientific = place >= 5 || decade < -4;

  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  stream << (scientific ? std::scientific : std::fixed)
         << std::setprecision(scientific ? decade - place : std::max(-place, 0)) << magnitude;
  const std::string text = stream.str();
  std::string       digits = text.substr(0, text.find('e'));
  if (digits.find('.') != std::string::npos)
  {
    digits.erase(digits.find_last_not_of('0') + 1);
    digits.erase(digits.find_last_not_of('.') + 1);
  }
  const std::string exponent = scientific ? "e" + Label(std::stoi(text.substr(text.find('e') + 1)), 1) : "";
  return (value < 0 ? "−" : "") + digits + exponent;
}

std::vector<Tick>
LinearTicks(Number lower, Number upper, Number step)
{
  constexpr Number  slack = 1e-6L;
  const Number      first = std::ceil(lower / step - slack);
  const auto        count = static_cast<int>(std::floor(upper / step + slack) - first + 1);
  std::vector<Tick> ticks;
  ticks.reserve(std::max(count, 0));
  for (int i = 0; i < count; ++i)
  {
    ticks.push_back({ (first + i) * step, Label((first + i) * step, step) });
  }
  return ticks;
}

std::vector<Tick>
CountTicks(std::uint64_t peak, bool logarithmic)
{
  const auto        top = std::max<Number>(peak, 1);
  const Number      step = std::max<Number>(std::round(RoundBelow(top / 2.5L)), 1);
  const Number      first = logarithmic ? 1 : 0;
  std::vector<Tick> ticks{ { first, CountLabel(first) } };
  while (ticks.back().value < top)
  {
    const Number next = logarithmic ? ticks.back().value * 10 : ticks.back().value + step;
    ticks.push_back({ next, CountLabel(next) });
  }
  return ticks;
}

} // namespace cudaintensity::preview
