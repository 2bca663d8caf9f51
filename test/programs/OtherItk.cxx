// Stands for an ITK that the plugin was not built for: as a program, one that is linked statically, and as a library
// with the name of ITK's, one with other options. It looks for the plugin's factory as ITK does.

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

namespace
{

const int Printed = [] {
  void *     plugin = dlopen(std::getenv("PLUGIN"), RTLD_LAZY);
  const bool found = plugin != nullptr && dlsym(plugin, "itkLoad") != nullptr;
  const auto has = [](const char * name) { return dlopen(name, RTLD_LAZY | RTLD_NOLOAD) != nullptr ? "yes" : "no"; };
  return std::printf("opened %s, factory %s, filters %s\n",
                     plugin != nullptr ? "yes" : "no",
                     found ? "yes" : "no",
                     has("libCudaIntensityCore.so"));
}();

} // namespace

int
main()
{
  return Printed > 0 ? 0 : 1;
}
