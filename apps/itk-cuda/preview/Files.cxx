#include "Files.h"

#include "cudaintensity/Types.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>

namespace cudaintensity::preview
{

std::string
ExtensionOf(const std::string & name)
{
  std::string extension = std::filesystem::path(name).extension();
  std::transform(extension.begin(), extension.end(), extension.begin(), [](unsigned char letter) {
    return static_cast<char>(std::tolower(letter));
  });
  return extension;
}

void
CheckWritten(const std::ofstream & file)
{
  if (!file)
  {
    throw Error(std::generic_category().message(errno));
  }
}

} // namespace cudaintensity::preview
