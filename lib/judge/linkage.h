/* The symbols of a learner's build: those that C++ has renamed, and those that are NVIDIA's. */
#ifndef WARPSCHOOL_JUDGE_LINKAGE_H
#define WARPSCHOOL_JUDGE_LINKAGE_H

#include <glib.h>
#include <stdbool.h>

/* The symbol to call for the function: its plain name, unless the shared object lacks that and has
 * just one C++ function so named that is none of the kernels. */
char *symbol_of_function(const char *binary, const char *name, GHashTable *kernels);

/* The file names of those of NVIDIA's libraries that it is linked to: "libcublas.so.13". */
GPtrArray *vendor_libraries_of(const char *binary);

/* Of the CUDA runtime or driver, or of one of NVIDIA's libraries. */
bool is_vendor_symbol(const char *symbol);

/* Such a symbol, or such a library or its header, for want of which a build failed; or NULL. */
char *vendor_name_missed(const char *log);

#endif
