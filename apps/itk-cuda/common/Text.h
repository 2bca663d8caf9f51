#ifndef cudaintensity_Text_h
#define cudaintensity_Text_h

#include "cudaintensity/Types.h"

#include <exception>
#include <vector>

namespace cudaintensity
{

/** The parts, with `separator` between them. */
std::string
Join(const std::vector<std::string> & parts, const std::string & separator);

/** Changes only ASCII letters. */
std::string
LowerCase(std::string text);

/** Without the blanks and nulls at either end. */
std::string
Trimmed(const std::string & text);

/** With `\xNN` for control characters and what is not UTF-8, so that a terminal shows one line and obeys nothing. */
std::string
Printable(const std::string & text);

/** A cell of CSV: quoted, and kept from being a spreadsheet's formula. */
std::string
CsvText(const std::string & text);

/** Such as "1.5 GiB". */
std::string
BytesText(std::size_t bytes);

/** What an exception says, on one line, without the source locations and addresses that libraries add. */
std::string
CauseOf(const std::exception & exception);

/** An Error with the text for `errno`. */
Error
SystemError();

/** Calls `function`. If that throws, puts `subject` before the cause. */
template <typename TFunction>
auto
About(const std::string & subject, const TFunction & function)
{
  try
  {
    return function();
  }
  catch (const std::exception & exception)
  {
    throw Error(subject + ": " + CauseOf(exception));
  }
}

} // namespace cudaintensity

#endif
