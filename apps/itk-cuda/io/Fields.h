#ifndef cudaintensity_io_Fields_h
#define cudaintensity_io_Fields_h

#include "common/Text.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

/** \file
 * Numbers and names in the headers that are text. */

namespace cudaintensity::io
{

/** The number that is all of `word`. It may be NaN or infinite. */
std::optional<Number>
ToNumber(const std::string & word);

/** The numbers between blanks, which may have decimal commas. Throws, naming `subject`, if there is anything else. */
std::vector<double>
ToNumbers(const std::string & text, const std::string & subject);

/** With as many digits as tell the values apart. */
template <typename T>
std::string
NumbersText(const std::vector<T> & values, const std::string & separator = " ")
{
  std::vector<std::string> words(values.size());
  std::transform(values.begin(), values.end(), words.begin(), [](T value) { return ToString(value); });
  return Join(words, separator);
}

/** Puts `number` in place of the one `%d`, `%03d` or the like in a pattern for file names. */
std::string
NumberedName(const std::string & pattern, long number);

/** Named values: a header's lines, or an XML element's attributes. */
struct Fields : std::map<std::string, std::string>
{
  [[nodiscard]] std::string
  Text(const std::string & key, const std::string & absent = {}) const;

  /** As many numbers as `absent` has. Throws if there are fewer. */
  [[nodiscard]] std::vector<double>
  Numbers(const std::string & key, std::vector<double> absent) const;

  /** NaN and infinities count as absent. */
  [[nodiscard]] double
  Real(const std::string & key, double absent) const;

  /** Kept small enough that a product of three does not overflow. */
  [[nodiscard]] std::size_t
  Whole(const std::string & key, std::size_t absent) const;
};

} // namespace cudaintensity::io

#endif
