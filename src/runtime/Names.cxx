#include "cudaintensity/Runtime.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <ostream>
#include <strings.h>

namespace cudaintensity
{
namespace
{

Execution
ParseExecution(const std::string & text, const std::string & what)
{
  for (const Execution execution : { Execution::Auto, Execution::Gpu, Execution::Host })
  {
    if (strcasecmp(text.c_str(), NameOf(execution)) == 0)
    {
      return execution;
    }
  }
  throw InvalidArgument(what + " must be auto, gpu or host, not \"" + text + '"');
}

} // namespace

const char *
Version()
{
  return CUDAINTENSITY_VERSION;
}

const char *
NameOf(PixelType type)
{
  constexpr std::array names{ "uint8", "int8",   "uint16", "int16",   "uint32",
                              "int32", "uint64", "int64",  "float32", "float64" };
  return names.at(static_cast<std::size_t>(type));
}

const char *
NameOf(Execution execution)
{
  constexpr std::array names{ "auto", "gpu", "host" };
  return names.at(static_cast<std::size_t>(execution));
}

std::ostream &
operator<<(std::ostream & stream, Execution execution)
{
  return stream << NameOf(execution);
}

Execution
ParseExecution(const std::string & text)
{
  return ParseExecution(text, "the execution");
}

Execution
DefaultExecution()
{
  const char * text = std::getenv("ITK_CUDA_EXECUTION");
  return text == nullptr || *text == '\0' ? Execution::Auto : ParseExecution(text, "ITK_CUDA_EXECUTION");
}

std::string
ToString(Number value)
{
  std::array<char, 64> text{};
  char *               last = &text.back();
  if (std::fabs(value) < 0x1p64L && value == std::trunc(value))
  {
    std::to_chars(text.data(), last, value, std::chars_format::fixed);
  }
  else
  {
    std::to_chars(text.data(), last, static_cast<double>(value));
  }
  return text.data();
}

} // namespace cudaintensity
