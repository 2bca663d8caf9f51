#include "io/Fields.h"

#include <cmath>
#include <iomanip>
#include <sstream>

namespace cudaintensity::io
{

std::optional<Number>
ToNumber(const std::string & word)
{
  char *       end = nullptr;
  const Number value = std::strtold(word.c_str(), &end);
  return !word.empty() && end == word.c_str() + word.size() ? std::optional(value) : std::nullopt;
}

std::vector<double>
ToNumbers(const std::string & text, const std::string & subject)
{
  std::vector<double> numbers;
  std::istringstream  words(text);
  for (std::string word; words >> word;)
  {
    std::replace(word.begin(), word.end(), ',', '.');
    const std::optional<Number> number = ToNumber(word);
    if (!number)
    {
      throw Error("its " + subject + " is '" + text.substr(0, 80) + "', which is not plain numbers");
    }
    numbers.push_back(static_cast<double>(*number));
  }
  return numbers;
}

std::string
NumberedName(const std::string & pattern, long number)
{
  const std::size_t start = pattern.find('%');
  const std::size_t end = pattern.find_first_not_of(".0123456789", start + 1);
  if (start == std::string::npos || end > start + 4 || (pattern[end] != 'd' && pattern[end] != 'i') ||
      pattern.find('%', end) != std::string::npos)
  {
    throw Error("its data file " + pattern + " does not exist, and is no pattern with one %d");
  }
  const std::string  width = pattern.substr(start + 1, end - start - 1);
  std::ostringstream name;
  name << pattern.substr(0, start) << std::setfill(width.find_first_of(".0") == 0 ? '0' : ' ') << std::internal
       << std::setw(static_cast<int>(std::strtol(&width[width[0] == '.' ? 1 : 0], nullptr, 10))) << number
       << pattern.substr(end + 1);
  return name.str();
}

std::string
Fields::Text(const std::string & key, const std::string & absent) const
{
  return count(key) > 0 ? at(key) : absent;
}

std::vector<double>
Fields::Numbers(const std::string & key, std::vector<double> absent) const
{
  const std::vector<double> numbers = ToNumbers(Text(key), key);
  if (!numbers.empty() && numbers.size() < absent.size())
  {
    throw Error("its " + key + " is '" + at(key) + "', and should be " + std::to_string(absent.size()) + " numbers");
  }
  std::copy_n(numbers.begin(), std::min(numbers.size(), absent.size()), absent.begin());
  return absent;
}

double
Fields::Real(const std::string & key, double absent) const
{
  const double value = Numbers(key, { absent })[0];
  return std::isfinite(value) ? value : absent;
}

std::size_t
Fields::Whole(const std::string & key, std::size_t absent) const
{
  return static_cast<std::size_t>(std::clamp(Real(key, static_cast<double>(absent)), 0.0, 2e6));
}

} // namespace cudaintensity::io
