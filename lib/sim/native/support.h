/* What the generated code calls. It is part of the prelude, and of no other source. */
#ifndef WARPSCHOOL_SIM_NATIVE_SUPPORT_H
#define WARPSCHOOL_SIM_NATIVE_SUPPORT_H

#include "sim/isa/number.h"
#include "sim/native/io.h"

#define FOR_HALVES _Pragma("GCC unroll 1") for (int half = 0; half < 2; half++)
#define FOR_BOTH_LEADERS _Pragma("GCC unroll 2") for (int side = 0; side < 2; side++)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* The first active lane of a half of the warp, or of the other half if it has none. */
ALWAYS_INLINE int leader(LaneMask active, int side)
{
    LaneMask upper = active >> HALF << HALF;
    return __builtin_ctz(side && upper ? upper : active);
}

/* A bit for each lane whose value is 1. Compilers do not find these instructions by themselves. */
ALWAYS_INLINE LaneMask mask_of(const u32 truths[LANES])
{
    LaneMask mask = 0;
#if defined __AVX512DQ__
    typedef int Vector __attribute__((vector_size(64)));
    for (int part = 0; part < 2; part++)
        mask |= (LaneMask)__builtin_ia32_cvtd2mask512(((const Vector *)truths)[part] << 31)
                << 16 * part;
#elif defined __AVX2__
    typedef int Vector __attribute__((vector_size(32)));
    typedef float Floats __attribute__((vector_size(32)));
#pragma GCC unroll 4
    for (int part = 0; part < 4; part++)
        mask |= (LaneMask)__builtin_ia32_movmskps256((Floats)(((const Vector *)truths)[part] << 31))
                << 8 * part;
#else
    for (int lane = 0; lane < LANES; lane++)
        mask |= truths[lane] << lane;
#endif
    return mask;
}

/* Whether a group that starts at these addresses lies within an object, which becomes its window.
 */
ALWAYS_INLINE bool enter_window(Lanes *lanes, StretchIo *io, u32 group, const Window *window,
                                const u64 addresses[2], u32 size, bool is_local, u64 starts[2])
{
    for (int tries = 0; tries < 2; tries++) {
        starts[0] = addresses[0] - window->base;
        starts[1] = addresses[1] - window->base;
        if (!UNLIKELY(MAX(starts[0], starts[1]) >= window->room ||
                      (is_local && window->owner != lanes)))
            return !((starts[0] | starts[1]) & (size - 1));
        io->locate(lanes, io, group, addresses[0]);
    }
    return false;
}

#endif
