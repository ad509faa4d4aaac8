/* What `warpschool exec` puts into every process of its command, through LD_AUDIT (rtld-audit(7)).
 * Unlike LD_LIBRARY_PATH, that outranks a program's DT_RPATH and a library opened by its path. */
#ifndef WARPSCHOOL_LOADER_LOADER_H
#define WARPSCHOOL_LOADER_LOADER_H

#include "runtime/guest.h"

#include <link.h>
#include <stdbool.h>

#define EXPORT __attribute__((visibility("default")))
#define UNUSED __attribute__((unused))
#define COUNT(array) (sizeof(array) / sizeof *(array))

bool starts_with(const char *text, const char *prefix);
void *checked(void *memory); /* aborts on NULL */
__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);

/* ---- tools.c ---- */

/* If this process is nvcc or a linker, starts it again with arguments that suit the simulator. */
void tools_adjust(int argc, char **argv, char **envp);

/* ---- compilers.c ---- */

bool is_compiler_library(const char *file_name);

/* What to call in place of a function of such a library. */
uintptr_t compilers_bind(struct link_map *library, const char *name, uintptr_t address);

/* ---- device_runtime.c ---- */

extern const char device_runtime_ptx[];

#endif
