#include "common/Text.h"

#include "itkMacro.h"

#include <algorithm>
#include <array>
#include <clocale>
#include <cwchar>
#include <cwctype>
#include <iomanip>
#include <system_error>

namespace cudaintensity
{

std::string
Join(const std::vector<std::string> & parts, const std::string & separator)
{
  std::string text;
  for (const std::string & part : parts)
  {
    text += (&part == parts.data() ? "" : separator) + part;
  }
  return text;
}

std::string
LowerCase(std::string text)
{
  std::transform(text.begin(), text.end(), text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

std::string
Trimmed(const std::string & text)
{
  constexpr std::string_view blanks(" \t\r\n\0", 5);
  const std::size_t          first = text.find_first_not_of(blanks);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string
Printable(const std::string & text)
{
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t        previous = uselocale(utf8);
  std::ostringstream    result;
  for (std::size_t at = 0; at < text.size();)
  {
    wchar_t           letter = 0;
    std::mbstate_t    state{};
    const std::size_t length = std::mbrtowc(&letter, &text[at], text.size() - at, &state);
    if (length <= text.size() && std::iswcntrl(letter) == 0)
    {
      result << text.substr(at, length);
      at += length;
    }
    else
    {
      result << "\\x" << std::hex << std::setw(2) << std::setfill('0') << +static_cast<unsigned char>(text[at++]);
    }
  }
  uselocale(previous);
  return result.str();
}

std::string
CsvText(const std::string & text)
{
  std::ostringstream field;
  field << std::quoted((text.find_first_of("=+-@") == 0 ? "'" : "") + Printable(text), '"', '"');
  return field.str();
}

std::string
BytesText(std::size_t bytes)
{
  constexpr std::array units{ "bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
  auto                 value = static_cast<double>(bytes);
  std::size_t          unit = 0;
  while (value >= 1024)
  {
    value /= 1024;
    ++unit;
  }
  std::ostringstream text;
  text << std::setprecision(value < 1000 ? 3 : 4) << value << ' ' << units.at(unit);
  return text.str();
}

std::string
CauseOf(const std::exception & exception)
{
  if (const auto * fromItk = dynamic_cast<const itk::ExceptionObject *>(&exception))
  {
    std::string text = fromItk->GetDescription();
    for (const std::string prefix : { "): ", "[nrrd] " }) // NRRD's library lists its whole call stack.
    {
      const std::size_t end = text.rfind(prefix);
      text.erase(0, end == std::string::npos ? 0 : end + prefix.size());
    }
    std::replace(text.begin(), text.end(), '\n', ' ');
    return Trimmed(text);
  }
  if (const auto * fromSystem = dynamic_cast<const std::system_error *>(&exception))
  {
    return fromSystem->code().message();
  }
  if (dynamic_cast<const std::bad_alloc *>(&exception) != nullptr)
  {
    return "out of memory: give a smaller --memory";
  }
  return exception.what();
}

Error
SystemError()
{
  return Error{ std::generic_category().message(errno) };
}

} // namespace cudaintensity
