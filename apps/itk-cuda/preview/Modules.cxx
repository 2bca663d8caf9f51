#include "Modules.h"

#include "cudaintensity/Runtime.h"

#include <dlfcn.h>
#include <filesystem>

namespace cudaintensity::preview
{

void *
LoadFunction(const std::string & module, const char * function, const std::string & remedy)
{
  // The version's text is in the core, wherever the program found that: a build tree, a prefix or a moved copy.
  Dl_info core{};
  dladdr(Version(), &core);
  const auto path = std::filesystem::path(core.dli_fname).replace_filename("lib" + module + ".so");
  if (!std::filesystem::exists(path))
  {
    throw Error(path.string() + " is missing: " + remedy);
  }
  void * library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void * address = library != nullptr ? dlsym(library, function) : nullptr;
  if (address == nullptr)
  {
    throw Error("cannot load " + path.filename().string() + ": " + dlerror());
  }
  return address;
}

} // namespace cudaintensity::preview
