/* A program's device code once more, with -G and only as far as PTX, for the simulator's dry runs.
 * It is compiled on a thread of its own, beside the program. */
#ifndef WARPSCHOOL_DEBUG_BUILD_H
#define WARPSCHOOL_DEBUG_BUILD_H

#include "base/process.h"

typedef struct DebugBuild DebugBuild;

/* The arguments are nvcc_program's, and must last until debug_build_finish. Of several targets, it
 * takes the one that a GPU of this capability would. */
DebugBuild *debug_build_start(const char *const *sources, const char *const *flags,
                              unsigned capability, const Context *context);

/* Frees the build. A text for each source that has device code and compiles this way. */
GStrv debug_build_finish(DebugBuild *build);

#endif
