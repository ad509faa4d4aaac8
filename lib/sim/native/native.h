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
    uint32_t *starting_at; /* see stretches_emit */
    const PartCode *parts;
    Compilation *compilation;
};

/* ---- heat.c ---- */

/* Every so often: counts the worker's instructions towards compiling its kernel, and sets its
 * `code` and `profiles` to what it should use from now on. */
void native_review(Worker *worker);
void native_free(Native *native);

/* ---- run.c ---- */

/* Runs a warp for as long as its state is WARP_RUNNING. */
void native_profile(Warp *warp);

/* The same, and then the turns of any warps that warp_hand_on allows. Returns the last of them. */
Warp *native_run(Warp *warp);

/* ---- windows.c ---- */

Window *windows_new(const NativeCode *code); /* for g_aligned_free */
bool window_is_plain(const Window *window, uint32_t lower, uint32_t upper);
bool window_overhangs(const Lanes *lanes, const Window *window, int64_t lower, int64_t upper);
void window_locate(Lanes *lanes, Window *window, uint64_t address);

#endif
