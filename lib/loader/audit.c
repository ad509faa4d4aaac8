/* The loader's questions, and their answers. */
#include "loader/loader.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *standin_folder;

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

void *checked(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text;
    int length = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

/* Without exec's folder this library is idle, so that warpschool can run under its own exec. */
__attribute__((constructor)) static void begin(int argc, char **argv, char **envp)
{
    const char *folder = getenv(GUEST_STANDIN_VARIABLE);
    if (!folder || !getenv(GUEST_FOLDER_VARIABLE) || !getenv(GUEST_CAPABILITY_VARIABLE))
        return;
    standin_folder = checked(strdup(folder));
    tools_adjust(argc, argv, envp);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
EXPORT unsigned la_version(unsigned version UNUSED)
{
    return standin_folder ? LAV_CURRENT : 0;
}

/* Python's wheels bring their own copies of NVIDIA's libraries, with symbols that the toolkit's may
 * lack. They keep those, so that a package such as torch can still be imported. */
static bool is_wheels_library(const char *name, const struct link_map *user)
{
    return !starts_with(basename(name), "libcuda") &&
           (strstr(name, "-packages/") || strstr(user->l_name, "-packages/"));
}

/* Each library in the stand-in's folder takes the place of all others of its name. */
EXPORT char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    static char path[PATH_MAX]; /* the loader holds its lock */
    if (flag != LA_SER_ORIG || is_wheels_library(name, (struct link_map *)*cookie))
        return (char *)name;
    /* Programs dlopen the driver, and glibc's unwinder cannot see behind a filter opened so. */
    bool is_driver = starts_with(basename(name), "libcuda.so");
    snprintf(path, sizeof path, "%s/%s", standin_folder,
             is_driver ? "libstandin.so" : basename(name));
    return starts_with(basename(name), "lib") && access(path, R_OK) == 0 ? path : (char *)name;
}

EXPORT unsigned la_objopen(struct link_map *map, Lmid_t space UNUSED, uintptr_t *cookie)
{
    *cookie = (uintptr_t)map;
    return is_compiler_library(basename(map->l_name)) ? LA_FLG_BINDTO : LA_FLG_BINDFROM;
}

EXPORT uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index UNUSED, uintptr_t *user UNUSED,
                              uintptr_t *owner, unsigned *flags UNUSED, const char *name)
{
    struct link_map *library = (struct link_map *)*owner;
    return is_compiler_library(basename(library->l_name))
               ? compilers_bind(library, name, symbol->st_value)
               : symbol->st_value;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
