/* Turns generated C into loaded code, with the host's compiler, in the background. Builds are kept
 * by their content. */
#ifndef WARPSCHOOL_SIM_NATIVE_COMPILER_H
#define WARPSCHOOL_SIM_NATIVE_COMPILER_H

#include "sim/native/io.h"
#include "sim/sim.h"

typedef struct Compilation Compilation;

/* Starts nothing. */
Compilation *compilation_new(const SimOptions *options, VectorLevel level, const char *source);
void compilation_free(Compilation *self); /* stops the compiler, and unloads the code */
bool compilations_equal(const Compilation *a, const Compilation *b);

/* The source's `parts`, if a whole build of it is in the cache; otherwise NULL. */
const PartCode *compilation_load(Compilation *self);

void compilation_start(Compilation *self);

/* True once the compiler has ended, well or not. */
bool compilation_has_ended(Compilation *self, bool waits);

#endif
