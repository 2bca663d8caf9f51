/* The plugin that ITK finds on ITK_AUTOLOAD_PATH. Every ITK in every program loads it, whatever its version, so it
 * links only the C library. It loads the filters for the ITK that they were built for, and leaves any other as it was.
 */

#include <dlfcn.h>
#include <execinfo.h>
#include <gnu/lib-names.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ITK_COMMON, ITK_SYSTEM and ITK_MODULES are the names of ITK's libraries, FILTERS the name of ours, and ITK_TABLES
 * the sizes of some of ITK's virtual tables. */
#include "PluginConfiguration.h"

typedef void * (*Load)(void);

/** The loaded file that holds `address`, or null. */
static const struct link_map *
FileAt(const void * address)
{
  Dl_info info;
  void *  file = NULL;
  return dladdr1(address, &info, &file, RTLD_DL_LINKMAP) != 0 ? file : NULL;
}

/** The file that is already loaded under a library's name, or null. */
static const struct link_map *
FileNamed(const char * name)
{
  struct link_map * file = NULL;
  void *            handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  if (handle != NULL)
  {
    dlinfo(handle, RTLD_DI_LINKMAP, (void *)&file);
    dlclose(handle);
  }
  return file;
}

/** The file whose code is looking up `itkLoad`. The frames before its own are those of the look-up, and
 * of any library that wraps the C library's functions, as a sanitizer or a profiler does. */
static const struct link_map *
Caller(void)
{
  const struct link_map * const between[] = { FileAt((const void *)FileAt), FileAt((const void *)backtrace),
                                              FileAt((const void *)dlsym),  FileNamed(LIBC_SO),
                                              FileNamed(LIBDL_SO),          FileNamed(LD_SO),
                                              FileNamed(ITK_SYSTEM) };
  void *                        frames[32];
  const int                     depth = backtrace(frames, 32);
  for (int frame = 0; frame < depth; ++frame)
  {
    const struct link_map * file = FileAt(frames[frame]);
    for (size_t i = 0; i < sizeof(between) / sizeof(between[0]); ++i)
    {
      file = file == between[i] ? NULL : file;
    }
    if (file != NULL)
    {
      return file;
    }
  }
  return NULL;
}

/** Patch releases are compatible, but options such as ITK_LEGACY_REMOVE change the classes under the same name. */
static int
HasOurOptions(void * itk)
{
  const struct
  {
    const char * symbol;
    size_t       bytes;
  } tables[] = { ITK_TABLES };
  for (size_t i = 0; i < sizeof(tables) / sizeof(tables[0]); ++i)
  {
    Dl_info info;
    ElfW(Sym) * symbol = NULL;
    if (dladdr1(dlsym(itk, tables[i].symbol), &info, (void **)&symbol, RTLD_DL_SYMENT) == 0 || symbol == NULL ||
        symbol->st_size != tables[i].bytes)
    {
      return 0;
    }
  }
  return 1;
}

/** Opens the library at `relative` from the folder of another. */
static void *
OpenBeside(const struct link_map * neighbour, const char * relative)
{
  const char * slash = strrchr(neighbour->l_name, '/');
  char         path[PATH_MAX];
  snprintf(path,
           sizeof(path),
           "%.*s%s",
           slash != NULL ? (int)(slash + 1 - neighbour->l_name) : 0,
           neighbour->l_name,
           relative);
  return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static Load
Decline(const char * reason, const char * detail)
{
  fprintf(stderr, "CudaIntensity: the plugin is not used, because %s%s\n", reason, detail);
  return NULL;
}

/** Gives `itkLoad` its address when ITK looks it up. ITK crashes if that function returns null, but it passes over a
 * library that does not have the function. */
static Load
ResolveLoad(void)
{
  const struct link_map * caller = Caller();
  if (caller == NULL || caller != FileNamed(ITK_COMMON))
  {
    return Decline("it was built for " ITK_COMMON ", and this ITK is in ",
                   caller != NULL && caller->l_name[0] != '\0' ? caller->l_name : "the program itself");
  }
  if (!HasOurOptions(dlopen(ITK_COMMON, RTLD_LAZY | RTLD_NOLOAD)))
  {
    return Decline("it was built for an ITK with other options than ", caller->l_name);
  }
  // The rest of ITK must come from the caller's copy, and not from the one that the filters were linked with.
  const char * const modules[] = { ITK_MODULES };
  for (size_t i = 0; i < sizeof(modules) / sizeof(*modules); ++i)
  {
    if (OpenBeside(caller, modules[i]) == NULL)
    {
      return Decline("its filters do not load: ", dlerror());
    }
  }
  void *     filters = OpenBeside(FileAt((const void *)FileAt), "../" FILTERS);
  const Load load = filters != NULL ? (Load)dlsym(filters, "CudaIntensityCommonFactory") : NULL;
  if (load == NULL)
  {
    return Decline("its filters do not load: ", dlerror());
  }
  const char * verbose = getenv("ITK_CUDA_VERBOSE");
  if (verbose != NULL && verbose[0] != '\0' && verbose[0] != '0')
  {
    fprintf(stderr, "CudaIntensity: the plugin has loaded, for %s\n", caller->l_name);
  }
  return load;
}

/** What ITK calls in each library of a folder on `ITK_AUTOLOAD_PATH`. */
void *
itkLoad(void) __attribute__((ifunc("ResolveLoad")));
