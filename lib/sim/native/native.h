/* Kernels that run for long are compiled. The interpreter still starts them, steers their warps,
 * and takes over whenever compiled code meets anything unusual, so results are the same either way.
 */
#ifndef WARPSCHOOL_SIM_NATIVE_NATIVE_H
#define WARPSCHOOL_SIM_NATIVE_NATIVE_H

#include "sim/native/compiler.h"
#include "sim/native/stretch.h"

typedef struct Native Native;

/* One compilation of a kernel. */
struct NativeCode {
    GPtrArray *stretches;
    const Stretch **starting_at; /* per operation; NULL for most */
    uint32_t window_count;
    Compilation *compilation;
};

/* ---- heat.c ---- */

/* Every so often: counts the worker's instructions towards compiling its kernel, and sets its
 * `code` and `profiles` to what it should use from now on. */
void native_review(Worker *worker);
void native_free(Native *native);

/* ---- run.c ---- */

/* Each runs a warp for as long as its state is WARP_RUNNING. */
void native_profile(Warp *warp);
typedef void (*RunWarp)(Warp *warp);
RunWarp native_runner(VectorLevel level);

#endif
